//! The nodes for drops, jumps, ladders, shores and made links.

use nodegraph::audit::{Role, Suggester, Suggestion};
use nodegraph::{Move, NodeKind, Request, Route, Router, Traveller, World};

use super::{arrives, fill};
use crate::coverage::{coverage_of, graph_of};

/// A map for a hull that walks and has those other moves. It starts at the origin.
fn map(moves: &str, geometry: &[String], entities: &str, rest: &str) -> String {
    let hull = format!(
        r#"Hull(name: "human", width: 32, height: 72, moves: [Walk, {moves}], jump_up: 48, jump_across: 160, wade: 40)"#
    );
    format!(
        "Map(hulls: [{hull}], geometry: [{}], entities: [Start(at: (0, 0, 0)), {entities}], {rest})",
        geometry.join(", ")
    )
}

/// A block that rises from far below to `top`.
fn block([west, east]: [i32; 2], [south, north]: [i32; 2], top: i32) -> String {
    format!("Box(min: ({west}, {south}, -600), max: ({east}, {north}, {top}))")
}

fn route(map: &str, moves: &[Move], from: [f32; 3], to: [f32; 3]) -> Option<Route> {
    let request = Request::new(from, to)
        .by(Traveller::new(nodegraph::HullId(0)).moves(moves.iter().copied().collect::<nodegraph::Moves>()));
    Router::new().route(&World::new(graph_of(map)), &request).unwrap().route().cloned()
}

fn with_role(nodes: &[Suggestion], role: Role) -> usize {
    nodes.iter().filter(|node| node.role == role).count()
}

const START: [f32; 3] = [0.0; 3];

#[test]
fn stepping_stones_get_a_node_each_and_those_that_lead_nowhere_get_none() {
    let stone = |x: i32, y: i32| block([x - 24, x + 24], [y - 24, y + 24], 0);
    let mut geometry = vec![block([-200, 200], [-200, 200], 0), block([520, 920], [640, 1040], 0), stone(-340, 0)];
    geometry.extend([stone(340, 0), stone(510, 0), stone(680, 0), stone(680, 170), stone(680, 340), stone(680, 510)]);
    let (nodes, filled) = fill(&map("Jump", &geometry, "", ""));
    assert!(arrives(&filled, START, [720.0, 900.0, 0.0]) && arrives(&filled, [720.0, 900.0, 0.0], START), "{nodes:#?}");
    let on_stones = nodes.iter().filter(|node| node.at[0] > 300.0 && node.at[1] < 600.0).count();
    assert!((5..=6).contains(&on_stones) && nodes.iter().all(|node| node.at[0] > -300.0), "{nodes:#?}");
}

#[test]
fn a_drop_gets_nodes_only_if_it_saves_a_long_way_round() {
    // A terrace with a parapet. The one gap in that is at 0, and a ramp goes down at the east end.
    let terrace = |length: i32| {
        let side = |x: i32| format!("({x}, 100, 0), ({x}, 100, -150), ({x}, 400, -150)");
        let ramp = format!("Convex(points: [{}, {}])", side(length - 100), side(length));
        let parapet = [block([-300, -30], [60, 100], 200), block([30, length - 100], [60, 100], 200)];
        let floors = [block([-300, length], [-100, 100], 0), block([-300, length], [100, 600], -150), ramp];
        let nodes = (0..length).step_by(500).chain([length - 50]).map(|x| {
            let x = if x == 0 { -200 } else { x };
            format!("Ground(at: ({x}, 20, 0)), Ground(at: ({x}, 500, -150)),")
        });
        map("Drop", &[&parapet[..], &floors].concat(), "", &format!("nodes: [{}]", String::from_iter(nodes)))
    };
    let length =
        |map: &str| route(map, &[Move::Walk, Move::Drop], [-250.0, 20.0, 0.0], [-250.0, 500.0, -150.0]).unwrap().length;
    let (nodes, filled) = fill(&terrace(1400));
    assert!(length(&terrace(1400)) > 2500.0 && length(&filled) < 1100.0, "{nodes:#?}");
    assert!((1..=2).contains(&with_role(&nodes, Role::Drop)), "{nodes:#?}");
    assert_eq!(with_role(&fill(&terrace(200)).0, Role::Drop), 0);
}

