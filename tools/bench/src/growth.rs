//! How time grows on awkward maps. Each is timed at two sizes, which take turns.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::path::Path;

use nodegraph::{Compiler, NodeId, Request, Router, World};

const FLOOR: &str = "Box(min: (-9000, -9000, -16), max: (900000, 9000, 0))";

struct Case {
    name: &'static str,
    sizes: [usize; 2],
    /// The job grows as this power of the size.
    power: i32,
    /// Gives the map's text, and may write other files in the folder.
    map: fn(usize, &Path) -> String,
    work: Work,
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Check,
    Notes,
    /// Explaining why there is no route from the first node to the last.
    Explain,
}

const fn case(name: &'static str, sizes: [usize; 2], map: fn(usize, &Path) -> String, work: Work) -> Case {
    Case { name, sizes, power: 1, map, work }
}

const CASES: [Case; 11] = [
    Case { power: 2, ..case("Nodes in one room", [250, 1000], crowded_room, Work::Check) },
    case("Doors in a row, with `--notes`", [1000, 10_000], |count, _| row_of_doors(count, true), Work::Notes),
    case("Switches in a row, with `--notes`", [1000, 10_000], row_of_switches, Work::Notes),
    case("Failing expectations, between two rows", [200, 2000], |count, _| failing(count, 200), Work::Check),
    case("Failing expectations, to as many islands", [200, 2000], |count, _| failing(count, 800), Work::Check),
    case("Islands, each `Intended`", [1000, 10_000], intended_islands, Work::Check),
    case(
        "Explaining a route through locked doors",
        [1000, 10_000],
        |count, _| row_of_doors(count, false),
        Work::Explain,
    ),
    case("Thin triangles in a fan, under 100 nodes", [2000, 20_000], fan, Work::Check),
    case("Thin triangles side by side, under 100 nodes", [2000, 20_000], strips, Work::Check),
    case("Platforms along one link", [2000, 20_000], platforms, Work::Check),
    case("Solids along one link", [10_000, 100_000], solids, Work::Check),
];

pub fn run() -> Result<(), String> {
    println!("| Map | Small | ms | Large | ms | The job grows by | Time grows by |\n|---|--:|--:|--:|--:|--:|--:|");
    for case in &CASES {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let [small, large] = case.sizes.map(|size| job(case, size, folder.path()));
        let [before, after] = crate::race(3, [&mut small?, &mut large?]).map(|time| time.as_secs_f64() * 1e3);
        let [few, many] = case.sizes;
        let job = (many as f64 / few as f64).powi(case.power);
        println!("| {} | {few} | {before:.1} | {many} | {after:.1} | {job:.0} | {:.1} |", case.name, after / before);
    }
    Ok(())
}

fn job(case: &Case, size: usize, folder: &Path) -> Result<impl FnMut() + use<>, String> {
    let (map, work) = (folder.join(format!("{size}.ron")), case.work);
    std::fs::write(&map, (case.map)(size, folder)).map_err(|error| error.to_string())?;
    let world = World::new(crate::compiled(&map)?);
    let across = Request::new(NodeId(0), NodeId(world.graph().nodes().len() as u32 - 1));
    Ok(move || match work {
        Work::Explain => drop(black_box(Router::new().diagnose(&world, &across))),
        _ => drop(black_box(Compiler::new(&map).notes(work == Work::Notes).check())),
    })
}

fn list(count: usize, item: impl FnMut(usize) -> String) -> String {
    format!("[\n{}]", Vec::from_iter((0..count).map(item)).join(",\n"))
}

