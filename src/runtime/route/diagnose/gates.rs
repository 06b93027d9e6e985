//! The fewest gates whose opening would give a route.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::rc::Rc;

use super::regions::Regions;
use crate::runtime::graph::Gates;
use crate::runtime::level::GateId;
use crate::runtime::route::trip::Trip;

/// Finding the fewest gates is hard in general. Keeping this many rival sets per region makes it exact in practice.
const MAX_SETS_PER_REGION: usize = 32;

/// A bit for each gate, from the top of the first word. Of two sets of one size, the greater has the earlier names.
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

    /// With those of the gates that turn the traveller away.
    fn opening(&self, trip: &Trip<'_>, gates: &[GateId]) -> GateSet {
        let mut set = self.clone();
        for &gate in gates {
            if !trip.admits(gate) && !set.contains(gate) {
                let words = Rc::make_mut(&mut set.words);
                words.resize(words.len().max(gate.index() / 64 + 1), 0);
                words[gate.index() / 64] |= GateSet::TOP >> (gate.0 % 64);
                set.size.0 += 1;
            }
        }
        set
    }

    fn is_within(&self, other: &GateSet) -> bool {
        self.words.len() <= other.words.len() && self.words.iter().zip(&*other.words).all(|(own, its)| own & !its == 0)
    }
}

/// A search whose cost is the set of gates opened so far, smallest set first. `starts` are the ways onto the graph,
/// or straight to the goal if they have no region. `goals` are the ways off it. Each has the gates that it passes.
pub(super) fn fewest_gates(
    trip: &Trip<'_>,
    regions: &Regions,
    starts: impl Iterator<Item = (Option<usize>, Gates)>,
    goals: &[(usize, Gates)],
) -> Option<Vec<GateId>> {
    let first = |(region, gates): (_, Gates)| (GateSet::default().opening(trip, &gates), Reverse(region));
    let mut queue: BinaryHeap<_> = starts.map(first).collect();
    let mut sets: HashMap<usize, Vec<GateSet>> = HashMap::new();
    while let Some((opened, Reverse(region))) = queue.pop() {
        let Some(region) = region else {
            return Some(
                trip.graph.gate_ids().take(64 * opened.words.len()).filter(|&gate| opened.contains(gate)).collect(),
            );
        };
        let rivals = sets.entry(region).or_default();
        if rivals.len() >= MAX_SETS_PER_REGION || rivals.iter().any(|rival| rival.is_within(&opened)) {
            continue;
        }
        let off = goals.iter().filter(|(from, _)| *from == region).map(|(_, gates)| (None, gates));
        let exits = regions.exits(region).iter().filter(|exit| trip.gate_costs(&[], &exit.away).is_some());
        let ways = off.chain(exits.map(|exit| (Some(exit.region), &exit.gates)));
        queue.extend(ways.map(|(to, gates)| (opened.opening(trip, gates), Reverse(to))));
        rivals.push(opened);
    }
    None
}
