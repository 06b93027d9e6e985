//! Source's node graphs.

use crate::diagnostic::{Code, Diagnostic};
use crate::schema::MapFile;

pub(crate) fn read(file: &super::inputs::Binary, diagnostics: &mut Vec<Diagnostic>) -> Option<MapFile> {
    diagnostics.push(Diagnostic::error(Code::BadValue, &file.source.span(), "this format is not read yet"));
    None
}
