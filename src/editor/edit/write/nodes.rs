//! Adds, changes and deletes nodes.

use super::files::{Address, MAIN, OwnFile};
use super::references::Replacement;
use super::{Draft, Expected, Writer};
use crate::compiler::schema::{
    ClimbNode, Group, HintNode, Item, Layout, NodeSpec, PlainNode, Point, list, point, quoted,
};
use crate::editor::edit::{EditError, HintFields, Key, NodeFields};
use crate::runtime::graph::{Hint, Node, NodeId, NodeKind};

const DEFAULT_FOV: f32 = 180.0;

/// The start of a name that the editor gives. Hammer's nodes are called `node1` and so on, and more of them may come.
const NAME_STEM: &str = "n";

impl Writer<'_> {
    pub(super) fn add(&mut self, kind: NodeKind, fields: &NodeFields) -> Result<(), EditError> {
        let Some(at) = fields.at else { refuse!("a new node needs a position") };
        let is_hint = fields.hint.is_some() && matches!(kind, NodeKind::Ground | NodeKind::Air);
        let hint = is_hint.then(|| Hint { kind: String::new(), fov: DEFAULT_FOV, group: None, enabled: true }.into());
        self.push_node(with_fields(&Node { hint, ..Node::plain(kind, at, 0.0) }, fields)?)
    }

    pub(super) fn copy(&mut self, id: NodeId, at: Point, yaw: Option<f32>) -> Result<(), EditError> {
        let original = self.node(id)?;
        let numbered = |name: &str| {
            let is_number = |(_, end): &(&str, &str)| end.parse::<u32>().is_ok();
            self.free_name(&format!("{}_", name.rsplit_once('_').filter(is_number).map_or(name, |(stem, _)| stem)), 2)
        };
        let name = original.name.as_deref().filter(|_| self.snapshot.graph.node_entity(id).is_none()).map(numbered);
        self.push_node(Node { name, at, yaw: yaw.unwrap_or(original.yaw), ..original.clone() })
    }

    fn push_node(&mut self, node: Node) -> Result<(), EditError> {
        let main = &self.files.own[MAIN];
        node.name.iter().try_for_each(|name| self.take_name(name))?;
        self.added.push(Expected { key: Key::unused(), name: node.name.clone(), at: node.at, same_as: None });
        let spec = spec_of(Node { at: main.point(node.at), yaw: main.yaw(node.yaw), ..node });
        self.files.push("nodes", Item::from(&spec)).map(drop)
    }

    pub(super) fn set(&mut self, id: NodeId, fields: &NodeFields) -> Result<(), EditError> {
        let old = self.node(id)?.clone();
        let new = with_fields(&old, fields)?;
        if new == old {
            return Ok(());
        }
        let address = self.address(id, new.name.as_deref())?;
        if new.name != old.name {
            if new.name.is_none() && address.list == "patch" {
                refuse!("an imported node must keep a name");
            }
            new.name.iter().try_for_each(|name| self.take_name(name))?;
            if let Some(name) = &old.name {
                self.names.insert(name.clone(), false);
                self.redirect(name, address, new.name.as_deref().map_or(Replacement::Refused, Replacement::Name))?;
            }
        }
        if new.at != old.at {
            self.move_intents(id, Some(new.at))?;
        }
        let file = &self.files.own[address.file];
        self.files.change(address, |item, layout| Ok(write_fields(item, layout, file, &old, &new)))?;
        self.drafts.insert(id, Draft { node: Some(new), address });
        Ok(())
    }

    pub(super) fn delete(&mut self, id: NodeId) -> Result<(), EditError> {
        let Ok(Node { name, at, .. }) = self.node(id).cloned() else { return Ok(()) };
        let address = self.remove_node(id)?;
        name.iter().try_for_each(|name| self.redirect(name, address, Replacement::Position(at)))?;
        self.move_intents(id, None)
    }

    pub(super) fn merge(&mut self, id: NodeId, into: NodeId) -> Result<(), EditError> {
        let (name, other) = (self.node(id)?.name.clone(), self.node(into)?.name.clone());
        if id == into {
            refuse!("a node cannot be merged with itself");
        }
        let address = self.remove_node(id)?;
        let Some(name) = name else { return Ok(()) };
        let mut overrides = self.snapshot.details.notes.overrides.iter().filter(|it| it.from == id || it.to == id);
        let is_lost = |file: Option<usize>| file.is_none_or(|file| !self.must_follow(file, address));
        if let Some(lost) = overrides.find(|each| is_lost(self.files.index_of(&each.site))) {
            refuse!("{name} is an end of a link in {}, which would be lost", lost.site.source.path);
        }
        match other {
            Some(other) => self.redirect(&name, address, Replacement::Name(&other)),
            None => self.set(into, &NodeFields { name: Some(name), ..NodeFields::default() }),
        }
    }

    /// Returns the node's name. If it has none, it is given one.
    pub(super) fn name_of(&mut self, id: NodeId) -> Result<String, EditError> {
        if let Some(name) = &self.node(id)?.name {
            return Ok(name.clone());
        }
        let file = self.address(id, None)?.file;
        let name = self.free_name(&self.files.own[file].placement.name(NAME_STEM), 1);
        self.set(id, &NodeFields { name: Some(name.clone()), ..NodeFields::default() })?;
        Ok(name)
    }

    fn remove_node(&mut self, id: NodeId) -> Result<Address, EditError> {
        let address = self.address(id, None)?;
        self.names.extend(self.node(id)?.name.clone().map(|name| (name, false)));
        self.files.change(address, |item, _| {
            item.set_kind("RemoveNode");
            while let Some(index) = item.entries.iter().rposition(|field| field.name() != "node") {
                item.remove(index);
            }
            Ok(address.list == "patch")
        })?;
        self.drafts.insert(id, Draft { node: None, address });
        Ok(address)
    }

    /// The item to change, in order to change a node. If there is none in a file that is the map's own and can write
    /// the node's `name`, a patch entry is started.
    fn address(&mut self, id: NodeId, name: Option<&str>) -> Result<Address, EditError> {
        let (graph, node) = (&self.snapshot.graph, self.node(id)?.clone());
        if let Some(entity) = graph.node_entity(id) {
            let (label, entity) = (graph.node_label(id), graph.entity_label(entity));
            refuse!("{label} was made for the {entity}: change that instead");
        }
        let known = match self.drafts.get(&id) {
            Some(draft) => Some(draft.address),
            None => self.files.find(&self.snapshot.details.notes.node_sites[id.index()], &["nodes", "patch"])?,
        };
        let can_write = |address: &Address| {
            name == node.name.as_deref()
                || name.is_none_or(|name| self.files.own[address.file].placement.own_name(name).is_some())
        };
        let address = match known.filter(can_write) {
            Some(address) => address,
            None => {
                let place = node.name.as_deref().map_or_else(|| point(self.files.own[MAIN].point(node.at)), quoted);
                self.files.push("patch", Item::new("MoveNode").with("node", place))?
            }
        };
        self.drafts.insert(id, Draft { node: Some(node), address });
        Ok(address)
    }
}

