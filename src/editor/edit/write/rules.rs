//! Adds and removes overrides, areas, expectations and intents. New ones go in the main file.

use super::Writer;
use super::files::MAIN;
use crate::base::geometry::{Bounds, Move};
use crate::compiler::schema::{Group, IntentSpec, Item, LinkSpec, PlaceSpec, Point, list, point, quoted};
use crate::editor::edit::{EditError, End, EntryList, NewArea, NewExpectation, Pair};
use crate::runtime::graph::NodeId;

fn parse_move(name: &str) -> Result<Move, EditError> {
    name.parse().map_err(EditError)
}

fn names(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| list(names))
}

impl Writer<'_> {
    fn end_names(&mut self, pair: &Pair) -> Result<[String; 2], EditError> {
        if pair.from == pair.to {
            refuse!("a link needs two different nodes");
        }
        if pair.hulls.as_ref().is_some_and(Vec::is_empty) {
            refuse!("a link needs at least one hull");
        }
        Ok([self.name_of(self.snapshot.keys.node(pair.from)?)?, self.name_of(self.snapshot.keys.node(pair.to)?)?])
    }

    pub(super) fn force(&mut self, pair: &Pair, by: Option<&str>) -> Result<(), EditError> {
        let ([from, to], by) = (self.end_names(pair)?, by.map(parse_move).transpose()?.unwrap_or_default());
        let (one_way, hulls, (cost, gate, action, tags, data)) = (pair.one_way, pair.hulls.clone(), Default::default());
        let ends = [from.clone(), to.clone()];
        let spec = LinkSpec::Force { from, to, by, one_way, hulls, cost, gate, action, tags, data };
        self.replace_override(pair, &ends, &spec, |item| {
            item.kind() == "Forbid" || item.get("by").unwrap_or(Move::Walk) == by
        })
    }

    pub(super) fn forbid(&mut self, pair: &Pair) -> Result<(), EditError> {
        let ends = self.end_names(pair)?;
        let [from, to] = ends.clone();
        let spec = LinkSpec::Forbid { from, to, one_way: pair.one_way, hulls: pair.hulls.clone() };
        self.replace_override(pair, &ends, &spec, |_| true)
    }

    /// Adds an override. It takes the place of the plain ones on the same links that `is_replaced` selects.
    fn replace_override(
        &mut self,
        pair: &Pair,
        ends: &[String; 2],
        spec: &LinkSpec,
        is_replaced: impl Fn(&Group) -> bool,
    ) -> Result<(), EditError> {
        let text = Item::from(spec).to_string();
        if self.files.list(MAIN, "links")?.0.entries.last().is_some_and(|last| last.value == text) {
            return Ok(());
        }
        self.files.change_all(MAIN, "links", |item, _| {
            let is_plain = item.entries.iter().all(|it| ["from", "to", "by", "one_way", "hulls"].contains(&it.name()));
            let [from, to] = ["from", "to"].map(|field| item.get::<String>(field).unwrap_or_default());
            let is_covered = match pair.one_way {
                true => [from, to] == *ends && item.get("one_way") == Some(true),
                false => ends.contains(&from) && ends.contains(&to),
            };
            Ok(!(is_plain && is_covered && item.get("hulls") == pair.hulls && is_replaced(item)))
        })?;
        self.files.push("links", text).map(drop)
    }

    pub(super) fn switch(
        &mut self,
        pair: &Pair,
        name: Option<&str>,
        open: Option<bool>,
        locked: Option<bool>,
    ) -> Result<(), EditError> {
        let [from, to] = self.end_names(pair)?;
        let is_new = |name: &String| self.snapshot.graph.level.find_gate(name).is_none() && !self.gates.contains(name);
        let numbered = || (1..).map(|number| format!("switch{number}")).find(is_new).unwrap_or_default();
        let name = name.filter(|name| !name.is_empty()).map_or_else(numbered, str::to_owned);
        // A new gate starts open and locked, so that need not be written.
        let [open, locked] = [open, locked].map(|state| state.filter(|&state| !(state && is_new(&name))));
        self.gates.push(name.clone());
        let (hulls, allow, invert, cost) = (pair.hulls.clone(), None, None, None);
        let spec = LinkSpec::Switch { name, from, to, hulls, open, locked, allow, invert, cost };
        self.files.push("links", Item::from(&spec)).map(drop)
    }

    pub(super) fn unlink(&mut self, [a, b]: [NodeId; 2]) -> Result<(), EditError> {
        let (graph, overrides) = (&self.snapshot.graph, &self.snapshot.details.notes.overrides);
        let on_pair =
            Vec::from_iter(overrides.iter().filter(|it| [it.from, it.to] == [a, b] || [it.to, it.from] == [a, b]));
        if on_pair.is_empty() {
            let [a, b] = [a, b].map(|node| graph.node_label(node));
            refuse!("nothing forces, forbids or switches the link between {a} and {b}");
        }
        let mut is_imported = false;
        for each in on_pair {
            match self.files.find(&each.site, &["links"])? {
                Some(address) => self.files.change(address, |_, _| Ok(false))?,
                None => is_imported = true,
            }
        }
        if is_imported {
            let [from, to] = [self.name_of(a)?, self.name_of(b)?].map(|name| quoted(&name));
            self.files.push("patch", Item::new("RemoveLinks").with("from", from).with("to", to))?;
        }
        Ok(())
    }

    pub(super) fn add_area(
        &mut self,
        NewArea { points, tags, cost, exclude, suggest }: &NewArea,
    ) -> Result<(), EditError> {
        let show = |at: Point| point(self.files.own[MAIN].point(at));
        let Bounds { min, max } = Bounds::of(points.iter().map(|&at| at.into()));
        if !min.cmplt(max).all() {
            refuse!("an area needs a length, a width and a height");
        }
        let shape = match points.len() {
            2 => Item::new("Box").with("min", show(min.into())).with("max", show(max.into())),
            _ => Item::new("Convex")
                .with("points", format!("[{}]", Vec::from_iter(points.iter().copied().map(show)).join(", "))),
        };
        let item = Item::new("Area").with("shape", shape).with_optional("tags", names(tags));
        let item = item.unless_default("cost", cost.unwrap_or(1.0), 1.0).unless_default("exclude", *exclude, false);
        self.files.push("areas", item.unless_default("suggest", suggest.unwrap_or(true), true)).map(drop)
    }

    pub(super) fn add_expectation(&mut self, expectation: &NewExpectation) -> Result<(), EditError> {
        let NewExpectation { from, to, arrives, hull, moves, keys, open, shut, max_length } = expectation;
        let main = &self.files.own[MAIN];
        let mut item = Item::new(if arrives.unwrap_or(true) { "Route" } else { "NoRoute" });
        for (field, end) in [("from", from), ("to", to)] {
            item = match *end {
                End::Node(key) => item.with(field, quoted(&self.name_of(self.snapshot.keys.node(key)?)?)),
                End::Position(at) => item.with(field, point(main.point(at))),
            };
        }
        let moves =
            moves.as_ref().map(|moves| moves.iter().map(|name| parse_move(name)).collect::<Result<Vec<_>, _>>());
        let item = item
            .with_optional("hull", hull.as_deref().map(quoted))
            .with_optional("moves", moves.transpose()?.map(|moves| format!("{moves:?}")))
            .with_optional("keys", names(keys))
            .with_optional("open", names(open))
            .with_optional("shut", names(shut))
            .with_optional("max_length", max_length.map(|length| main.round(length)));
        let text = item.to_string();
        let is_known = self.files.list(MAIN, "expect")?.0.entries.iter().any(|entry| entry.value == text);
        if is_known { Ok(()) } else { self.files.push("expect", text).map(drop) }
    }

    pub(super) fn add_intent(&mut self, code: &str, node: NodeId, hulls: Option<Vec<String>>) -> Result<(), EditError> {
        let at = Some(PlaceSpec::Name(self.name_of(node)?));
        let hulls = hulls.filter(|hulls| !hulls.is_empty());
        self.files.push("intended", Item::from(&IntentSpec { code: code.to_owned(), at, hulls })).map(drop)
    }

    pub(super) fn remove_entry(&mut self, name: EntryList, text: &str) -> Result<(), EditError> {
        let (list, _) = self.files.list(MAIN, name.name())?;
        match list.entries.iter().position(|entry| entry.value.lines().eq(text.lines())) {
            Some(index) => list.remove(index),
            None => refuse!("that entry is no longer in the map's `{}`", name.name()),
        }
        Ok(())
    }
}
