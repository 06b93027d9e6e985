//! Edits to a map's files: the text that they write, undo, and what they report.

mod fixes;
mod imports;
mod random;

use nodegraph::edit::{EditError, Editor, Key, MapEdit, Outcome, PreviewNode};
use nodegraph::{Code, Compiler, Graph};
use serde_json::{Value, json};

use crate::support::{Project, assert_has};

/// A project with one of its maps open in an editor.
pub struct Open {
    project: Project,
    editor: Editor,
}

impl Open {
    fn new(project: Project, map: &str) -> Open {
        Open { editor: Editor::new(Compiler::new(project.path(map))), project }
    }

    /// The first file is the map.
    fn with(files: &[(&str, &str)]) -> Open {
        Open::new(Project::with(files), files[0].0)
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.project.read(name)).unwrap().replace(crate::support::FLOOR, "FLOOR")
    }

    fn graph(&mut self) -> std::sync::Arc<Graph> {
        self.editor.current().unwrap().graph().clone()
    }

    /// The key of the node with this name, or of `#ID`.
    fn key(&mut self, label: &str) -> Key {
        let now = self.editor.current().unwrap();
        now.keys()[now.graph().node_ids().position(|id| now.graph().node_label(id) == label).expect(label)]
    }

    /// A string in `node`, `into`, `from` or `to` stands for that node's key.
    fn try_edit(&mut self, edits: Value) -> Result<Outcome, EditError> {
        let mut edits = edits.as_array().cloned().unwrap_or(vec![edits]);
        for (field, value) in edits.iter_mut().flat_map(|edit| edit.as_object_mut().unwrap()) {
            if ["node", "into", "from", "to"].contains(&&**field) && value.is_string() {
                *value = self.key(value.as_str().unwrap()).0.into();
            }
        }
        self.editor.apply(&serde_json::from_value::<Vec<MapEdit>>(edits.into()).unwrap(), None)
    }

    #[track_caller]
    fn edit(&mut self, edits: Value) -> Outcome {
        self.try_edit(edits).unwrap()
    }

    #[track_caller]
    fn assert_refused(&mut self, edits: Value, why: &str) {
        assert_has(&self.try_edit(edits).unwrap_err().to_string(), why);
    }
}

const YARD: &str = r#"// A yard.
Map(
    geometry: [FLOOR],
    nodes: [
        // The gate.
        Ground(name: "a", at: (0.0, 0.0, 0.0)), // by the post
        Ground(at: (400,0,0)),
        Hint(
            at: (800, 0, 0), // low
            kind: "cover",
        ),
        Ground(name: "b", at: (1200, 0, 0))
    ],
    links: [Forbid(from: "a", to: "b")],
    expect: [Route(from: "a", to: "b")],
    intended: [
        Intended(code: "trap", at: "b"),
        Intended(code: "trap", at: (400, 0, 0)),
    ],
)
"#;

