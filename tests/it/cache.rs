//! Graph files: when they are rebuilt, and that a good one is never lost.

use nodegraph::export::{Dump, Format};
use nodegraph::{Code, Compiler, Graph, LoadError, Request, Router, Staleness, Status, World};

use crate::support::{Project, assert_has};

#[test]
fn compile_rebuilds_only_on_change_and_says_which_input_changed() {
    let project = Project::samples();
    let compile = || project.run("compile maps/ruins.ron").stdout;
    assert_has(&compile(), "built graphs/ruins.graph: 24 nodes");
    project.write("maps/hills.obj", project.read("maps/hills.obj"));
    assert_has(&compile(), "fresh graphs/ruins.graph: 24 nodes");
    project.edit("maps/hills.obj", "Rolling", "Lolling");
    assert_has(&compile(), "built graphs/ruins.graph (hills.obj changed)");
}

#[test]
fn a_missing_instance_that_turns_up_causes_a_rebuild() {
    let project = Project::samples();
    let (hut, open) = (project.read("maps/instances/hut.vmf"), || {
        Compiler::new(project.path("maps/outpost.vmf")).allow([Code::MissingCollision]).open()
    });
    std::fs::remove_file(project.path("maps/instances/hut.vmf")).unwrap();
    let (first, second) = (open(), open());
    assert_eq!((first.status, second.status, first.diagnostics.len()), (Status::Built, Status::Fresh, 1));
    assert_eq!(first.diagnostics, second.diagnostics);
    project.write("maps/instances/hut.vmf", hut);
    assert_eq!(open().staleness, Some(Staleness::InputsChanged(vec!["instances/hut.vmf".to_owned()])));
}

#[test]
fn a_failure_leaves_the_old_graph() {
    let project = Project::samples();
    project.run("compile maps/depot.ron");
    let good = project.read("graphs/depot.graph");
    project.edit("maps/depot.ron", "(-1000, -520, 0)", "(-9000, -520, 0)");
    project.run_expecting(1, "compile maps/depot.ron --strict");
    project.edit("maps/depot.ron", "Ground", "Grund");
    project.run_expecting(2, "compile maps/depot.ron");
    assert!(project.read("graphs/depot.graph") == good);
}

#[test]
fn a_game_gets_its_graph_even_if_it_cannot_be_saved() {
    let project = Project::samples();
    project.write("graphs", "a file in the folder's way");
    project.run_expecting(2, "compile maps/depot.ron");
    let run = project.run("route maps/depot.ron --from spawn --to vent");
    assert_has(&run.stderr, "warning[cannot-write]");
}

#[test]
fn the_graph_goes_beside_the_maps_folder_or_else_beside_the_map() {
    for (map, graph) in [
        ("x/maps/a.b.ron", "x/graphs/a.b.graph"),
        ("x/levels/a.vmf", "x/levels/graphs/a.graph"),
        ("a.ron", "graphs/a.graph"),
    ] {
        assert_eq!(nodegraph::graph_path(map), std::path::Path::new(graph));
    }
    let project = Project::samples();
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_nodegraph"));
    command.current_dir(project.path("maps")).args(["compile", "depot.ron"]).assert().success();
    assert_has(&project.run("compile maps/depot.ron").stdout, "fresh");
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let good = std::fs::read("graphs/depot.graph").unwrap();
    for at in 0..good.len() {
        let mut changed = good.clone();
        changed[at] ^= 0x10;
        for damaged in [&good[..at], &changed] {
            assert!(
                matches!(Graph::from_bytes(damaged), Err(LoadError::Damaged(_) | LoadError::NotAGraph)),
                "byte {at}"
            );
        }
    }
}

#[test]
fn a_stripped_graph_routes_alike_and_names_no_source() {
    let [whole, mut stripped] = [(); 2].map(|()| Graph::load("graphs/depot.graph").unwrap());
    stripped.strip();
    let bytes = stripped.to_bytes();
    assert!(!bytes.windows(9).any(|window| window == b"depot.ron"));
    let page = Dump::new(&Graph::from_bytes(&bytes).unwrap()).render(Format::Html);
    assert!(page.len() < Dump::new(&whole).render(Format::Html).len());
    let route =
        |graph| Router::new().route(&World::new(graph), &Request::new([-900.0, -500.0, 0.0], "crane_cab")).unwrap();
    assert_eq!(route(whole).route().unwrap(), route(Graph::from_bytes(&bytes).unwrap()).route().unwrap());
}

#[test]
fn a_question_never_replaces_a_graph_that_was_built_otherwise() {
    let project = Project::samples();
    project.run("compile maps/outpost.vmf --preset quake");
    let shipped = project.read("graphs/outpost.graph");
    assert_has(&project.run("explain maps/outpost.vmf start").stdout, "human");
    project.write("maps/outpost.ron", project.read("maps/depot.ron"));
    project.run("route maps/outpost.ron --from spawn --to vent");
    assert!(project.read("graphs/outpost.graph") == shipped);
    assert_has(&project.run("compile maps/outpost.vmf").stdout, "(the options changed)");
}

#[test]
fn compile_check_fails_on_a_stale_graph_and_writes_nothing() {
    let project = Project::samples();
    let check = |status, flags: &str| {
        project.run_expecting(status, &format!("compile --check maps/ruins.ron maps/depot.ron {flags}"))
    };
    check(1, "");
    assert!(!project.path("graphs").exists());
    project.run("compile maps/ruins.ron maps/depot.ron");
    check(0, "");
    check(1, "--preset quake");
    check(2, "maps/lost.ron");

    let committed = project.read("graphs/ruins.graph");
    project.edit("maps/hills.obj", "Rolling", "Lolling");
    let run = check(1, "");
    assert_has(&run.stdout, "stale graphs/ruins.graph: hills.obj changed\nfresh graphs/depot.graph");
    assert_has(&check(1, "--json").stdout, r#""stale""#);
    assert!(project.read("graphs/ruins.graph") == committed);
}

#[test]
fn line_endings_change_no_graph() {
    let project = Project::samples();
    project.write("maps/arena.map", std::fs::read("tools/fuzz/seeds/arena.map").unwrap());
    project.run("dump maps/depot.ron -o maps/yard.gltf");
    project.edit("maps/yard.gltf", "{", "{\n");
    project.write("maps/yard.ron", "Map(geometry: [Mesh(path: \"yard.gltf\")],\nnodes: [Air(at: (0, 0, 900))])");
    let maps = ["ruins.ron", "outpost.vmf", "arena.map", "yard.ron"];
    let compile = |flag: &str| {
        maps.map(|map| {
            project.run(&format!("compile maps/{map} --allow missing-collision -o {map}.graph {flag}"));
            project.read(&format!("{map}.graph"))
        })
    };
    let graphs = compile("");
    for name in maps.into_iter().chain(["hills.obj", "yard.gltf", "instances/hut.vmf"]) {
        let path = format!("maps/{name}");
        project.write(&path, String::from_utf8(project.read(&path)).unwrap().replace('\n', "\r\n"));
    }
    assert!(compile("--check") == graphs && compile("--force") == graphs);
}
