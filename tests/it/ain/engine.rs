//! An export behaves as the engine's own graph does: link entities cut, and far jumpers have their jumps.

use nodegraph::export::ain::Ain;
use petgraph::unionfind::UnionFind;

use super::{JUMP, WALK, export, human_links, ron, vmf};
use crate::hammer::{brush, entity};
use crate::support::{Project, assert_has};

const LARGE: usize = 7;

/// Whether the hull gets from one node to another without the link that is off.
fn joins(ain: &Ain, hull: usize, off: [u16; 2], [from, to]: [u16; 2]) -> bool {
    let mut joined = UnionFind::new(ain.nodes.len());
    for link in ain.links.iter().filter(|link| link.moves[hull] != 0 && link.ends != off) {
        joined.union(link.ends[0], link.ends[1]);
    }
    joined.equiv(from, to)
}

/// Nodes 0, 2, 1 and 3 in a row, with 2 set aside.
fn row(aside: i32, world: &str, switch: &str) -> Project {
    let nodes = entity("info_node", &format!("nodeid=3;origin=0 {aside} 8"), "")
        + &entity("info_node", "nodeid=4;origin=400 0 8", "");
    vmf(world, &(nodes + switch))
}

#[test]
fn a_link_entity_or_a_controller_cuts_its_row() {
    for aside in [16, 40, 72] {
        let controller = format!("origin=-100 {} 8;mins=-4 -4 -9;maxs=4 4 9", aside / 2);
        for switch in [
            entity("info_node_link", "startnode=1;endnode=3", ""),
            entity("info_node_link_controller", &controller, ""),
        ] {
            let (ain, _) = export(&row(aside, "", &switch), "map.vmf");
            for hull in 0..10 {
                assert!(joins(&ain, hull, [9, 9], [0, 3]), "{aside}: {switch}");
                assert!(!joins(&ain, hull, [0, 2], [0, 3]), "{aside}: {switch}: {:?}", human_links(&ain));
            }
        }
    }
}

#[test]
fn a_hull_too_large_for_a_node_gets_a_link_past_it_unless_that_passes_a_switch() {
    let post = brush([-8, 65, 0], [8, 300, 300], "brick", "");
    let (ain, run) = export(&row(40, &post, ""), "map.vmf");
    assert!(joins(&ain, LARGE, [9, 9], [0, 1]) && !run.stderr.contains("leads past"));

    let (ain, run) = export(&row(40, &post, &entity("info_node_link", "startnode=1;endnode=3", "")), "map.vmf");
    assert!(!joins(&ain, LARGE, [0, 2], [0, 1]));
    assert_has(&run.stderr, "so that no route leads past a link entity that is switched off: node1 to node2");
}

/// Two towers with a node on each, `a` so far from its edge and `b` so far from `a`.
fn towers(setback: i32, apart: i32, geometry: &str, rest: &str) -> Project {
    ron(&format!(
        r#"geometry: [Box(min: (-600, -99, -9), max: ({setback}, 99, 0)), Box(min: ({}, -99, -9), max: (999, 99, 0)), {geometry}],
        nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: ({apart}, 0, 0))], {rest}"#,
        apart - 30
    ))
}

fn links(project: &Project) -> Vec<([u16; 2], u8)> {
    human_links(&export(project, "map.ron --map-version 1").0)
}

#[test]
fn jumps_reach_as_far_as_the_engines_where_nothing_stops_them() {
    assert_eq!(links(&towers(30, 700, "", "")), [([0, 1], JUMP)]);
    assert_eq!(links(&towers(30, 730, "", "")), []);
    assert_eq!(links(&towers(30, 700, "", r#"links: [Forbid(from: "a", to: "b")]"#)), []);
    // The engine tests only pairs that see each other.
    assert_eq!(links(&towers(30, 700, "Box(min: (300, -99, 0), max: (310, 99, 60))", "")), [([0, 1], JUMP)]);
    assert_eq!(links(&towers(30, 700, "Box(min: (300, -99, 0), max: (310, 99, 200))", "")), []);

    let walker = towers(30, 700, "", "");
    walker.edit("map.ron", "Drop, Jump, ", "");
    assert_eq!(links(&walker), []);
}

#[test]
fn a_jump_that_needs_a_run_up_to_the_edge_is_not_written() {
    let roof = "Box(min: (-600, -99, 74), max: (60, 99, 900))";
    assert_eq!(links(&towers(120, 240, roof, "")), []);
    assert_eq!(links(&towers(120, 240, "", "")), [([0, 1], JUMP)]);
    assert_eq!(links(&towers(220, 240, roof, "")), [([0, 1], WALK)]);
}

#[test]
fn diff_tells_of_a_long_jump_that_is_lost() {
    let project = towers(30, 700, "", "");
    let (mut ain, _) = export(&project, "map.ron --map-version 1");
    ain.links.clear();
    project.write("bare.ain", ain.to_bytes());
    let run = project.run_expecting(1, "diff out.ain bare.ain --strict");
    assert_has(&run.stdout, "human can no longer get from [#0] to [#1], or back, with jumps beyond the usual limits\n");
    assert_has(&run.stdout, "for human: now, the .ain has no way there\n");
    assert_eq!(project.run("diff out.ain out.ain").stdout, "navigation is unchanged\n");

    assert_has(&project.run("diff out.ain map.ron").stdout, "no routes lost\nlinks lost (1):\n  jump #0");
    project.edit("map.ron", "height: 72", "height: 72, jump_across: 800, jump_up: 200");
    assert_eq!(project.run("diff out.ain map.ron").stdout, "navigation is unchanged\n");
    project.run_expecting(1, "diff map.ron bare.ain --strict");
}
