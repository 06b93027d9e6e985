//! Tiles, incremental builds, swapping a graph under a running world, and `info`.

use fastrand::Rng;
use nodegraph::{Activity, BuildMemory, Compiler, Follower, Graph, HullId, Move, Request, Router, Traveller, World};
use serde_json::{Value, json};

use crate::support::{Project, assert_has, assert_json};

fn valley() -> Graph {
    Graph::load("graphs/valley.graph").unwrap()
}

#[test]
fn a_short_route_loads_few_tiles_and_a_budget_changes_no_route() {
    let within = |budget: usize| {
        let mut graph = valley();
        graph.set_tile_budget(Some(budget));
        World::new(graph)
    };
    let (free, mut router, mut random) = (within(usize::MAX), Router::new(), Rng::with_seed(1));
    assert_eq!(free.graph().tile_usage().loaded, 0);
    router.route(&free, &Request::new([-3000.0, -3000.0, 0.0], [-2800.0, -3100.0, 0.0])).unwrap().route().unwrap();
    let usage = free.graph().tile_usage();
    assert!((1..=2).contains(&usage.loaded) && usage.tiles > 20, "{usage:?}");

    const BUDGET: usize = 700_000;
    let tight = within(BUDGET);
    for _ in 0..12 {
        let [from, to] = [(); 2].map(|()| [random.i16(-4000..4000), random.i16(-4000..4000), 0].map(f32::from));
        assert_eq!(
            router.route(&tight, &Request::new(from, to)).unwrap(),
            router.route(&free, &Request::new(from, to)).unwrap()
        );
        assert!((1..=BUDGET).contains(&tight.graph().tile_usage().bytes));
    }
    free.graph().load_tiles([-5000.0; 3], [5000.0; 3]);
    let usage = free.graph().tile_usage();
    assert!(usage.loaded == usage.tiles && usage.bytes > 5 * BUDGET, "{usage:?}");
}

#[test]
fn a_new_world_loads_the_tiles_of_a_small_level_only() {
    let warmed = |graph: Graph| World::new(graph).graph().tile_usage();
    let usage = warmed(valley());
    assert!(usage.loaded == usage.tiles && usage.tiles > 20, "{usage:?}");

    let mut with_budget = valley();
    with_budget.set_tile_budget(Some(1 << 30));
    assert_eq!(warmed(with_budget).loaded, 0);

    let map =
        "Map(geometry: [Terrain(min: (0, 0, 0), max: (9216, 9216, 9), cell: 32)], nodes: [Ground(at: (99, 99, 9))])";
    let large = Project::with(&[("a.ron", map)]).check("a.ron").graph.unwrap();
    let usage = warmed(Graph::from_bytes(&large.to_bytes()).unwrap());
    assert_eq!((usage.tiles, usage.loaded), (81, 0));
}

#[test]
fn more_tiles_than_memory_would_hold_are_refused_in_a_map_and_in_a_graph_file() {
    let forest = |side: u32| {
        format!(
            "Map(nodes: [Air(at: (0, 0, 0))], geometry: [
            Scatter(shapes: [Box(min: (0, 0, 0), max: (1, 1, 1))], min: (0, 0, 0), max: ({side}, {side}, 0), spacing: 1)])"
        )
    };
    let project = Project::with(&[
        ("small.ron", &forest(200)),
        ("large.ron", &forest(16_000)),
        (
            "many.ron",
            r#"Map(geometry: [Prefab(path: "land.ron", copies: [Grid(at: (0, 0, 0), count: (20, 20), spacing: (1, 1))])])"#,
        ),
        ("land.ron", "Map(geometry: [Terrain(min: (0, 0, 0), max: (16384, 16384, 9), cell: 1)])"),
    ]);
    for map in ["large.ron", "many.ron"] {
        assert_has(&project.check(map).diagnostics[0].message, "tiles, and a map may have 1000000");
    }

    // Its 200 by 200 cells become 16,000 by 16,000, under good checksums.
    let mut bytes = project.check("small.ron").graph.unwrap().to_bytes();
    let cells = bytes.windows(4).position(|found| found == [0xc8, 1, 0xc8, 1]).unwrap();
    bytes[cells..][..4].copy_from_slice(&[0x80, 0x7d, 0x80, 0x7d]);
    let table_end = 16 + 28 * usize::from(bytes[12]);
    let mut start = table_end + 16;
    for entry in (16..table_end).step_by(28) {
        let end = start + u64::from_le_bytes(bytes[entry + 4..][..8].try_into().unwrap()) as usize;
        let sum = blake3::hash(&bytes[std::mem::replace(&mut start, end)..end]);
        bytes[entry + 12..][..16].copy_from_slice(&sum.as_bytes()[..16]);
    }
    let sum = blake3::hash(&bytes[..table_end]);
    bytes[table_end..][..16].copy_from_slice(&sum.as_bytes()[..16]);
    assert_has(&Graph::from_bytes(&bytes).err().unwrap().to_string(), "more than 1000000 tiles");
}

