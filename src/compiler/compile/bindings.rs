//! What the overrides come to for one hull, pair by pair.

use std::collections::BTreeMap;

use crate::base::geometry::Move;
use crate::compiler::map::{Effect, Override};
use crate::runtime::graph::{Gates, HullId, NodeId, PairOverride};

#[derive(Default)]
pub(super) struct Bound<'a> {
    pub forbidden: bool,
    pub switches: Gates,
    pub forced: BTreeMap<Move, &'a Override>,
}

pub(super) struct Bindings<'a>(pub BTreeMap<(NodeId, NodeId), Bound<'a>>);

impl<'a> Bindings<'a> {
    /// A `Forbid` cancels the `Force`s written before it, and not those after.
    pub fn new(overrides: &'a [Override], hull: HullId) -> Bindings<'a> {
        let mut pairs: BTreeMap<_, Bound<'_>> = BTreeMap::new();
        for each in overrides.iter().filter(|each| each.hulls.contains(&hull)) {
            for pair in each.directions() {
                let bound = pairs.entry(pair).or_default();
                match each.effect {
                    Effect::Force { by, .. } => bound.forced.extend([(by, each)]),
                    Effect::Forbid => (bound.forbidden, bound.forced) = (true, BTreeMap::new()),
                    Effect::Switch(gate) => bound.switches.push(gate),
                }
            }
        }
        Bindings(pairs)
    }

    /// The nodes that a `Switch` pairs with this one.
    pub fn switched_from(&self, from: NodeId) -> impl Iterator<Item = NodeId> {
        let own = self.0.range((from, NodeId(0))..=(from, NodeId(u32::MAX)));
        own.filter(|(_, bound)| !bound.switches.is_empty()).map(|(&(_, to), _)| to)
    }

    pub fn summary(&self) -> Vec<(NodeId, NodeId, PairOverride)> {
        let kind = |bound: &Bound<'_>| match bound {
            Bound { forbidden: true, .. } => PairOverride::Forbidden,
            Bound { switches, .. } if !switches.is_empty() => PairOverride::Switched,
            _ => PairOverride::Forced,
        };
        self.0.iter().map(|(&(from, to), bound)| (from, to, kind(bound))).collect()
    }
}
