//! The command's arguments, output and exit status.

use serde_json::json;

use crate::support::{Project, assert_has, assert_json};

#[test]
fn a_place_is_a_name_an_id_or_a_position_with_negative_numbers() {
    let project = Project::samples();
    for from in ["spawn", "0", "#0", "-1000,-520,0", "(-1000,-520,0.5)"] {
        let run = project.run(&format!("route maps/depot.ron --from {from} --to trench_west --json"));
        assert_json(&serde_json::from_str(&run.stdout).unwrap(), json!({"status": "arrived", "length": 320.16}));
    }
}

#[test]
fn no_route_is_status_1_and_says_which_gate_would_help() {
    let project = Project::samples();
    let run = project.run_expecting(1, "route maps/depot.ron --from spawn --to vault --shut shutter");
    let expected = "no route from spawn to vault for human\n  the gates shutter and vault_door are shut; opening them all would give a route\n";
    assert_eq!(run.stdout, expected);
    for way in ["--open vault_door", "--keys guard", "--hull rat"] {
        project.run(&format!("route maps/depot.ron --from spawn --to vault {way}"));
    }
}

#[test]
fn bad_usage_is_status_2_with_the_cause() {
    let project = Project::samples();
    project.write("maps/depot.vmf", project.read("maps/outpost.vmf"));
    for (command, cause) in [
        ("route maps/depot.ron --from spwan --to vault", "did you mean `spawn`?"),
        ("route maps/depot.ron --from 1,2 --to vault", "it needs three numbers"),
        ("route maps/depot.ron --from 1,2,nan --to vault", "is not within"),
        ("route maps/depot.ron --from 999 --to vault", "no node has the id 999"),
        ("route maps/depot.ron --from 0 --to 1 --hull cat", "did you mean `rat`?"),
        ("route maps/depot.ron --from 0 --to 1 --moves swagger", "the moves are walk"),
        ("dump maps/hills.obj", "not a graph file"),
        ("dump lost.graph", "lost.graph"),
        ("compile maps/depot.ron maps/depot.vmf", "would both be written to graphs/depot.graph"),
    ] {
        let run = project.run_expecting(2, command);
        assert_has(&run.stderr, cause);
    }
}

#[test]
fn compile_reports_each_map_on_one_line_of_json_and_goes_on_after_a_failure() {
    let run = Project::samples().run_expecting(2, "compile maps/lost.ron maps/depot.ron --json");
    let lines: Vec<serde_json::Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let failed = json!({"status": "failed", "diagnostics": [{"code": "missing-file", "severity": "error", "file": "maps/lost.ron"}]});
    assert_json(
        &lines.into(),
        json!([failed, {"status": "built", "graph": "graphs/depot.graph", "nodes": 42, "diagnostics": []}]),
    );
    assert_eq!(run.stderr, "");
}

#[test]
fn init_writes_a_map_that_passes_and_never_replaces_one() {
    let project = Project::with(&[]);
    project.run("init");
    project.run("check maps/level.ron --strict");
    project.write("maps/level.ron", "mine");
    project.run_expecting(2, "init");
    assert_eq!(project.read("maps/level.ron"), b"mine");
}

#[test]
fn init_over_a_level_refers_to_it_and_gives_a_bare_one_its_first_node() {
    let project = Project::samples();
    for (level, expected) in [("outpost.vmf", r#"Import(path: "../maps/outpost.vmf")"#), ("hills.obj", "units: Metres")]
    {
        project.run(&format!("init new/{level}.ron --over maps/{level}"));
        assert_has(&String::from_utf8(project.read(&format!("new/{level}.ron"))).unwrap(), expected);
        project.run(&format!("check new/{level}.ron --strict"));
    }
    project.run_expecting(2, "init new/none.ron --over lost.obj");
    assert!(!project.path("new/none.ron").exists());
}

#[test]
fn completions_know_the_commands() {
    let project = Project::with(&[]);
    let help = project.run("--help").stdout;
    let listing = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = Vec::from_iter(listing.map_while(|line| line.split_whitespace().next()));
    assert!(commands.len() >= 16 && commands.contains(&"route"), "{commands:?}");
    // Most names are also words in the descriptions, so look for the place where each shell declares a command.
    for (shell, before, after) in
        [("bash", "nodegraph,", ")"), ("zsh", "\n'", ":"), ("fish", "-a \"", "\""), ("powershell", "'nodegraph;", "'")]
    {
        let script = project.run(&format!("completions {shell}")).stdout;
        for command in &commands {
            assert_has(&script, &format!("{before}{command}{after}"));
        }
        assert_has(&script, "all-hulls");
    }
}

#[test]
fn init_over_a_sealed_level_puts_the_node_inside_it() {
    let room = "Map(geometry: [Box(min: (-99, -99, -9), max: (99, 99, 0)), Box(min: (-200, -200, 200), max: (200, 200, 209))])";
    let project = Project::with(&[("room.ron", room)]);
    project.run("init map.ron --over room.ron");
    assert_has(&String::from_utf8(project.read("map.ron")).unwrap(), "at: (0, 0, 0)");
}

#[test]
fn a_flag_that_could_do_nothing_is_refused() {
    let project = Project::samples();
    assert_has(&project.run_expecting(2, "dump maps/depot.ron -o a.png").stderr, "no format has the extension .png");
    project.run("dump maps/depot.ron -o a.TXT");
    assert_has(
        &project.run_expecting(2, "dump graphs/depot.graph --preset quake").stderr,
        "need the map, not its graph file",
    );
}
