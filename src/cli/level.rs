//! The `LEVEL` argument: a map, compiled first if it is stale, or a graph file.

use std::path::{Path, PathBuf};

use nodegraph::{Compiler, Graph, LoadError, Status};

use super::{Abort, report};

pub struct Level {
    pub graph: Graph,
    /// The files that no output may replace.
    pub inputs: Vec<PathBuf>,
}

pub fn open(path: &Path) -> Result<Level, Abort> {
    if !nodegraph::is_map(path) {
        let graph = Graph::load(path).map_err(|error| {
            let advice = match error {
                LoadError::NotAGraph => ", nor a .ron or .vmf map",
                LoadError::Damaged(_) => "; `nodegraph compile` rebuilds it from its map",
                _ => "",
            };
            Abort::Because(format!("{}: {error}{advice}", path.display()))
        })?;
        return Ok(Level { graph, inputs: vec![path.to_owned()] });
    }
    let built =
        report::with_progress(&path.to_string_lossy(), |progress| Compiler::new(path).progress(progress).open());
    // Old warnings would bury every answer; `compile` repeats them.
    if built.status != Status::Fresh {
        report::diagnostics(&built.diagnostics);
    }
    Ok(Level { graph: built.graph.ok_or(Abort::Reported)?, inputs: built.inputs })
}
