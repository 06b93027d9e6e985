//! Gives each node a key that follows it from one build to the next.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};

use super::EditError;
use crate::runtime::graph::{Graph, Node, NodeId};

/// Names one node for as long as the program runs. An id would change with the nodes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub u32);

/// The keys of one graph's nodes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    list: Vec<Key>,
    ids: HashMap<Key, NodeId>,
}

impl Keys {
    pub fn of(&self, node: NodeId) -> Key {
        self.list[node.index()]
    }

    pub fn find(&self, key: Key) -> Option<NodeId> {
        self.ids.get(&key).copied()
    }

    pub fn node(&self, key: Key) -> Result<NodeId, EditError> {
        self.find(key).ok_or_else(|| EditError("that node is no longer in the map".to_owned()))
    }

    pub fn all(&self) -> &[Key] {
        &self.list
    }

    /// Keys for `graph`. Its first nodes have the `known` ones. Each of the others takes the key of the node in the
    /// `earlier` graph that it most likely is, or else a new key.
    pub fn new(graph: &Graph, known: &[Key], earlier: Option<(&Graph, &Keys)>) -> Keys {
        let mut list = Vec::from_iter(graph.node_ids().map(|node| known.get(node.index()).copied()));
        if let Some((old, keys)) = earlier {
            let mut matcher = Matcher { old, new: graph, keys, list: &mut list, is_free: vec![true; keys.list.len()] };
            // If any keys are known, all of the mapper's nodes have one, and only made nodes are left to match.
            matcher.is_free[..if known.is_empty() { 0 } else { old.own_node_count() }].fill(false);
            matcher.match_by(|node| node.name.as_deref());
            matcher.match_by(|node| Some((node.kind, node.at.map(f32::to_bits))));
            matcher.match_by_order();
        }
        let list = Vec::from_iter(list.into_iter().map(|key| key.unwrap_or_else(Key::unused)));
        Keys { ids: list.iter().copied().zip(graph.node_ids()).collect(), list }
    }
}

impl Key {
    pub(super) fn unused() -> Key {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Key(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

struct Matcher<'a> {
    old: &'a Graph,
    new: &'a Graph,
    keys: &'a Keys,
    /// For each new node, its key so far.
    list: &'a mut [Option<Key>],
    /// For each old node, whether its key is not taken yet.
    is_free: Vec<bool>,
}

impl<'a> Matcher<'a> {
    fn pair(&mut self, new: usize, old: usize) {
        (self.list[new], self.is_free[old]) = (Some(self.keys.list[old]), false);
    }

    fn match_by<T: Hash + Eq>(&mut self, feature: impl Fn(&'a Node) -> Option<T>) {
        let mut free = HashMap::<T, Vec<usize>>::new();
        for (index, node) in self.old.nodes().iter().enumerate().rev().filter(|&(index, _)| self.is_free[index]) {
            feature(node).into_iter().for_each(|feature| free.entry(feature).or_default().push(index));
        }
        for (index, node) in self.new.nodes().iter().enumerate() {
            if self.list[index].is_none()
                && let Some(old) = feature(node).and_then(|feature| free.get_mut(&feature)?.pop())
            {
                self.pair(index, old);
            }
        }
    }

    /// A run of unnamed nodes has been moved, if it follows the same node as before and is as long as it was.
    fn match_by_order(&mut self) {
        let (old, new) = (self.old.nodes(), self.new.nodes());
        let (mut start, mut old_start) = (0, 0);
        while start < new.len() {
            if let Some(key) = self.list[start] {
                (start, old_start) = (start + 1, self.keys.find(key).map_or(old_start, |id| id.index() + 1));
                continue;
            }
            let length = self.list[start..].iter().take_while(|key| key.is_none()).count();
            if self.is_free[old_start..].iter().take_while(|&&is_free| is_free).take(length + 1).count() == length {
                for (index, before) in (start..start + length).zip(old_start..) {
                    let is_unnamed = new[index].name.is_none() || old[before].name.is_none();
                    if is_unnamed && new[index].kind == old[before].kind {
                        self.pair(index, before);
                    }
                }
            }
            start += length;
        }
    }
}