#[test]
fn floor_with_no_way_back_gets_nodes_if_it_is_a_room_or_holds_an_item() {
    let below = |side: i32, entities: &str| {
        let geometry = [block([-600, 200], [-600, 600], 0), block([200, 200 + side], [0, side], -150)];
        let (nodes, filled) = fill(&map("Drop", &geometry, entities, ""));
        assert!(arrives(&filled, [-500.0, -500.0, 0.0], [280.0, 80.0, -150.0]));
        nodes.iter().any(|node| node.at[2] < 0.0)
    };
    assert_eq!([below(400, ""), below(200, ""), below(200, "Item(at: (300, 100, -140))")], [true, false, true]);
}

#[test]
fn a_small_floor_beyond_a_plank_that_the_voxels_miss_is_covered() {
    let geometry = [block([-400, 32], [-200, 200], 0), block([32, 72], [31, 39], 0), block([72, 172], [-24, 88], 0)];
    let coverage = coverage_of(&fill(&map("", &geometry, "", "")).1);
    let far = [160.0, -10.0, 0.0];
    assert!(coverage.surface.connects(far, far) && !coverage.surface.connects(START, far));
    assert_eq!(coverage.holes, []);
}

#[test]
fn a_trench_is_no_room_even_for_a_rat() {
    let hulls =
        r#"Hull(name: "human", width: 26, height: 72), Hull(name: "rat", width: 12, height: 12, moves: [Walk, Drop])"#;
    let geometry = [block([-200, 200], [-450, 450], 0), block([200, 296], [-450, 450], -150)].join(", ");
    let map = format!("Map(hulls: [{hulls}], geometry: [{geometry}], nodes: [Ground(at: (0, 0, 0))])");
    assert_eq!(fill(&map).0, []);
}

#[test]
fn an_item_is_reached_on_crates_and_on_a_post_too_thin_for_the_surface() {
    let steps = [block([100, 148], [0, 48], 40), block([220, 268], [0, 48], 80), block([220, 268], [150, 198], 120)];
    for top in [block([100, 148], [150, 198], 160), block([118, 130], [168, 180], 160)] {
        let geometry = [&steps[..], &[block([-300, 400], [-300, 400], 0), top]].concat();
        let (nodes, filled) = fill(&map("Drop, Jump", &geometry, "Item(at: (124, 174, 170))", ""));
        assert!(arrives(&filled, START, [124.0, 174.0, 170.0]), "{nodes:#?}");
        assert!(fill(&map("Drop, Jump", &geometry, "", "")).0.iter().all(|node| node.at[2] == 0.0));
    }
}

#[test]
fn a_ladder_is_joined_to_its_floors_for_those_who_only_walk_and_climb() {
    let floors = [block([-900, 300], [-300, 300], 0), block([300, 900], [-300, 300], 400)];
    let landing = "Box(min: (100, 30, 200), max: (300, 300, 216))".to_owned();
    let geometry = [&floors[..], &[landing]].concat();
    let made = map("Drop, Jump, Climb", &geometry, "Ladder(min: (292, -16, 0), max: (300, 16, 400))", "");
    let by_hand =
        map("Climb", &geometry, "", "nodes: [Climb(at: (300, 0, 0), yaw: 0), Climb(at: (300, 0, 400), yaw: 0)]");
    for (map, climb_nodes) in [(made, 0), (by_hand, 1)] {
        let (nodes, filled) = fill(&map);
        for end in [[850.0, 250.0, 400.0], [130.0, 270.0, 216.0]] {
            let climbs = |from, to| route(&filled, &[Move::Walk, Move::Climb], from, to).is_some();
            assert!(climbs(START, end) && climbs(end, START), "{end:?} with {nodes:#?}");
        }
        assert_eq!(nodes.iter().filter(|node| node.kind == NodeKind::Climb).count(), climb_nodes, "{nodes:#?}");
    }
}

