//! The sample levels do what the documentation says, and their committed graphs are today's.

use serde_json::json;

use crate::support::Project;

#[test]
fn the_committed_graphs_are_what_the_compiler_builds() {
    let project = Project::samples();
    project.run("compile --strict maps/depot.ron maps/foundry.ron maps/harbour.ron maps/ruins.ron maps/valley.ron maps/outpost.vmf");
    for graph in [
        "graphs/depot.graph",
        "graphs/foundry.graph",
        "graphs/harbour.graph",
        "graphs/ruins.graph",
        "graphs/valley.graph",
        "graphs/outpost.graph",
    ] {
        let advice = "if the compiler's rules changed, raise compile::RULES; then run tools/refresh-samples";
        assert!(project.read(graph) == std::fs::read(graph).unwrap(), "{graph} is stale: {advice}");
    }
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = std::fs::read_to_string("README.md").unwrap();
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
    let run = Project::samples().run(command);
    assert!(readme.contains(&run.stdout), "the README lacks:\n{}", run.stdout);
}

#[test]
fn each_hull_crosses_the_depot_in_its_own_way() {
    let mut depot = Project::samples().level("maps/depot.ron");
    depot.route(json!({"from": "spawn", "to": "crane_cab"}), json!({"moves": ["walk", "jump", "walk", "climb"]}));
    depot.route(json!({"from": "crane_cab", "to": "loading_bay"}), json!({"moves": ["drop", "walk"]}));
    depot.route(json!({"from": "spawn", "to": "vault", "explain": true}), json!({"blocked_by": ["vault_door"]}));
    depot.route(json!({"from": "spawn", "to": "vault", "hull": "rat"}), json!({"moves": ["walk"]}));
    depot.route(json!({"from": "spawn", "to": "vent", "hull": "forklift"}), json!({"moves": ["walk"]}));
    depot.route(json!({"from": "spawn", "to": "mezzanine", "hull": "forklift"}), json!({"status": "unreachable"}));
    depot.route(json!({"from": "perch", "to": [600, -300, 250], "hull": "drone"}), json!({"moves": ["fly"]}));
}

#[test]
fn the_ruins_have_a_warded_bridge_and_a_portal() {
    let mut ruins = Project::samples().level("maps/ruins.ron");
    ruins.route(json!({"from": "camp", "to": "shrine"}), json!({"moves": ["walk", "teleport"]}));
    ruins.route(
        json!({"from": "camp", "to": "altar", "hull": "cart", "explain": true}),
        json!({"blocked_by": ["ward"]}),
    );
    ruins.route(
        json!({"from": "camp", "to": "altar", "hull": "cart", "keys": ["amulet"]}),
        json!({"status": "arrived"}),
    );
}

#[test]
fn the_outposts_huts_differ_only_in_their_locks() {
    let mut outpost = Project::samples().level("maps/outpost.vmf");
    outpost.route(json!({"from": "start", "to": "barracks-inside"}), json!({"status": "arrived"}));
    outpost.route(
        json!({"from": "start", "to": "armoury-inside", "explain": true}),
        json!({"blocked_by": ["armoury-door"]}),
    );
    outpost.route(json!({"from": "start", "to": "armoury-roof"}), json!({"moves": ["walk", "climb"]}));
}
