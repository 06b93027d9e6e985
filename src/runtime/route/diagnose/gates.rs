//! Finds the fewest gates whose opening would give a route.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::rc::Rc;

use super::regions::Regions;
use crate::runtime::graph::Gates;
use crate::runtime::level::GateId;
use crate::runtime::route::filter::QueryFilter;

/// Finding the fewest gates is hard in general. Keeping this many sets per region makes it exact in practice.
const MAX_SETS_PER_REGION: usize = 32;

/// A bit set of gates, with gate 0 in the highest bit. Of two sets of one size, the one whose gates come first by name
/// compares greater.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct GateSet {
    size: Reverse<usize>,
    words: Rc<Vec<u64>>,
}

impl GateSet {
    const TOP: u64 = 1 << 63;

    fn contains(&self, gate: GateId) -> bool {
        self.words.get(gate.index() / 64).is_some_and(|word| word & GateSet::TOP >> (gate.0 % 64) != 0)
    }

    /// Returns this set plus each of `gates` that refuses the traveller.
    fn with_shut(&self, filter: &QueryFilter<'_>, gates: &[GateId]) -> GateSet {
        let mut set = self.clone();
        for &gate in gates {
            if !filter.admits(gate) && !set.contains(gate) {
                let words = Rc::make_mut(&mut set.words);
                words.resize(words.len().max(gate.index() / 64 + 1), 0);
                words[gate.index() / 64] |= GateSet::TOP >> (gate.0 % 64);
                set.size.0 += 1;
            }
        }
        set
    }

    fn is_subset(&self, other: &GateSet) -> bool {
        self.words.len() <= other.words.len() && self.words.iter().zip(&*other.words).all(|(a, b)| a & !b == 0)
    }
}

/// A search whose cost is the set of gates opened so far, smallest set first. `starts` and `goals` are the joins,
/// each with its region and its gates. A start with no region is the direct move to the goal. It opens only
/// the gates that `may_open` accepts.
pub(super) fn fewest_gates(
    filter: &QueryFilter<'_>,
    regions: &Regions,
    starts: impl Iterator<Item = (Option<usize>, Gates)>,
    goals: &[(usize, Gates)],
    may_open: &dyn Fn(GateId) -> bool,
) -> Option<Vec<GateId>> {
    let may_pass = |gates: &Gates| gates.iter().all(|&gate| may_open(gate) || filter.admits(gate));
    let first = |(region, gates): (_, Gates)| (GateSet::default().with_shut(filter, &gates), Reverse(region));
    let mut queue: BinaryHeap<_> = starts.filter(|(_, gates)| may_pass(gates)).map(first).collect();
    let mut sets: HashMap<usize, Vec<GateSet>> = HashMap::new();
    while let Some((opened, Reverse(region))) = queue.pop() {
        let Some(region) = region else {
            let gates = filter.graph.gate_ids().take(64 * opened.words.len());
            return Some(gates.filter(|&gate| opened.contains(gate)).collect());
        };
        let kept = sets.entry(region).or_default();
        if kept.len() >= MAX_SETS_PER_REGION || kept.iter().any(|other| other.is_subset(&opened)) {
            continue;
        }
        let off = goals.iter().filter(|(from, _)| *from == region).map(|(_, gates)| (None, gates));
        let exits = regions.exits(region).iter().filter(|exit| !filter.is_any_open(&exit.away));
        let ways = off.chain(exits.map(|exit| (Some(exit.region), &exit.gates))).filter(|(_, gates)| may_pass(gates));
        queue.extend(ways.map(|(to, gates)| (opened.with_shut(filter, gates), Reverse(to))));
        kept.push(opened);
    }
    None
}