#[test]
fn a_river_is_crossed_by_its_one_low_bank_and_a_sealed_tank_gets_no_nodes() {
    let far_bank = [block([1100, 1140], [-400, 300], 150), block([1100, 1140], [360, 400], 150)];
    let floors = [block([-200, 200], [-400, 400], 0), block([1100, 1700], [-400, 400], 0)];
    let water =
        ["Water(min: (200, -400, -300), max: (1100, 400, -8))", "Water(min: (0, 900, 0), max: (300, 1200, 200))"];
    let (nodes, filled) = fill(&map("Swim", &[far_bank, floors, water.map(String::from)].concat(), "", ""));
    assert!(
        arrives(&filled, START, [1600.0, -300.0, 0.0]) && arrives(&filled, [1600.0, -300.0, 0.0], START),
        "{nodes:#?}"
    );
    assert!(nodes.iter().all(|node| node.at[1] < 500.0), "{nodes:#?}");
}

#[test]
fn made_links_are_followed_only_from_where_the_hull_can_get() {
    let room = |x: i32| block([x - 300, x + 300], [-300, 300], 0);
    let teleporter =
        |x: i32, to: i32| format!("Teleporter(min: ({x}, 200, 0), max: ({}, 240, 80), to: ({to}, 0, 0))", x + 40);
    let pad = "JumpPad(min: (2200, -20, 0), max: (2240, 20, 8), apex: (2600, 0, 500))";
    let geometry = [room(0), room(2000), block([2700, 3300], [-300, 300], 300), room(6000), room(8000)];
    let bare = map("", &geometry, &format!("{}, {pad}, {}", teleporter(0, 2000), teleporter(6000, 8000)), "");
    let surface = coverage_of(&bare).surface;
    let counts = |at: [f32; 3]| surface.connects(at, at);
    assert_eq!([[3200.0, 0.0, 300.0], [6000.0, 0.0, 0.0], [8000.0, 0.0, 0.0]].map(counts), [true, false, false]);
    let (nodes, filled) = fill(&bare);
    assert!(
        arrives(&filled, START, [3280.0, 280.0, 300.0]) && nodes.iter().all(|node| node.at[0] < 4000.0),
        "{nodes:#?}"
    );
}

#[test]
fn the_floor_in_a_teleporter_that_starts_off_is_covered() {
    let teleporter =
        r#"Teleporter(min: (400, -100, 0), max: (1600, 100, 80), to: (0, 0, 0), gate: "trap", open: false)"#;
    let (nodes, filled) = fill(&map("", &[block([-100, 2400], [-100, 100], 0)], teleporter, ""));
    assert!(arrives(&filled, START, [2300.0, 0.0, 0.0]), "{nodes:#?}");
}

/// This also shows that the compiler finds the links that `suggest` counts on.
#[test]
fn every_item_on_the_surface_of_random_blocks_is_reached_whatever_the_threads() {
    let (mut reached, mut crossings) = (0, 0);
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut geometry, mut items) = (vec![block([-80, 80], [-80, 80], 0)], Vec::new());
        for (x, y) in (1..25).map(|index| (index % 5 * 240, index / 5 * 240)) {
            let ([wide, deep], top) = ([(); 2].map(|()| random.i32(24..110)), random.i32(-50..40));
            geometry.push(block([x - wide, x + wide], [y - deep, y + deep], top));
            items.extend((random.u8(..3) == 0).then_some([x as f32, y as f32, top as f32]));
        }
        let entities = String::from_iter(items.iter().map(|[x, y, z]| format!("Item(at: ({x}, {y}, {z})),")));
        let bare = map("Drop, Jump", &geometry, &entities, "");
        let (surface, (nodes, filled)) = (coverage_of(&bare).surface, fill(&bare));
        for item in items.into_iter().filter(|&item| surface.connects(item, item)) {
            assert!(arrives(&filled, START, item), "{item:?} in {filled}");
            reached += 1;
        }
        crossings += with_role(&nodes, Role::Jump);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1 + 2 * seed as usize).build().unwrap();
        assert_eq!(pool.install(|| Suggester::new(&graph_of(&bare)).run().unwrap().nodes), nodes);
    }
    assert!(reached > 20 && crossings > 20, "{reached} items, {crossings} nodes for jumps");
}
