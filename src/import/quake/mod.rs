//! Quake-family `.map` files.

use crate::diagnostic::{Code, Diagnostic};
use crate::schema::MapFile;

pub(crate) fn read(
    source: &std::sync::Arc<crate::schema::Source>,
    _: &super::ImportRules,
    _: &mut super::Inputs,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<MapFile> {
    diagnostics.push(Diagnostic::error(Code::BadValue, &source.span(), "this format is not read yet"));
    None
}
