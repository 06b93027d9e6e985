//! Kills, full disks, read-only folders, rivals and closed pipes leave the old file or the new one, and say what happened.
#![cfg(target_os = "linux")]

mod endurance;

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Command, Stdio};
use std::time::Instant;

use nodegraph::query::MAX_REQUEST_BYTES;

use crate::support::{Project, Run, assert_has};

const GRAPH: &str = "graphs/depot.graph";
const COMPILE: &str = "nodegraph compile maps/depot.ron";
/// The kernel kills a program at the very moment that it writes past the limit, or else fails that write.
const KILL_IN_A_WRITE: &str = "ulimit -c 0 -f 2;";
const FILL_THE_DISK: &str = "trap '' XFSZ; ulimit -f 2;";

/// Runs a line of bash, in which `nodegraph` is the binary.
fn shell(project: &Project, script: &str) -> Command {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_nodegraph"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.args(["-c", script]).env("PATH", path).current_dir(project.path("")).stdin(Stdio::null());
    command
}

fn run(project: &Project, script: &str) -> Run {
    shell(project, script).output().unwrap().into()
}

/// With the graph file as it is, and as a compile would leave it.
fn edited_depot() -> (Project, [Vec<u8>; 2]) {
    let (project, old) = (Project::samples(), std::fs::read(GRAPH).unwrap());
    project.edit("maps/depot.ron", "(-1000, -520, 0)", "(-990, -520, 0)");
    assert_eq!(run(&project, COMPILE).status, 0);
    let new = project.read(GRAPH);
    project.write(GRAPH, &old);
    assert!(old != new);
    (project, [old, new])
}

fn files_in(project: &Project, folder: &str) -> usize {
    project.path(folder).read_dir().unwrap().count()
}

#[test]
fn a_compile_that_is_killed_leaves_the_old_graph_or_the_new() {
    let (project, graphs) = edited_depot();
    assert_eq!(run(&project, &format!("{KILL_IN_A_WRITE} {COMPILE}; kill -l $?")).stdout, "XFSZ\n");
    assert!(project.read(GRAPH) == graphs[0]);

    let start = Instant::now();
    assert_has(&run(&project, COMPILE).stdout, "built");
    let whole = start.elapsed();
    for sixteenths in 0..20 {
        project.write(GRAPH, &graphs[0]);
        let mut child = shell(&project, &format!("exec {COMPILE}")).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole * sixteenths / 16);
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(graphs.contains(&project.read(GRAPH)), "killed after {sixteenths} sixteenths");
    }
    assert_eq!(run(&project, COMPILE).status, 0);
    assert!(project.read(GRAPH) == graphs[1]);
}

#[test]
fn a_full_disk_leaves_the_old_graph_and_says_so() {
    let (project, [old, _]) = edited_depot();
    let refused = run(&project, &format!("{FILL_THE_DISK} {COMPILE}"));
    assert_has(&refused.stderr, "cannot write graphs/depot.graph: File too large");
    assert!(refused.status == 2 && project.read(GRAPH) == old && files_in(&project, "graphs") == 1);

    for command in ["dump", "info", "route --from spawn --to vent"] {
        let refused = run(&project, &format!("nodegraph {command} {GRAPH} >/dev/full"));
        assert_has(&refused.stderr, "cannot write to standard output: No space left");
        assert_eq!(refused.status, 2, "{command}");
    }
}