impl Node {
    pub(in crate::editor::edit) fn plain(kind: NodeKind, at: Point, yaw: f32) -> Node {
        Node { name: None, kind, at, yaw, pinned: false, linked: true, hint: None, labels: Default::default() }
    }
}

fn with_fields(node: &Node, fields: &NodeFields) -> Result<Node, EditError> {
    let (NodeFields { at, yaw, name, settle, tags, hint }, mut node) = (fields.clone(), node.clone());
    let non_empty = |text: String| Some(text).filter(|text| !text.is_empty());
    node.at = at.unwrap_or(node.at);
    node.name = name.map_or(node.name, non_empty);
    node.labels.tags = tags.unwrap_or(node.labels.tags);
    // Nodes of several kinds are turned together, and most of them face no way.
    node.yaw = yaw.filter(|_| node.kind == NodeKind::Climb || node.hint.is_some()).unwrap_or(node.yaw);
    node.pinned = settle.map_or(node.pinned, |settle| !settle);
    if node.pinned && node.kind == NodeKind::Climb {
        refuse!("a climb node has no `settle`");
    }
    if let Some(HintFields { kind, fov, group, enabled, linked }) = hint {
        let Some(old) = node.hint else {
            refuse!("that node is not a hint; only a new ground or air node can be made one")
        };
        let (kind, group) = (kind.unwrap_or(old.kind), group.map_or(old.group, non_empty));
        let hint = Hint { kind, fov: fov.unwrap_or(old.fov), group, enabled: enabled.unwrap_or(old.enabled) };
        (node.hint, node.linked) = (Some(hint.into()), linked.unwrap_or(node.linked));
    }
    Ok(node)
}

