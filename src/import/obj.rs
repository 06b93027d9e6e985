//! Wavefront OBJ meshes.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use tobj::LoadError;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::limits::{self, Exceeded};
use crate::schema::{Mesh, Source};

/// Every face of the file, in the file's own frame.
pub(crate) fn read(source: &Arc<Source>) -> Result<Mesh, Diagnostic> {
    let bare = || read_strictly(&Source::new(&source.path, source.input, bare_faces(&source.text)));
    if may_overflow(&source.text) {
        return bare();
    }
    // tobj is strict about data that is of no use here, which exporters often get wrong.
    read_strictly(source).or_else(|error| if error.code == Code::Syntax { bare() } else { Err(error) })
}

/// tobj multiplies the index of a normal or a texture unchecked, and a relative one may have wrapped round.
fn may_overflow(text: &str) -> bool {
    let is_long =
        |index: &str| index.bytes().take_while(|&next| next.is_ascii_digit() || next == b'+').nth(8).is_some();
    text.split('/').skip(1).any(|index| index.starts_with('-') || is_long(index))
}

/// Only the vertices, and the faces' references to them, each on the line where it began.
fn bare_faces(text: &str) -> String {
    let (mut bare, mut statement, mut lines) = (String::new(), String::new(), 0);
    for line in text.lines() {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        (statement, lines) = (statement + " " + line.trim_end_matches('\\'), lines + 1);
        if !line.ends_with('\\') {
            let words = statement.split_whitespace();
            match words.clone().next() {
                Some("v") => bare += &Vec::from_iter(words.take(4)).join(" "),
                Some("f") => bare += &Vec::from_iter(words.filter_map(|corner| corner.split('/').next())).join(" "),
                _ => {}
            }
            bare += &"\n".repeat(std::mem::take(&mut lines));
            statement.clear();
        }
    }
    bare
}

fn read_strictly(source: &Arc<Source>) -> Result<Mesh, Diagnostic> {
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let mut unread = source.text.as_bytes();
    let (models, _) = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default()))
        .map_err(|error| explain(source, &source.text[..source.text.len() - unread.len()], error))?;

    let mut mesh = Mesh::default();
    for tobj::Model { mesh: part, .. } in models {
        if !part.positions.iter().all(|number| number.is_finite()) {
            let is_bad = |word: &&str| word.parse().is_ok_and(|number: f32| !number.is_finite());
            let span = statement(source, "v", |words| words.iter().any(is_bad));
            return Err(Diagnostic::error(Code::BadValue, &span, "a vertex is not finite"));
        }
        if part.face_arities.iter().any(|&corners| limits::POLYGON.check(corners).is_err()) {
            let span = statement(source, "f", |words| limits::POLYGON.check(words.len()).is_err());
            return Err(Diagnostic::over_limit(&span, Exceeded(limits::POLYGON)));
        }
        let base = mesh.vertices.len() as u32;
        mesh.vertices.extend(part.positions.chunks_exact(3).map(Vec3::from_slice));
        // tobj lists no sizes when every face is a triangle.
        let sizes = part.face_arities.iter().map(|&size| size as usize).chain(std::iter::repeat(3));
        let mut indices = part.indices.as_slice();
        for size in sizes {
            let Some(face) = indices.split_off(..size) else { break };
            add_face(&mut mesh, face, base);
        }
    }
    Ok(mesh)
}

/// The first line of that kind whose other words fit, or else the whole file.
fn statement(source: &Arc<Source>, kind: &str, fits: impl Fn(&[&str]) -> bool) -> Span {
    let is_it = |line: &&str| {
        let mut words = line.split_whitespace();
        words.next() == Some(kind) && fits(&Vec::from_iter(words))
    };
    source.text.lines().find(is_it).map_or(source.span(), |line| source.site(line).span())
}

/// A fan of triangles would roof over the notch of a concave face, so larger faces are clipped ear by ear.
fn add_face(mesh: &mut Mesh, face: &[u32], base: u32) {
    if let &[a, b, c] = face {
        mesh.triangles.push([a, b, c].map(|i| base + i));
        return;
    }
    let corners: Vec<DVec3> = face.iter().map(|&i| mesh.vertices[(base + i) as usize].as_dvec3()).collect();
    let normal: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
    let Some(normal) = normal.try_normalize() else { return };
    let (u, v) = normal.any_orthonormal_pair();
    let flat: Vec<f64> = corners.iter().flat_map(|at| [at.dot(u), at.dot(v)]).collect();
    let ears = earcutr::earcut(&flat, &[], 2).unwrap_or_default();
    mesh.triangles.extend(ears.chunks_exact(3).map(|ear| [ear[0], ear[1], ear[2]].map(|i| base + face[i])));
}

/// tobj gives no line. It stops just past a line that it cannot parse, but checks indices only later.
fn explain(source: &Arc<Source>, read: &str, error: LoadError) -> Diagnostic {
    let (message, line) = match error {
        LoadError::FaceVertexOutOfBounds => ("a face uses a vertex that is not there", bad_face(read)),
        LoadError::PositionParseError => ("a vertex needs three numbers", None),
        LoadError::FaceParseError | LoadError::InvalidPolygon => ("a face needs three or more vertex indices", None),
        _ => ("this line is not valid OBJ", None),
    };
    let span = line.or(read.lines().last()).map_or(source.span(), |line| source.site(line).span());
    Diagnostic::error(Code::Syntax, &span, message)
}

fn bad_face(text: &str) -> Option<&str> {
    let starts = |line: &str, word: &str| line.split_whitespace().next() == Some(word);
    let count = text.lines().filter(|line| starts(line, "v")).count();
    text.lines().filter(|line| starts(line, "f")).find(|line| {
        let mut indices = line.split_whitespace().filter_map(|corner| corner.parse::<isize>().ok());
        indices.any(|index| !(1..=count).contains(&index.unsigned_abs()))
    })
}
