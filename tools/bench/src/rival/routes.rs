//! Routes from position to position, against Detour's full query.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Instant;

use nodegraph::{Graph, Outcome, Request, Router, Traveller, World};

use super::builds::precompute;
use super::level::{HULL, Level};
use super::pairs::{Pair, Pairs};
use super::recast::Recast;
use super::table::Table;
use super::{Fallible, median, percentile};

const PASSES: usize = 3;
const SIDES: [&str; 4] = ["Detour", "fresh load", "warmed up", "warmed up, taut"];
/// Beyond any level, in any units.
const FAR: f32 = 1.0e6;

/// One side's answer to one pair.
#[derive(Clone)]
pub struct Attempt {
    pub seconds: f64,
    /// As in [`nodegraph::Outcome::status`].
    pub status: Cow<'static, str>,
    pub length: f32,
}

impl Attempt {
    pub fn arrived(&self) -> bool {
        self.status == "arrived"
    }
}

pub struct Tables {
    completed: Table,
    failed: Table,
}

impl Tables {
    pub fn new() -> Tables {
        let completed =
            ["Level", "Router", "Success", "Pairs", "Median / p99 / worst, µs", "Over Detour", "Length over Detour's"];
        let failed = ["Level", "Router", "Failed", "Of those, the other completes", "Median / p99 / worst, µs", "Why"];
        Tables {
            completed: Table::new("Routes, timed over the pairs that both complete", completed),
            failed: Table::new("Failed routes", failed),
        }
    }

    pub fn measure(&mut self, level: &Level, graph: Graph, recast: &mut Recast) -> Fallible<()> {
        let sides = race(&Pairs::of(level, recast)?, graph, recast)?;
        let is_shared = |pair: usize| sides.iter().all(|attempts| attempts[pair].arrived());
        let shared = sides
            .each_ref()
            .map(|all| Vec::from_iter((0..all.len()).filter(|&pair| is_shared(pair)).map(|pair| &all[pair])));
        for (side, name) in SIDES.into_iter().enumerate() {
            let labels = [level.name.clone(), name.to_owned()];
            self.completed.add([&labels[..], &completed_cells(&sides[side], &shared[side], &shared[0])].concat());
            let other = &sides[usize::from(side == 0)];
            if let Some(cells) = failed_cells(&sides[side], other) {
                self.failed.add([&labels[..], &cells].concat());
            }
        }
        Ok(())
    }
}

impl fmt::Display for Tables {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.completed, self.failed)
    }
}

/// For each of [`SIDES`], each pair with its median time. A pair comes round again only after all the others, so
/// that the processor's caches do not hold its answer. The fresh side loads the graph again for each pass.
fn race(pairs: &Pairs, graph: Graph, recast: &mut Recast) -> Fallible<[Vec<Attempt>; 4]> {
    let open = |graph: Graph| {
        let mut world = World::new(graph);
        world.graph().gate_ids().for_each(|gate| world.set_open(gate, true));
        (world, Router::new())
    };
    let ask = |(world, router): &mut (World, Router), pairs: &[Pair], taut: bool| -> Fallible<Vec<_>> {
        pairs.iter().map(|&pair| attempt(router, world, pair, taut)).collect()
    };
    let bytes = graph.to_bytes();
    precompute(&graph);
    graph.load_tiles([-FAR; 3], [FAR; 3]);
    let mut warmed = open(graph);
    ask(&mut warmed, &pairs.warm_up, false)?;
    recast.routes(&pairs.warm_up)?;

    let pass = |_| {
        let mut fresh = open(Graph::from_bytes(&bytes)?);
        let (detour, fresh) = (recast.routes(&pairs.timed)?, ask(&mut fresh, &pairs.timed, false)?);
        Ok([detour, fresh, ask(&mut warmed, &pairs.timed, false)?, ask(&mut warmed, &pairs.timed, true)?])
    };
    let passes: Vec<_> = (0..PASSES).map(pass).collect::<Fallible<_>>()?;
    Ok(std::array::from_fn(|side| {
        let typical = |pair: usize| Attempt {
            seconds: median(passes.iter().map(|pass| pass[side][pair].seconds)),
            ..passes[0][side][pair].clone()
        };
        (0..pairs.timed.len()).map(typical).collect()
    }))
}

fn attempt(router: &mut Router, world: &World, [from, to]: Pair, taut: bool) -> Fallible<Attempt> {
    let request = Request::new(from, to).by(Traveller::new(HULL)).taut(taut);
    let start = Instant::now();
    let outcome = router.route(world, &request)?;
    let (status, length) = (outcome.status().into(), outcome.route().map_or(0.0, |route| route.length));
    if let Outcome::Arrived(route) = outcome {
        router.recycle(route);
    }
    Ok(Attempt { seconds: start.elapsed().as_secs_f64(), status, length })
}

fn completed_cells(all: &[Attempt], shared: &[&Attempt], detours: &[&Attempt]) -> [String; 5] {
    let total_length = |attempts: &[&Attempt]| attempts.iter().map(|each| f64::from(each.length)).sum::<f64>();
    let (ours, theirs) = (microseconds(shared), microseconds(detours));
    [
        format!("{:.1}%", 100.0 * all.iter().filter(|each| each.arrived()).count() as f64 / all.len() as f64),
        shared.len().to_string(),
        show(ours),
        show(std::array::from_fn(|index| ours[index] / theirs[index])),
        format!("{:.3}", total_length(shared) / total_length(detours)),
    ]
}

/// `None` if nothing failed.
fn failed_cells(own: &[Attempt], other: &[Attempt]) -> Option<[String; 4]> {
    let failed = Vec::from_iter(own.iter().filter(|each| !each.arrived()));
    let alone = own.iter().zip(other).filter(|(own, other)| !own.arrived() && other.arrived()).count();
    let mut reasons = BTreeMap::<&str, usize>::new();
    failed.iter().for_each(|each| *reasons.entry(&each.status).or_default() += 1);
    let reasons = Vec::from_iter(reasons.iter().map(|(status, count)| format!("{count} {status}")));
    (!failed.is_empty())
        .then(|| [failed.len().to_string(), alone.to_string(), show(microseconds(&failed)), reasons.join(", ")])
}

fn show(figures: [f64; 3]) -> String {
    figures.map(|figure| format!("{figure:.1}")).join(" / ")
}

/// The median, the 99th percentile and the worst.
fn microseconds(attempts: &[&Attempt]) -> [f64; 3] {
    [50, 99, 100].map(|percent| percentile(attempts.iter().map(|each| each.seconds * 1e6), percent))
}
