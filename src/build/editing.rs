//! Builds for an editor: from text that is not saved yet, and again after each change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{BuildMemory, Compiler, Details, Report, Status, graph_path};
use crate::compiler::import;
use crate::runtime::graph::Graph;

/// A compiler's settings, and the results of its last build.
pub(crate) struct EditedMap {
    compiler: Compiler<'static>,
    memory: BuildMemory,
}

impl EditedMap {
    pub fn new(compiler: Compiler<'_>) -> EditedMap {
        let Compiler { map, output, other_output, force, strict, allowed, scope, options, .. } = compiler;
        let (memory, progress) = (None, &|_| {});
        let compiler = Compiler { map, output, other_output, force, strict, allowed, scope, options, memory, progress };
        EditedMap { compiler, memory: BuildMemory::new() }
    }

    /// The map that the compiler was made for.
    pub fn path(&self) -> &Path {
        &self.compiler.map
    }

    pub fn folder(&self) -> &Path {
        self.compiler.folder()
    }

    /// `map` is in the same folder as the compiler's own.
    fn compiler_for(&self, map: &Path) -> Compiler<'_> {
        let output = if map == self.path() { self.compiler.output.clone() } else { graph_path(map) };
        Compiler { map: map.to_owned(), output, memory: Some(&self.memory), ..self.compiler.clone() }
    }

    /// Compiles in memory. The map need have no nodes. The keys of `unsaved` are relative to the map's folder.
    pub fn build(
        &self,
        map: &Path,
        unsaved: HashMap<String, Vec<u8>>,
        progress: &(dyn Fn(f32) + Sync),
    ) -> (Report, Option<Details>) {
        let compiler = self.compiler_for(map).needs_nodes(false).progress(progress);
        let mut inputs = compiler.inputs();
        inputs.unsaved = unsaved;
        let (mut report, details) = compiler.build_from(inputs);
        if let Some(provenance) = report.graph.as_mut().and_then(|graph| graph.provenance.as_mut()) {
            provenance.options = self.compiler.options.summary();
        }
        (compiler.finish(report), details)
    }

    /// Does what [`Compiler::open`] does, with a graph that is already built. One with no nodes is not written.
    pub fn store(&self, map: &Path, built: &Report, graph: &Graph) -> Report {
        let copy = || built.with_graph(Some(graph.copy()));
        if graph.own_node_count() == 0 {
            return copy();
        }
        let compiler = self.compiler_for(map);
        let stored = compiler.open_with(copy);
        let diagnostics = if stored.status == Status::Fresh { built.diagnostics.clone() } else { stored.diagnostics };
        Report { diagnostics, inputs: built.inputs.clone(), hashes: built.hashes.clone(), ..stored }
    }
}

impl Report {
    /// Whether the content of one of the inputs differs from what this build read.
    pub(crate) fn is_stale(&self) -> bool {
        self.inputs.iter().zip(&self.hashes).any(|(input, hash)| import::hash(input) != *hash)
    }

    /// Makes the report stale when a file appears.
    pub(crate) fn add_missing_input(&mut self, path: PathBuf) {
        self.inputs.push(path);
        self.hashes.push(None);
    }

    pub(crate) fn with_graph(&self, graph: Option<Graph>) -> Report {
        Report {
            graph,
            graph_path: self.graph_path.clone(),
            staleness: self.staleness.clone(),
            diagnostics: self.diagnostics.clone(),
            inputs: self.inputs.clone(),
            hashes: self.hashes.clone(),
            ..*self
        }
    }
}