/// Bumpy ground of 2 × side² triangles, 40 to a cell, with one corner raised.
fn ground(side: u32, raised: u32) -> String {
    let mut random = Rng::with_seed(9);
    let vertex = |index: u32| {
        format!(
            "v {} {} {}\n",
            40 * (index % (side + 1)),
            40 * (index / (side + 1)),
            6.0 * random.f32() + if index == raised { 90.0 } else { 0.0 }
        )
    };
    let face = |cell: u32| {
        let first = cell + cell / side + 1;
        format!("f {first} {} {} {}\n", first + 1, first + side + 2, first + side + 1)
    };
    String::from_iter((0..(side + 1).pow(2)).map(vertex).chain((0..side * side).map(face)))
}

#[test]
fn a_large_mesh_is_cut_into_tiles_of_a_few_bytes_a_triangle() {
    let map = r#"Map(geometry: [Mesh(path: "ground.obj", up: Z)], nodes: [Ground(at: (20, 20, 9))])"#;
    let mut level = Project::with(&[("map.ron", map), ("ground.obj", &ground(100, 0))]).level("map.ron");
    assert!(
        level.graph().tile_usage().tiles >= 5 && level.graph().to_bytes().len() < 4 * 20_000,
        "{}",
        level.graph().to_bytes().len()
    );
    level.probe(json!({"from": [100, 130, 9], "to": [3900, 3800, 9]}), json!({"clear": true}));
}

/// A map as lists of lines that can be added, dropped and shuffled.
struct Draft {
    /// Geometry, movables, nodes and links.
    lists: [Vec<String>; 4],
    random: Rng,
    made: u32,
}

impl Draft {
    fn item(&mut self, list: usize) -> String {
        let (x, y, kind) = (self.random.u16(40..1800), self.random.u16(40..1800), self.random.u8(..6));
        let block = format!(
            "Box(min: ({x}, {y}, 0), max: ({}, {}, {}), yaw: {})",
            x + 200,
            y + 30,
            self.random.u8(9..120),
            self.random.u8(..90)
        );
        let pair = format!("from: \"n{}\", to: \"n{}\"", self.random.u8(..3), self.random.u8(3..6));
        self.made += 1;
        match (list, kind) {
            (0, 0) => format!("Water(min: ({x}, {y}, -9), max: ({}, {}, 70))", x + 300, y + 300),
            (0, _) => block,
            (1, _) => format!(
                "{}(name: \"g{}\", shapes: [{block}])",
                if kind < 2 { "Platform" } else { "Movable" },
                self.random.u16(..999)
            ),
            (2, 0) => format!("Air(at: ({x}, {y}, 150))"),
            (2, 1) => format!("Swim(at: ({x}, {y}, 30))"),
            (2, _) => format!("Ground(at: ({x}, {y}, 130))"),
            (_, 0..2) => format!("Forbid({pair})"),
            (_, 2..4) => format!("Switch(name: \"s{}\", {pair})", self.made),
            _ => format!("Force({pair}, by: Jump)"),
        }
    }

