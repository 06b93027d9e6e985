//! Made links in `explain`, `diff`, the dumps and an `.ain`.

use serde_json::{Value, json};

use crate::support::{Project, assert_has, assert_json};

#[test]
fn explain_gives_an_entitys_links_or_the_reason_that_it_has_none() {
    let project = Project::samples();
    let explain = |rest: &str| project.run(&format!("explain maps/foundry.ron {rest}")).stdout;
    assert_has(
        &explain("steam"),
        "steam/entry1 to steam/exit1: linked, cost 520.63, by the jump pad steam (foundry.ron:22), walk to",
    );
    assert_has(&explain("steam"), "ogre:\n  cannot use it");
    assert_has(&explain("rungs"), "ogre:\n  has no link: the hull cannot climb");
    assert_has(&explain("b1"), "button b1 (foundry.ron:29): at (-780, 450, 300), opens door_3");
    assert_has(&explain("steam/exit1"), "made for the jump pad steam (foundry.ron:22)");
    assert_has(&explain("steam/entry1 steam/entry3"), "but it would set off the jump pad steam (foundry.ron:22) at");

    project.edit("maps/foundry.ron", r#"(1300, 0, 0), hulls: ["player"]"#, "(1124, 0, 0)");
    assert_has(
        &explain("to_vault"),
        "ogre:\n  has no link: there is no room at (1124, 0, 0): the hull is inside vault",
    );
}

#[test]
fn diff_names_the_entity_that_changed_and_its_links() {
    let project = Project::samples();
    project.run("compile maps/foundry.ron -o before.graph");
    project.edit("maps/foundry.ron", "    nodes: [", "    entities_end");
    project.edit(
        "maps/foundry.ron",
        "    ],\n    entities_end",
        "Teleporter(name: \"new\", min: (100, 0, 0), max: (164, 64, 96), to: (0, 500, 0))], nodes: [",
    );
    let diff = project.run("diff before.graph maps/foundry.ron --all").stdout;
    assert_has(&diff, "changes (1):\n  entity new is new\n");
    assert_has(
        &diff,
        "teleport new/entry1 -> new/exit1 for player and ogre, by the teleporter new (foundry.ron:33): before, there is no new/entry1",
    );
}

#[test]
fn the_dumps_name_the_entity_of_each_made_node_and_link() {
    let project = Project::samples();
    let dump = |format: &str| project.run(&format!("dump maps/foundry.ron --format {format}")).stdout;
    let all: Value = serde_json::from_str(&dump("json")).unwrap();
    let find = |list: &str, key: &str, value: &str| {
        all[list].as_array().unwrap().iter().find(|each| each[key] == value).unwrap()
    };
    assert_json(
        find("entities", "name", "steam"),
        json!({"kind": "jump_pad", "hulls": ["player"], "source": "foundry.ron:22"}),
    );
    assert_json(find("entities", "name", "b1"), json!({"opens": ["door_3"]}));
    assert_json(find("nodes", "name", "hoist/top1"), json!({"entity": "hoist"}));
    assert_json(find("links", "move", "launch"), json!({"entity": "steam"}));
    assert_json(find("links", "sets_off", "steam"), json!({"hull": "player"}));
    assert_has(&dump("text"), "by the lift hoist (foundry.ron:24)");
    assert_has(&dump("svg"), "<title>teleporter to_vault (foundry.ron:25)</title>");
    assert_has(&dump("dot"), r#"label="steam""#);
}

#[test]
fn an_exported_ain_has_no_made_node() {
    let project = Project::samples();
    let teleporter = "Teleporter(min: (-40, -40, 0), max: (40, 40, 96), to: (300, 0, 0))";
    let export = |entities: &str| {
        project.write(
            "maps/patch.ron",
            format!(r#"Map(geometry: [Import(path: "outpost.vmf")], entities: [{entities}])"#),
        );
        let nodes = project.check("maps/patch.ron").graph.unwrap().nodes().len();
        std::fs::remove_file(project.path("out.ain")).ok();
        let run = project.run("export maps/patch.ron -o out.ain");
        (nodes, project.read("out.ain"), run.stderr)
    };
    let (plain, with) = (export(""), export(teleporter));
    assert!(with.0 > plain.0 && with.1 == plain.1);
    assert_has(&with.2, "1 connector left out");
}
