//! Opens a `.gltf` or `.glb` file with its buffers. The draco-gltf crate unpacks the container and the compression.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use draco_gltf::{Error, GltfError, ImportOptions, ResourceLimits, ResourceResolver};
use percent_encoding::percent_decode_str;
use wildmatch::WildMatch;

use super::document::{Document, RawNodes};
use super::fault::Fault;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compiler::import::inputs::Binary;
use crate::compiler::import::{Inputs, Meters, error_code, resolve_relative};
use crate::compiler::limits;
use crate::compiler::schema::{Source, SourceRange, decode};

/// The extensions that a file may require: those that are read, and those that affect only looks or animation.
const EXTENSIONS: &[&str] = &[
    "???_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "*_animation_*",
    "*_lights_*",
    "*_materials_*",
    "*_techniques_*",
    "*_texture_*",
    "KHR_node_*",
];

pub(super) struct Asset {
    pub document: Document,
    pub data: draco_gltf::Import,
    /// Where each node is written. A `.glb` has no lines, so each points at the whole file.
    pub sites: Vec<SourceRange>,
    pub whole: Span,
    pub meters: Rc<Meters>,
}

/// The content of each external buffer, by URI.
struct ExternalBuffers(HashMap<String, Vec<u8>>);

impl ResourceResolver for ExternalBuffers {
    fn resolve(&self, uri: &str) -> Result<Vec<u8>, GltfError> {
        self.0.get(uri).cloned().ok_or_else(|| GltfError::ExternalResourceDenied(uri.to_owned()))
    }
}

impl Asset {
    pub fn open(file: &Binary, inputs: &mut Inputs) -> Result<Asset, Diagnostic> {
        let whole = file.source.span();
        let damaged = |error: Error| {
            let Fault { code, why } = error.into();
            let code = if code == Code::OverLimit { code } else { Code::Syntax };
            Diagnostic::error(code, &whole, why).help("the file may be cut short or damaged; export it again")
        };
        let container = draco_gltf::parse_gltf_container(&file.bytes).map_err(|error| damaged(Error::from(error)))?;
        let is_binary = container.format.is_glb();
        let json = Source::new(&file.source.path, file.source.input, without_zero_fractions(&decode(container.json)));
        let unreadable = |error| explain_json(&error, &json, is_binary);
        let document: Document = serde_json::from_str(&json.text).map_err(unreadable)?;
        let sites = if is_binary {
            vec![file.source.start(); document.nodes.len()]
        } else {
            let raw: RawNodes<'_> = serde_json::from_str(&json.text).map_err(unreadable)?;
            raw.nodes.iter().map(|node| json.site(node.get())).collect()
        };
        check_extensions(&document, &whole)?;

        let buffers = read_external_buffers(&document, &whole, inputs)?;
        let stored = file.bytes.len() + buffers.0.values().map(Vec::len).sum::<usize>();
        let allowance =
            (stored as u64 * limits::GLTF_EXPANSION).clamp(limits::GLTF_ALLOWANCE, limits::FILE.most) as usize;
        let limits = ResourceLimits {
            max_resource_bytes: Some(allowance),
            max_total_buffer_bytes: Some(allowance),
            ..ResourceLimits::default()
        };
        let mut options = ImportOptions { resolver: Some(&buffers), limits, ..ImportOptions::default() };
        let draco = &mut options.draco_decode_limits;
        draco.max_decoded_bytes = allowance as u64;
        draco.max_points = (allowance / size_of::<[f32; 3]>()) as u64;
        draco.max_faces = (allowance / size_of::<[u32; 3]>()) as u64;
        let start = container.json.as_ptr().addr().saturating_sub(file.bytes.as_ptr().addr());
        let bytes: Cow<'_, [u8]> = match file.bytes.get(start + json.text.len()..) {
            _ if !is_binary => json.text.as_bytes().into(),
            Some(rest) if json.text.len() == container.json.len() => {
                [&file.bytes[..start], json.text.as_bytes(), rest].concat().into()
            }
            _ => file.bytes.as_slice().into(),
        };
        let data = draco_gltf::import_slice_with_options(&bytes, &options).map_err(damaged)?;
        let unpacked = document.buffers.iter().map(|buffer| buffer.byte_length).fold(0, u64::saturating_add);
        inputs.meters.bytes.add(unpacked.min(allowance as u64)).map_err(|why| Diagnostic::over_limit(&whole, why))?;
        Ok(Asset { document, data, sites, whole, meters: inputs.meters.clone() })
    }
}

