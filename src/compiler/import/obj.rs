//! Reads Wavefront OBJ meshes. The existing crates report no line numbers, and silently skip a truncated face.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{Mesh, Source};

const CUT_SHORT: &str = "the file seems to be cut short; export it again";
const SHORT_FACE: &str = "a face needs three or more vertex indices";

#[derive(Default)]
struct Reader<'a> {
    vertices: Vec<Vec3>,
    /// The corners of every face, as indices from 0.
    corners: Vec<u32>,
    /// Each face's first line, and its number of corners.
    faces: Vec<(&'a str, usize)>,
    /// The warning for the first skipped line that may have held collision.
    skipped: Option<Diagnostic>,
    /// The first face with fewer than three corners.
    first_short_face: Option<&'a str>,
    /// The latest statement, if it is such a face.
    trailing_short_face: Option<&'a str>,
}

/// Returns all the faces, in the file's own axes, and warnings about what was left out. Normals, textures and materials
/// are not read, since exporters often get them wrong.
pub(crate) fn read(source: &Arc<Source>) -> Result<(Mesh, Vec<Diagnostic>), Diagnostic> {
    let mut reader = Reader::default();
    let (mut words, mut first_line) = (Vec::new(), None);
    // Editors for DOS end a file with Ctrl-Z.
    for line in source.text.trim_end_matches('\x1a').split_inclusive('\n') {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        words.extend(code.trim_end_matches('\\').split_whitespace());
        let start = *first_line.get_or_insert(line);
        // Only a vertex or a face continues on the next line. Other statements may end with a Windows folder.
        if !(code.ends_with('\\') && matches!(words.first(), Some(&"v" | &"f"))) {
            let is_unfinished = !line.ends_with('\n');
            let checked = if is_unfinished { check_last_line(source, start, &words) } else { Ok(()) };
            if let Err(error) = reader.add(source, start, &words).and(checked) {
                return Err(if is_unfinished && error.code == Code::Syntax { error.help(CUT_SHORT) } else { error });
            }
            words.clear();
            first_line = None;
        }
    }
    match first_line {
        Some(line) => Err(source.syntax_error(line, "this line is continued past the end of the file").help(CUT_SHORT)),
        None => reader.finish(source),
    }
}

impl<'a> Reader<'a> {
    fn add(&mut self, source: &Arc<Source>, line: &'a str, words: &[&str]) -> Result<(), Diagnostic> {
        let is_keyword =
            |word: &str| word == "curv2" || word.chars().all(|next| next.is_ascii_alphabetic() || next == '_');
        if !words.is_empty() {
            self.trailing_short_face = None;
        }
        let (message, hint) = match words {
            ["v", numbers @ ..] => return self.add_vertex(source, line, numbers),
            ["f", corners @ ..] => return self.add_face(source, line, corners),
            ["surf", ..] => ("curved surfaces are not read", "export the mesh as polygons"),
            // This may be a damaged vertex or face.
            [first, ..] if !is_keyword(first) => ("this line is not valid OBJ", "correct it, or export the mesh again"),
            _ => return Ok(()),
        };
        let span = || source.site(line).span();
        self.skipped.get_or_insert_with(|| Diagnostic::warning(Code::MissingCollision, &span(), message).help(hint));
        Ok(())
    }

    /// A weight or a colour may follow the position.
    fn add_vertex(&mut self, source: &Arc<Source>, line: &str, words: &[&str]) -> Result<(), Diagnostic> {
        let mut numbers = words.iter().map(|word| word.parse::<f32>().ok());
        let position = [(); 3].map(|()| numbers.next().flatten());
        let ([Some(x), Some(y), Some(z)], true) = (position, numbers.all(|rest| rest.is_some())) else {
            let hint = line.contains(',').then_some("write decimals with a point, and part numbers with spaces");
            return Err(source.syntax_error(line, "a vertex needs three numbers").with_help(hint.map(str::to_owned)));
        };
        let at = Vec3::new(x, y, z);
        if !at.is_finite() {
            return Err(Diagnostic::error(Code::BadValue, &source.site(line).span(), "a vertex is not finite"));
        }
        self.vertices.push(at);
        Ok(())
    }

