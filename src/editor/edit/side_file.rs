//! Finds or starts the RON file that holds the edits to a level from another editor.

use std::path::{Path, PathBuf};

use crate::base::geometry::{Units, Up};
use crate::compiler::import::{read_text, resolve_case};
use crate::compiler::schema::quoted;
use crate::runtime::graph::Graph;

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The level's patch, and whether it exists. It is `NAME.nodes.ron`, unless that is a file about something else.
pub(super) fn find(level: &Path) -> (PathBuf, bool) {
    let name = |number: u32| match number {
        0 => level.with_extension("nodes.ron"),
        1 => level.with_added_extension("nodes.ron"),
        _ => level.with_added_extension(format!("{number}.nodes.ron")),
    };
    // A patch is still found after the file that took its usual name has gone.
    const SEARCHED: u32 = 8;
    let existing = |number| {
        let path = name(number);
        Some(path.with_file_name(resolve_case(&path).file_name()?)).filter(|path| path.symlink_metadata().is_ok())
    };
    match (0..SEARCHED).filter_map(existing).find(|path| imports(path, level)) {
        Some(patch) => (patch, true),
        None => (name((0..).find(|&number| existing(number).is_none()).unwrap_or_default()), false),
    }
}

/// It looks only for the level's name as a `path`, so that a patch with a syntax error is not taken for another file.
fn imports(patch: &Path, level: &Path) -> bool {
    let name = quoted(&file_name(level)).to_lowercase();
    let text = read_text(patch).unwrap_or_default().to_lowercase();
    let code = String::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
    let is_level = |rest: &str| {
        let value = rest.trim_start().strip_prefix(':').unwrap_or_default().trim_start();
        ["\"", "\"./", "\".\\"]
            .iter()
            .any(|start| value.strip_prefix(start).is_some_and(|it| it.starts_with(&name[1..])))
    };
    code.split("path").skip(1).any(is_level)
}

/// The text of a RON file that imports the level beside it, and changes nothing yet.
pub fn new_patch(level: &Path, graph: &Graph) -> String {
    let units =
        if graph.units() == Units::Inches { String::new() } else { format!("    units: {:?},\n", graph.units()) };
    let up = if graph.up() == Up::Z { "" } else { "    up: Y,\n" };
    format!(
        "// Nodes to go with the level's own. Compile this file in its place.\n\
         Map(\n{units}{up}    geometry: [Import(path: {})],\n)\n",
        quoted(&file_name(level))
    )
}