fn row_of_nodes(count: usize, spacing: usize) -> String {
    list(count, |index| format!(r#"Ground(name: "n{index}", at: ({}, 0, 0))"#, index * spacing))
}

fn crowded_room(count: usize, _: &Path) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let nodes = list(count, |_| format!("Ground(at: ({}, {}, 0))", random.f32() * 480.0, random.f32() * 480.0));
    format!("Map(geometry: [{FLOOR}], nodes: {nodes})")
}

fn row_of_doors(count: usize, open: bool) -> String {
    let doors = list(count, |index| {
        let shape = format!("Box(min: ({}, -99, 0), max: ({}, 99, 99))", index * 80 + 36, index * 80 + 44);
        format!(r#"Movable(name: "d{index}", open: {open}, locked: true, shapes: [{shape}])"#)
    });
    format!("Map(geometry: [{FLOOR}], movables: {doors}, nodes: {})", row_of_nodes(count + 1, 80))
}

fn row_of_switches(count: usize, _: &Path) -> String {
    let switches = list(count, |index| format!(r#"Switch(name: "s{index}", from: "n{index}", to: "n{}")"#, index + 1));
    let nodes = row_of_nodes(count + 1, 80);
    format!("Map(settings: (link_range: 100), geometry: [{FLOOR}], links: {switches}, nodes: {nodes})")
}

/// From each node of one row to its like in another, whose nodes are so far apart.
fn failing(count: usize, spacing: usize) -> String {
    let nodes = list(2 * count, |index| match index.checked_sub(count) {
        None => format!(r#"Ground(name: "a{index}", at: ({}, 0, 0))"#, index * 200),
        Some(index) => format!(r#"Ground(name: "b{index}", at: ({}, 2000, 0))"#, index * spacing),
    });
    let expect = list(count, |index| format!(r#"Route(from: "a{index}", to: "b{index}")"#));
    format!("Map(geometry: [Box(min: (-99, -99, -16), max: (2000000, 2099, 0))], nodes: {nodes}, expect: {expect})")
}

fn intended_islands(count: usize, _: &Path) -> String {
    let intended = list(count, |index| format!(r#"Intended(code: "island", at: "n{index}")"#));
    let nodes = row_of_nodes(count, 80);
    format!("Map(settings: (link_range: 50), geometry: [{FLOOR}], nodes: {nodes}, intended: {intended})")
}

fn fan(count: usize, folder: &Path) -> String {
    let rim = |index: usize| {
        let at = glam::DVec2::from_angle(TAU * index as f64 / count as f64) * 2000.0;
        [at.x, at.y]
    };
    on_mesh(count, folder, |index| [[0.0; 2], rim(index), rim((index + 1) % count)])
}

/// They lie aslant, so that each one's bounding box holds a quarter of the floor.
fn strips(count: usize, folder: &Path) -> String {
    let end = |line: usize, side: f64| {
        let along = 4000.0 * line as f64 / count as f64 - 1000.0;
        [along + side * 1000.0, side * 1000.0 - along]
    };
    on_mesh(count, folder, |index| {
        let (line, is_second) = (index / 2, index % 2 == 1);
        [end(line + 1, -1.0), end(line, 1.0), if is_second { end(line + 1, 1.0) } else { end(line, -1.0) }]
    })
}

fn on_mesh(count: usize, folder: &Path, triangle: impl Fn(usize) -> [[f64; 2]; 3]) -> String {
    let face = |index| triangle(index).map(|[x, y]| format!("v {x} {y} 0\n")).concat() + "f -3 -2 -1\n";
    let mesh = String::from_iter((0..count).map(face));
    std::fs::write(folder.join(format!("{count}.obj")), mesh).expect("the folder is the benchmark's own");
    let place = |index: usize| index as i32 * 180 - 810;
    let nodes = list(100, |index| format!("Ground(at: ({}, {}, 0))", place(index % 10), place(index / 10)));
    format!(r#"Map(geometry: [Mesh(path: "{count}.obj", up: Z)], nodes: {nodes})"#)
}

/// Two nodes, on banks with that much between them.
fn one_link(length: usize, geometry: &str, movables: &str) -> String {
    let banks = format!(
        "Box(min: (-99, -99, -16), max: (0, 99, 0)), Box(min: ({length}, -99, -16), max: ({}, 99, 0))",
        length + 99
    );
    let nodes = format!("[Ground(at: (-20, 0, 0)), Ground(at: ({}, 0, 0))]", length + 20);
    format!(
        "Map(settings: (link_range: {}), geometry: [{banks}, {geometry}], movables: [{movables}], nodes: {nodes})",
        length + 99
    )
}

fn plank(index: usize, top: usize) -> String {
    format!("Box(min: ({}, -40, -8), max: ({}, 40, {top}))", index * 40, index * 40 + 40)
}

fn platforms(count: usize, _: &Path) -> String {
    let platform = |index| format!("Platform(name: \"p{index}\", shapes: [{}]),\n", plank(index, 0));
    one_link(count * 40, "", &String::from_iter((0..count).map(platform)))
}

fn solids(count: usize, _: &Path) -> String {
    one_link(count * 40, &String::from_iter((0..count).map(|index| plank(index, index % 3) + ",\n")), "")
}
