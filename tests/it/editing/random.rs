//! Random edits, on files as people save them.

use nodegraph::edit::{PreviewLink, PreviewNode};
use nodegraph::{Draw, Link, NodeId};
use serde_json::{Value, json};

use super::Open;
use crate::support::{FLOOR, Project};

const MAIN: &str = r##"#![enable(implicit_some)]
// Café, with a ] and a ".
Map(
    geometry: [
        FLOOR,
        Box(min: (-9, -99, 0), max: (9, 99, 99)),
        Import(path: "wing.ron", at: (0, 300, 0), yaw: 30, prefix: "wing/"),
        Prefab(path: "post.ron", copies: [Grid(at: (-300, -300, 0), count: (2, 1), spacing: (200, 200))]),
    ],
    nodes: [ // Mine.
        Ground(name: "é", at: (100, 0, 0), data: {"a": [']', "),"]}), /* one /* nested */ ] */ Ground(at: (200.50, 0, 0)),
        // On its own line.
        Hint(
            name: r#"raw"name"#,
            at: ( 3e2 , 9, 0 ,),
            kind: "cover"
        ) ,
        Climb(at: (-9, 0, 0), yaw: 0), Air(at: (0, 0, 200))
        /* Last. */
    ],
    links: [Forbid(from: "é", to: "wing/a"), Force(from: "post1/top", to: "é")],
    expect: [Route(from: "é", to: r#"raw"name"#)],
    entities: [Teleporter(min: (500, 500, 0), max: (540, 540, 80), to: (-500, 0, 0))]
)"##;
const WING: &str = "(\n    nodes: [Ground(name: \"a\", at: (0, 0, 0)), Ground(at: (90, 0, 0)),\n        Swim(name: \"b\", at: (9, 9, 9))],\n    links: [Switch(name: \"s\", from: \"a\", to: \"b\")],\n)\n";
const POST: &str = "Map(nodes: [Ground(at: (0, 0, 0)), Hint(name: \"top\", at: (0, 60, 0))])";

const SAVED_AS: [fn(&str) -> Vec<u8>; 8] = [
    |text| text.into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{feff}{}", text.replace("    ", "\t")).into(),
    |text| text.replace('\n', "\r\n").chars().map(|latin| latin as u8).collect(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |text| text.replace('\n', "\r").into(),
    |text| text.replace(",\n", ",\r\n").replace("    ", "").into(),
];

fn random_edit(random: &mut fastrand::Rng, keys: &[nodegraph::edit::Key]) -> Value {
    let [node, other] = [(); 2].map(|()| random.choice(keys).copied().unwrap_or(nodegraph::edit::Key(u32::MAX)));
    let at = [random.i32(-4000..4000) as f32 / 8.0, random.i32(-400..400) as f32, 0.0];
    let name = format!("{}{}", ["wing/", "é", "名", "a\"\\", ""][random.usize(..5)], random.u16(..));
    match random.u8(..14) {
        0 => json!({"op": "add", "kind": (["ground", "air", "swim", "climb"][random.usize(..4)]), "at": at}),
        1 => json!({"op": "add", "kind": "ground", "at": at, "name": name, "hint": {"group": name}}),
        2 | 3 => json!({"op": "set", "node": node, "at": at, "yaw": random.i32(-400..400)}),
        4 => json!({"op": "set", "node": node, "name": name}),
        5 => json!({"op": "set", "node": node, "settle": random.bool(), "tags": vec![name; random.usize(..2)]}),
        6 => json!({"op": "copy", "node": node, "at": at}),
        7 => json!({"op": "delete", "node": node}),
        8 => json!({"op": (["force", "forbid", "switch"][random.usize(..3)]), "from": node, "to": other}),
        9 => json!({"op": "unlink", "from": node, "to": other}),
        10 => json!({"op": "merge", "node": node, "into": other}),
        11 => json!({"op": "expect", "from": node, "to": at}),
        12 => json!({"op": "intend", "code": "island", "node": node}),
        _ => json!({"op": "area", "points": [at, [600, 600, 50]], "cost": 2}),
    }
}

#[test]
fn random_edits_give_the_same_graph_in_every_encoding_and_undo_gives_back_every_byte() {
    let (main, mut made) = (MAIN.replace("FLOOR", FLOOR), 0);
    for seed in 0..3 {
        let mut outcomes = Vec::new();
        for save in SAVED_AS {
            let project = Project::with(&[("post.ron", POST)]);
            [("map.ron", &*main), ("wing.ron", WING)].iter().for_each(|(name, text)| project.write(name, save(text)));
            let (mut open, mut random) = (Open::new(project, "map.ron"), fastrand::Rng::with_seed(seed));
            let files = |open: &Open| ["map.ron", "wing.ron", "post.ron"].map(|name| open.project.read(name));
            let mut states = vec![files(&open)];
            for _ in 0..30 {
                let keys = open.editor.current().unwrap().keys().to_vec();
                let edits = Vec::from_iter((0..random.usize(1..4)).map(|_| random_edit(&mut random, &keys)));
                match open.try_edit(edits.clone().into()) {
                    Ok(outcome) if !outcome.files.is_empty() => states.push(files(&open)),
                    // The editor must know why, and not leave it to the loader to find that it wrote nonsense.
                    Err(error) if ["not load", "change another"].iter().any(|it| error.to_string().contains(it)) => {
                        panic!("{error}: {edits:?}\n{}", nodegraph::read_text(open.project.path("map.ron")).unwrap())
                    }
                    _ => assert!(states.last() == Some(&files(&open))),
                }
            }
            let fresh = open.project.check("map.ron").graph.unwrap();
            assert!(fresh.to_bytes() == open.graph().to_bytes());
            let text = nodegraph::read_text(open.project.path("map.ron")).unwrap();
            assert!(
                ["// Café", "// Mine.", "// On its own line.", "/* Last. */"].iter().all(|it| text.contains(it)),
                "{text}"
            );
            outcomes.push((fresh.nodes().to_vec(), fresh.link_count(), states.len()));

            made += states.len() - 1;
            for state in states.iter().rev().skip(1) {
                open.editor.undo().unwrap();
                assert!(files(&open) == *state);
            }
            for state in &states[1..] {
                open.editor.redo().unwrap();
                assert!(files(&open) == *state && state[2] == POST.as_bytes());
            }
        }
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "seed {seed}");
    }
    assert!(made > 300, "{made}");
}

#[test]
fn a_preview_has_the_links_that_the_edit_then_gives() {
    struct LinksAt(NodeId, Vec<PreviewLink>);
    impl Draw for LinksAt {
        fn link(&mut self, link: Link<'_>, two_way: bool, points: &[[f32; 3]]) {
            let link_at =
                PreviewLink { by: link.by.name(), two_way, gated: !link.gates.is_empty(), points: points.into() };
            self.1.extend([link.from, link.to].contains(&self.0).then_some(link_at));
        }
    }
    // A two-way link is drawn from the node with the lower id, and a new node's id changes when it is saved.
    let sorted = |links: Vec<PreviewLink>| {
        let ends =
            |link: &PreviewLink| [link.points[0], link.points[link.points.len() - 1]].map(|at| format!("{at:?}"));
        let show = |link: PreviewLink| {
            let mut ends = ends(&link);
            ends[..if link.two_way { 2 } else { 0 }].sort();
            (ends, link.by, link.two_way, link.gated)
        };
        std::collections::BTreeSet::from_iter(links.into_iter().map(show))
    };
    let (mut random, mut links) = (fastrand::Rng::with_seed(1), 0);
    for map in ["maps/depot.ron", "maps/foundry.ron"] {
        let mut open = Open::new(Project::samples(), map);
        for _ in 0..15 {
            let now = open.editor.current().unwrap();
            let (graph, own) =
                (now.graph(), now.graph().node_ids().filter(|&id| now.graph().node_entity(id).is_none()).count());
            let near = random.usize(..own);
            let [x, y, z] = graph.nodes()[near].at;
            let (key, at) =
                (random.bool().then(|| now.keys()[near]), [x + random.i8(..) as f32, y + random.i8(..) as f32, z]);
            let preview = now
                .preview(&graph.hulls()[0].name, &[PreviewNode { key, at, ..PreviewNode::default() }], false)
                .unwrap();
            let edit = key.map_or(
                json!({"op": "add", "kind": "ground", "at": at}),
                |key| json!({"op": "set", "node": key, "at": at}),
            );
            open.edit(edit);
            let (graph, mut drawn) = (open.graph(), LinksAt(NodeId(key.map_or(own, |_| near) as u32), Vec::new()));
            let hull = graph.hull_named(&preview.hull).unwrap();
            graph.draw(hull, &mut drawn);
            links += drawn.1.len();
            assert_eq!(preview.nodes[0].rest, graph.rest(drawn.0, hull));
            assert_eq!(sorted(preview.links), sorted(drawn.1));
        }
    }
    assert!(links > 60, "{links}");
}
