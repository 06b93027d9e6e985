//! What `diff` makes of an edit.

use crate::support::{Project, Run, assert_has};

fn diff_after(edits: &[(&str, &str)], flags: &str) -> Run {
    let project = Project::with(&[]);
    project.run("init old.ron");
    project.run("init new.ron");
    edits.iter().for_each(|(old, new)| project.edit("new.ron", old, new));
    project.run(&format!("diff old.ron new.ron {flags}"))
}

#[test]
fn lost_routes_come_first_then_the_links_with_their_reasons() {
    let run = diff_after(
        &[("geometry: [", r#"geometry: [Box(min: (20, -99, 0), max: (30, 99, 99), name: "crate"),"#)],
        "--strict",
    );
    let start = "routes lost (1):\n  human can no longer get from [spawn and door_west] to [door_east and goal], or back\nlinks lost (1):\n";
    assert!(run.stdout.starts_with(start), "{}", run.stdout);
    assert_has(&run.stdout, "walk door_west <-> door_east for human: now, blocked by crate");
    assert_eq!(run.status, 1);
}

#[test]
fn a_door_that_now_starts_locked_loses_routes_and_no_links() {
    let run = diff_after(&[(r#"name: "door","#, r#"name: "door", open: false,"#)], "");
    assert_has(&run.stdout, "or back\nchanges (1):\n  gate door: open was true, and is false\n");
    assert_eq!((run.status, run.stdout.contains("links")), (0, false));
}

#[test]
fn a_loss_in_one_direction_is_told_as_that() {
    let run = diff_after(
        &[("expect: [", r#"links: [Forbid(from: "door_east", to: "door_west", one_way: true)], expect: ["#)],
        "",
    );
    assert_has(&run.stdout, "human can no longer get from [door_east and goal] to [spawn and door_west]\n");
    assert_has(&run.stdout, "walk door_east -> door_west for human: now, forbidden by the map");
}

#[test]
fn nodes_are_matched_by_name_then_by_position() {
    let edits = [
        ("nodes: [", "nodes: [Ground(at: (-232, 80, 0)),"),
        ("(400, 160, 0)", "(400, 200, 0)"),
        (r#""door_west""#, r#""porch""#),
    ];
    let text = diff_after(&edits, "--strict").stdout;
    assert!(text.starts_with("no routes lost\nnodes added (1):\n  #0 at (-232, 80, 0)\n"), "{text}");
    assert_has(&text, "porch was called door_west\n  goal moved from (400, 160, 0) to (400, 200, 0)\n");
    assert!(!text.contains("links lost"), "a link that is only pruned now is not lost:\n{text}");
}

#[test]
fn an_edit_that_changes_nothing_says_so() {
    assert_eq!(diff_after(&[("// Two rooms", "// 2 rooms")], "").stdout, "navigation is unchanged\n");
}

#[test]
fn a_lost_key_a_lost_hull_and_a_dearer_teleport_are_all_noticed() {
    let map = r#"Map(hulls: [Hull(name: "a", width: 9, height: 9), Hull(name: "b", width: 9, height: 9)], geometry: [FLOOR],
        nodes: [Ground(name: "x", at: (0, 0, 0)), Ground(name: "y", at: (99, 0, 0)), Ground(name: "z", at: (0, 3000, 0))],
        links: [Switch(name: "s", from: "x", to: "y", open: false, allow: ["guard"]), Force(from: "x", to: "z", by: Teleport, cost: 5)])"#;
    for (old, new, status, expected) in [
        (r#"["guard"]"#, "[]", 1, "or back, with the key guard"),
        (r#", Hull(name: "b", width: 9, height: 9)"#, "", 1, "hulls removed, with all their routes (1):\n  b\n"),
        ("cost: 5", "cost: 50", 0, "was [no gate, forced at a cost of 5], and is [no gate, forced at a cost of 50]"),
    ] {
        let run = Project::with(&[("old.ron", map), ("new.ron", &map.replace(old, new))])
            .run("diff old.ron new.ron --strict");
        assert_has(&run.stdout, expected);
        assert_eq!(run.status, status);
    }
}
