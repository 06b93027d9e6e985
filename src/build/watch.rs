//! Waiting for a mapper to save.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::Report;
use crate::compiler::import;

/// An editor saves in several steps; they are over when nothing has happened for this long.
const QUIET: Duration = Duration::from_millis(60);
/// A folder that is never quiet still gets looked at, after this many events.
const MAX_BURST: usize = 50;

impl Report {
    /// Blocks until the content of one of the inputs differs from what this build read.
    pub fn wait_for_change(&self) -> io::Result<()> {
        loop {
            let (sender, events) = mpsc::channel();
            let on_event = move |event: notify::Result<notify::Event>| {
                // Reading the inputs is an event too.
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    sender.send(()).ok();
                }
            };
            let mut watcher = notify::recommended_watcher(on_event).map_err(io::Error::other)?;
            // Folders, because editors save by renaming, and because a missing input may yet turn up.
            // A link is saved through its target, which may lie elsewhere.
            let targets: Vec<_> = self.inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
            for folder in self.inputs.iter().chain(&targets).map(|input| nearest_folder(input)).collect::<BTreeSet<_>>()
            {
                watcher.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
            }
            // Only now, so that a save made before the watch began is not missed.
            if self.inputs.iter().zip(&self.hashes).any(|(input, hash)| import::hash(input) != *hash) {
                return Ok(());
            }
            events.recv().map_err(io::Error::other)?;
            (0..MAX_BURST).map_while(|_| events.recv_timeout(QUIET).ok()).count();
        }
    }
}

fn nearest_folder(file: &Path) -> &Path {
    file.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."))
}
