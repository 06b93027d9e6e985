//! Inputs that were once taken, or that panicked.

use nodegraph::{Graph, LoadError, SavedWorld, World};
use serde_json::{Value, json};

use super::targets::graph::{open, seal};
use crate::support::{Level, assert_has};

/// The level's file with the last of some bytes replaced, under good checksums.
fn load_with(level: &Level, old: &[u8], new: &[u8]) -> Result<Graph, LoadError> {
    let mut opened = open(&level.graph().to_bytes());
    let at = opened.windows(old.len()).rposition(|bytes| bytes == old).expect("the file has those bytes");
    opened.splice(at..at + old.len(), new.iter().copied());
    Graph::from_bytes(&seal(&opened))
}

fn floats(values: &[f32]) -> Vec<u8> {
    crate::bsp::writer::floats(values)
}

#[test]
fn every_index_and_number_of_a_graph_is_checked() {
    let level = Level::new(
        r#"Map(
        hulls: [Hull(name: "human", width: 26, height: 72, moves: [Walk, Jump, Climb])],
        geometry: [FLOOR, Box(min: (-4, -99, 0), max: (4, 99, 30))],
        nodes: [Hint(name: "a", at: (-60, 0, 0), kind: "cover", fov: 123), Ground(name: "b", at: (60, 0, 0)),
            Climb(name: "c", at: (2000, 0, 0), yaw: 180), Ground(at: (5555, 0, 0))],
        links: [Forbid(from: "b", to: "c", one_way: true)])"#,
    );
    let apex = level.graph().links(Default::default()).filter_map(|link| link.apex).last().unwrap();
    let cases = [
        (floats(&[123.0]), floats(&[f32::NAN]), "a node is out of range"),
        (floats(&[apex]), floats(&[f32::MAX]), "a jump is out of range"),
        ([vec![2], floats(&[-1.0])].concat(), [vec![2], floats(&[f32::NAN])].concat(), "a resting place"),
        (floats(&[5555.0]), floats(&[f32::INFINITY]), "its record of the build"),
        // A list of one override, from node 1 to node 2, ends its section.
        (b"\x01\x01\x02\x00\n--".into(), b"\x01\x09\x02\x00\n--".into(), "an override names a node"),
        (b"\x01\x01\x02\x00\n--".into(), b"\x01\x01\x09\x00\n--".into(), "an override names a node"),
        // Where each of the four nodes' links start, and where the last end.
        (vec![5, 0, 1, 2, 2, 2], vec![5, 1, 1, 2, 2, 2], "the links are out of order"),
    ];
    for (old, new, complaint) in cases {
        assert_has(&load_with(&level, &old, &new).expect_err(complaint).to_string(), complaint);
    }
}

#[test]
fn ground_whose_heights_overflow_is_solid_throughout() {
    let level = Level::new(
        r#"Map(geometry: [
            Terrain(name: "hills", min: (0, 0, 0), max: (512, 512, 100), cell: 64, wavelength: 448),
            Scatter(shapes: [Box(min: (-4, -4, 0), max: (4, 4, 9))], min: (0, 0, 0), max: (512, 512, 0), spacing: 99, on: "hills"),
        ], nodes: [Ground(at: (320, 320, 150))])"#,
    );
    let world = World::new(load_with(&level, &7.0_f64.to_le_bytes(), &f64::MIN_POSITIVE.to_le_bytes()).unwrap());
    let hits = world.sight([500.0, 500.0, 900.0], [500.0, 500.0, -900.0], &[]);
    assert_eq!(hits.len(), 2, "{hits:?}");
    assert!((hits[1].at[2] - 100.0).abs() < 0.1, "{hits:?}");
}

fn level_with_a_hint() -> Level {
    Level::new(r#"Map(geometry: [FLOOR], nodes: [Hint(name: "post", at: (0, 0, 0), kind: "cover")])"#)
}

#[test]
fn a_state_that_no_world_could_have_saved_is_refused() {
    let mut level = level_with_a_hint();
    let good = level.ask(json!({"op": "save"}))["state"].take();
    let shape = json!({"box": {"centre": [0, 0, 0], "size": [3e38, 3e38, 3e38], "yaw": 45}});
    let cases: [(&str, Value); 3] = [
        ("/clock", json!(-1)),
        ("/common/claims", json!([[{"name": "post"}, {"released": {"owner": "ann", "free_at": -1}}]])),
        ("/common/blockers", json!({"a": {"id": "a", "owner": "ann", "enabled": true, "shape": shape}})),
    ];
    for (field, value) in cases {
        let mut state = good.clone();
        *state.pointer_mut(field).unwrap() = value;
        level.expect(json!({"op": "restore", "state": state}), json!({"error": {"code": "bad-value"}}));
    }

    // JSON cannot say this, and could not save the world that came of it.
    level.expect(json!({"op": "advance", "seconds": 7}), json!({"ok": true}));
    let mut bytes = postcard::to_stdvec(&level.0.world().save()).unwrap();
    let clock = bytes.windows(8).position(|bytes| bytes == 7.0_f64.to_le_bytes()).unwrap();
    bytes[clock..clock + 8].copy_from_slice(&f64::NAN.to_le_bytes());
    let timeless: SavedWorld = postcard::from_bytes(&bytes).unwrap();
    assert_has(&World::restore(level.0.world().graph().clone(), &timeless).unwrap_err().to_string(), "a time");
}

#[test]
fn a_search_that_could_never_resume_does_not_begin() {
    let mut level = level_with_a_hint();
    let begin = |slack: i32| json!({"op": "begin_search", "search": "s", "from": 0, "to": 0, "slack": slack});
    level.expect(begin(0), json!({"ok": true}));
    level.expect(begin(-1), json!({"error": {"code": "bad-value"}}));
    level.expect(json!({"op": "resume_search", "search": "s", "work": 99}), json!({"status": "arrived"}));
}
