//! Reads an object's role from its `nodegraph` property or its name.

use super::scene::Object;
use crate::base::diagnostic::Diagnostic;
use crate::base::wording;
use crate::compiler::schema::Material;

/// The custom property that holds a role.
const PROPERTY: &str = "nodegraph";
/// The prefix of a name that holds a role. Bare words such as "Node" and "Ground" are too common to use.
const PREFIX: &str = "ng_";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Node(NodeRole),
    Link(LinkRole),
    Entity(EntityRole),
    Hull,
    Door,
    Platform,
    Controller,
    Area,
    Material(Material),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NodeRole {
    Ground,
    Air,
    Swim,
    Climb,
    Hint,
    AirHint,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LinkRole {
    Force,
    Forbid,
    Switch,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntityRole {
    Teleporter,
    JumpPad,
    Lift,
    Ladder,
    Trigger,
    Button,
    Key,
    Item,
    Start,
    Exit,
}

impl EntityRole {
    pub fn carries(self) -> bool {
        matches!(self, EntityRole::Teleporter | EntityRole::JumpPad | EntityRole::Lift | EntityRole::Ladder)
    }

    pub fn has_shape(self) -> bool {
        self.carries() || self == EntityRole::Trigger
    }
}

/// `air_hint` must come before `air`, or it would be read as an air node called "hint".
const ROLES: [(&str, Role); 28] = [
    ("node", Role::Node(NodeRole::Ground)),
    ("air_hint", Role::Node(NodeRole::AirHint)),
    ("air", Role::Node(NodeRole::Air)),
    ("swim", Role::Node(NodeRole::Swim)),
    ("climb", Role::Node(NodeRole::Climb)),
    ("hint", Role::Node(NodeRole::Hint)),
    ("force", Role::Link(LinkRole::Force)),
    ("forbid", Role::Link(LinkRole::Forbid)),
    ("switch", Role::Link(LinkRole::Switch)),
    ("hull", Role::Hull),
    ("door", Role::Door),
    ("platform", Role::Platform),
    ("controller", Role::Controller),
    ("area", Role::Area),
    ("teleporter", Role::Entity(EntityRole::Teleporter)),
    ("jump_pad", Role::Entity(EntityRole::JumpPad)),
    ("lift", Role::Entity(EntityRole::Lift)),
    ("ladder", Role::Entity(EntityRole::Ladder)),
    ("trigger", Role::Entity(EntityRole::Trigger)),
    ("button", Role::Entity(EntityRole::Button)),
    ("key", Role::Entity(EntityRole::Key)),
    ("item", Role::Entity(EntityRole::Item)),
    ("start", Role::Entity(EntityRole::Start)),
    ("exit", Role::Entity(EntityRole::Exit)),
    ("solid", Role::Material(Material::Solid)),
    ("clip", Role::Material(Material::Clip)),
    ("water", Role::Material(Material::Water)),
    ("passable", Role::Material(Material::Passable)),
];

impl Role {
    /// Whether the role needs faces. The others mark a point or only hold properties.
    pub fn has_shape(self) -> bool {
        match self {
            Role::Node(_) | Role::Link(_) | Role::Hull => false,
            Role::Entity(role) => role.has_shape(),
            _ => true,
        }
    }

    pub fn of(object: &Object<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<Role> {
        let suggest = |word: &str| wording::suggest(word, ROLES.map(|(word, _)| word));
        if let Some(value) = object.node.extras.get(PROPERTY) {
            let word = value.as_str().unwrap_or_default().trim();
            let found = ROLES.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
            if found.is_none() {
                diagnostics.push(object.error(format!("{value} is not a role")).with_help(suggest(word)));
            }
            return found.map(|&(_, role)| role);
        }
        let name = object.node.name.as_deref()?;
        let rest = strip_prefix_ignoring_case(name, PREFIX)?;
        let found = from_name(name);
        if found.is_none() {
            let word = rest.split(|next: char| !next.is_alphabetic()).next().unwrap_or(rest);
            diagnostics.push(object.warning(format!("`{word}` is not a role")).with_help(suggest(word)));
        }
        found.map(|(role, _)| role)
    }
}

/// Splits a name into its role and its label. The label of `ng_node_spawn` is `spawn`; of `ng_node.001`, `node.001`.
pub(super) fn from_name(name: &str) -> Option<(Role, &str)> {
    let rest = strip_prefix_ignoring_case(name, PREFIX)?;
    ROLES.iter().find_map(|&(word, role)| {
        let tail = strip_prefix_ignoring_case(rest, word).filter(|tail| !tail.starts_with(char::is_alphabetic))?;
        Some((role, tail.strip_prefix(['_', ' ']).filter(|label| !label.is_empty()).unwrap_or(rest)))
    })
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}
