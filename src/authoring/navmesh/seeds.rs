//! Seeds: points that say where a level is, as its nodes do.

use glam::Vec3;

use super::SurfaceError;
use crate::base::collision::SolidSet;
use crate::base::geometry::Move;
use crate::runtime::graph::{Graph, HullId, NodeKind};
use crate::runtime::probe::{Scratch, Spot, Stance, Stop};
use crate::runtime::route::RequestError;

/// Where a hull is at the nodes, the player starts and the seeds.
pub(super) struct Origins {
    /// On the floor.
    pub feet: Vec<Vec3>,
    pub afloat: Vec<Spot>,
    /// Whether nothing says where the level is.
    pub are_lacking: bool,
}

impl Origins {
    pub fn new(graph: &Graph, hull: HullId, seeds: &[[f32; 3]]) -> Origins {
        let (mut feet, mut afloat) = (Vec::new(), Vec::new());
        let stand = |at| stand_at_seed(graph, hull, at).ok().map(|spot| spot.at);
        for &at in seeds.iter().chain(&graph.starts) {
            feet.extend(stand(at));
            afloat.extend(graph.prober(hull, &mut Scratch::default()).float(graph.inward(at)));
        }
        let has_nodes = graph.nodes().iter().any(|node| node.linked && node.kind == NodeKind::Ground);
        let are_lacking = seeds.is_empty() && feet.is_empty() && !has_nodes;
        for &spot in graph.layer(hull).spots.iter().flatten() {
            match spot.stance {
                Stance::Standing | Stance::Pinned => feet.push(spot.at),
                Stance::Swimming => afloat.push(spot),
                _ => {}
            }
        }
        // A forced link, such as a teleport, may end over the floor.
        let ends = graph.links(hull).filter(|link| link.forced).filter_map(|link| graph.spot(link.to, hull));
        feet.extend(ends.filter(|end| end.stance == Stance::Forced).filter_map(|end| stand(graph.outward(end.at))));
        Origins { feet, afloat, are_lacking }
    }
}

/// Where the hull stands when it is put at a seed, moved sideways if that is too near a wall.
fn stand_at_seed(graph: &Graph, hull: HullId, seed: [f32; 3]) -> Result<Spot, Stop> {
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
