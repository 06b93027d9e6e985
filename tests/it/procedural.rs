//! Geometry from parameters, and prefabs.

use nodegraph::{Draw, Graph, HullId, Obstacle};
use serde_json::json;

use crate::support::{Level, Project, assert_findings, assert_has};

fn with_geometry(frame: &str, geometry: &str) -> Level {
    Level::new(&format!("Map({frame} geometry: [{geometry}], nodes: [Air(at: (0, 0, 0))])"))
}

/// The height at which a line straight down meets the level.
fn height(level: &mut Level, x: f32, y: f32) -> Option<f64> {
    level.ask(json!({"op": "sight", "from": [x, y, 5000], "to": [x, y, -5000]}))["hits"][0]["at"][2].as_f64()
}

#[derive(Default)]
struct Faces(Vec<(Obstacle, Vec<[f32; 3]>)>);

impl Draw for Faces {
    fn face(&mut self, of: Obstacle, corners: &[[f32; 3]]) {
        self.0.push((of, corners.to_vec()));
    }
}

fn faces_of(graph: &Graph, name: &str) -> Vec<Vec<[f32; 3]>> {
    let mut faces = Faces::default();
    graph.draw_level(&mut faces);
    faces.0.into_iter().filter(|(of, _)| graph.obstacle_name(*of) == name).map(|(_, corners)| corners).collect()
}

#[test]
fn stairs_and_ramps_rise_along_their_yaw_and_a_cylinder_is_as_wide_as_it_says() {
    let mut level = with_geometry(
        "",
        "Stairs(min: (0, 0, 0), max: (160, 64, 80)), Ramp(min: (1000, 0, 0), max: (1100, 100, 50), yaw: 90), Cylinder(base: (2000, 0, 10), radius: 50, height: 30)",
    );
    for ([x, y], expected) in [
        ([8.0, 9.0], Some(8.0)),
        ([17.0, 9.0], Some(16.0)),
        ([159.0, 9.0], Some(80.0)),
        ([1010.0, 80.0], Some(40.0)),
        ([2049.0, 0.0], Some(40.0)),
        ([2000.0, 51.0], None),
    ] {
        assert_eq!(height(&mut level, x, y).map(f64::round), expected, "at {x}, {y}");
    }
}

#[test]
fn a_room_is_shut_but_for_its_doorways_in_either_frame() {
    let mut z_up = with_geometry(
        "",
        "FLOOR, Room(min: (-100, -100, 0), max: (100, 100, 128), doorways: [Doorway(wall: North, offset: 50), Doorway(wall: West, height: 60)])",
    );
    z_up.probe(json!({"from": [50, 0, 0], "to": [50, 200, 0]}), json!({"clear": true}));
    for to in [[0, 200, 0], [-200, 0, 0], [200, 0, 0], [0, -200, 0]] {
        z_up.probe(json!({"from": [0, 0, 0], "to": to}), json!({"solid": "room"}));
    }
    z_up.expect(json!({"op": "can_see", "from": [0, 0, 50], "to": [-200, 0, 50]}), json!({"clear": true}));
    assert_eq!(height(&mut z_up, 0.0, 0.0), Some(136.0));

    let mut y_up = with_geometry(
        "units: Metres, up: Y,",
        "Room(min: (-3, 0, -3), max: (3, 3, 3), doorways: [Doorway(wall: North)])",
    );
    y_up.expect(json!({"op": "can_see", "from": [0, 2.8, 0], "to": [0, 2.8, -9]}), json!({"clear": true}));
    y_up.expect(json!({"op": "can_see", "from": [0, 2.9, 0], "to": [0, 2.9, -9]}), json!({"clear": false}));
}

const HILLS: &str =
    r#"Terrain(name: "land", min: (-3000, -3000, 0), max: (3000, 3000, 400), wavelength: 1500, seed: 3)"#;

#[test]
fn a_seed_gives_the_same_hills_everywhere_and_they_have_no_seams() {
    let mut level = with_geometry("", HILLS);
    let faces = faces_of(level.graph(), "land");
    assert_eq!(faces.len(), 2 * 94 * 94);
    let bits = Vec::from_iter(faces.iter().flatten().flatten().flat_map(|axis| axis.to_le_bytes()));
    // Graph files hold the seed, so this must never change.
    assert_eq!(&blake3::hash(&bits).to_hex()[..16], "e4d63ed1fcc187f6");
    level.probe(json!({"from": [-2900, -2800, 400], "to": [2900, 2700, 400]}), json!({"clear": true}));
    assert_ne!(
        height(&mut level, 0.0, 0.0),
        height(&mut with_geometry("", &HILLS.replace("seed: 3", "seed: 4")), 0.0, 0.0)
    );
}

