//! Single shapes that would take too long to build, or make too much.

use super::{assert_refused, one_file, quake, repeated, set_lump, with_geometry};
use crate::bsp::writer::{Bsp, ints, record, shorts};
use crate::hammer::{entity, map};
use crate::props::writer::phy_of;

#[test]
fn a_brush_of_too_many_sides_is_refused_in_every_format() {
    let limit = "1,024 sides on a brush";
    let plane = |index| format!("( {index} 0 0 ) ( 0 1 0 ) ( 0 0 1 )");
    let sides = repeated(1025, |index| format!(r#"side {{ "plane" "{}" }}"#, plane(index)));
    assert_refused(&one_file("a.vmf", map(&format!("solid {{ {sides} }}"), "")), "a.vmf", "a.vmf:2", limit);
    let faces = repeated(1025, |index| format!("{} a 0 0 0 1 1 ", plane(index)));
    assert_refused(&quake(&format!("{{ {faces} }}"), ""), "a.map", "a.map:2", limit);

    let mut bsp = Bsp::default().bytes();
    set_lump(&mut bsp, 18, &ints(&[0, 1025, 1]));
    set_lump(&mut bsp, 19, &shorts(&[0; 4 * 1025]));
    assert_refused(&one_file("a.bsp", bsp), "a.bsp", "a.bsp", limit);
}

#[test]
fn a_convex_shape_is_limited_in_points_and_in_faces() {
    let project = with_geometry(&format!("Convex(points: [{}])", "(0, 0, 0),".repeat(16_385)));
    assert_refused(&project, "map.ron", "map.ron:2", "16,384 points");
    let on_a_bowl = |index: usize| {
        let [x, y] = [index % 50, index / 50].map(|step| step as i32 - 25);
        format!("({x}, {y}, {}),", x * x + y * y)
    };
    let project = with_geometry(&format!("Convex(points: [{}])", repeated(2500, on_a_bowl)));
    assert_refused(&project, "map.ron", "map.ron:2", "4,096 triangles");
}

#[test]
fn a_models_pieces_are_counted_before_they_are_built() {
    // Each branch has a leaf on its left, and each leaf's piece claims 4,000 faces.
    let pair = [record(28, &[&ints(&[72])]), record(28, &[&ints(&[0, 28])]), ints(&[0, 0, 0, 4000])].concat();
    let solid = [record(48, &[&[0; 32], &ints(&[48])]), pair.repeat(60), vec![0; 28]].concat();
    let project = one_file("map.vmf", map("", &entity("prop_static", "model=a.mdl", "")));
    project.write("game/a.phy", phy_of(&solid));
    assert_refused(&project, "map.vmf --game game", "game/a.phy", "25,000,000 faces");
}

#[test]
fn a_patch_is_counted_before_it_is_cut() {
    let point = |row: usize, column: usize| format!("( 0 0 {} 0 0 ) ", (row + column) % 2 * 9000);
    let rows = repeated(445, |row| format!("( {}) ", repeated(445, |column| point(row, column))));
    let project = quake(&format!("{{ patchDef2 {{ a ( 445 445 0 0 0 ) ( {rows}) }} }}"), "");
    assert_refused(&project, "a.map", "a.map:2", "25,000,000 faces");
}

#[test]
fn a_polygon_of_too_many_corners_is_refused() {
    let project = with_geometry(r#"Mesh(path: "a.obj")"#);
    project.write("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nf {}", "1 2 3 ".repeat(2000)));
    assert_refused(&project, "map.ron", "a.obj:4", "4,096 corners");
}

#[test]
fn lists_within_a_shape_are_limited() {
    let room = format!("Room(min: (0, 0, 0), max: (99, 99, 99), doorways: [{}])", "(wall: East),".repeat(257));
    assert_refused(&with_geometry(&room), "map.ron", "map.ron:2", "256 doorways");
    let clearings = "(at: (0, 0, 0), radius: 1),".repeat(4097);
    let scatter = format!("Scatter(shapes: [], min: (0, 0, 0), max: (9, 9, 0), spacing: 1, clearings: [{clearings}])");
    assert_refused(&with_geometry(&scatter), "map.ron", "map.ron:2", "4,096 clearings");
}
