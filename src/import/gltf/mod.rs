//! glTF and GLB scenes.

use crate::diagnostic::{Code, Diagnostic};
use crate::schema::MapFile;

pub(crate) fn read(
    file: &super::inputs::Binary,
    _: &super::ImportRules,
    _: &mut super::Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<MapFile> {
    diagnostics.push(Diagnostic::error(Code::BadValue, &file.source.span(), "this format is not read yet"));
    None
}

/// Every face of the scene as one mesh, Y-up and in metres.
pub(crate) fn mesh(
    file: &super::inputs::Binary,
    inputs: &mut super::Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<crate::schema::Mesh> {
    read(file, &Default::default(), inputs, diagnostics).map(|_| Default::default())
}