#[test]
fn scattered_copies_stand_on_their_terrain_and_keep_out_of_clearings() {
    let forest = format!(
        r#"{HILLS}, Scatter(name: "post", shapes: [Box(min: (-2, -2, 0), max: (2, 2, 99))], min: (-2000, -2000, 0), max: (2000, 2000, 0), yaw: 30,
        spacing: 100, density: 0.5, scale: (1, 2), on: "land", clearings: [Clearing(at: (0, 0, 0), radius: 500)])"#
    );
    let (level, mut bare) = (with_geometry("", &forest), with_geometry("", HILLS));
    let feet = Vec::from_iter(
        faces_of(level.graph(), "post")
            .into_iter()
            .step_by(6)
            .map(|base| base.into_iter().map(glam::Vec3::from).sum::<glam::Vec3>() / 4.0),
    );
    assert!((700..820).contains(&feet.len()), "{}", feet.len());
    for foot in feet {
        assert!(
            foot.truncate().length() > 499.9
                && (height(&mut bare, foot.x, foot.y).unwrap() - f64::from(foot.z)).abs() < 0.05,
            "{foot}"
        );
    }
    assert!(level.graph().to_bytes().len() < 2000);
}

#[test]
fn a_heightmap_has_its_top_row_to_the_north_at_either_depth() {
    let map = r#"Map(geometry: [Heightmap(path: "h.png", min: (0, 0, 0), max: (200, 100, 255))], nodes: [Air(at: (0, 0, 0))])"#;
    for (depth, bytes) in [(png::BitDepth::Eight, 1), (png::BitDepth::Sixteen, 2)] {
        let (project, mut image) = (Project::with(&[("map.ron", map)]), Vec::new());
        let mut encoder = png::Encoder::new(&mut image, 3, 2);
        encoder.set_depth(depth);
        encoder
            .write_header()
            .unwrap()
            .write_image_data(&[255, 100, 100, 0, 0, 0].map(|value| vec![value; bytes]).concat())
            .unwrap();
        project.write("h.png", &image);
        let mut level = project.level("map.ron");
        assert_eq!(
            [(0.01, 99.99), (150.0, 50.0)].map(|(x, y)| height(&mut level, x, y).unwrap().round()),
            [255.0, 50.0]
        );
        project.write("h.png", &image[..image.len() / 2]);
        assert_findings(&project.check("map.ron"), &[("syntax", 0)]);
    }
}

#[test]
fn each_copy_of_a_prefab_has_its_own_nodes_and_gates_by_name() {
    let mut valley = Project::samples().level("maps/valley.ron");
    valley.expect(json!({"op": "set", "gate": "inn/door", "locked": true}), json!({"ok": true}));
    valley.route(json!({"from": "mill/inside", "to": "lodge/inside"}), json!({"status": "arrived"}));
    valley.route(
        json!({"from": "mill/inside", "to": "inn/inside", "explain": true}),
        json!({"blocked_by": ["inn/door"]}),
    );
    assert_eq!(valley.graph().nodes().len(), 4 * 2 + 16 * 16 + 2);
}

/// A map with one copy of `prefab.ron`, called `p`.
fn host(geometry: &str, rest: &str) -> String {
    format!(
        r#"Map(geometry: [{geometry} Prefab(path: "prefab.ron", copies: [One(name: "p", at: (0, 0, 0))])], {rest})"#
    )
}

