//! What `diff` makes of an edit.

use std::collections::BTreeSet;

use nodegraph::audit::Diff;

use crate::support::{Project, Run, assert_has};

fn diff_after(edits: &[(&str, &str)], flags: &str, status: i32) -> Run {
    let project = Project::with(&[]);
    project.run("init old.ron");
    project.run("init new.ron");
    edits.iter().for_each(|(old, new)| project.edit("new.ron", old, new));
    project.run_expecting(status, &format!("diff old.ron new.ron {flags}"))
}

#[test]
fn lost_routes_come_first_then_the_links_with_their_reasons() {
    let run = diff_after(
        &[("geometry: [", r#"geometry: [Box(min: (20, -99, 0), max: (30, 99, 99), name: "crate"),"#)],
        "--strict",
        1,
    );
    let start = "routes lost (1):\n  human can no longer get from [spawn and door_west] to [door_east and goal], or back\nlinks lost (1):\n";
    assert!(run.stdout.starts_with(start), "{}", run.stdout);
    assert_has(&run.stdout, "walk door_west <-> door_east for human: now, blocked by crate");
}

#[test]
fn a_door_that_now_starts_locked_loses_routes_and_no_links() {
    let run = diff_after(&[(r#"name: "door","#, r#"name: "door", open: false,"#)], "", 0);
    assert_has(&run.stdout, "or back\nchanges (1):\n  gate door: open was true, and is false\n");
    assert!(!run.stdout.contains("links"));
}

#[test]
fn a_loss_in_one_direction_is_told_as_that() {
    let run = diff_after(
        &[("expect: [", r#"links: [Forbid(from: "door_east", to: "door_west", one_way: true)], expect: ["#)],
        "",
        0,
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
    let text = diff_after(&edits, "--strict", 0).stdout;
    assert!(text.starts_with("no routes lost\nnodes added (1):\n  #0 at (-232, 80, 0)\n"), "{text}");
    assert_has(&text, "porch was called door_west\n  goal moved from (400, 160, 0) to (400, 200, 0)\n");
    assert!(!text.contains("links lost"), "a link that is only pruned now is not lost:\n{text}");
}

#[test]
fn an_edit_that_changes_nothing_says_so() {
    assert_eq!(diff_after(&[("// Two rooms", "// 2 rooms")], "", 0).stdout, "navigation is unchanged\n");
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
            .run_expecting(status, "diff old.ron new.ron --strict");
        assert_has(&run.stdout, expected);
    }
}

/// Nodes `n0`, `n1` and so on, out of each other's range.
fn far_nodes(count: usize, links: &str) -> String {
    let node = |i: usize| format!(r#"Ground(name: "n{i}", at: ({}, {}, 0)),"#, i % 60 * 50, i / 60 * 50);
    let nodes = String::from_iter((0..count).map(node));
    format!("Map(settings: (link_range: 1), geometry: [FLOOR], nodes: [{nodes}], links: [{links}])")
}

#[test]
fn every_group_of_a_shattered_graph_is_counted_and_all_lists_them() {
    const NODES: usize = 1600;
    let chain = String::from_iter((1..NODES).map(|i| format!(r#"Force(from: "n{}", to: "n{i}"),"#, i - 1)));
    let project = Project::with(&[("old.ron", &far_nodes(NODES, &chain)), ("new.ron", &far_nodes(NODES, ""))]);
    let brief = project.run("diff old.ron new.ron").stdout;
    assert!(brief.starts_with("routes lost (1599):\n"), "{brief}");
    assert_has(&brief, "  and 1579 more, which --all lists\n");

    let all = project.run("diff old.ron new.ron --all").stdout;
    assert_eq!(all.matches("can no longer").count(), NODES - 1);
    assert_has(&all, "from [n0] to [n1, n2, n3 and 1596 more], or back\n");
    assert_has(&all, "from [n1598] to [n1599], or back\n");

    let [old, new] = ["old.ron", "new.ron"].map(|name| project.check(name).graph.unwrap());
    let diff = Diff::between(&new, &old);
    assert!(diff.routes_gained_unlisted > 0);
    assert_eq!(diff.routes_gained.len() + diff.routes_gained_unlisted, NODES - 1);
}

#[test]
fn among_thousands_of_keys_only_the_one_that_was_lost_is_told() {
    let door = |i| {
        format!(
            r#"Force(from: "n0", to: "n{i}"), Switch(name: "d{i}", from: "n0", to: "n{i}", open: false, allow: ["k{i}"]),"#
        )
    };
    let old = far_nodes(3000, &String::from_iter((1..3000).map(door)));
    let project = Project::with(&[("old.ron", &old), ("new.ron", &old.replace(r#"["k77"]"#, "[]"))]);
    let start = "routes lost (1):\n  human can no longer get from [n0] to [n77], or back, with the key k77\nchanges";
    let text = project.run("diff old.ron new.ron").stdout;
    assert!(text.starts_with(start), "{text}");
}

#[test]
fn the_routes_lost_are_those_that_a_search_of_every_pair_finds() {
    const NODES: usize = 9;
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        // Each link's ends, and the key and the inversion of its gate, if it has one.
        let mut link = |i: usize| {
            let (from, gate) =
                (i % NODES, (random.usize(0..3) == 0).then(|| (random.usize(0..2), random.usize(0..4) == 0)));
            (from, (from + 1 + i / NODES * 2 + random.usize(0..2)) % NODES, gate)
        };
        let all = Vec::from_iter((0..3 * NODES).map(&mut link));
        let sides = [(); 2].map(|()| Vec::from_iter(all.iter().copied().filter(|_| random.usize(0..3) > 0)));
        let [old, new] = sides.each_ref().map(|links| {
            let text = links.iter().map(|&(from, to, gate)| {
                let force = format!(r#"Force(from: "n{from}", to: "n{to}", one_way: true"#);
                let Some((key, invert)) = gate else { return force + ")," };
                format!(
                    r#"{force}, gate: "g{from}_{to}"), Controller(name: "g{from}_{to}", min: (-99, -99, 0), max: (-90, -90, 9),
                    open: false, allow: ["k{key}"], invert: {invert}),"#
                )
            });
            Project::with(&[("map.ron", &far_nodes(NODES, &String::from_iter(text)))]).check("map.ron").graph.unwrap()
        });
        let diff = Diff::between(&old, &new);
        // Each condition, with the key that is held. Every gate is open for the last.
        let conditions = [None, Some("with the key k0"), Some("with the key k1"), Some("with every gate open")];
        let (mut expected, mut told) = (BTreeSet::new(), BTreeSet::new());
        for (index, condition) in conditions.into_iter().enumerate() {
            let [had, has] = sides.each_ref().map(|links| {
                let passes = |gate: Option<(usize, bool)>| {
                    index == 3 || gate.is_none_or(|(key, invert)| (key + 1 == index) != invert)
                };
                let mut pairs = BTreeSet::from_iter((0..NODES).map(|node| (node, node)));
                for &(from, to, _) in links.iter().filter(|link| passes(link.2)).cycle().take(NODES * links.len()) {
                    pairs.extend(Vec::from_iter(pairs.iter().filter(|pair| pair.1 == from).map(|pair| (pair.0, to))));
                }
                pairs
            });
            let lost = BTreeSet::from_iter(had.difference(&has).map(|(a, b)| (format!("n{a}"), format!("n{b}"))));
            for change in diff.routes_lost.iter().filter(|change| change.condition.as_deref() == condition) {
                for (a, b) in change.from.iter().flat_map(|a| change.to.iter().map(move |b| (a.clone(), b.clone()))) {
                    let pairs = [(a.clone(), b.clone())].into_iter().chain(change.two_way.then_some((b, a)));
                    told.extend(pairs.inspect(|pair| assert!(lost.contains(pair), "{change:?}")));
                }
            }
            expected.extend(lost);
            assert_eq!(told, expected, "{condition:?}");
        }
    }
}
