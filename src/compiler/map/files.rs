//! Reads the maps, meshes and heightmaps that a map refers to.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::UVec2;

use super::MeshCache;
use super::import_cache::ImportCall;
use super::placement::Placement;
use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::procedural::Relief;
use crate::compiler::import::{ImportRules, Inputs, MapFormat, error_code, gltf, heightmap, obj, resolve_relative};
use crate::compiler::limits::{self, Meter};
use crate::compiler::schema::{MapFile, Mesh, Source, decode};

#[derive(Clone)]
pub(super) struct OpenedFile {
    pub file: MapFile,
    pub canonical_path: PathBuf,
    /// Its index in [`FileReader::paths`].
    pub id: usize,
}

/// One use of a file in a map.
#[cfg_attr(not(feature = "navmesh"), allow(dead_code))]
pub(crate) struct PlacedFile {
    pub path: String,
    /// Its text and its placement. `None` unless it is RON, and is outside every prefab.
    pub ron: Option<(Arc<Source>, Placement)>,
    /// The ids of the files that it imports, directly or not.
    pub imports: Range<usize>,
}

pub(super) struct FileReader<'a> {
    pub inputs: &'a mut Inputs,
    /// `None` if there will be no next build.
    pub cache: Option<&'a mut MeshCache>,
    /// The canonical paths of the files that are being loaded, outermost first.
    pub import_stack: Vec<PathBuf>,
    /// The outermost map, and then each import or prefab. A file comes before the files that it imports.
    paths: Vec<String>,
    /// By id, the files outside prefabs, each with the ids of its imports.
    placements: HashMap<usize, (Placement, Range<usize>)>,
    /// The maps that prefabs import, kept for the next copy. The key is the importing file's id, an offset and a path.
    prefab_maps: HashMap<(usize, usize, String), OpenedFile>,
    /// The meshes that prefabs use, by path.
    prefab_meshes: HashMap<String, Mesh>,
}