    fn edit(&mut self) {
        let (list, change) = (self.random.usize(..4), self.random.u8(..4));
        let (item, items) = (self.item(list), &mut self.lists[list]);
        let index = self.random.usize(..=items.len());
        match change {
            0 if index < items.len() => drop(items.remove(index)),
            1 if index < items.len() => items[index] = item,
            2 if list == 2 => self.random.shuffle(items),
            _ => items.insert(index, item),
        }
    }

    fn text(&self, width: u8) -> String {
        let [geometry, movables, nodes, links] = self.lists.each_ref().map(|items| items.join(",\n"));
        let named = String::from_iter((0..6).map(|index| {
            format!("Ground(name: \"n{index}\", at: ({}, {}, 130)),", 700 + 90 * index, 900 + 70 * (index % 2))
        }));
        format!(
            r#"Map(settings: (link_range: 420, air_link_range: 600),
            hulls: [Hull(name: "a", width: {width}, height: 72, moves: [Walk, Drop, Jump, Fly]), Hull(name: "b", width: 16, height: 30, moves: [Walk, Swim], wade: 20)],
            geometry: [Mesh(path: "ground.obj", up: Z), {geometry}], movables: [{movables}], nodes: [{named} {nodes}], links: [{links}])"#
        )
    }
}

#[test]
fn after_any_edits_a_build_from_memory_has_the_bytes_of_a_whole_one() {
    for seed in 0..std::env::var("NODEGRAPH_SEEDS").map_or(2, |count| count.parse().unwrap()) {
        let mut draft = Draft { lists: Default::default(), random: Rng::with_seed(seed), made: 0 };
        for (list, count) in [8, 3, 70, 2].into_iter().enumerate() {
            draft.lists[list] = Vec::from_iter((0..count).map(|_| draft.item(list)));
        }
        let (project, memory) = (Project::with(&[]), BuildMemory::new());
        for round in 0..20 {
            (0..draft.random.u8(1..3)).for_each(|_| draft.edit());
            project.write("ground.obj", ground(48, 500 + 311 * (round / 6)));
            // A slip in between must not spoil what is remembered.
            if round % 7 == 3 {
                project.write("map.ron", "Map(nodes: [Ground(at: oops)])");
                assert!(Compiler::new(project.path("map.ron")).memory(&memory).check().graph.is_none());
            }
            project.write("map.ron", draft.text(if round < 15 { 26 } else { 32 }));
            let [remembered, whole] =
                [Compiler::new(project.path("map.ron")).memory(&memory), Compiler::new(project.path("map.ron"))]
                    .map(|compiler| compiler.check().graph.unwrap().to_bytes());
            assert!(remembered == whole, "seed {seed}, round {round}");
        }
    }
}

#[test]
fn a_moved_node_costs_a_few_probes() {
    let (project, memory) = (Project::samples(), BuildMemory::new());
    let build = || Compiler::new(project.path("maps/valley.ron")).memory(&memory).check().pairs_judged;
    let whole = build();
    assert_eq!(build(), 0);
    project.edit("maps/valley.ron", "(1900, -2000, 0)", "(1890, -2000, 0)");
    assert!((1..whole / 15).contains(&build()), "of {whole}");
}

/// After the edit, a build from memory has a whole one's bytes for a few probes, and a swap keeps a distant route.
#[track_caller]
fn assert_edit_is_local(project: &Project, edit: impl FnOnce()) {
    let memory = BuildMemory::new();
    let build = || Compiler::new(project.path("map.ron")).memory(&memory).check();
    let first = build();
    let mut world = World::new(first.graph.unwrap());
    let outcome = Router::new().route(&world, &Request::new([3000.0, 3000.0, 99.0], [3600.0, 3300.0, 99.0])).unwrap();
    edit();
    let second = build();
    assert!(
        (1..first.pairs_judged / 5).contains(&second.pairs_judged),
        "{} of {}",
        second.pairs_judged,
        first.pairs_judged
    );
    let graph = second.graph.unwrap();
    assert!(graph.to_bytes() == project.check("map.ron").graph.unwrap().to_bytes());
    assert!(world.swap_graph(graph).unwrap().route(outcome.route().unwrap(), HullId(0)).is_some());
}

