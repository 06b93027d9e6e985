//! No command replaces a map, a level's input or a read-only file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nodegraph::{Code, Compiler, Status};

use crate::hammer::map;
use crate::support::{Project, assert_has};

const ROOM: &str = r#"Map(
    geometry: [Box(min: (-400, -400, -16), max: (400, 400, 0)), Mesh(path: "wall.obj", up: Z)],
    nodes: [Ground(name: "west", at: (-200, 0, 0)), Ground(name: "east", at: (200, 0, 0))],
)"#;
const WALL: &str = "v 300 -90 0\nv 300 90 0\nv 300 90 200\nf 1 2 3\n";

/// Each is followed by the file to write.
const WRITERS: [&str; 8] = [
    "compile maps/room.ron -o",
    "compile maps/room.ron --watch -o",
    "compile maps/room.ron --depfile",
    "view maps/room.ron --no-open -o",
    "export maps/room.ron --map-version 1 -o",
    "dump maps/room.ron --format json -o",
    "dump maps/room.ron --format obj -o",
    "dump maps/room.ron --format pointfile --from west --to east -o",
];

fn project() -> Project {
    Project::with(&[("maps/room.ron", ROOM), ("maps/wall.obj", WALL), ("maps/other.ron", ROOM)])
}

fn files_under(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => [(path.to_owned(), std::fs::read(path).unwrap())].into(),
    }
}

/// No file at all is written, not even a graph.
#[track_caller]
fn assert_refused(project: &Project, command: &str, file: &str, cause: &str) {
    let (before, run) = (files_under(&project.path("")), project.run_expecting(2, &format!("{command} {file}")));
    assert!(files_under(&project.path("")) == before, "`{command} {file}` wrote something");
    assert_has(&run.stderr, &format!("cannot write {file}: "));
    assert_has(&run.stderr, cause);
}

fn make_read_only(project: &Project, name: &str) {
    let mut permissions = project.path(name).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path(name), permissions).unwrap();
}

