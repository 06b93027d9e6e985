//! Source's node graphs, written and read.

mod engine;
mod games;

use nodegraph::NodeKind;
use nodegraph::export::ain::Ain;
use petgraph::unionfind::UnionFind;

use crate::bsp::writer::{Bsp, mutations};
use crate::hammer::{brush, entity, map, wall};
use crate::support::{Project, Run, assert_has};

const WALK: u8 = 1;
const JUMP: u8 = 2;
const FLY: u8 = 4;
const CLIMB: u8 = 8;

fn vmf(world: &str, entities: &str) -> Project {
    Project::with(&[("map.vmf", &map(&format!(r#""mapversion" "12" {world}"#), entities))])
}

fn ron(body: &str) -> Project {
    let hull = r#"Hull(name: "human", width: 26, height: 72, moves: [Walk, Drop, Jump, Fly])"#;
    Project::with(&[("map.ron", &format!("Map(hulls: [{hull}], {body})"))])
}

fn export(project: &Project, arguments: &str) -> (Ain, Run) {
    let run = project.run(&format!("export {arguments} -o out.ain"));
    let (bytes, ain) = (project.read("out.ain"), Ain::from_bytes(&project.read("out.ain")).unwrap());
    assert_eq!(bytes.len(), 16 + 65 * ain.nodes.len() + 14 * ain.links.len());
    (ain, run)
}

fn human_links(ain: &Ain) -> Vec<([u16; 2], u8)> {
    ain.links.iter().filter(|link| link.moves[0] != 0).map(|link| (link.ends, link.moves[0])).collect()
}

#[test]
fn nodes_keep_their_entities_order_ids_and_flags() {
    let entities = entity("info_hint", "nodeid=3;hinttype=13;origin=0 0 900", "")
        + &entity("info_node_air", "nodeid=40;targetname=perch;origin=0 0 99;angles=0 90 0", "")
        + &entity("info_node", "nodeid=5;origin=200 0 8", "")
        + &entity("info_node", "nodeid=6;origin=1500 0 8;spawnflags=513", "")
        + &entity("info_node", "nodeid=7;origin=1500 99 8", "")
        + &entity("info_node_air_hint", "nodeid=8;hinttype=904;origin=-1900 0 99", "");
    let (ain, _) = export(&vmf("", &entities), "map.vmf");
    assert_eq!((ain.version, ain.map_version), (37, 12));
    let nodes: Vec<_> = ain.nodes.iter().map(|node| (node.id, node.kind, node.info, node.zone)).collect();
    let expected =
        [(1, 2, 0, 4), (2, 2, 0, 4), (40, 3, 0, 1), (5, 1, 0, 1), (6, 2, 513 << 5, 5), (7, 2, 0, 5), (8, 3, 0, 1)];
    assert_eq!(nodes, expected);
    assert_eq!(human_links(&ain), [([0, 1], WALK), ([4, 5], WALK)]);
    let offsets =
        |node: usize| Vec::from_iter(ain.nodes[node].offsets[..2].iter().map(|offset| format!("{offset:.3}")));
    assert_eq!([0, 2, 4].map(offsets), [["-7.869", "12.131"], ["0.000", "0.000"], ["0.000", "0.000"]]);
    assert_eq!((ain.nodes[2].yaw, ain.nodes[6].origin[2].round()), (90.0, 490.0));
}

#[test]
fn a_patch_adds_its_nodes_after_the_levels_and_the_bsp_beside_the_output_rules() {
    let project = vmf("", "");
    project.write(
        "over.ron",
        r#"Map(geometry: [Import(path: "map.vmf", prefix: "a_")], nodes: [Ground(at: (0, 99, 0))])"#,
    );
    let ids = |ain: Ain| (ain.map_version, Vec::from_iter(ain.nodes.iter().map(|node| (node.id, node.kind))));
    assert_eq!(ids(export(&project, "over.ron").0), (12, vec![(1, 2), (2, 2), (-1, 2)]));

    project.write("map.bsp", Bsp::default().with_entity("classname=info_node;nodeid=9;origin=0 -99 0").bytes());
    assert_has(&project.run("export over.ron").stderr, "1 node of the level marked deleted");
    let written = Ain::from_bytes(&project.read("graphs/map.ain")).unwrap();
    assert_eq!(ids(written), (Bsp::MAP_VERSION, vec![(1, 2), (2, 2), (9, 1), (-1, 2)]));
}

#[test]
fn a_ladder_gets_a_bottom_and_an_exit_even_if_its_top_stands_clear_of_the_ledge() {
    let entities = entity("info_node_climb", "nodeid=3;origin=484 0 30", "")
        + &entity("info_node_climb", "nodeid=4;origin=484 0 204", "")
        + &entity("info_node", "nodeid=5;origin=700 0 208", "");
    let (ain, run) = export(&vmf(&brush([500, -200, 0], [900, 200, 200], "brick", ""), &entities), "map.vmf");
    let roles: Vec<_> = ain.nodes[2..].iter().map(|node| (node.id, node.kind, node.info)).collect();
    assert_eq!(roles, [(3, 4, 1), (4, 4, 2), (5, 2, 0), (-1, 4, 4)], "{}", run.stderr);
    assert_eq!((ain.nodes[5].origin, ain.nodes[5].offsets[0].round()), (ain.nodes[3].origin, -4.0));
    let expected = [([0, 1], WALK), ([0, 2], WALK), ([1, 2], WALK), ([2, 3], CLIMB), ([3, 5], CLIMB), ([4, 5], WALK)];
    let links = human_links(&ain);
    assert!(links.iter().all(|link| expected.contains(link)) && links.ends_with(&expected[2..]), "{links:?}");
}

#[test]
fn a_crowded_node_keeps_thirty_links_and_among_them_the_only_way_to_a_far_one() {
    let at = |i: i32| (i % 9 * 23 - 92 + i * i % 7, i / 9 * 23 - 92 + i * i % 11);
    let crowd: String = (0..81).map(at).map(|(x, y)| format!("Ground(at: ({x}, {y}, 0)),")).collect();
    let body = format!(
        r#"settings: (prune: false), geometry: [FLOOR], nodes: [{crowd} Ground(at: (790, 0, 0)),
            Ground(name: "a", at: (1, 2, 0)), Ground(name: "b", at: (0, 3000, 0))], links: [Force(from: "a", to: "b")]"#
    );
    let (ain, run) = export(&ron(&body), "map.ron --map-version 1");
    let (mut joined, mut counts) = (UnionFind::new(ain.nodes.len()), vec![0; ain.nodes.len()]);
    for [a, b] in ain.links.iter().map(|link| link.ends.map(usize::from)) {
        joined.union(a, b);
        (counts[a], counts[b]) = (counts[a] + 1, counts[b] + 1);
    }
    assert_eq!(counts.iter().max(), Some(&30));
    assert!((0..ain.nodes.len()).all(|node| joined.equiv(0, node)));
    assert!(!run.stderr.contains("holds only 30"), "{}", run.stderr);
}

#[test]
fn a_hub_with_too_many_spokes_is_reported() {
    let spokes: String = (0..32).map(|i| format!(r#"Air(name: "s{i}", at: ({}, 0, 99)),"#, (i + 1) * 2000)).collect();
    let links: String = (0..32).map(|i| format!(r#"Force(from: "hub", to: "s{i}", by: Fly),"#)).collect();
    let project = ron(&format!(r#"nodes: [Air(name: "hub", at: (0, 0, 99)), {spokes}], links: [{links}]"#));
    let (ain, run) = export(&project, "map.ron --map-version 1");
    assert_eq!(ain.links.len(), 30);
    assert_has(&run.stderr, "2 links left out with no other in its place, since a node holds only 30: hub to s30 and");
}

#[test]
fn what_the_file_cannot_express_is_told() {
    let body = r#"geometry: [FLOOR, Box(min: (2000, -99, 0), max: (2100, 99, 150))],
        movables: [Movable(name: "door", shapes: [Box(min: (0, 900, 0), max: (9, 909, 9))])],
        nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (99, 0, 0)),
            Ground(name: "far", at: (-3000, 0, 0)), Air(name: "sky", at: (0, 0, 300)),
            Ground(name: "ledge", at: (2050, 0, 150)), Ground(name: "pit", at: (2200, 0, 0))],
        links: [Forbid(from: "b", to: "a", one_way: true), Force(from: "a", to: "far", by: Teleport)]"#;
    let (ain, run) = export(&ron(body), "map.ron --map-version 1");
    // The game itself keeps a character from jumping back up the ledge.
    assert_eq!(human_links(&ain), [([4, 5], JUMP)]);
    for told in [
        "1 link left out, since the engine has no teleport: a to far\n",
        "1 one-way link left out, since the game would also take the forbidden way back: a to b\n",
        "2 take-offs left out",
        "1 gate left always open, since the game takes gates from the level's entities: door\n",
        "9 hulls of the engine's given no links",
    ] {
        assert_has(&run.stderr, told);
    }
    assert!(!run.stderr.contains("made two-way"), "{}", run.stderr);
}

#[test]
fn a_flight_that_was_pruned_for_one_over_the_ground_comes_back_in_inches() {
    let body = "units: Metres, up: Y, geometry: [Box(min: (-30, -1, -30), max: (30, 0, 30))],
        nodes: [Air(at: (-12.7, 0.254, 2.54)), Ground(at: (0, 0, 2.54)), Air(at: (12.7, 0.254, 2.54))]";
    let project = ron(body);
    project.edit("map.ron", "width: 26, height: 72", "width: 0.66, height: 1.83");
    assert!(!project.level("map.ron").links("human").contains(&"#0 fly #2".to_owned()));
    let (ain, _) = export(&project, "map.ron --map-version 1");
    assert_eq!(human_links(&ain), [([0, 2], FLY)]);
    assert_eq!(ain.nodes[0].origin.map(f32::round), [-500.0, -100.0, 10.0]);
}

#[test]
fn what_the_game_would_refuse_is_not_written() {
    let project = vmf("", "");
    project.write(
        "cat.ron",
        r#"Map(hulls: [Hull(name: "cat", width: 9, height: 9)], geometry: [Import(path: "map.vmf")])"#,
    );
    project.write("bare.ron", "Map(nodes: [Ground(at: (0, 0, 0))])");
    project.run("compile map.vmf");
    for (arguments, cause) in [
        ("map.vmf --max-nodes 1", "the graph needs 2 nodes, ladder exits included, and the game loads at most 1"),
        ("cat.ron", "no hull has the name of one of Source's"),
        ("bare.ron", "give --bsp or --map-version"),
        ("graphs/map.graph", "a graph file lacks the node ids of map.vmf"),
        ("map.vmf --bsp lost.bsp", "cannot read lost.bsp"),
    ] {
        let run = project.run_expecting(2, &format!("export {arguments} -o out.ain"));
        assert_has(&run.stderr, cause);
        assert!(!project.path("out.ain").exists());
    }
}

#[test]
fn every_version_is_read_as_nodes_and_written_back_the_same() {
    let project = vmf("", &entity("info_node_air", "nodeid=9;origin=0 0 99", ""));
    let (mut ain, _) = export(&project, "map.vmf");
    project
        .write("over.ron", r#"Map(geometry: [Box(min: (-999, -9, -9), max: (999, 9, 0)), Import(path: "old.ain")])"#);
    for (version, hulls, size) in [(37, 10, 225), (37, 11, 238), (41, 12, 257), (42, 13, 270)] {
        ain.version = version;
        ain.nodes.iter_mut().for_each(|node| node.offsets.resize(hulls, 1.0));
        ain.links.iter_mut().for_each(|link| link.moves.resize(hulls, WALK));
        project.write("old.ain", ain.to_bytes());
        assert_eq!((ain.to_bytes().len(), Ain::from_bytes(&ain.to_bytes()).as_ref()), (size, Ok(&ain)));

        let level = project.level("over.ron");
        let last = &level.graph().nodes()[2];
        assert_eq!((last.name.as_deref(), last.kind, last.at), (Some("node9"), NodeKind::Air, [0.0, 0.0, 99.0]));
        assert!(level.links("human").contains(&"node1 walk node2".to_owned()));
    }
}

#[test]
fn diff_holds_an_ain_against_a_map() {
    let project = vmf("", &entity("info_node_air", "nodeid=9;targetname=perch;origin=0 0 400", ""));
    export(&project, "map.vmf");
    assert_eq!(project.run("diff out.ain map.vmf").stdout, "navigation is unchanged\n");

    project.edit("map.vmf", r#""12""#, &format!(r#""12" {}"#, wall("brick")));
    let run = project.run_expecting(1, "diff out.ain map.vmf --strict");
    assert_has(&run.stdout, "can no longer get from [node1] to [node2], or back\n");
    assert_has(&run.stdout, "now, blocked by brush 7");
    project.run("export map.vmf -o walled.ain");
    assert_has(&project.run("diff walled.ain out.ain").stdout, "before, the .ain has no way there by walking");
}

#[test]
fn no_corruption_is_more_than_an_error() {
    let project = vmf("", &entity("info_node_climb", "nodeid=9;origin=0 0 9", ""));
    let (good, graph) = (export(&project, "map.vmf").0.to_bytes(), project.check("map.vmf").graph.unwrap());
    assert!((0..good.len()).all(|length| Ain::from_bytes(&good[..length]).is_err()));
    for bytes in mutations(&good, 1000) {
        if let Ok(ain) = Ain::from_bytes(&bytes) {
            assert_eq!(ain.to_bytes(), bytes);
            nodegraph::audit::Diff::between(&ain, &graph);
        }
    }
    project.write("cut.ain", &good[..99]);
    for command in ["diff cut.ain map.vmf", "check cut.ain"] {
        assert_has(&project.run_expecting(2, command).stderr, "cannot read cut.ain: it is cut short or corrupt");
    }
}

#[test]
fn a_ban_is_reported_as_one_and_not_as_a_cost() {
    let map = r#"Map(geometry: [Box(min: (-400, -400, -16), max: (400, 400, 0))],
        areas: [Area(shape: Box(min: (-40, -90, 0), max: (40, 90, 50)), exclude: true),
            Area(shape: Box(min: (90, -90, 0), max: (120, 90, 50)), cost: 3)],
        nodes: [Ground(at: (-200, 0, 0)), Ground(at: (200, 0, 0))])"#;
    let run = Project::with(&[("a.ron", map)]).run("export a.ron --map-version 1");
    assert_has(
        &run.stderr,
        "1 ban left out, since the engine has none, so links through it are written as open: area 1",
    );
    assert_has(&run.stderr, "1 cost rule left out, since the engine prices a link by its length: area 2");
}
