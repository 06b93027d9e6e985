//! Seeds: points that say where a level is, as its nodes do.

use super::SurfaceError;
use crate::collision::SolidSet;
use crate::geometry::Move;
use crate::graph::{Graph, HullId};
use crate::probe::{Scratch, Spot, Stop};
use crate::route::RequestError;

/// Where the hull stands when it is put at a seed, moved sideways if that is too near a wall.
pub(super) fn stand_at_seed(graph: &Graph, hull: HullId, seed: [f32; 3]) -> Result<Spot, Stop> {
    let at = graph.inward(seed);
    graph.prober(hull, &mut Scratch::default()).place_on_decks(|prober| {
        prober.settle(at).or_else(|stop| prober.nudge(Spot::standing(at), &SolidSet::default()).ok_or(stop))
    })
}

/// Refuses an unknown hull, and a seed that is of no use to any of the hulls.
pub(crate) fn check_seeds(graph: &Graph, hulls: &[HullId], seeds: &[[f32; 3]]) -> Result<(), SurfaceError> {
    if let Some(&unknown) = hulls.iter().find(|hull| hull.index() >= graph.hulls().len()) {
        return Err(RequestError::UnknownHull(unknown).into());
    }
    for &seed in seeds {
        let at = graph.inward(RequestError::check_position(seed)?);
        let refusal = |&hull: &HullId| {
            let stop = stand_at_seed(graph, hull, seed).err()?;
            let walks = graph.hulls()[hull.index()].moves.contains(Move::Walk);
            (walks || graph.prober(hull, &mut Scratch::default()).hover(at).is_err()).then_some((hull, stop))
        };
        if let Some(&[(hull, stop), ..]) = hulls.iter().map(refusal).collect::<Option<Vec<_>>>().as_deref() {
            let (name, why) = (graph.hull_name(hull), graph.describe(&graph.refusal(stop), hull));
            return Err(SurfaceError::BadSeed(format!(
                "{name} cannot be at the seed {}: {why}",
                graph.show_point(seed)
            )));
        }
    }
    Ok(())
}
