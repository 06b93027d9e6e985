//! The mapper's overrides for one hull, grouped by pair.

use std::collections::BTreeMap;

use crate::base::geometry::Move;
use crate::compiler::map::{Effect, Override};
use crate::runtime::graph::{Gates, NodeId, PairOverride};
use crate::runtime::level::HullId;

/// All the overrides on one pair, in one direction.
#[derive(Default)]
pub(super) struct PairOverrides<'a> {
    pub forbidden: bool,
    pub switches: Gates,
    pub forced: BTreeMap<Move, &'a Override>,
}

pub(super) struct HullOverrides<'a>(pub BTreeMap<(NodeId, NodeId), PairOverrides<'a>>);

impl<'a> HullOverrides<'a> {
    /// A `Forbid` cancels the `Force`s written before it, and not those after.
    pub fn new(overrides: &'a [Override], hull: HullId) -> HullOverrides<'a> {
        let mut pairs: BTreeMap<_, PairOverrides<'_>> = BTreeMap::new();
        for each in overrides.iter().filter(|each| each.hulls.contains(&hull)) {
            for pair in each.directions() {
                let overridden = pairs.entry(pair).or_default();
                match each.effect {
                    Effect::Force { by, .. } => overridden.forced.extend([(by, each)]),
                    Effect::Forbid => (overridden.forbidden, overridden.forced) = (true, BTreeMap::new()),
                    Effect::Switch(gate) => overridden.switches.push(gate),
                }
            }
        }
        HullOverrides(pairs)
    }

    /// The nodes that a `Switch` pairs with this one.
    pub fn switched_from(&self, from: NodeId) -> impl Iterator<Item = NodeId> {
        let own = self.0.range((from, NodeId(0))..=(from, NodeId(u32::MAX)));
        own.filter(|(_, overridden)| !overridden.switches.is_empty()).map(|(&(_, to), _)| to)
    }

    pub fn summary(&self) -> Vec<(NodeId, NodeId, PairOverride)> {
        let kind = |overridden: &PairOverrides<'_>| match overridden {
            PairOverrides { forbidden: true, .. } => PairOverride::Forbidden,
            PairOverrides { switches, .. } if !switches.is_empty() => PairOverride::Switched,
            _ => PairOverride::Forced,
        };
        self.0.iter().map(|(&(from, to), overridden)| (from, to, kind(overridden))).collect()
    }
}
