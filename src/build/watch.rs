//! Waits for a mapper to save an input.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::Report;

/// An editor saves in several steps. The save is taken to be over after this long without an event.
const QUIET: Duration = Duration::from_millis(60);
/// In a folder that is never quiet, the inputs are checked anyway after this many events.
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
            // Watch folders, because editors save by renaming, and because a missing input may be created. Also watch
            // the target of each symbolic link, which may be in another folder.
            let targets: Vec<_> = self.inputs.iter().filter_map(|input| dunce::canonicalize(input).ok()).collect();
            let files = self.inputs.iter().chain(&targets);
            for folder in BTreeSet::from_iter(files.map(|file| nearest_folder(file))) {
                watcher.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
            }
            // Compare after the watch has begun, so that no save is missed.
            if self.is_stale() {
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
