//! Large community maps, which are not ours to commit. Set `NODEGRAPH_CORPUS` to their folder and pass `--ignored`.

mod source;

use std::path::{Path, PathBuf};

use nodegraph::{Compiler, GateKind, HullId, Move, NodeId, NodeKind, Request, Router, World};

fn folder(name: &str) -> PathBuf {
    Path::new(&std::env::var("NODEGRAPH_CORPUS").expect("NODEGRAPH_CORPUS names the corpus folder")).join(name)
}

fn world(name: &str) -> World {
    World::new(Compiler::new(folder("source-unpaired").join(name)).check().graph.unwrap())
}

#[test]
#[ignore = "needs the corpus"]
fn every_ladder_leads_from_one_floor_to_another() {
    for (name, ladders) in [("dm_desert.vmf", 16), ("rd-area9800PP2.vmf", 13)] {
        let world = world(name);
        let graph = world.graph();
        let climbs =
            |from: NodeId| graph.links_from(from, HullId(0)).filter(|link| link.by == Move::Climb).map(|link| link.to);
        let is = |kind: NodeKind| move |node: &NodeId| graph.nodes()[node.index()].kind == kind;
        let height = |node: NodeId| graph.nodes()[node.index()].at[2];
        let mut working = 0;
        for bottom in graph.node_ids().filter(is(NodeKind::Climb)) {
            let Some(top) =
                climbs(bottom).filter(is(NodeKind::Climb)).find(|&top| height(top) > height(bottom) + 100.0)
            else {
                continue;
            };
            let ends = [bottom, top].map(|end| climbs(end).find(is(NodeKind::Ground)));
            let [Some(low), Some(high)] = ends else {
                panic!("{name}: no way off the ladder at {}", graph.node_label(bottom))
            };
            for (from, to) in [(low, high), (high, low)] {
                let request = Request::new(from, to).by(nodegraph::Traveller::default().moves([Move::Climb]));
                assert!(Router::new().reachable(&world, &request).unwrap(), "{name}: {request:?}");
            }
            working += 1;
        }
        assert_eq!(working, ladders, "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn each_link_controller_opens_and_shuts_its_links() {
    let mut world = world("rd-area9800PP2.vmf");
    let graph = world.graph().clone();
    for (name, starts_open) in [("BridgeNodeLinker", true), ("nodelink02", false), ("nodelink03", false)] {
        let gate = graph.gate_named(name).unwrap();
        assert_eq!((graph.gates()[gate.index()].kind, world.is_open(gate)), (GateKind::Controller, starts_open));
        let link = graph.links(HullId(0)).find(|link| link.by == Move::Walk && link.gates.contains(&gate)).expect(name);
        link.gates.iter().for_each(|&other| world.set_open(other, true));
        let passes = |world: &World| {
            let outcome = Router::new().route(world, &Request::new(link.from, link.to)).unwrap();
            outcome.route().is_some_and(|route| route.legs.iter().any(|leg| leg.gates.contains(&gate)))
        };
        assert!(passes(&world), "{name}");
        world.set_open(gate, false);
        assert!(!passes(&world), "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_quick_ways_agree_with_the_plain_ones() {
    let paired =
        ["bliink", "combat_test", "dd01_wh", "f02_lobby"].map(|name| folder(&format!("source/{name}/{name}.vmf")));
    for map in paired.into_iter().chain([folder("source-unpaired/dm_desert.vmf")]) {
        assert!(crate::fast_paths::compare_hulls(&map) > 1000);
        let graph = Compiler::new(&map).presets(["source.human"]).check().graph.unwrap();
        assert!(crate::fast_paths::compare_routes(&graph.to_bytes(), HullId(0), 500) > 50, "{map:?}");
    }
}