#[test]
fn a_read_only_folder_leaves_the_old_graph_and_a_game_still_gets_the_new() {
    let (project, [old, _]) = edited_depot();
    // Root heeds no permission until it gives up its powers.
    let is_root = project.path("").metadata().unwrap().uid() == 0;
    let humbly = if is_root { "setpriv --bounding-set=-all --inh-caps=-all" } else { "" };
    let set_mode = |mode| std::fs::set_permissions(project.path("graphs"), Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    let refused = run(&project, &format!("{humbly} {COMPILE}"));
    let routed = run(&project, &format!("{humbly} nodegraph route maps/depot.ron --from spawn --to vent --json"));
    set_mode(0o755);
    assert_has(&refused.stderr, "cannot write graphs/depot.graph: Permission denied");
    assert_has(&routed.stdout, "[-990.0,-520.0,0.0]");
    assert!((refused.status, routed.status) == (2, 0) && project.read(GRAPH) == old);
}

#[test]
fn compiles_at_once_all_succeed_and_a_reader_sees_only_whole_graphs() {
    let (project, graphs) = edited_depot();
    let script = format!("set -e; for _ in 1 2 3 4 5; do {COMPILE} --force; done");
    let mut rivals = [(); 3].map(|()| shell(&project, &script).stdout(Stdio::null()).spawn().unwrap());
    while rivals.iter_mut().any(|rival| rival.try_wait().unwrap().is_none()) {
        assert!(graphs.contains(&project.read(GRAPH)));
        std::thread::yield_now();
    }
    assert!(rivals.iter_mut().all(|rival| rival.wait().unwrap().success()));
    assert!(project.read(GRAPH) == graphs[1] && files_in(&project, "graphs") == 1);
}

#[test]
fn a_closed_pipe_changes_neither_the_work_nor_the_exit_status() {
    let (project, [_, new]) = edited_depot();
    let unheard = |script: &str| {
        let (_, closed) = std::io::pipe().unwrap();
        shell(&project, script).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap().code()
    };
    assert_eq!(unheard("nodegraph compile maps/harbour.ron maps/depot.ron"), Some(0));
    assert!(project.read(GRAPH) == new);
    assert_eq!(unheard("nodegraph compile maps/harbour.ron maps/none.ron"), Some(2));
    assert_eq!(unheard("nodegraph route maps/depot.ron --from spawn --to vault"), Some(1));
    assert_eq!(unheard("nodegraph dump maps/depot.ron"), Some(0));
    // These would never end for a reader that stayed.
    assert_eq!(unheard("timeout 300 nodegraph compile --watch maps/depot.ron"), Some(0));
    assert_eq!(unheard(r#"yes '{"op": "save"}' | timeout 300 nodegraph query maps/depot.ron"#), Some(0));
}

#[test]
fn suggest_never_loses_a_mappers_text() {
    let project = Project::samples();
    project.edit("maps/harbour.ron", "Ground(at: (-300, 420, 0)),", "// Never mind this one.");
    let (text, files) = (project.read("maps/harbour.ron"), files_in(&project, "maps"));
    let suggest = "nodegraph suggest maps/harbour.ron --hull sailor --write";
    let refused = run(&project, &format!("{FILL_THE_DISK} {suggest}"));
    assert_has(&refused.stderr, "cannot write maps/harbour.ron: File too large");
    assert!(refused.status == 2 && project.read("maps/harbour.ron") == text && files_in(&project, "maps") == files);
    assert_eq!(run(&project, &format!("{KILL_IN_A_WRITE} {suggest}; kill -l $?")).stdout, "XFSZ\n");
    assert!(project.read("maps/harbour.ron") == text);

    // The mapper saves once the new text is drawn up, while it is being tried beside the map.
    let save = "until [ -e maps/.suggest-$!.ron ]; do kill -0 $! || exit 9; done; echo '// Saved.' >>maps/harbour.ron";
    run(&project, &format!("{suggest} & {save}; wait"));
    assert_has(&String::from_utf8(project.read("maps/harbour.ron")).unwrap(), "// Saved.");
}

#[test]
fn an_endless_file_or_request_is_refused_in_little_memory() {
    let (project, _) = edited_depot();
    let capped = |script: &str| run(&project, &format!("ulimit -d 400000; export RAYON_NUM_THREADS=2; {script}"));
    assert_has(&capped("timeout 300 nodegraph info /dev/zero").stderr, "not a graph file");
    let huge = capped(&format!("cp {GRAPH} a.graph; truncate -s 17G a.graph; timeout 300 nodegraph info a.graph"));
    assert_has(&huge.stderr, "a graph file may be at most 16 GiB");

    let save = r#"{"op": "save"}"#;
    let padded = |length: usize| format!("printf '%{length}s\\n' '{save}'");
    let lines = format!("{}; {}", padded(MAX_REQUEST_BYTES), padded(MAX_REQUEST_BYTES + 1));
    let answers = capped(&format!("({lines}; head -c 500M /dev/zero; echo; echo '{save}') | nodegraph query {GRAPH}"));
    let is_refused = answers.stdout.lines().map(|answer| answer.contains("a request may be at most 16 MiB long"));
    assert_eq!(Vec::from_iter(is_refused), [false, true, true, false], "{}", answers.stderr);
}
