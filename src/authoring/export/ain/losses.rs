//! Collects and describes what an `.ain` cannot express.

use std::collections::BTreeMap;

use super::cap::MAX_LINKS;
use super::{EngineHull, Roster};
use crate::base::geometry::Move;
use crate::base::wording::{count, list};
use crate::runtime::graph::Graph;

/// The most serious come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    Ban,
    Entity,
    Crowded,
    NoLanding,
    UnknownMove(Move),
    IndirectJump,
    Bypass,
    ForbiddenBack,
    MadeTwoWay,
    TakeOff,
    SwimNode,
    EntityWithoutNode,
    HintWithoutEntity,
    GateWithoutEntity,
    UnknownHull,
    MissingHull,
    Cost,
}

impl Loss {
    /// The noun to count, and what happened to those things.
    fn wording(&self) -> (&'static str, String) {
        let (noun, outcome) = match self {
            Loss::Ban => ("ban", "left out, since the engine has none, so links through it are written as open"),
            Loss::Entity => {
                ("connector", "left out with the nodes that were made for it, since the game has no such links")
            }
            Loss::Crowded => {
                return ("link", format!("left out with no other in its place, since a node holds only {MAX_LINKS}"));
            }
            Loss::NoLanding => ("climb node", "cut off from the ground, since the hull cannot walk on from any exit"),
            Loss::UnknownMove(by) => return ("link", format!("left out, since the engine has no {by}")),
            Loss::IndirectJump => ("jump", "left out, since the game jumps only straight from node to node"),
            Loss::Bypass => ("link", "left out, so that no route leads past a link entity that is switched off"),
            Loss::ForbiddenBack => ("one-way link", "left out, since the game would also take the forbidden way back"),
            Loss::MadeTwoWay => ("one-way link", "made two-way, though the way back is not clear"),
            Loss::TakeOff => ("take-off", "left out, since the engine keeps air and ground apart"),
            Loss::SwimNode => ("swim node", "left out, since the engine has none"),
            Loss::EntityWithoutNode => ("node", "of the level marked deleted, since the graph has none like it"),
            Loss::HintWithoutEntity => ("hint", "made plain, since the game takes hints from the level's entities"),
            Loss::GateWithoutEntity => {
                ("gate", "left always open, since the game takes gates from the level's entities")
            }
            Loss::UnknownHull => ("hull", "left out, since the engine has none of that name"),
            Loss::MissingHull => ("hull", "of the engine's given no links, since the graph has none of that name"),
            Loss::Cost => ("cost rule", "left out, since the engine prices a link by its length"),
        };
        (noun, outcome.to_owned())
    }
}

/// For each kind of loss, the names of the things lost, each with the hulls affected. No hulls means all of them.
#[derive(Default)]
pub(super) struct Losses(BTreeMap<Loss, BTreeMap<String, Vec<String>>>);

impl Losses {
    pub fn add(&mut self, loss: Loss, name: String) {
        self.0.entry(loss).or_default().entry(name).or_default();
    }

    pub fn add_for(&mut self, loss: Loss, name: String, hull: &str) {
        self.0.entry(loss).or_default().entry(name).or_default().push(hull.to_owned());
    }

    /// Adds the gates, hulls, bans and costs that the file cannot hold.
    pub fn add_unsupported(&mut self, graph: &Graph, hulls: &[EngineHull], roster: &Roster) {
        // An import may have put a prefix on a gate's name.
        let is_known = |name: &str| roster.gates.iter().any(|known| name.ends_with(known.as_str()));
        for gate in graph.gates().iter().filter(|gate| !is_known(&gate.name)) {
            self.add(Loss::GateWithoutEntity, gate.name.clone());
        }
        for own in graph.hull_ids().filter(|&own| hulls.iter().all(|hull| hull.own != Some(own))) {
            self.add(Loss::UnknownHull, graph.hull_name(own).to_owned());
        }
        for hull in hulls.iter().filter(|hull| hull.own.is_none()) {
            self.add(Loss::MissingHull, hull.spec.name.clone());
        }
        for (index, area) in (0..).zip(&graph.level.areas.list) {
            if (area.exclude || area.cost != 1.0) && graph.level.trigger_of(index).is_none() {
                self.add(if area.exclude { Loss::Ban } else { Loss::Cost }, format!("area {}", index + 1));
            }
        }
    }

    pub fn sentences(&self) -> Vec<String> {
        let example = |(name, hulls): (&String, &Vec<String>)| {
            if hulls.is_empty() { name.clone() } else { format!("{name} (for {})", list(hulls, 3)) }
        };
        let sentence = |(loss, names): (&Loss, &BTreeMap<String, Vec<String>>)| {
            let (noun, outcome) = loss.wording();
            format!("{} {outcome}: {}", count(names.len(), noun), list(names.iter().map(example), 4))
        };
        self.0.iter().map(sentence).collect()
    }
}