/// A hundred nodes over the geometry.
fn with_nodes(geometry: &str) -> Project {
    let map = format!(
        r#"Map(settings: (link_range: 450), geometry: [{geometry},
        Prefab(path: "node.ron", copies: [Grid(at: (150, 150, 99), count: (10, 10), spacing: (400, 400))])])"#
    );
    Project::with(&[("map.ron", &map), ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")])
}

#[test]
fn a_pixel_or_a_clearing_changes_only_its_own_part_of_a_landscape() {
    let project = with_nodes(
        r#"Heightmap(name: "land", path: "h.png", min: (0, 0, 0), max: (4000, 4000, 60)),
        Scatter(shapes: [Box(min: (-2, -2, 0), max: (2, 2, 40))], on: "land", min: (0, 0, 0), max: (4000, 4000, 0), yaw: 20,
            spacing: 50, density: 0.05, clearings: [])"#,
    );
    let draw = |peak: u8| {
        let (mut pixels, mut image) = (vec![0; 200 * 200], Vec::new());
        pixels[200 * 192 + 7] = peak;
        png::Encoder::new(&mut image, 200, 200).write_header().unwrap().write_image_data(&pixels).unwrap();
        project.write("h.png", image);
    };
    draw(0);
    assert_edit_is_local(&project, || draw(255));
    assert_edit_is_local(&project, || project.edit("map.ron", "[])", "[Clearing(at: (600, 600, 0), radius: 400)])"));
}

#[test]
fn a_shape_listed_first_changes_nothing_far_from_it() {
    let project = with_nodes(
        r#"FLOOR, Prefab(path: "pebbles.ron", copies: [Grid(at: (0, 0, -99), count: (8, 8), spacing: (512, 512))])"#,
    );
    project.write("pebbles.ron", r#"Map(geometry: [Mesh(path: "ground.obj", up: Z, scale: 0.3)])"#);
    project.write("ground.obj", ground(33, 0));
    assert!(project.level("map.ron").graph().tile_usage().tiles > 40);
    assert_edit_is_local(&project, || {
        project.edit("map.ron", "geometry: [", "geometry: [Box(min: (300, 99, 0), max: (320, 200, 99)),")
    });
}

#[test]
fn a_swapped_graph_keeps_the_state_and_the_routes_that_no_change_touches() {
    let project = Project::samples();
    let (mut world, mut router) = (project.level("maps/valley.ron").0.world().clone(), Router::new());
    world.set_locked(world.graph().gate_named("smithy/door").unwrap(), true);
    let trips = [("mill/inside", "inn/inside"), ("stair_foot", "tower_top")].map(|(from, to)| Request::new(from, to));
    let held = trips.each_ref().map(|trip| router.route(&world, trip).unwrap().route().unwrap().clone());
    let mut followers = held.each_ref().map(|route| {
        let mut follower = Follower::new(&mut world, Traveller::default(), route.legs[0].from).unwrap();
        follower.follow(&mut world, route.clone()).unwrap();
        follower.step(&mut world, &mut router, 0.1).unwrap();
        follower
    });

    // Every id shifts, and the stairs get a landing.
    project.edit(
        "maps/valley.ron",
        r#"One(name: "mill""#,
        r#"One(name: "barn", at: (-3000, -1000, 0)), One(name: "mill""#,
    );
    project.edit("maps/valley.ron", "Stairs(", "Box(min: (2400, -2060, 70), max: (2440, -1940, 80)), Stairs(");
    let swap = world.swap_graph(project.check("maps/valley.ron").graph.unwrap()).unwrap();
    assert!(swap.lost.is_empty() && world.is_locked(world.graph().gate_named("smithy/door").unwrap()));
    assert_eq!(swap.route(&held[0], HullId(0)).as_ref(), router.route(&world, &trips[0]).unwrap().route());
    assert_eq!(swap.route(&held[1], HullId(0)), None);
    for (follower, routes_again) in followers.iter_mut().zip([false, true]) {
        follower.carry_over(&mut world, &swap).unwrap();
        follower.pace.waits_at_doors = false;
        let progress = follower.step(&mut world, &mut router, 60.0).unwrap();
        assert_eq!((progress.routed, progress.activity), (routes_again, Activity::Arrived));
    }
}

#[test]
fn a_route_is_not_carried_over_a_link_that_is_now_forbidden() {
    let map = r#"Map(geometry: [FLOOR], nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (300, 0, 0))], links: [])"#;
    for (links, is_kept) in
        [("", true), (r#"Forbid(from: "a", to: "b")"#, false), (r#"Switch(name: "s", from: "a", to: "b")"#, false)]
    {
        let project = Project::with(&[("old.ron", map), ("new.ron", &map.replace("[])", &format!("[{links}])")))]);
        let mut world = project.level("old.ron").0.world().clone();
        let outcome = Router::new().route(&world, &Request::new("a", "b")).unwrap();
        let swap = world.swap_graph(project.check("new.ron").graph.unwrap()).unwrap();
        assert_eq!(swap.route(outcome.route().unwrap(), HullId(0)).is_some(), is_kept, "{links}");
    }
}

/// Whether the route from `a` to `b`, for the holder of a red key, outlives a change to the links.
fn is_carried(old: &str, new: &str, prepare: impl Fn(&mut World)) -> bool {
    let map = |links: &str| {
        format!(
            r#"Map(geometry: [FLOOR], nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (900, 0, 0))], links: [{links}])"#
        )
    };
    let project = Project::with(&[("old.ron", &map(old)), ("new.ron", &map(new))]);
    let (mut world, mut traveller) = (project.level("old.ron").0.world().clone(), Traveller::default());
    traveller.keys.push("red".to_owned());
    prepare(&mut world);
    let outcome = Router::new().route(&world, &Request::new("a", "b").by(traveller)).unwrap();
    let swap = world.swap_graph(project.check("new.ron").graph.unwrap()).unwrap();
    swap.route(outcome.route().unwrap(), HullId(0)).is_some()
}

#[test]
fn a_route_is_not_carried_through_a_gate_that_may_now_turn_it_away() {
    let switch = |state: &str| format!(r#"Switch(name: "s", from: "a", to: "b", {state})"#);
    let red = r#"open: false, allow: ["red"]"#;
    for (old, new, is_kept) in [
        ("", "open: false", false),
        ("", "open: false, locked: false, cost: 9", true),
        ("open: false, locked: false", "open: false", false),
        (red, "", true),
        (red, r#"open: false, allow: ["blue", "red"]"#, true),
        (red, r#"open: false, allow: ["blue"]"#, false),
        (red, r#"open: false, allow: ["red"], invert: true"#, false),
        ("open: false, invert: true", r#"open: false, allow: ["red"], invert: true"#, false),
    ] {
        assert_eq!(is_carried(&switch(old), &switch(new), |_| {}), is_kept, "{old} to {new}");
    }
    let opened_in_play = |world: &mut World| world.set_open(world.graph().gate_named("s").unwrap(), true);
    assert!(is_carried(&switch(red), &switch("open: false"), opened_in_play));
}

#[test]
fn a_route_is_not_carried_over_a_forced_link_that_says_something_else() {
    let force = |words: &str| format!(r#"Force(from: "a", to: "b", by: Ride, {words})"#);
    let old = r#"action: "row", tags: ["boat"], data: 5"#;
    for (word, other) in [("row", "row"), ("row", "sail"), ("boat", "raft"), ("5", "6")] {
        assert_eq!(is_carried(&force(old), &force(&old.replace(word, other)), |_| {}), word == other, "{other}");
    }
}

#[test]
fn a_follower_finishes_its_jump_or_ride_whatever_a_swap_changes() {
    let map = |by: Move, extra: &str| {
        format!(
            r#"Map(geometry: [Box(min: (-99, -300, -9), max: (30, 300, 0)), Box(min: (370, -300, -9), max: (1200, 300, 0)), {extra}],
            nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (400, 0, 0)), Ground(at: (800, 200, 0)), Ground(name: "c", at: (1000, 0, 0))],
            links: [Force(from: "a", to: "b", by: {by:?})])"#
        )
    };
    let (on_a_later_leg, by_the_landing) =
        ("Box(min: (700, -40, 0), max: (720, 40, 99))", "Box(min: (390, 20, 0), max: (410, 30, 9))");
    for (by, extra) in [Move::Jump, Move::Ride].into_iter().flat_map(|by| [(by, on_a_later_leg), (by, by_the_landing)])
    {
        let project = Project::with(&[("old.ron", &map(by, "")), ("new.ron", &map(by, extra))]);
        let (mut world, mut router) = (project.level("old.ron").0.world().clone(), Router::new());
        let mut follower = Follower::new(&mut world, Traveller::default(), [0.0; 3]).unwrap();
        follower.go_to(&mut world, "c").unwrap();
        assert_eq!(follower.step(&mut world, &mut router, 1.0).unwrap().by, Some(by));

        let swap = world.swap_graph(project.check("new.ron").graph.unwrap()).unwrap();
        follower.carry_over(&mut world, &swap).unwrap();
        let [aloft, end] = [0.1, 60.0].map(|seconds| follower.step(&mut world, &mut router, seconds).unwrap());
        assert_eq!((aloft.by, aloft.routed), (Some(by), false), "{extra}");
        assert_eq!((end.activity, end.routed, end.at[0]), (Activity::Arrived, true, 1000.0), "{by}, {extra}");
    }
}

#[test]
fn a_follower_goes_to_where_a_swap_has_moved_its_goal() {
    let map = r#"Map(geometry: [FLOOR], nodes: [Ground(at: (0, 0, 0)), Ground(name: "goal", at: (300, 0, 0))])"#;
    let project = Project::with(&[("old.ron", map), ("new.ron", &map.replace("(300, 0, 0)", "(300, 100, 0)"))]);
    for (seconds, activity) in [(0.5, Activity::Moving), (9.0, Activity::Arrived)] {
        let (mut world, mut router) = (project.level("old.ron").0.world().clone(), Router::new());
        let mut follower = Follower::new(&mut world, Traveller::default(), [0.0; 3]).unwrap();
        follower.go_to(&mut world, "goal").unwrap();
        assert_eq!(follower.step(&mut world, &mut router, seconds).unwrap().activity, activity);

        let swap = world.swap_graph(project.check("new.ron").graph.unwrap()).unwrap();
        follower.carry_over(&mut world, &swap).unwrap();
        let end = follower.step(&mut world, &mut router, 9.0).unwrap();
        assert_eq!((end.activity, end.at), (Activity::Arrived, [300.0, 100.0, 0.0]));
    }
}

#[test]
fn info_counts_what_is_in_a_graph_and_says_whether_it_is_fresh() {
    let project = Project::samples();
    project.run_expecting(2, "info maps/harbour.ron");
    project.run("compile maps/harbour.ron");
    let info: Value = serde_json::from_str(&project.run("info graphs/harbour.graph --json").stdout).unwrap();
    assert_json(
        &info,
        json!({"fresh": true, "nodes": 18, "gates": 3, "tiles": 1, "bytes": project.read("graphs/harbour.graph").len()}),
    );
    assert_json(&info["hulls"][2], json!({"name": "seal", "nodes": 4, "links": {"swim": 6}}));

    project.edit("maps/harbour.ron", "market", "bazaar");
    let before = project.read("graphs/harbour.graph");
    assert_has(
        &project.run("info maps/harbour.ron").stdout,
        "graphs/harbour.graph: stale, as harbour.ron changed\n18 nodes, 3 gates, 1 tile\n",
    );
    assert_eq!(project.read("graphs/harbour.graph"), before);
}