fn spec_of(Node { name, kind, at, yaw, pinned, linked, hint, labels }: Node) -> NodeSpec {
    let (settle, tags, data) = (!pinned, labels.tags, labels.data.and_then(|json| serde_json::from_str(&json).ok()));
    if let Some(Hint { kind: purpose, fov, group, enabled }) = hint.map(|hint| *hint) {
        let hint =
            HintNode { name, at, settle, kind: purpose, yaw, fov: Some(fov), group, enabled, linked, tags, data };
        return if kind == NodeKind::Air { NodeSpec::AirHint(hint) } else { NodeSpec::Hint(hint) };
    }
    match kind {
        NodeKind::Ground => NodeSpec::Ground(PlainNode { name, at, settle, tags, data }),
        NodeKind::Air => NodeSpec::Air(PlainNode { name, at, settle, tags, data }),
        NodeKind::Swim => NodeSpec::Swim(PlainNode { name, at, settle, tags, data }),
        NodeKind::Climb => NodeSpec::Climb(ClimbNode { name, at, yaw, tags, data }),
    }
}

/// The fields other than the position, each as text and with whether that is its default.
fn field_texts(node: &Node, file: &OwnFile) -> Vec<(&'static str, String, bool)> {
    let text = |field, text: &str| (field, quoted(text), text.is_empty());
    let flag = |field, value: bool| (field, value.to_string(), value);
    let name = node.name.as_deref().unwrap_or_default();
    let mut fields = vec![
        text("name", file.placement.own_name(name).unwrap_or(name)),
        ("yaw", file.yaw(node.yaw).to_string(), false),
        flag("settle", !node.pinned),
        ("tags", list(&node.labels.tags), node.labels.tags.is_empty()),
    ];
    if let Some(Hint { kind, fov, group, enabled }) = node.hint.as_deref() {
        let (fov, group) = (("fov", fov.to_string(), *fov == DEFAULT_FOV), group.as_deref().unwrap_or_default());
        fields.extend([text("kind", kind), fov, text("group", group), flag("enabled", *enabled)]);
        fields.push(flag("linked", node.linked));
    }
    fields
}

/// Writes what differs into a node's item or its patch entry. Returns whether the item still says anything.
fn write_fields(item: &mut Group, layout: &Layout, file: &OwnFile, old: &Node, new: &Node) -> bool {
    let is_patch = item.index_of("node").is_some();
    if file.point(new.at) != file.point(old.at) {
        write_point(item, if is_patch { "to" } else { "at" }, file, new.at, layout);
    }
    let changed = field_texts(new, file).into_iter().zip(field_texts(old, file)).filter(|(new, old)| new != old);
    for ((field, text, is_default), _) in changed {
        let is_imported_name = field == "name" && item.get::<String>("node").is_some_and(|name| quoted(&name) == text);
        if is_imported_name || is_default && !is_patch {
            item.unset(field);
        } else if field == "name" && !is_patch {
            item.set_first(field, text, layout);
        } else {
            item.set(field, text, layout);
        }
    }
    if is_patch && item.entries.iter().any(|field| !["node", "to", "yaw"].contains(&field.name())) {
        item.set_kind("EditNode");
    }
    !is_patch || item.entries.len() > 1
}

/// Keeps the text of each coordinate that has not changed.
pub(super) fn write_point(item: &mut Group, field: &str, file: &OwnFile, at: Point, layout: &Layout) {
    let at = file.point(at);
    let written = item.index_of(field).and_then(|index| Group::read(&item.entries[index].value, ""));
    let (Some(mut written), Some(old)) = (written.filter(|it| it.entries.len() == 3), item.get::<Point>(field)) else {
        return item.set(field, point(at), layout);
    };
    for axis in (0..3).filter(|&axis| file.round(old[axis]) != at[axis]) {
        written.entries[axis].value = at[axis].to_string();
    }
    item.set(field, written.to_string(), layout);
}
