//! The compiler reads files, so each input gets a folder of its own.

use std::path::PathBuf;

use nodegraph::{Code, Compiler, Graph, Report, Severity};

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// In memory, where the system has a place for that and `TMPDIR` names no other.
    pub fn with(files: &[(&str, &[u8])]) -> Folder {
        let in_memory = std::env::var_os("TMPDIR").is_none().then(|| tempfile::tempdir_in("/dev/shm").ok()).flatten();
        let folder = Folder(in_memory.unwrap_or_else(|| tempfile::tempdir().unwrap()));
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: &[u8]) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn compiler(&self, map: &str) -> Compiler<'static> {
        Compiler::new(self.path(map))
    }

    /// Whether an editor's map compiles. If it does, what `convert` makes of it must be RON.
    pub fn compiles_and_converts(&self, compiler: &Compiler<'_>) -> bool {
        let compiles = checked(compiler).graph.is_some();
        if compiles && let Ok(converted) = compiler.convert(None, self.0.path()) {
            // Without the level, which has been compiled once already.
            let alone = Folder::with(&[("nodes.ron", converted.text.as_bytes())]);
            let found = alone.compiler("nodes.ron").check().diagnostics;
            assert!(found.iter().all(|each| each.code != Code::Syntax), "{found:#?} in {}", converted.text);
        }
        compiles
    }
}

/// Compiles in memory. A map gives either an error, or a graph whose file loads.
pub fn checked(compiler: &Compiler<'_>) -> Report {
    let report = compiler.check();
    serde_json::from_str::<serde_json::Value>(&report.to_json()).expect("a report is JSON");
    match report.graph.as_ref().map(Graph::to_bytes) {
        Some(file) => {
            let loaded = Graph::from_bytes(&file).expect("a compiled graph loads");
            assert!(loaded.to_bytes() == file, "a graph changed on its way through its file");
        }
        None => assert!(report.diagnostics.iter().any(|found| found.severity == Severity::Error), "no error says why"),
    }
    report
}