#[test]
fn each_edit_changes_only_its_own_text_and_can_be_undone() {
    let (last, links) = (r#"at: (1200, 0, 0))"#, r#"[Forbid(from: "a", to: "b")]"#);
    let added = |item: &str| format!("{last},\n        {item},");
    let linked = |item: &str| format!("[Forbid(from: \"a\", to: \"b\"),\n        {item},\n    ]");
    let cases: Vec<(Value, Vec<(&str, String)>)> = vec![
        (json!({"op": "set", "node": "a", "at": [0, 16.004, 0]}), vec![("(0.0, 0.0, 0.0)", "(0.0, 16, 0.0)".into())]),
        (
            json!({"op": "set", "node": "#1", "at": [410, 0, 0]}),
            vec![("(400,0,0)", "(410,0,0)".into()), ("(400, 0, 0)", "(410, 0, 0)".into())],
        ),
        (json!({"op": "set", "node": "b", "name": "say \"é\""}), vec![("\"b\"", r#""say \"é\"""#.into())]),
        (
            json!({"op": "set", "node": "#2", "name": "h", "yaw": -90, "hint": {"kind": "", "enabled": false}}),
            vec![
                ("Hint(\n", "Hint(\n            name: \"h\",\n".into()),
                ("kind: \"cover\",", "yaw: 270,\n            enabled: false,".into()),
            ],
        ),
        (
            json!({"op": "add", "kind": "air", "at": [1, 2, 300], "hint": {"kind": "perch"}, "yaw": 45}),
            vec![(last, added(r#"AirHint(at: (1, 2, 300), kind: "perch", yaw: 45)"#))],
        ),
        (json!({"op": "add", "kind": "climb", "at": [1, 2, 3]}), vec![(last, added("Climb(at: (1, 2, 3), yaw: 0)"))]),
        (
            json!({"op": "copy", "node": "a", "at": [0, 99, 0]}),
            vec![(last, added(r#"Ground(name: "a_2", at: (0, 99, 0))"#))],
        ),
        (
            json!({"op": "delete", "node": "a"}),
            vec![
                ("        Ground(name: \"a\", at: (0.0, 0.0, 0.0)), // by the post\n", "".into()),
                (links, "[]".into()),
                ("Route(from: \"a\"", "Route(from: (0, 0, 0)".into()),
            ],
        ),
        (
            json!({"op": "force", "from": "a", "to": "#1", "by": "teleport", "oneWay": true}),
            vec![
                ("Ground(at: (400", "Ground(name: \"n1\", at: (400".into()),
                (links, linked(r#"Force(from: "a", to: "n1", by: Teleport, one_way: true)"#)),
            ],
        ),
        (
            json!({"op": "switch", "from": "b", "to": "a", "open": false, "locked": true}),
            vec![(links, linked(r#"Switch(name: "switch1", from: "b", to: "a", open: false)"#))],
        ),
        (
            json!({"op": "force", "from": "b", "to": "a"}),
            vec![(links, "[\n        Force(from: \"b\", to: \"a\"),\n    ]".into())],
        ),
        (json!({"op": "unlink", "from": "b", "to": "a"}), vec![(links, "[]".into())]),
        (
            json!({"op": "area", "points": [[9, 9, 9], [0, 0, -1]], "tags": ["mud"], "cost": 2}),
            vec![(
                "],\n)",
                "],\n    areas: [\n        Area(shape: Box(min: (0, 0, -1), max: (9, 9, 9)), tags: [\"mud\"], cost: 2),\n    ],\n)".into(),
            )],
        ),
        (
            json!({"op": "expect", "from": "b", "to": [5, 5, 0], "moves": ["walk"], "maxLength": 1500}),
            vec![(
                "to: \"b\")],\n    intended",
                "to: \"b\"),\n        Route(from: \"b\", to: (5, 5, 0), moves: [Walk], max_length: 1500),\n    ],\n    intended".into(),
            )],
        ),
        (
            json!({"op": "remove", "list": "intended", "text": r#"Intended(code: "trap", at: "b")"#}),
            vec![("        Intended(code: \"trap\", at: \"b\"),\n", "".into())],
        ),
    ];
    for line_end in ["\n", "\r\n"] {
        let before = YARD.replace('\n', line_end);
        let mut open = Open::with(&[("map.ron", &before)]);
        for (edit, changes) in &cases {
            let after = changes.iter().fold(YARD.to_owned(), |text, (old, new)| text.replace(old, new));
            let after = after.replace('\n', line_end);
            open.edit(edit.clone());
            assert_eq!(open.text("map.ron"), after, "{edit}");
            open.editor.undo().unwrap();
            assert_eq!(open.text("map.ron"), before);
            open.editor.redo().unwrap();
            assert_eq!(open.text("map.ron"), after);
            open.editor.undo().unwrap();
        }
    }
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut open = Open::with(&[("map.ron", YARD)]);
    let fine = json!({"op": "set", "node": "a", "at": [5, 5, 0]});
    for (edit, why) in [
        (json!({"op": "set", "node": "a", "name": "b"}), "another node is called `b`"),
        (json!({"op": "set", "node": "a", "name": ""}), "needs its name"),
        (json!({"op": "set", "node": "#2", "hint": {"fov": 400}}), "would then not load: `fov` must be"),
        (json!({"op": "set", "node": "b", "hint": {"kind": "x"}}), "not a hint"),
        (json!({"op": "set", "node": "b", "at": [1e30, 0, 0]}), "would then not load"),
        (json!({"op": "delete", "node": u32::MAX}), "no longer in the map"),
        (json!({"op": "force", "from": "a", "to": "a"}), "two different nodes"),
        (json!({"op": "force", "from": "a", "to": "b", "by": "hop"}), "no move is called"),
        (json!({"op": "forbid", "from": "a", "to": "b", "hulls": ["ogre"]}), "ogre"),
        (json!({"op": "unlink", "from": "a", "to": "#1"}), "nothing forces"),
        (json!({"op": "area", "points": [[0, 0, 0], [9, 9, 0]]}), "a height"),
    ] {
        open.assert_refused(json!([fine, edit]), why);
    }
    let writable = open.project.path("map.ron").metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(open.project.path("map.ron"), read_only).unwrap();
    open.assert_refused(fine.clone(), "read-only");
    assert_eq!((open.text("map.ron"), open.editor.next_steps()), (YARD.to_owned(), [None, None]));
    assert_eq!(open.graph().nodes()[0].at, [0.0; 3]);
    std::fs::set_permissions(open.project.path("map.ron"), writable).unwrap();
    assert_eq!(open.edit(fine).label, "move 1 node");
}

#[test]
fn a_save_in_another_editor_survives_edits_undo_and_redo() {
    let mut open = Open::with(&[("map.ron", YARD)]);
    let key = open.key("#1");
    open.project.edit("map.ron", "        // The gate.\n", "        Ground(at: (0, 300, 0)),\n");
    open.edit(json!({"op": "set", "node": key, "at": [400, 50, 0]}));
    let theirs = YARD.replace("        // The gate.\n", "        Ground(at: (0, 300, 0)),\n");
    let ours = |text: &str| text.replace("(400,0,0)", "(400,50,0)").replace("(400, 0, 0)", "(400, 50, 0)");
    assert_eq!(open.text("map.ron"), ours(&theirs));

    // The very next line changes, and so do all the line ends.
    let theirs = theirs.replace("Hint(", "Hint( // mine").replace('\n', "\r\n");
    open.project.write("map.ron", ours(&theirs).replace("FLOOR", crate::support::FLOOR));
    open.editor.undo().unwrap();
    assert_eq!(open.text("map.ron"), theirs);
    assert_eq!(open.editor.redo().unwrap().selected, [key]);
    assert_eq!(open.text("map.ron"), ours(&theirs));

    // A text editor saves its old buffer over the edit. Undo and redo bring the edit back.
    open.project.write("map.ron", theirs.replace("FLOOR", crate::support::FLOOR));
    open.editor.undo().and_then(|_| open.editor.redo()).unwrap();
    assert_eq!(open.text("map.ron"), ours(&theirs));

    open.project.edit("map.ron", "(400,50,0)", "(400,77,0)");
    let text = open.text("map.ron");
    assert_has(&open.editor.undo().unwrap_err().to_string(), "the same lines");
    assert_eq!(open.text("map.ron"), text);

    open.project.edit("map.ron", "nodes: [", "nodes: [[");
    let broken = open.text("map.ron");
    open.assert_refused(json!({"op": "delete", "node": key}), "mend first");
    assert_eq!(open.text("map.ron"), broken);
}

#[test]
fn a_key_follows_an_unnamed_node() {
    let row = |xs: &[i32]| {
        let nodes = String::from_iter(xs.iter().map(|x| format!("Ground(at: ({x}, 0, 0)),\n")));
        format!("Map(geometry: [{}], nodes: [\n{nodes}])", crate::support::FLOOR)
    };
    let mut open = Open::with(&[("map.ron", &row(&[0, 100, 200, 300]))]);
    let keys = |open: &mut Open| open.editor.current().unwrap().keys().to_vec();
    let [a, b, c, d] = keys(&mut open)[..] else { panic!() };

    // Each node takes the place of the next.
    open.edit(json!(Vec::from_iter(
        [(a, 100), (b, 200), (c, 300), (d, 400)].map(|(key, x)| json!({"op": "set", "node": key, "at": [x, 0, 0]}))
    )));
    assert_eq!(keys(&mut open), [a, b, c, d]);
    open.edit(json!({"op": "delete", "node": a}));
    assert_eq!(open.editor.undo().unwrap().selected, [a]);
    open.editor.undo().unwrap();
    assert_eq!(keys(&mut open), [a, b, c, d]);

    for (xs, expected) in
        [(&[100, 200, 300][..], &[b, c, d][..]), (&[100, 250, 300], &[b, c, d]), (&[300, 100], &[d, b])]
    {
        open.project.write("map.ron", row(xs));
        assert_eq!(keys(&mut open), expected);
    }
    open.project.write("map.ron", row(&[50, 300, 100]));
    assert!(![a, b, c, d].contains(&keys(&mut open)[0]));
}

#[test]
fn a_step_says_what_it_broke_and_mended() {
    let mut open = Open::with(&[(
        "map.ron",
        &YARD.replace("expect:", "entities: [Start(at: (0, 0, 0)), Exit(at: (1500, 0, 0))],\nexpect:"),
    )]);
    let codes = |outcome: Outcome| (Vec::from_iter(outcome.broke.iter().map(|found| found.code)), outcome.mended);
    let (mut broke, mended) = codes(open.edit(json!({"op": "delete", "node": "#2"})));
    broke.sort();
    assert_eq!((broke, mended), (vec![Code::ExpectationFailed, Code::Island, Code::Unreachable], 0));
    // Names, ids and lines change, and the faults are the same.
    assert_eq!(codes(open.edit(json!({"op": "set", "node": "b", "name": "c"}))), (vec![], 0));
    assert_eq!(codes(open.edit(json!({"op": "add", "kind": "ground", "at": [0, 99, 0]}))), (vec![], 0));
    assert_eq!(codes(open.edit(json!({"op": "add", "kind": "ground", "at": [800, 0, 0]}))), (vec![], 3));
}

#[test]
fn a_map_with_no_nodes_takes_its_first_and_can_lose_its_last() {
    let mut open = Open::with(&[("map.ron", "Map(geometry: [FLOOR])")]);
    let added = open.edit(json!({"op": "add", "kind": "ground", "at": [0, 0, 0]})).selected;
    assert_eq!(open.text("map.ron"), "Map(geometry: [FLOOR],\n    nodes: [\n        Ground(at: (0, 0, 0)),\n    ],\n)");
    open.edit(json!({"op": "delete", "node": added[0]}));
    assert_eq!(open.editor.current().unwrap().write_graph().status, nodegraph::Status::Checked);
    assert_eq!(open.editor.undo().unwrap().selected, added);
    assert_eq!(open.editor.current().unwrap().write_graph().status, nodegraph::Status::Built);
    assert_eq!(Compiler::new(open.project.path("map.ron")).verify().status, nodegraph::Status::Fresh);
}

#[test]
fn a_click_is_never_offered_a_node_in_a_solid_or_behind_a_wall() {
    let mut open = Open::with(&[(
        "map.ron",
        r#"Map(geometry: [FLOOR, Box(min: (0, -500, 0), max: (1, 500, 200), name: "wall"), Box(min: (900, 0, 0), max: (1900, 999, 999))],
        movables: [Movable(name: "door", shapes: [Box(min: (-300, -50, 0), max: (-296, 50, 99))])])"#,
    )]);
    let now = open.editor.current().unwrap();
    let preview = |at, normal, fit| {
        let node = PreviewNode { at, normal: Some(normal), ..PreviewNode::default() };
        now.preview("human", &[node], fit).unwrap().nodes.remove(0)
    };
    let problem = preview([0.0, 7.0, 50.0], [-1.0, 0.0, 0.0], false).problem.unwrap();
    assert_has(&problem.message, "inside wall");
    assert_eq!(problem.owner, Some(2));
    for (at, normal, range) in [
        ([0.0, 7.0, 50.0], [-1.0, 0.0, 0.0], -18.0..-13.0),
        ([1.0, 7.0, 50.0], [1.0, 0.0, 0.0], 14.0..19.0),
        ([-2.4, 7.0, 0.0], [0.0, 0.0, 1.0], -18.0..-13.0),
        ([-300.0, 7.0, 20.0], [-1.0, 0.0, 0.0], -318.0..-312.0),
    ] {
        let placed = preview(at, normal, true);
        assert!(placed.problem.is_none() && range.contains(&placed.at[0]) && placed.at[2] == 0.0, "{placed:?}");
    }
    assert_eq!(preview([-99.6, 7.2, 0.0], [0.0, 0.0, 1.0], true).at, [-100.0, 7.0, 0.0]);
    assert!(preview([1400.0, 500.0, 300.0], [0.0, 0.0, 1.0], true).problem.is_some());
}
