//! A scratch project, and short ways to ask things of it.

use std::path::{Path, PathBuf};

use nodegraph::query::Session;
use nodegraph::{Compiler, Graph, Report, Severity, World};
use serde_json::{Value, json};

pub const FLOOR: &str = r#"Box(min: (-4000, -4000, -16), max: (4000, 4000, 0), name: "floor")"#;

pub struct Project(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// `FLOOR` in a file's text stands for a large flat floor.
    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text.replace("FLOOR", FLOOR)));
        project
    }

    /// A copy of the sample levels, without their graphs.
    pub fn samples() -> Project {
        let project = Project::with(&[]);
        for name in [
            "depot.ron",
            "foundry.ron",
            "harbour.ron",
            "valley.ron",
            "prefabs/cabin.ron",
            "prefabs/waypoint.ron",
            "ruins.ron",
            "hills.obj",
            "outpost.vmf",
            "instances/hut.vmf",
        ] {
            project.write(&format!("maps/{name}"), std::fs::read(Path::new("maps").join(name)).unwrap());
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = String::from_utf8(self.read(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub fn check(&self, name: &str) -> Report {
        Compiler::new(self.path(name)).check()
    }

    pub fn level(&self, name: &str) -> Level {
        let report = self.check(name);
        let graph = report.graph.unwrap_or_else(|| panic!("{:#?}", report.diagnostics));
        // Through the file format, so that every test covers that too.
        Level(Session::new(World::new(Graph::from_bytes(&graph.to_bytes()).unwrap())))
    }

    /// Runs the binary, which must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> Run {
        self.run_expecting(0, line)
    }

    /// Runs the binary, which must exit with `status`.
    #[track_caller]
    pub fn run_expecting(&self, status: i32, line: &str) -> Run {
        self.run_with(status, line, &[])
    }

    /// Like `run_expecting`, with these environment variables.
    #[track_caller]
    pub fn run_with(&self, status: i32, line: &str, variables: &[(&str, &str)]) -> Run {
        Run::from(self.command(line).envs(variables.iter().copied()).output().unwrap()).expect_status(status, line)
    }

    /// Like `run`, with this standard input.
    #[track_caller]
    pub fn feed(&self, line: &str, input: impl Into<Vec<u8>>) -> Run {
        Run::from(self.command(line).write_stdin(input).output().unwrap()).expect_status(0, line)
    }

    /// It sees none of this machine's games.
    fn command(&self, line: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_nodegraph"));
        for name in ["NODEGRAPH_ALLOW", "NODEGRAPH_GAME", "VPROJECT", "XDG_DATA_HOME", "SNAP_USER_DATA"] {
            command.env_remove(name);
        }
        command.args(line.split_whitespace()).current_dir(self.0.path()).env("HOME", self.0.path());
        command
    }
}

impl Run {
    #[track_caller]
    fn expect_status(self, status: i32, line: &str) -> Run {
        assert_eq!(self.status, status, "the status of `nodegraph {line}`\n{}{}", self.stdout, self.stderr);
        self
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Run {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { status: output.status.code().unwrap(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// The code and the line of each diagnostic.
pub fn findings(report: &Report) -> Vec<(String, u32)> {
    report.diagnostics.iter().map(|found| (found.code.to_string(), found.line.unwrap_or(0))).collect()
}

#[track_caller]
pub fn assert_findings(report: &Report, expected: &[(&str, u32)]) {
    let expected: Vec<_> = expected.iter().map(|&(code, line)| (code.to_owned(), line)).collect();
    assert_eq!(findings(report), expected, "{:#?}", report.diagnostics);
}

/// Asserts that there is a graph, or else an error that points into one of `files`.
#[track_caller]
pub fn assert_graph_or_error_in(report: &Report, files: &[&str]) {
    let mut errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let names_a_file = errors.any(|error| files.iter().any(|file| Path::new(&error.file).ends_with(file)));
    assert!(report.graph.is_some() || names_a_file, "no error in {files:?}: {:#?}", report.diagnostics);
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// A whole number must be right to a thousandth. Any other is taken as rounded to hundredths. Both tolerances are well
/// under the clearance of 1/32 inch, and grow by the error that `f32` has in a large value.
fn is_close(expected: f64, actual: f64) -> bool {
    let tolerance = if expected.fract() == 0.0 { 0.001 } else { 0.005 };
    (expected - actual).abs() <= tolerance + expected.abs() * 2.0e-6
}

/// An expected object names only the fields that matter. Numbers are compared by `is_close`.
fn matches(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(found)) => {
            fields.iter().all(|(key, value)| found.get(key).is_some_and(|actual| matches(value, actual)))
        }
        (Value::Array(items), Value::Array(found)) => {
            items.len() == found.len() && items.iter().zip(found).all(|(item, actual)| matches(item, actual))
        }
        (Value::Number(number), Value::Number(found)) => is_close(number.as_f64().unwrap(), found.as_f64().unwrap()),
        _ => expected == actual,
    }
}

#[track_caller]
pub fn assert_json(actual: &Value, expected: Value) {
    assert!(matches(&expected, actual), "expected {expected}\n     got {actual}");
}

pub struct Level(pub Session);

impl Level {
    pub fn new(map: &str) -> Level {
        Project::with(&[("map.ron", map)]).level("map.ron")
    }

    pub fn graph(&self) -> &Graph {
        self.0.world().graph()
    }

    /// Like `try_ask`, but the answer must not be an error.
    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Value {
        let answer = self.try_ask(request.clone());
        assert!(answer["error"].is_null(), "{request} gave {answer}");
        answer
    }

    /// Returns the answer or the error. A route's answer gains `moves`: the moves of its legs, with repeats merged.
    fn try_ask(&mut self, request: Value) -> Value {
        let mut answer: Value = serde_json::from_str(&self.0.answer(request.to_string())).unwrap();
        if let Some(legs) = answer["legs"].as_array() {
            let mut moves: Vec<Value> = legs.iter().map(|leg| leg["move"].clone()).collect();
            moves.dedup();
            answer["moves"] = moves.into();
        }
        answer
    }

    #[track_caller]
    pub fn expect(&mut self, request: Value, expected: Value) {
        let answer = if expected["error"].is_null() { self.ask(request) } else { self.try_ask(request) };
        assert_json(&answer, expected);
    }

    /// `request` needs no `op`.
    #[track_caller]
    pub fn route(&mut self, mut request: Value, expected: Value) {
        request["op"] = "route".into();
        self.expect(request, expected);
    }

    #[track_caller]
    pub fn probe(&mut self, mut request: Value, expected: Value) {
        request["op"] = "probe".into();
        self.expect(request, expected);
    }

    #[track_caller]
    pub fn set_open(&mut self, gate: &str, open: bool) {
        self.expect(json!({"op": "set", "gate": gate, "open": open}), json!({"ok": true}));
    }

    /// Each of a hull's links, as `from move to`.
    pub fn links(&self, hull: &str) -> Vec<String> {
        let graph = self.graph();
        let links = graph.links(graph.hull_named(hull).unwrap());
        links.map(|link| format!("{} {} {}", graph.node_label(link.from), link.by, graph.node_label(link.to))).collect()
    }
}
