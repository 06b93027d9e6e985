//! Wavefront OBJ meshes. The crates for them keep no positions, and pass over a face that is cut short.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{Mesh, Source};

const CUT_SHORT: &str = "the file seems to be cut short; export it again";
const SHORT_FACE: &str = "a face needs three or more vertex indices";

struct Reader<'a> {
    source: &'a Arc<Source>,
    vertices: Vec<Vec3>,
    /// The corners of every face, as indices from 0.
    corners: Vec<u32>,
    /// Each face's first line, and its number of corners.
    faces: Vec<(&'a str, usize)>,
    /// The first line that may have held collision and was not read.
    unread: Option<Diagnostic>,
    /// The first face of one or two corners, and the last line if that is one.
    short_faces: [Option<&'a str>; 2],
}

/// Every face of the file, in the file's own frame. Normals, textures and materials are not read, since exporters
/// often get them wrong. The warnings say what was left out.
pub(crate) fn read(source: &Arc<Source>) -> Result<(Mesh, Vec<Diagnostic>), Diagnostic> {
    let mut reader = Reader {
        source,
        vertices: Vec::new(),
        corners: Vec::new(),
        faces: Vec::new(),
        unread: None,
        short_faces: [None; 2],
    };
    let (mut words, mut first_line) = (Vec::new(), None);
    // Editors for DOS end a file with Ctrl-Z.
    for line in source.text.trim_end_matches('\x1a').split_inclusive('\n') {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        words.extend(code.trim_end_matches('\\').split_whitespace());
        let start = *first_line.get_or_insert(line);
        // Other statements may end with a Windows folder.
        if !(code.ends_with('\\') && matches!(words.first(), Some(&"v" | &"f"))) {
            let is_unfinished = !line.ends_with('\n');
            let checked = if is_unfinished { reader.check_last(start, &words) } else { Ok(()) };
            let added = reader.add(start, &words).and(checked);
            added.map_err(
                |error| if is_unfinished && error.code == Code::Syntax { error.help(CUT_SHORT) } else { error },
            )?;
            words.clear();
            first_line = None;
        }
    }
    match first_line {
        Some(line) => Err(reader.error(line, "this line is continued past the end of the file").help(CUT_SHORT)),
        None => reader.finish(),
    }
}

impl<'a> Reader<'a> {
    fn error(&self, line: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::Syntax, &self.source.site(line).span(), message)
    }

    fn add(&mut self, line: &'a str, words: &[&str]) -> Result<(), Diagnostic> {
        let is_keyword =
            |word: &str| word == "curv2" || word.chars().all(|next| next.is_ascii_alphabetic() || next == '_');
        if !words.is_empty() {
            self.short_faces[1] = None;
        }
        let (message, hint) = match words {
            ["v", numbers @ ..] => return self.add_vertex(line, numbers),
            ["f", corners @ ..] => return self.add_face(line, corners),
            ["surf", ..] => ("curved surfaces are not read", "export the mesh as polygons"),
            // It may be what is left of a vertex or a face.
            [first, ..] if !is_keyword(first) => ("this line is not valid OBJ", "correct it, or export the mesh again"),
            _ => return Ok(()),
        };
        let span = || self.source.site(line).span();
        self.unread.get_or_insert_with(|| Diagnostic::warning(Code::MissingCollision, &span(), message).help(hint));
        Ok(())
    }

    /// A weight or a colour may follow the position.
    fn add_vertex(&mut self, line: &str, words: &[&str]) -> Result<(), Diagnostic> {
        let mut numbers = words.iter().map(|word| word.parse::<f32>().ok());
        let ([Some(x), Some(y), Some(z)], true) =
            ([(); 3].map(|()| numbers.next().flatten()), numbers.all(|rest| rest.is_some()))
        else {
            let hint =
                line.contains(',').then(|| "write decimals with a point, and part numbers with spaces".to_owned());
            return Err(self.error(line, "a vertex needs three numbers").with_help(hint));
        };
        let at = Vec3::new(x, y, z);
        if !at.is_finite() {
            return Err(Diagnostic { code: Code::BadValue, ..self.error(line, "a vertex is not finite") });
        }
        self.vertices.push(at);
        Ok(())
    }

    fn add_face(&mut self, line: &'a str, words: &[&str]) -> Result<(), Diagnostic> {
        limits::POLYGON
            .check(words.len())
            .map_err(|why| Diagnostic::over_limit(&self.source.site(line).span(), why))?;
        let known = self.corners.len();
        for index in words.iter().map_while(|word| word.split('/').next()?.parse::<i64>().ok()) {
            let from_zero = if index < 0 { self.vertices.len() as i64 + index } else { index - 1 };
            self.corners.push(u32::try_from(from_zero).unwrap_or(u32::MAX));
        }
        if self.corners.len() - known < words.len().max(1) {
            return Err(self.error(line, SHORT_FACE));
        }
        if words.len() < 3 {
            self.corners.truncate(known);
            self.short_faces = [self.short_faces[0].or(Some(line)), Some(line)];
            return Ok(());
        }
        self.faces.push((line, words.len()));
        Ok(())
    }

    /// A last line without its line break may be whole, unless it shows otherwise.
    fn check_last(&self, line: &str, words: &[&str]) -> Result<(), Diagnostic> {
        let form = |corner: &str| (corner.matches('/').count(), corner.ends_with('/'));
        match words {
            ["f", first, .., last] if form(first) != form(last) => {
                Err(self.error(line, "this face's last corner is not whole"))
            }
            ["v" | "vn" | "vt", ..] => Err(self.error(line, "the file ends among its vertices, before their faces")),
            _ => Ok(()),
        }
    }

    /// Vertices that no face uses are left out.
    fn finish(mut self) -> Result<(Mesh, Vec<Diagnostic>), Diagnostic> {
        if let Some(line) = self.short_faces[1] {
            return Err(self.error(line, SHORT_FACE).help(CUT_SHORT));
        }
        if self.faces.is_empty() {
            let warning = Diagnostic::warning(Code::MissingCollision, &self.source.span(), "the file has no faces");
            self.unread = Some(warning.help("it may be cut short, or a Git LFS pointer; export or fetch it again"));
        }
        // Some exporters write loose edges as faces.
        let edge = self.short_faces[0].map(|line| {
            let message = "faces of fewer than three corners have no area, and are left out";
            Diagnostic::warning(Code::BadShape, &self.source.site(line).span(), message)
        });
        let (mut mesh, mut kept_as, mut face) = (Mesh::default(), vec![None; self.vertices.len()], Vec::new());
        let mut corners = self.corners.iter().map(|&corner| corner as usize);
        for &(line, size) in &self.faces {
            face.clear();
            for corner in corners.by_ref().take(size) {
                let kept = kept_as
                    .get_mut(corner)
                    .ok_or_else(|| self.error(line, "a face uses a vertex that is not there"))?;
                face.push(*kept.get_or_insert_with(|| {
                    mesh.vertices.push(self.vertices[corner]);
                    mesh.vertices.len() as u32 - 1
                }));
            }
            triangulate(&mut mesh, &face);
        }
        Ok((mesh, self.unread.into_iter().chain(edge).collect()))
    }
}

/// A fan of triangles would roof over the notch of a concave face, so larger faces are clipped ear by ear.
fn triangulate(mesh: &mut Mesh, face: &[u32]) {
    if let &[a, b, c] = face {
        mesh.triangles.push([a, b, c]);
        return;
    }
    let corners: Vec<DVec3> = face.iter().map(|&i| mesh.vertices[i as usize].as_dvec3()).collect();
    let normal: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
    // The two halves of a face that crosses itself may cancel out.
    let Some(normal) = normal.try_normalize() else {
        return mesh.triangles.extend(face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]));
    };
    let (u, v) = normal.any_orthonormal_pair();
    let flat: Vec<f64> = corners.iter().flat_map(|at| [at.dot(u), at.dot(v)]).collect();
    let ears = earcutr::earcut(&flat, &[], 2).unwrap_or_default();
    mesh.triangles.extend(ears.chunks_exact(3).map(|ear| [ear[0], ear[1], ear[2]].map(|i| face[i])));
}
