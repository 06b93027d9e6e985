//! Finds what a traveller can reach in any state of the gates, by floods over regions and with no search over nodes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::locks::{Locks, Progress};
use super::ways;
use crate::runtime::graph::{Endpoint, Graph, NodeId};
use crate::runtime::level::EntityId;
use crate::runtime::route::budget::Halt;
use crate::runtime::route::diagnose::{Border, Regions};
use crate::runtime::route::joins::Side;
use crate::runtime::route::spots::Spot;
use crate::runtime::route::{MoveTester, RequestError, Router, Traveller};
use crate::runtime::world::World;

/// The most work for one plan. A unit is a look at one region, border, gate or entity.
const MAX_WORK: usize = 50_000_000;

/// The most states of the switched teleporters that one plan tries. Each needs its own regions.
const MAX_LAYOUTS: usize = 128;

/// A router drops its cache when it holds more layouts or more lists of ways than these.
const MAX_KEPT_LAYOUTS: usize = 16;
const MAX_KEPT_WAYS: usize = 1 << 16;

/// Identifies an endpoint.
pub(super) type PlaceKey = ([u32; 3], Option<NodeId>);

pub(super) fn key_of(end: Endpoint) -> PlaceKey {
    (end.pose.at.to_array().map(f32::to_bits), end.node)
}

/// The regions for one state of the switched teleporters, and the probes that have been made in it.
struct Layout {
    live_triggers: Vec<u32>,
    regions: Regions,
    /// By entity, and by whether the list has all of its spots or only the first.
    spots: FxHashMap<(EntityId, bool), Arc<[Spot]>>,
    /// By place, and by whether they leave it.
    joins: FxHashMap<(PlaceKey, bool), Arc<[Border]>>,
    direct: FxHashMap<[PlaceKey; 2], Arc<[Border]>>,
}

/// What a router keeps from one plan to the next. It holds for any state of the gates.
#[derive(Default)]
pub(in crate::runtime::route) struct LayoutCache {
    /// The state of the world, and the traveller without its keys.
    valid_for: Option<(u64, Traveller)>,
    layouts: Vec<Layout>,
}

/// The regions that a traveller can reach from a place.
#[derive(Clone)]
pub(super) struct Reach {
    pub layout: usize,
    pub from: Endpoint,
    pub regions: Vec<bool>,
}

impl Reach {
    pub fn covers(&self, other: &Reach) -> bool {
        self.layout == other.layout && self.regions.iter().zip(&other.regions).all(|(own, other)| own >= other)
    }
}

