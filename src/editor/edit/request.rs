//! The edits that can be asked for. `viewer/protocol.d.ts` describes each field of their JSON form.

use serde::{Deserialize, Serialize};

use super::Key;
use crate::base::wording::count;
use crate::runtime::graph::NodeKind;

/// One change to a map. Positions are in the map's frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum MapEdit {
    Add {
        kind: NodeKind,
        #[serde(flatten)]
        fields: NodeFields,
    },
    Set {
        node: Key,
        #[serde(flatten)]
        fields: NodeFields,
    },
    Copy {
        node: Key,
        at: [f32; 3],
        yaw: Option<f32>,
    },
    Delete {
        node: Key,
    },
    Merge {
        node: Key,
        into: Key,
    },
    Force {
        #[serde(flatten)]
        pair: Pair,
        by: Option<String>,
    },
    Forbid(Pair),
    Switch {
        #[serde(flatten)]
        pair: Pair,
        name: Option<String>,
        open: Option<bool>,
        locked: Option<bool>,
    },
    Unlink {
        from: Key,
        to: Key,
    },
    Area(NewArea),
    Expect(NewExpectation),
    Intend {
        code: String,
        node: Key,
        hulls: Option<Vec<String>>,
    },
    Remove {
        list: EntryList,
        text: String,
    },
}

/// A field that is `None` keeps its value, or its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yaw: Option<f32>,
    /// An empty name takes the name away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settle: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<HintFields>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HintFields {
    pub kind: Option<String>,
    pub fov: Option<f32>,
    /// An empty group takes the group away.
    pub group: Option<String>,
    pub enabled: Option<bool>,
    pub linked: Option<bool>,
}

/// The links that an override is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pair {
    pub from: Key,
    pub to: Key,
    #[serde(default)]
    pub one_way: bool,
    pub hulls: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewArea {
    /// Two opposite corners of a box, or the corners of a convex shape.
    pub points: Vec<[f32; 3]>,
    #[serde(default)]
    pub tags: Vec<String>,
    pub cost: Option<f32>,
    #[serde(default)]
    pub exclude: bool,
    pub suggest: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewExpectation {
    pub from: End,
    pub to: End,
    pub arrives: Option<bool>,
    pub hull: Option<String>,
    pub moves: Option<Vec<String>>,
    #[serde(default)]
    pub keys: Vec<String>,
    #[serde(default)]
    pub open: Vec<String>,
    #[serde(default)]
    pub shut: Vec<String>,
    pub max_length: Option<f32>,
}

/// One end of an expected route.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a node's key or a position")]
pub enum End {
    Node(Key),
    Position([f32; 3]),
}

/// The lists whose entries are removed by their text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryList {
    Areas,
    Expect,
    Intended,
}

impl EntryList {
    pub(super) fn name(self) -> &'static str {
        match self {
            EntryList::Areas => "areas",
            EntryList::Expect => "expect",
            EntryList::Intended => "intended",
        }
    }
}

impl MapEdit {
    fn verb_and_noun(&self) -> (&'static str, &'static str) {
        match self {
            MapEdit::Add { .. } => ("add", "node"),
            MapEdit::Set { fields: NodeFields { name: Some(_), .. }, .. } => ("rename", "node"),
            MapEdit::Set { fields: NodeFields { at: Some(_), .. }, .. } => ("move", "node"),
            MapEdit::Set { fields: NodeFields { yaw: Some(_), .. }, .. } => ("turn", "node"),
            MapEdit::Set { .. } => ("change", "node"),
            MapEdit::Copy { .. } => ("copy", "node"),
            MapEdit::Delete { .. } => ("delete", "node"),
            MapEdit::Merge { .. } => ("merge", "node"),
            MapEdit::Force { .. } => ("force", "link"),
            MapEdit::Forbid(_) => ("forbid", "link"),
            MapEdit::Switch { .. } => ("switch", "link"),
            MapEdit::Unlink { .. } => ("reset", "link"),
            MapEdit::Area(_) => ("add", "area"),
            MapEdit::Expect(_) => ("add", "expectation"),
            MapEdit::Intend { .. } => ("accept", "finding"),
            MapEdit::Remove { list: EntryList::Areas, .. } => ("remove", "area"),
            MapEdit::Remove { list: EntryList::Expect, .. } => ("remove", "expectation"),
            MapEdit::Remove { list: EntryList::Intended, .. } => ("remove", "intent"),
        }
    }
}

/// A name for a step, such as "move 3 nodes".
pub(super) fn label(edits: &[MapEdit]) -> String {
    let first = edits.first().map(MapEdit::verb_and_noun);
    let shared = first.filter(|&first| edits.iter().all(|edit| edit.verb_and_noun() == first));
    let (verb, noun) = shared.unwrap_or(("make", "edit"));
    format!("{verb} {}", count(edits.len(), noun))
}