#[test]
fn a_prefab_leaves_its_hosts_settings_and_expectations_alone() {
    let project = Project::with(&[
        ("map.ron", &host("FLOOR,", "nodes: [Ground(at: (0, 0, 0))]")),
        ("prefab.ron", r#"Map(geometry: [Import(path: "part.ron")], expect: [Coverage(at_least: 1)])"#),
        ("part.ron", r#"Map(settings: (link_range: 10), hulls: [Preset("quake")])"#),
    ]);
    let report = project.check("map.ron");
    assert_findings(&report, &[]);
    assert_eq!(report.graph.unwrap().settings().link_range, 720.0);
}

#[test]
fn a_prefab_intends_only_findings_about_its_own_parts() {
    let (flat, buried) = ("Convex(points: [(0, 0, 0)]),", r#"Ground(name: "n", at: (0, 0, -300))"#);
    let map = format!(
        r#"Map(geometry: [Box(min: (-999, -999, -999), max: (999, 999, 0)), Import(path: "buried.ron", prefix: "gone/"),
        Prefab(path: "prefab.ron", copies: [Grid(at: (99, 0, 0), count: (2, 1), spacing: (99, 0))]),
        {flat}], patch: [RemoveNode(node: "gone/n")], nodes: [
        {buried}, Ground(at: (0, 0, 0))])"#
    );
    let project = Project::with(&[
        ("map.ron", &map),
        (
            "prefab.ron",
            r#"Map(geometry: [Import(path: "part.ron")], intended: [Intended(code: "node-in-solid"), Intended(code: "bad-shape")])"#,
        ),
        ("part.ron", &format!("Map(geometry: [{flat}], nodes: [{buried}])")),
        ("buried.ron", &format!("Map(nodes: [{buried}])")),
    ]);
    assert_findings(&project.check("map.ron"), &[("bad-shape", 3), ("node-in-solid", 4)]);
}

#[test]
fn on_finds_the_terrain_of_the_nearest_file_round_it() {
    let land = |height: u8| format!(r#"Terrain(name: "land", min: (-99, -99, {height}), max: (99, 99, {height})),"#);
    let project = Project::with(&[
        ("map.ron", &host(&land(10), "")),
        ("prefab.ron", &format!(r#"Map(geometry: [{} Import(path: "row.ron", prefix: "row_")])"#, land(200))),
        ("row.ron", r#"Map(geometry: [Prefab(path: "node.ron", on: "land", copies: [One(at: (0, 0, 0))])])"#),
        ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])"),
    ]);
    assert_eq!(project.level("map.ron").graph().nodes()[0].at[2], 200.0);
}

#[test]
fn costs_are_converted_with_the_lengths_of_a_prefab_or_an_import() {
    let project = Project::with(&[
        ("map.ron", &host(r#"Import(path: "prefab.ron"),"#, "units: Metres")),
        (
            "prefab.ron",
            r#"Map(geometry: [FLOOR], nodes: [Ground(name: "a", at: (0, 0, 0)), Ground(name: "b", at: (200, 0, 0))],
            movables: [Movable(name: "door", cost: 100)],
            links: [Force(from: "a", to: "b", by: Ride, cost: 100), Switch(name: "s", from: "a", to: "b", cost: 100),
                Controller(name: "c", min: (0, 0, 0), max: (1, 1, 1), cost: 100)])"#,
        ),
    ]);
    let level = project.level("map.ron");
    let forced = level.graph().links(HullId(0)).filter(|link| link.forced).map(|link| link.cost);
    assert_eq!(Vec::from_iter(level.graph().gates().iter().map(|gate| gate.cost).chain(forced)), [2.54; 10]);
}

#[test]
fn what_a_prefab_names_counts_as_one_import_however_many_copies_there_are() {
    let project = Project::with(&[
        (
            "map.ron",
            r#"Map(geometry: [Prefab(path: "outer.ron", copies: [Grid(at: (0, 0, 0), count: (101, 100), spacing: (9999, 9999))])])"#,
        ),
        ("outer.ron", &host("", "")),
        ("prefab.ron", r#"Map(geometry: [Import(path: "node.ron")])"#),
        ("node.ron", r#"Map(nodes: [AirHint(name: "n", at: (0, 0, 0), linked: false)])"#),
    ]);
    assert_eq!(project.level("map.ron").graph().nodes()[10_099].name.as_deref(), Some("outer10100/p/n"));
}

#[test]
fn numbers_that_make_no_shape_are_errors_on_their_lines() {
    let map = r#"Map(nodes: [Air(at: (0, 0, 0))], geometry: [
        Scatter(shapes: [Box(min: (0, 0, 0), max: (1, 1, 1))], min: (0, 0, 0), max: (9, 9, 0), spacing: 1, on: "nowhere"),
        Stairs(min: (0, 0, 0), max: (9, 9, 9), steps: 0),
        Cylinder(base: (0, 0, 0), radius: -1, height: 9),
        Room(min: (0, 0, 0), max: (50, 50, 50), doorways: [Doorway(wall: East)]),
        Terrain(min: (0, 0, 0), max: (9e6, 9e6, 9), cell: 1),
        Terrain(min: (0, 0, 0), max: (0, 9, 9)),
        Scatter(shapes: [], min: (0, 0, 0), max: (9, 9, 0), spacing: 1),
        Prefab(path: "map.ron", copies: [One(at: (0, 0, 0))]),
        Prefab(path: "p.ron", copies: [Grid(at: (0, 0, 0), count: (99999, 99999), spacing: (1, 1))]),
    ])"#;
    let expected = Vec::from_iter((2..=9).map(|line| ("bad-value", line)).chain([("over-limit", 10)]));
    assert_findings(&Project::with(&[("map.ron", map), ("p.ron", "Map()")]).check("map.ron"), &expected);
}

#[test]
fn an_error_points_at_the_entry_and_the_field_that_cause_it() {
    const POST: &str = "Box(min: (0, 0, 0), max: (1, 1, 1))";
    let scatter = |fields: &str| format!("Scatter({fields}, min: (0, 0, 0), max: (9, 9, 0), spacing: 1)");
    let room = |doorway: &str| {
        format!(
            "Room(min: (0, 0, 0), max: (99, 99, 99), doorways: [Doorway(wall: East, width: 9, height: 9, offset: 0), {doorway}])"
        )
    };
    let prefab = |copies: &str| {
        format!(r#"Prefab(path: "door.ron", copies: [One(name: "a,]", at: (0, 0, 0)), /* (, */ {copies}])"#)
    };
    let one = r#"Prefab(path: "door.ron", copies: [One(at: (0, 0, 0))])"#;
    // A caret marks the place.
    for (geometry, said) in [
        (
            scatter("shapes: [Box(min: (0, 0, 0), max: (1, 1, 1), ^material: Passable)]"),
            "put `material` on the `Scatter`",
        ),
        (
            scatter("material: Clip, shapes: [Box(min: (0, 0, 0), max: (1, 1, 1), ^material: Solid)]"),
            "material of its own",
        ),
        (scatter("shapes: [^Water(min: (0, 0, 0), max: (1, 1, 1))]"), "material of its own"),
        (scatter(&format!("shapes: [{POST}], ^scale: (1, 1e9)")), "`scale` must be small enough"),
        (scatter(&format!("shapes: [{POST}], ^scale: (1, inf)")), "`scale` must be two finite"),
        (scatter(&format!("shapes: [{POST}, Box(min: (0, 0, 0), ^max: (-1, 1, 1))]")), "at least `min`"),
        (scatter("shapes: [^Terrain(min: (0, 0, 0), max: (1, 1, 1))]"), "simple ones"),
        (
            scatter(&format!("shapes: [{POST}], clearings: [(at: (0, 0, 0), radius: 1), (at: (0, 0, 0), ^radius: 0)]")),
            "`radius`",
        ),
        (format!("Scatter(shapes: [{POST}], min: (0, 0, 0), ^max: (0, 9, 0), spacing: 1)"), "more than `min`"),
        ("Terrain(min: (0, 0, 0), max: (200, 200, 9), ^wavelength: 1e-44)".to_owned(), "`wavelength`"),
        (room("Doorway(wall: North, ^width: 300)"), "its wall's 99"),
        (room("Doorway(wall: North, ^offset: 30)"), "within 17.5"),
        (room("Doorway(wall: North, ^height: 0)"), "`height`"),
        (prefab("One(^at: (NaN, 0, 0))"), "`at` must be finite"),
        (prefab("Grid(at: (0, 0, 0), ^count: (0, 4000000000), spacing: (1, 1))"), "at least 1"),
        (prefab("^Grid(at: (0, 0, 0), count: (4, 1), spacing: (9e6, 1))"), "puts a copy further"),
        (prefab(r#"^One(name: "a,]", at: (9, 0, 0))"#), "two copies are called `a,]`"),
        (format!("{one}, ^{one}"), "another `name`"),
        (format!("{one}, ^{one}").replace("door.ron", "node.ron"), "two copies are called `node1`"),
        (
            format!(
                r#"Import(path: "door.ron", models: {{"b": [{POST}], "a": [Box(min: (0, 0, 0), max: (1, 1, 1), ^material: Clip)]}})"#
            ),
            "stand-in",
        ),
    ] {
        let map = format!("Map(nodes: [Air(at: (0, 0, 0))], geometry: [{geometry}])");
        let project = Project::with(&[
            ("map.ron", &map.replace('^', "")),
            ("door.ron", r#"Map(movables: [Movable(name: "door")])"#),
            ("node.ron", r#"Map(nodes: [Air(name: "n", at: (0, 0, 0))])"#),
        ]);
        let found = project.check("map.ron").diagnostics;
        let [error] = &found[..] else { panic!("{geometry}: {found:#?}") };
        assert!(
            error.file.ends_with("map.ron") && Some(error.column as usize - 1) == map.find('^'),
            "{geometry}: {error:#?}"
        );
        assert_has(&format!("{} {}", error.message, error.hint.as_deref().unwrap_or_default()), said);
    }
}

#[test]
fn copies_that_name_nothing_may_share_a_name() {
    let row = |y: u8| format!(r#"Prefab(path: "node.ron", copies: [One(at: (0, {y}, 0))]),"#);
    let map = format!("Map(geometry: [FLOOR, {} {}])", row(0), row(200));
    assert_findings(
        &Project::with(&[("map.ron", &map), ("node.ron", "Map(nodes: [Ground(at: (0, 0, 0))])")]).check("map.ron"),
        &[],
    );
}