pub(super) struct Explorer<'a> {
    pub graph: &'a Graph,
    pub locks: Locks<'a>,
    pub router: &'a mut Router,
    /// A copy of the caller's world and traveller, which `enter` changes.
    pub world: World,
    pub traveller: Traveller,
    /// Which gates are open in `world`.
    is_open: Vec<bool>,
    cache: LayoutCache,
    /// The layouts that this plan has used.
    seen_layouts: Vec<usize>,
    work: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(router: &'a mut Router, world: &'a World, traveller: &Traveller) -> Result<Explorer<'a>, RequestError> {
        let tester = router.tester(world, traveller)?;
        let locks = Locks::new(world.graph(), tester.filter());
        // The way round a blocker depends on the gates, and the game's collision may change at any time.
        let can_keep = !tester.filter().heeds_blockers && world.game_collision.is_none();
        drop(tester);
        let valid_for = can_keep.then(|| (world.changes.stamp(), Traveller { keys: Vec::new(), ..traveller.clone() }));
        let mut cache = std::mem::take(&mut router.layouts);
        let ways: usize = cache.layouts.iter().map(|layout| layout.joins.len() + layout.direct.len()).sum();
        if !can_keep || cache.valid_for != valid_for || cache.layouts.len() > MAX_KEPT_LAYOUTS || ways > MAX_KEPT_WAYS {
            cache = LayoutCache { valid_for, layouts: Vec::new() };
        }
        Ok(Explorer {
            graph: world.graph(),
            is_open: locks.initial.gates.iter().map(|state| state.is_open).collect(),
            locks,
            router,
            world: world.clone(),
            traveller: traveller.clone(),
            cache,
            seen_layouts: Vec::new(),
            work: 0,
        })
    }

    /// Fails once the plan has done too much work.
    pub fn spend(&mut self, work: usize) -> Result<(), Halt> {
        self.work += work;
        if self.work <= MAX_WORK && self.seen_layouts.len() <= MAX_LAYOUTS { Ok(()) } else { Err(Halt::OverBudget) }
    }

    /// Starts the count of work again, for a stage that has its own limit.
    pub fn renew_budget(&mut self) {
        self.work = 0;
        self.seen_layouts.clear();
    }

    /// Puts `world` and `traveller` in a state.
    pub fn enter(&mut self, progress: &Progress) {
        for ((gate, state), is_open) in self.graph.gate_ids().zip(&progress.gates).zip(&mut self.is_open) {
            if std::mem::replace(is_open, state.is_open) != state.is_open {
                // The last phase overrides the others.
                match self.traveller.phases.last() {
                    Some(phase) => self.world.edit_phase(phase).set_open(gate, state.is_open),
                    None => self.world.set_open(gate, state.is_open),
                }
            }
        }
        self.traveller.keys.clone_from(&progress.keys);
    }

    pub fn tester(&mut self, progress: &Progress) -> MoveTester<'_> {
        self.enter(progress);
        self.router.tester(&self.world, &self.traveller).expect("`new` checked the traveller")
    }

    /// Runs probes in a state.
    fn probe<T>(
        &mut self,
        progress: &Progress,
        layout: usize,
        work: impl FnOnce(&mut MoveTester<'_>, &Regions) -> T,
    ) -> T {
        self.enter(progress);
        let tester = &mut self.router.tester(&self.world, &self.traveller).expect("`new` checked the traveller");
        work(tester, &self.cache.layouts[layout].regions)
    }

    fn layout(&mut self, progress: &Progress) -> usize {
        let has_switches = !self.graph.level.switched_triggers.is_empty();
        let live_triggers =
            if has_switches { self.tester(progress).filter().live_triggers.to_vec() } else { Vec::new() };
        let index =
            self.cache.layouts.iter().position(|layout| layout.live_triggers == live_triggers).unwrap_or_else(|| {
                self.enter(progress);
                let Router { scratch, cache, .. } = &mut *self.router;
                let mut tester =
                    MoveTester::new(&self.world, &self.traveller, scratch).expect("`new` checked the traveller");
                let (regions, (spots, joins, direct)) = (Regions::new(&mut tester, cache), Default::default());
                self.cache.layouts.push(Layout { live_triggers, regions, spots, joins, direct });
                self.cache.layouts.len() - 1
            });
        if !self.seen_layouts.contains(&index) {
            self.seen_layouts.push(index);
        }
        index
    }

    pub fn regions(&self, layout: usize) -> &Regions {
        &self.cache.layouts[layout].regions
    }

    /// The spots of an entity that differ in how they are reached or, unless `all` is set, only the first spot.
    pub fn spots(&mut self, progress: &Progress, layout: usize, entity: EntityId, all: bool) -> Arc<[Spot]> {
        if let Some(known) = self.cache.layouts[layout].spots.get(&(entity, all)) {
            return known.clone();
        }
        let found = self.probe(progress, layout, |tester, regions| ways::distinct_spots(tester, regions, entity, all));
        let Layout { spots, joins, .. } = &mut self.cache.layouts[layout];
        joins.extend(found.iter().map(|(spot, entries)| ((key_of(spot.end), false), entries[..].into())));
        spots.entry((entity, all)).or_insert(found.into_iter().map(|(spot, _)| spot).collect()).clone()
    }

    /// The ways from a place to the graph, or for [`Side::Goal`] from the graph to it.
    pub fn joins(&mut self, progress: &Progress, layout: usize, end: Endpoint, side: Side) -> Arc<[Border]> {
        let key = (key_of(end), side == Side::Start);
        if let Some(known) = self.cache.layouts[layout].joins.get(&key) {
            return known.clone();
        }
        let found = self.probe(progress, layout, |tester, regions| ways::joins(tester, regions, end, side));
        self.cache.layouts[layout].joins.entry(key).or_insert(found.into()).clone()
    }

    /// A region that can be reached from the place, and that reaches it, without passing a gate.
    pub fn home(&mut self, progress: &Progress, &Reach { layout, from, .. }: &Reach) -> Option<usize> {
        let [exits, entries] = [Side::Start, Side::Goal].map(|side| self.joins(progress, layout, from, side));
        exits.iter().find(|exit| ways::is_free(exit) && entries.contains(exit)).map(|exit| exit.region)
    }

    pub fn flood(&mut self, progress: &Progress, from: Endpoint) -> Result<Reach, Halt> {
        let layout = self.layout(progress);
        let mut reach = Reach { layout, from, regions: vec![false; self.regions(layout).count()] };
        self.extend(progress, &mut reach, &[from]).map(|()| reach)
    }

    /// Adds all that can be reached from some places, and from the regions that have been reached.
    pub fn extend(&mut self, progress: &Progress, reach: &mut Reach, places: &[Endpoint]) -> Result<(), Halt> {
        for &place in places {
            let exits = self.joins(progress, reach.layout, place, Side::Start);
            exits.iter().filter(|exit| progress.can_cross(exit)).for_each(|exit| reach.regions[exit.region] = true);
        }
        let (regions, mut work) = (self.regions(reach.layout), places.len() + progress.gates.len() / 8);
        let mut pending = Vec::from_iter((0..regions.count()).filter(|&region| reach.regions[region]));
        while let Some(region) = pending.pop() {
            work += 1 + regions.exits(region).len();
            for exit in regions.exits(region) {
                if !reach.regions[exit.region] && progress.can_cross(exit) {
                    reach.regions[exit.region] = true;
                    pending.push(exit.region);
                }
            }
        }
        self.spend(work + reach.regions.len() / 8)
    }

    /// Whether the traveller can go to a spot and use it.
    pub fn arrives(&mut self, progress: &Progress, reach: &Reach, spot: &Spot) -> bool {
        self.arrives_by_graph(progress, reach, spot) || self.arrives_directly(progress, reach.layout, reach.from, spot)
    }

    pub fn arrives_by_graph(&mut self, progress: &Progress, reach: &Reach, spot: &Spot) -> bool {
        self.work += 1;
        let is_open = |entry: &Border| reach.regions[entry.region] && progress.can_cross(entry);
        progress.can_use(spot) && self.joins(progress, reach.layout, spot.end, Side::Goal).iter().any(is_open)
    }

    pub fn arrives_directly(&mut self, progress: &Progress, layout: usize, from: Endpoint, spot: &Spot) -> bool {
        self.work += 1;
        let key = [from, spot.end].map(key_of);
        if key[0] == key[1] || !progress.can_use(spot) || !ways::may_go_directly(self.graph, from, spot.end) {
            return key[0] == key[1] && progress.can_use(spot);
        }
        // A probe counts whether or not it is cached, so that no answer depends on the cache.
        self.work += 64;
        if !self.cache.layouts[layout].direct.contains_key(&key) {
            let found = self.probe(progress, layout, |tester, _| ways::direct(tester, from, spot.end));
            self.cache.layouts[layout].direct.insert(key, found.into());
        }
        self.cache.layouts[layout].direct[&key].iter().any(|way| progress.can_cross(way))
    }
}

impl Drop for Explorer<'_> {
    fn drop(&mut self) {
        self.router.layouts = std::mem::take(&mut self.cache);
    }
}