impl<'a> FileReader<'a> {
    pub fn new(map: &str, inputs: &'a mut Inputs, cache: Option<&'a mut MeshCache>) -> FileReader<'a> {
        let (import_stack, paths) = (vec![inputs.canonical_path(map)], vec![map.to_owned()]);
        let (placements, prefab_maps, prefab_meshes) = Default::default();
        FileReader { inputs, cache, import_stack, paths, placements, prefab_maps, prefab_meshes }
    }

    /// Call it when the file's imports have been opened.
    pub fn record_placement(&mut self, placement: &Placement) {
        if !placement.is_in_prefab {
            self.placements.insert(placement.file_id, (placement.clone(), placement.file_id + 1..self.paths.len()));
        }
    }

    pub fn into_placed_files(mut self) -> Vec<PlacedFile> {
        let file = |(id, path): (usize, String)| {
            let (placement, imports) = self.placements.remove(&id).unzip();
            let source = self.inputs.known_source(&path).filter(|_| MapFormat::of(&path) == Some(MapFormat::Ron));
            PlacedFile { path, ron: source.zip(placement), imports: imports.unwrap_or_default() }
        };
        self.paths.into_iter().enumerate().map(file).collect()
    }

    /// Returns the path of the file with this id, and of every file that was opened after it.
    pub fn paths_since(&self, id: usize) -> &[String] {
        &self.paths[id..]
    }

    pub fn open_import(&mut self, path: &str, rules: &ImportRules, item: &mut ItemContext) -> Option<OpenedFile> {
        let key = (item.placement.file_id, item.site.offset(), path.to_owned());
        if let Some(opened) = self.prefab_maps.get(&key) {
            return Some(opened.clone());
        }
        let (canonical_path, span, id) = (self.inputs.canonical_path(path), item.site.field("path"), self.paths.len());
        self.paths.push(path.to_owned());
        if self.import_stack.contains(&canonical_path) {
            item.validator.is_incomplete = true;
            item.validator.report(Diagnostic::error(Code::BadValue, &span, format!("{path} imports itself")));
            return None;
        }
        let checked = limits::IMPORT_DEPTH.check(self.import_stack.len()).and(limits::IMPORTS.check(id));
        checked.map_err(|why| item.validator.stop(Diagnostic::over_limit(&span, why))).ok()?;
        let opened = OpenedFile { file: self.read_map(path, &span, rules, item.validator)?, canonical_path, id };
        if item.placement.is_in_prefab {
            self.prefab_maps.insert(key, opened.clone());
        }
        Some(opened)
    }

    pub fn read_map(
        &mut self,
        path: &str,
        span: &Span,
        rules: &ImportRules,
        validator: &mut Validator,
    ) -> Option<MapFile> {
        let first = validator.diagnostics.len();
        let file = if let Some(format) = MapFormat::of(path) {
            let read = self.timed(validator, |files, validator| {
                files.read_or_reuse(format, path, rules, &mut validator.diagnostics)
            });
            ok_or_report(read, path, span, validator).flatten()
        } else {
            let message = format!("{path} is not in a map format that nodegraph reads");
            validator.report(Diagnostic::error(Code::BadValue, span, message).help(MapFormat::HINT));
            None
        };
        validator.is_incomplete |= validator.has_errors_since(first);
        file
    }

    fn read_or_reuse(
        &mut self,
        format: MapFormat,
        path: &str,
        rules: &ImportRules,
        found: &mut Vec<Diagnostic>,
    ) -> io::Result<Option<MapFile>> {
        let inputs = &mut *self.inputs;
        let cached = self.cache.as_mut().and_then(|cache| Some((cache, ImportCall::new(path, rules, inputs)?)));
        let Some((cache, call)) = cached else { return format.read(path, rules, inputs, found) };
        if let Some(known) = cache.take_import(&call)
            && let Some(file) = known.repeat(inputs, found)
        {
            cache.insert_import(call, known);
            return Ok(Some(file));
        }
        let (first, work) = (found.len(), inputs.meters.all().map(Meter::total));
        let file = format.read(path, rules, inputs, found)?;
        if let Some(result) = file.as_ref().and_then(|file| call.result(file, &found[first..], inputs, work)) {
            cache.insert_import(call, result);
        }
        Ok(file)
    }

    /// Returns the number of cells on each axis, and the height samples.
    pub fn read_heightmap(&mut self, path: &str, item: &mut ItemContext) -> Option<(UVec2, Relief)> {
        let path = resolve_relative(&item.site.source.path, path);
        let image = ok_or_report(self.inputs.binary(&path), &path, &item.site.field("path"), item.validator)?;
        let (cells, samples) = self.timed(item.validator, |files, validator| {
            heightmap::read(&image, &files.inputs.meters).map_err(|error| validator.report(error)).ok()
        })?;
        Some((cells, Relief::Samples(samples)))
    }

    pub fn read_mesh(&mut self, path: &str, item: &mut ItemContext) -> Option<Mesh> {
        let ItemContext { site, placement, .. } = *item;
        self.timed(item.validator, |files, validator| {
            files.read_mesh_untimed(path, &mut validator.item(site, placement))
        })
    }

    fn read_mesh_untimed(&mut self, path: &str, item: &mut ItemContext) -> Option<Mesh> {
        let full_path = resolve_relative(&item.site.source.path, path);
        if let Some(mesh) = self.prefab_meshes.get(&full_path) {
            return Some(mesh.clone());
        }
        let (span, is_obj) = (item.site.field("path"), path.to_ascii_lowercase().ends_with(".obj"));
        if let Some(cache) = &mut self.cache
            && (is_obj && !item.placement.is_in_prefab && cache.has_previous_meshes())
            && let Some(mesh) = self.inputs.cached(&full_path, |hash| cache.get(hash).filter(has_area))
        {
            return Some(mesh);
        }
        let file = ok_or_report(self.inputs.binary(&full_path), &full_path, &span, item.validator)?;
        let mesh = if MapFormat::of(path) == Some(MapFormat::Gltf) {
            gltf::mesh(&file, self.inputs, &mut item.validator.diagnostics)?
        } else if is_obj {
            self.parse_obj(&full_path, file.source.input, &file.bytes, item.validator)?
        } else {
            item.reject("path", "an .obj, .gltf or .glb file; a map comes in through `Import`");
            return None;
        };
        // The OBJ reader has already reported a file that lists no face at all.
        if !(has_area(&mesh) || is_obj && mesh.triangles.is_empty()) {
            item.validator.report(Diagnostic::warning(Code::BadShape, &span, format!("{path} has no faces")));
        }
        if item.placement.is_in_prefab {
            self.prefab_meshes.insert(full_path, mesh.clone());
        }
        Some(mesh)
    }

    fn parse_obj(&mut self, path: &str, input: u32, bytes: &[u8], validator: &mut Validator) -> Option<Mesh> {
        let hash = self.inputs.record[input as usize].hash.unwrap_or_default();
        if let Some(mesh) = self.cache.as_mut().and_then(|cache| cache.get(hash)) {
            return Some(mesh);
        }
        let (mesh, warnings) =
            obj::read(&Source::new(path, input, decode(bytes))).map_err(|error| validator.report(error)).ok()?;
        // A mesh with warnings is not cached, so that the next build reports them again.
        if let Some(cache) = self.cache.as_mut().filter(|_| warnings.is_empty()) {
            cache.insert(hash, mesh.clone());
        }
        validator.diagnostics.extend(warnings);
        Some(mesh)
    }

    /// Runs `read` and adds its duration to the reading time. Stops the load if `read` reports an exceeded limit.
    fn timed<T>(&mut self, validator: &mut Validator, read: impl FnOnce(&mut Self, &mut Validator) -> T) -> T {
        let (start, first) = (Instant::now(), validator.diagnostics.len());
        let result = read(self, validator);
        self.inputs.reading_time += start.elapsed();
        validator.stop_if_over_limit_since(first);
        result
    }
}

/// Returns what was read, or reports the failure at `span`, where the path is written.
fn ok_or_report<T>(read: io::Result<T>, path: &str, span: &Span, validator: &mut Validator) -> Option<T> {
    let report = |error: io::Error| {
        let (code, is_absent) = (error_code(&error), error.kind() == io::ErrorKind::NotFound);
        // Windows refuses the name if a wildcard matched nothing.
        let why = if is_absent || cfg!(windows) && error.kind() == io::ErrorKind::InvalidFilename {
            "there is no such file".to_owned()
        } else {
            error.to_string()
        };
        let has_hint = span.line > 0 && code == Code::MissingFile;
        let hint = has_hint.then(|| "a path is relative to the file that names it".to_owned());
        validator.report(Diagnostic::error(code, span, format!("cannot read {path}: {why}")).with_help(hint));
        validator.stop_if_over_limit_since(validator.diagnostics.len() - 1);
    };
    read.map_err(report).ok()
}

fn has_area(mesh: &Mesh) -> bool {
    mesh.triangles.iter().any(|triangle| {
        let [a, b, c] = triangle.map(|corner| mesh.vertices[corner as usize].as_dvec3());
        (b - a).cross(c - a).length_squared() != 0.0
    })
}