/// glTF allows an index or a count to be written as `2.0`. This replaces such fractions with spaces, so that offsets do
/// not change. `extras` belong to the game, and are left unchanged.
fn without_zero_fractions(json: &str) -> String {
    let (mut text, mut bytes) = (json.to_owned(), json.bytes().enumerate());
    let (mut depth, mut extras_depth) = (0, None);
    while let Some((at, next)) = bytes.next() {
        match next {
            b'"' => {
                extras_depth = extras_depth.or(json[at..].starts_with(r#""extras""#).then_some(depth));
                while let Some((_, inner)) = bytes.next().filter(|&(_, inner)| inner != b'"') {
                    if inner == b'\\' {
                        bytes.next();
                    }
                }
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' | b',' => {
                extras_depth = extras_depth.filter(|&own| own != depth);
                depth -= i32::from(next != b',');
            }
            b'.' if extras_depth.is_none() => {
                let rest = json[at + 1..].trim_start_matches('0');
                let end = json.len() - rest.len();
                if end > at + 1 && !rest.starts_with(|next: char| next.is_ascii_alphanumeric()) {
                    text.replace_range(at..end, &" ".repeat(end - at));
                }
            }
            _ => {}
        }
    }
    text
}

fn explain_json(error: &serde_json::Error, json: &Arc<Source>, is_binary: bool) -> Diagnostic {
    if json.text.starts_with("version https://git-lfs") {
        let error = Diagnostic::error(Code::Syntax, &json.span(), "this is a Git LFS pointer, not the file itself");
        return error.help("fetch it with `git lfs pull`");
    }
    if is_binary {
        return Diagnostic::error(Code::Syntax, &json.span(), format!("its JSON is damaged: {error}"));
    }
    let message = error.to_string();
    let why = message.rsplit_once(" at line ").map_or(message.as_str(), |(why, _)| why);
    let span = Span { column: error.column().max(1) as u32, width: 1, ..Span::line(&json.path, error.line() as u32) };
    let hint = error.is_eof().then(|| "the file may be cut short".to_owned());
    Diagnostic::error(Code::Syntax, &span, format!("this is not valid glTF: {why}")).with_help(hint)
}

fn check_extensions(document: &Document, whole: &Span) -> Result<(), Diagnostic> {
    let is_known = |name: &str| EXTENSIONS.iter().any(|pattern| WildMatch::new(pattern).matches(name));
    let Some(name) = document.extensions_required.iter().find(|name| !is_known(name)) else { return Ok(()) };
    let message = format!("the file needs the extension {name}, which nodegraph does not read");
    Err(Diagnostic::error(Code::BadValue, whole, message).help("export it uncompressed, or with meshopt or Draco"))
}

/// Images are never read, so a missing texture is not an error.
fn read_external_buffers(
    document: &Document,
    whole: &Span,
    inputs: &mut Inputs,
) -> Result<ExternalBuffers, Diagnostic> {
    let uris = document.buffers.iter().filter_map(|buffer| buffer.uri.as_ref());
    let mut files = HashMap::new();
    for uri in uris.filter(|uri| !uri.starts_with("data:")) {
        let path = resolve_relative(&whole.file, &percent_decode_str(uri).decode_utf8_lossy());
        let file = inputs.binary(&path).map_err(|error| {
            let error = Diagnostic::error(error_code(&error), whole, format!("cannot read its buffer {path}: {error}"));
            error.help("keep the .bin file beside the .gltf, or export one .glb")
        })?;
        files.insert(uri.clone(), file.bytes);
    }
    Ok(ExternalBuffers(files))
}