    fn add_face(&mut self, source: &Arc<Source>, line: &'a str, words: &[&str]) -> Result<(), Diagnostic> {
        limits::POLYGON.check(words.len()).map_err(|why| Diagnostic::over_limit(&source.site(line).span(), why))?;
        let start = self.corners.len();
        for index in words.iter().map_while(|word| word.split('/').next()?.parse::<i64>().ok()) {
            let from_zero = if index < 0 { self.vertices.len() as i64 + index } else { index - 1 };
            self.corners.push(u32::try_from(from_zero).unwrap_or(u32::MAX));
        }
        if self.corners.len() - start < words.len().max(1) {
            return Err(source.syntax_error(line, SHORT_FACE));
        }
        if words.len() < 3 {
            self.corners.truncate(start);
            self.first_short_face.get_or_insert(line);
            self.trailing_short_face = Some(line);
            return Ok(());
        }
        self.faces.push((line, words.len()));
        Ok(())
    }

    /// Vertices that no face uses are left out.
    fn finish(mut self, source: &Arc<Source>) -> Result<(Mesh, Vec<Diagnostic>), Diagnostic> {
        if let Some(line) = self.trailing_short_face {
            return Err(source.syntax_error(line, SHORT_FACE).help(CUT_SHORT));
        }
        if self.faces.is_empty() {
            let warning = Diagnostic::warning(Code::MissingCollision, &source.span(), "the file has no faces");
            self.skipped = Some(warning.help("it may be cut short, or a Git LFS pointer; export or fetch it again"));
        }
        // Some exporters write loose edges as faces.
        let edge = self.first_short_face.map(|line| {
            let message = "faces of fewer than three corners have no area, and are left out";
            Diagnostic::warning(Code::BadShape, &source.site(line).span(), message)
        });
        let (mut mesh, mut new_indices, mut face) = (Mesh::default(), vec![None; self.vertices.len()], Vec::new());
        let mut corners = self.corners.iter().map(|&corner| corner as usize);
        for &(line, size) in &self.faces {
            face.clear();
            for corner in corners.by_ref().take(size) {
                let Some(kept) = new_indices.get_mut(corner) else {
                    return Err(source.syntax_error(line, "a face uses a vertex that is not there"));
                };
                face.push(*kept.get_or_insert_with(|| {
                    mesh.vertices.push(self.vertices[corner]);
                    mesh.vertices.len() as u32 - 1
                }));
            }
            triangulate(&mut mesh, &face);
        }
        Ok((mesh, self.skipped.into_iter().chain(edge).collect()))
    }
}

/// Looks for signs of truncation in a last line that has no line break.
fn check_last_line(source: &Arc<Source>, line: &str, words: &[&str]) -> Result<(), Diagnostic> {
    let form = |corner: &str| (corner.matches('/').count(), corner.ends_with('/'));
    let message = match words {
        ["f", first, .., last] if form(first) != form(last) => "this face's last corner is not whole",
        ["v" | "vn" | "vt", ..] => "the file ends among its vertices, before their faces",
        _ => return Ok(()),
    };
    Err(source.syntax_error(line, message))
}

/// Uses ear clipping, because a triangle fan would cover the notch of a concave face.
fn triangulate(mesh: &mut Mesh, face: &[u32]) {
    if let &[a, b, c] = face {
        mesh.triangles.push([a, b, c]);
        return;
    }
    let corners: Vec<DVec3> = face.iter().map(|&i| mesh.vertices[i as usize].as_dvec3()).collect();
    let normal: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
    // The normal can be zero if the face crosses itself.
    let Some(normal) = normal.try_normalize() else {
        return mesh.triangles.extend(face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]));
    };
    let (u, v) = normal.any_orthonormal_pair();
    let flat: Vec<f64> = corners.iter().flat_map(|at| [at.dot(u), at.dot(v)]).collect();
    let ears = earcutr::earcut(&flat, &[], 2).unwrap_or_default();
    mesh.triangles.extend(ears.chunks_exact(3).map(|ear| [ear[0], ear[1], ear[2]].map(|i| face[i])));
}