#[test]
fn no_output_replaces_a_map_a_mesh_or_a_read_only_file() {
    let project = project();
    let others = ["a.VMF", "a.bsp", "a.map", "a.gltf", "a.glb", "a.obj", "a.png", "GameInfo.txt", "locked.out"];
    others.iter().for_each(|name| project.write(name, r#"{"asset": {"generator": "Blender"}}"#));
    make_read_only(&project, "locked.out");
    for command in WRITERS {
        for file in ["maps/room.ron", "maps/other.ron", "maps/../maps/wall.obj"].iter().chain(&others) {
            assert_refused(&project, command, file, if *file == "locked.out" { "it is read-only" } else { "it is " });
        }
        assert_refused(&project, command, "maps/new/../other.ron", "it is a map");
    }
}

#[test]
fn no_output_replaces_an_editors_file_or_a_kept_original() {
    let project = project();
    for file in ["a.ain.orig", "a.blend", "a.blend1", "a.JMF", "a.rmf", "a.vmx", "a.wad", "a.bin"] {
        project.write(file, "a mapper's work");
        WRITERS.iter().for_each(|command| assert_refused(&project, command, file, "it is "));
    }
}

#[test]
#[cfg(unix)]
fn a_link_leads_to_no_map_and_no_input() {
    let project = project();
    std::os::unix::fs::symlink("maps/other.ron", project.path("soft.out")).unwrap();
    std::fs::hard_link(project.path("maps/wall.obj"), project.path("hard.out")).unwrap();
    for command in WRITERS {
        assert_refused(&project, command, "soft.out", "other.ron, which is a map");
    }
    // A watch learns its inputs as it goes, and outlasts a build that fails.
    for command in WRITERS.iter().filter(|command| !command.contains("--watch")) {
        assert_refused(&project, command, "hard.out", "it is one of the inputs");
    }

    std::fs::create_dir(project.path("graphs")).unwrap();
    std::os::unix::fs::symlink("../maps/other.ron", project.path("graphs/room.graph")).unwrap();
    let looking = project.run("route maps/room.ron --from west --to east");
    assert_has(&looking.stderr, "warning[cannot-write]");
    project.run_expecting(2, "compile maps/room.ron");
    assert_eq!(project.read("maps/other.ron"), ROOM.as_bytes());

    project.write("level.vmf", map("", ""));
    std::os::unix::fs::symlink("maps/wall.obj", project.path("nodes.ron")).unwrap();
    assert_refused(&project, "convert level.vmf --force -o", "nodes.ron", "wall.obj");
}

#[test]
fn a_dump_replaces_an_earlier_one_unless_a_level_is_made_from_it() {
    for name in ["floor.obj", "floor.gltf", "floor.glb"] {
        let (project, file) = (project(), format!("maps/{name}"));
        for _ in 0..2 {
            project.run(&format!("dump maps/room.ron -o {file}"));
        }
        project.edit("maps/room.ron", "wall.obj", name);
        for graph in ["graphs/room.graph", "far/away/room.graph"] {
            project.run(&format!("compile maps/room.ron -o {graph}"));
        }
        // By its place, although it has changed since.
        let built = project.read(&file);
        project.write(&file, [built.as_slice(), b"\n"].concat());
        for graph in ["graphs/room.graph", "far/away/room.graph"] {
            assert_refused(&project, &format!("dump {graph} -o"), &file, "it is one of the inputs");
        }
        project.write(&file, built);
        assert_refused(&project, "dump maps/room.ron -o", &file, "it is one of the inputs");
        // By its content, with the map gone.
        std::fs::remove_file(project.path("maps/room.ron")).unwrap();
        assert_refused(&project, "dump far/away/room.graph -o", &file, "it is one of the inputs");
    }
}

#[test]
fn a_read_only_graph_may_be_fresh_and_is_never_replaced() {
    let project = project();
    project.run_expecting(2, "compile maps/room.ron --depfile graphs/room.graph");
    project.run("compile maps/room.ron");
    assert_refused(&project, "dump graphs/room.graph --format json -o", "graphs/room.graph", "one of the inputs");
    make_read_only(&project, "graphs/room.graph");
    assert_has(&project.run("compile maps/room.ron").stdout, "fresh");
    project.edit("maps/room.ron", "-200", "-100");
    assert_refused(&project, "compile maps/room.ron --depfile room.d -o", "graphs/room.graph", "it is read-only");
}

#[test]
fn the_library_refuses_as_the_command_does() {
    let project = project();
    let report = Compiler::new(project.path("maps/room.ron")).output(project.path("maps/other.ron")).compile();
    assert_eq!((report.status, report.diagnostics[0].code), (Status::Failed, Code::CannotWrite));
    assert_eq!(project.read("maps/other.ron"), ROOM.as_bytes());
}

#[test]
fn export_keeps_the_games_own_file_once() {
    let project = Project::with(&[("maps/town.vmf", &map("", "")), ("maps/other.vmf", &map("", ""))]);
    project.edit("maps/other.vmf", "-200 0 8", "-300 0 8");
    project.run("export maps/other.vmf --map-version 1 -o shipped.ain");
    let (ain, original) = ("maps/graphs/town.ain", project.read("shipped.ain"));
    project.write(ain, &original);
    assert_refused(&project, "compile maps/town.vmf -o", ain, "it is a map");

    let export = |version: u32| project.run(&format!("export maps/town.vmf --map-version {version}"));
    assert_has(&export(1).stderr, "is kept as maps/graphs/town.ain.orig");
    let (first, second) = (project.read(ain), export(2));
    assert!(!second.stderr.contains("kept") && project.read(ain) != first);
    assert!(project.read("maps/graphs/town.ain.orig") == original && first != original);

    make_read_only(&project, "shipped.ain");
    assert_refused(&project, "export maps/town.vmf --map-version 1 -o", "shipped.ain", "it is read-only");
}

#[test]
fn export_writes_nothing_after_a_failed_expectation() {
    let project = project();
    project.edit("maps/room.ron", "nodes:", r#"expect: [NoRoute(from: "west", to: "east")], nodes:"#);
    let run = project.run_expecting(1, "export maps/room.ron --map-version 1 -o room.ain");
    assert_has(&run.stderr, "error[expectation-failed]");
    assert!(!project.path("room.ain").exists());
}

#[test]
fn checking_a_graph_in_place_of_its_map_is_a_usage_error() {
    let project = project();
    project.run("compile maps/room.ron");
    let run = project.run_expecting(2, "compile --check graphs/room.graph");
    assert_has(&run.stderr, "graphs/room.graph is not a map");
}
