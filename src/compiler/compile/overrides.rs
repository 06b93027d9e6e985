//! The mapper's overrides for one hull, grouped by pair.

use std::collections::BTreeMap;

use crate::base::geometry::Move;
use crate::compiler::map::{Effect, Override};
use crate::runtime::graph::{CompiledLink, Gates, NodeId, PairOverride};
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

    /// Leaves out the made links that are forbidden or forced, and puts the switches on the rest.
    pub fn apply_to_made<'l>(
        &self,
        links: impl Iterator<Item = &'l CompiledLink>,
    ) -> impl Iterator<Item = CompiledLink> {
        links.cloned().filter_map(|mut link| {
            let Some(overridden) = self.0.get(&(link.from, link.to)) else { return Some(link) };
            let attributes = link.attributes.as_mut()?;
            for &gate in &overridden.switches {
                attributes.mark_overridden(Some(gate));
                attributes.parts[0].gates.push(gate);
            }
            (!overridden.forbidden && !overridden.forced.contains_key(&link.by)).then_some(link)
        })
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
