//! The result of a build.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::Staleness;
use crate::base::diagnostic::Diagnostic;
use crate::runtime::graph::Graph;

/// How a build ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The graph file was written.
    Built,
    /// The graph file was already up to date.
    Fresh,
    /// The map compiled, and nothing was written.
    Checked,
    /// Nothing was written. The diagnostics say why.
    Failed,
    /// The graph file is stale, and was not rebuilt. Only [`Compiler::verify`](super::Compiler::verify) returns this.
    Stale,
}

/// The result of a build, good or bad.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub status: Status,
    /// The graph, unless errors in the map left none. A build can fail and still have one.
    pub graph: Option<Graph>,
    /// Where the graph file is, or would be.
    pub graph_path: PathBuf,
    /// Why the existing graph file could not be used. `None` if it was fresh or was not checked.
    pub staleness: Option<Staleness>,
    /// Errors, then warnings, in the order of their lines. A fresh graph repeats its warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// How many pairs of nodes were tested, over all hulls, rather than taken from a
    /// [`BuildMemory`](super::BuildMemory).
    #[doc(hidden)]
    pub pairs_judged: usize,
    /// The time spent reading, hashing and parsing maps and meshes. It excludes placing, tiling and indexing their
    /// faces. It is zero if the graph came from its file.
    #[doc(hidden)]
    pub reading_time: Duration,
    /// Every file that was read or looked for.
    pub inputs: Vec<PathBuf>,
    /// The hash of each input, or `None` if it could not be read.
    #[cfg_attr(not(feature = "navmesh"), allow(dead_code))]
    pub(super) hashes: Vec<Option<[u8; 32]>>,
}

impl Report {
    /// The rules that tell make and ninja what the graph file depends on. An input that is deleted breaks no build.
    pub fn depfile(&self) -> String {
        let escape = |path: &Path| {
            let path = path.to_string_lossy().replace('\\', "/");
            // The colon of a Windows drive needs no escape.
            let (drive, rest) = path.split_at(if cfg!(windows) { path.find(':').map_or(0, |at| at + 1) } else { 0 });
            let path = drive.to_owned() + &rest.trim_start_matches("./").replace(':', "\\:");
            path.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
        };
        let inputs = Vec::from_iter(self.inputs.iter().filter(|input| input.is_file()).map(|input| escape(input)));
        let empty_rules = String::from_iter(inputs.iter().skip(1).map(|input| format!("{input}:\n")));
        format!("{}: {}\n{empty_rules}", escape(&self.graph_path), inputs.join(" "))
    }

    /// The report as one line of JSON.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Json<'a> {
            status: Status,
            graph: &'a str,
            nodes: Option<usize>,
            links: Option<usize>,
            because: Option<String>,
            diagnostics: &'a [Diagnostic],
        }
        crate::runtime::query::to_json(&Json {
            status: self.status,
            graph: &self.graph_path.to_string_lossy(),
            nodes: self.graph.as_ref().map(|graph| graph.nodes().len()),
            links: self.graph.as_ref().map(Graph::link_count),
            because: self.staleness.as_ref().map(Staleness::to_string),
            diagnostics: &self.diagnostics,
        })
    }
}
