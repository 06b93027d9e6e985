//! Random edits in play, compared with compiling a map that has the same nodes and overrides.

use std::collections::BTreeSet;

use fastrand::Rng;
use nodegraph::{
    BlockerShape, Draw, ForcedLink, Graph, Move, NewNode, NodeId, NodeKind, NodePair, Request, Router, Traveller, World,
};

use super::through_json;
use crate::own_collision::Physics;
use crate::properties::{compile, random_map};

fn links(graph: &Graph) -> BTreeSet<String> {
    let of_hull = |hull| {
        graph.links(hull).map(move |link| {
            let [from, to] = [link.from, link.to].map(|node| graph.node_label(node));
            let gates = BTreeSet::from_iter(link.gates);
            format!("{hull:?} {from} {} {to} {} {gates:?} {:?} {}", link.by, link.cost, link.apex, link.forced)
        })
    };
    graph.hull_ids().flat_map(of_hull).collect()
}

fn has_take_off(graph: &Graph, a: NodeId, b: NodeId) -> bool {
    let mut links = graph.hull_ids().flat_map(|hull| graph.links(hull));
    links.any(|link| link.by == Move::Jump && link.apex.is_none() && [(a, b), (b, a)].contains(&(link.from, link.to)))
}

/// Makes the same edits in each world, and returns the map that has them.
fn edit(worlds: &mut [World], (mut text, mut nodes): (String, Vec<String>), random: &mut Rng) -> (String, Vec<String>) {
    let mut overrides = Vec::new();
    for step in 0..24 {
        let graph = worlds[0].graph().clone();
        let live = Vec::from_iter(graph.node_ids().filter(|node| graph.nodes()[node.index()].linked));
        let (from, hull) = (*random.choice(&live).unwrap(), random.choice(Vec::from_iter(graph.hull_ids())).unwrap());
        let linked = Vec::from_iter(graph.links_from(from, hull).map(|link| link.to));
        let to = *random.choice(if linked.is_empty() || step % 8 == 7 { &live } else { &linked }).unwrap();
        let [first, last] = [from, to].map(|node| format!("{:?}", graph.node_label(node)));
        let (mut pair, is_free) = (NodePair::new(from, to), |name: &String| !text.contains(name));
        (pair.one_way, pair.hulls) = (random.bool(), random.bool().then(|| vec![hull]));
        let hulls =
            if pair.hulls.is_some() { format!(", hulls: [{:?}]", graph.hull_name(hull)) } else { String::new() };
        let fields = format!("from: {first}, to: {last}, one_way: {}{hulls}", pair.one_way);
        match step % 4 {
            0 => {
                let (kind, z) = if step % 12 == 0 { (NodeKind::Air, 150.0) } else { (NodeKind::Ground, 75.0) };
                let (x, y) = (random.i32(0..1600) as f32, random.i32(0..1600) as f32);
                let node = NewNode::new(kind, [x, y, z]).named(format!("new{step}"));
                if worlds.iter_mut().all(|world| world.add_node(node.clone()).is_ok()) {
                    nodes.push(format!(r#"{kind:?}(name: "new{step}", at: ({x}, {y}, {z}))"#));
                }
            }
            1 if is_free(&first) => {
                worlds.iter_mut().for_each(|world| world.remove_node(from).unwrap());
                nodes.retain(|node| !node.contains(&first));
                overrides.retain(|each: &String| !each.contains(&first));
            }
            _ if from == to || !is_free(&first) && !is_free(&last) => {}
            // The compiler looks for no take-off between the nodes of a forced pair. An edit keeps the one that it has.
            3 if !has_take_off(worlds[worlds.len() - 1].graph(), from, to) => {
                let by = random.choice([Move::Walk, Move::Jump, Move::Teleport]).unwrap();
                worlds.iter_mut().for_each(|world| world.force_link(&pair, &ForcedLink::new(by)).unwrap());
                overrides.push(format!("Force({fields}, by: {by:?}),"));
            }
            _ => {
                worlds.iter_mut().for_each(|world| world.remove_link(&pair).unwrap());
                overrides.push(format!("Forbid({fields}),"));
            }
        }
    }
    text = text.replacen("links: [", &format!("links: [{}", overrides.concat()), 1);
    (text, nodes)
}

#[test]
fn an_edited_graph_routes_as_the_same_map_does_when_it_is_compiled() {
    let (mut router, mut arrived) = (Router::new(), 0);
    for seed in 0..5 {
        let (map, mut random) = (random_map(seed), Rng::with_seed(seed));
        let mut worlds = ["", "prune: false", ""].map(|settings| World::new(compile(&map, settings)));
        let mut copy = Physics::default();
        worlds[2].graph().draw_level(&mut LevelOnly(&mut copy));
        worlds[2].set_own_collision(Some(std::sync::Arc::new(copy)));
        let (edited, mut own) = (edit(&mut worlds[..2], map.clone(), &mut random.clone()), [worlds[2].clone()]);
        edit(&mut own, map, &mut random);
        let ([mut pruned, whole, _], mut expected) = (worlds, World::new(compile(&edited, "prune: false")));

        let (found, wanted) = (links(whole.graph()), links(expected.graph()));
        assert_eq!(Vec::from_iter(found.symmetric_difference(&wanted)), [""; 0], "seed {seed}");
        for world in [&pruned, &own[0]] {
            let (restored, lost) = through_json(world);
            assert!(lost.is_empty() && restored.graph().to_bytes() == world.graph().to_bytes(), "seed {seed}");
            assert_eq!(restored.save(), world.save());
        }
        assert_eq!(links(&Graph::from_bytes(&pruned.graph().to_bytes()).unwrap()), links(pruned.graph()));

        let graph = expected.graph().clone();
        for trip in 0..900 {
            if trip == 300 {
                pruned.graph().hull_ids().for_each(|hull| _ = pruned.graph().build_hierarchy(hull));
            }
            if trip >= 600 && trip % 50 == 0 {
                let centre = [random.f32() * 1600.0, random.f32() * 1600.0, 50.0];
                for world in [&mut pruned, &mut expected] {
                    let shape = BlockerShape::Box { centre, size: [90.0, 90.0, 100.0], yaw: 0.0 };
                    world.edit().add_blocker("test", None, shape, true).unwrap();
                }
            }
            let [from, to] = [(); 2].map(|()| graph.node_label(NodeId(random.u32(..graph.nodes().len() as u32))));
            let traveller = Traveller::new(random.choice(Vec::from_iter(graph.hull_ids())).unwrap());
            let request = Request::new(from.as_str(), to.as_str()).by(traveller.clone());
            let [found, best] = [&pruned, &expected].map(|world| {
                router.route(world, &request.clone().smooth(false)).unwrap().route().map(|route| route.cost)
            });
            let is_near = |(found, best): (f32, f32)| (best * 0.999..=best * 1.05).contains(&found);
            assert!(
                found == best || found.zip(best).is_some_and(is_near),
                "seed {seed}, {trip}: {request:?} {found:?} {best:?}"
            );
            if let Some(route) = router.route(&pruned, &request.taut(trip % 20 == 0)).unwrap().route() {
                assert!(router.is_valid(&pruned, &traveller, route).unwrap(), "seed {seed}: {route:?}");
                arrived += 1;
            }
        }
    }
    assert!(arrived > 1500, "{arrived}");
}

#[test]
fn undoing_removals_in_any_order_leaves_the_graph_that_the_rest_would_give() {
    for seed in 0..4 {
        let (graph, mut random) = (compile(&random_map(seed), ""), Rng::with_seed(seed));
        let all = Vec::from_iter(graph.hull_ids().flat_map(|hull| graph.links(hull)).map(|link| (link.from, link.to)));
        let mut chosen = Vec::from_iter(BTreeSet::from_iter((0..12).map(|_| *random.choice(&all).unwrap())));
        chosen.dedup_by_key(|(from, _)| *from);
        let set = |world: &mut World, (from, to): (NodeId, NodeId), is_removed: bool| match (from.0 % 2, is_removed) {
            (0, true) => world.remove_node(from).unwrap(),
            (0, false) => world.restore_node(from).unwrap(),
            (_, true) => world.remove_link(&NodePair::new(from, to).one_way()).unwrap(),
            (_, false) => world.restore_link(&NodePair::new(from, to).one_way()).unwrap(),
        };
        let mut world = World::new(graph.clone());
        chosen.iter().for_each(|&each| set(&mut world, each, true));
        random.shuffle(&mut chosen);
        while let Some(each) = chosen.pop() {
            set(&mut world, each, false);
            assert_eq!(links(world.graph()), links(through_json(&world).0.graph()));
        }
        assert!(std::sync::Arc::ptr_eq(world.graph(), &graph));
    }
}

/// Copies the level without its doors.
struct LevelOnly<'a>(&'a mut Physics);

impl Draw for LevelOnly<'_> {
    fn face(&mut self, obstacle: nodegraph::Obstacle, corners: &[[f32; 3]]) {
        if matches!(obstacle, nodegraph::Obstacle::Solid(_)) {
            self.0.face(obstacle, corners);
        }
    }
}
