//! Fills holes in the coverage with the nodes that `suggest` would add.

use super::Tried;
use super::join::{attempt_for, suggest};
use crate::authoring::audit::{Coverage, Hole};
use crate::base::geometry::Move;
use crate::base::wording::count;
use crate::editor::edit::{EditError, MapEdit, Snapshot};
use crate::runtime::level::HullId;
use crate::runtime::route::{Router, Traveller};
use crate::runtime::world::World;

/// The margins round a hole in which nodes are sought, in link ranges. A wider one is tried if the nodes in a narrower
/// one would be cut off.
const MARGINS: [f32; 3] = [0.1, 0.5, 2.0];

const TOO_SMALL: &str = "no node would help: it would be cut off, or would serve only a small ledge or pit";

pub(super) fn fill(snapshot: &Snapshot, hole: &Hole, hull: HullId) -> Result<Tried, EditError> {
    snapshot.check_scale()?;
    let (graph, mut failure) = (&snapshot.graph, EditError(TOO_SMALL.to_owned()));
    for margin in MARGINS {
        let nodes = suggest(graph, hull, &[hole.min, hole.max], margin * graph.settings().link_range)?;
        if nodes.is_empty() {
            continue;
        }
        let label = format!("fill the hole at {} with {}", graph.show_point(hole.at), count(nodes.len(), "node"));
        match attempt_for(snapshot, hull, label, nodes.iter().map(MapEdit::from).collect()) {
            Ok(tried) if serves(&tried.after, hull, hole.at) => return Ok(tried),
            Ok(_) => failure = EditError(TOO_SMALL.to_owned()),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// Whether the hull can walk to a node from this point, with every gate open.
pub(super) fn serves(snapshot: &Snapshot, hull: HullId, at: [f32; 3]) -> bool {
    let mut world = World::cold(snapshot.graph.clone());
    snapshot.graph.gate_ids().for_each(|gate| world.set_open(gate, true));
    matches!(Router::new().nearest(&world, &Traveller::new(hull).moves([Move::Walk]), at), Ok(Some(_)))
}

/// Adds all of `suggest`'s nodes for a hull, if they serve the middle of any hole.
pub(super) fn fill_all(snapshot: &Snapshot, coverage: &Coverage, hull: HullId) -> Result<Option<Tried>, EditError> {
    snapshot.check_scale()?;
    let nodes = suggest(&snapshot.graph, hull, &[], 0.0)?;
    if nodes.is_empty() {
        return Ok(None);
    }
    let tried = attempt_for(snapshot, hull, String::new(), nodes.iter().map(MapEdit::from).collect())?;
    let filled = coverage.holes.iter().filter(|hole| serves(&tried.after, hull, hole.at)).count();
    let label = format!("fill {} for {} with {}", count(filled, "hole"), coverage.hull, count(nodes.len(), "node"));
    Ok((filled > 0).then_some(Tried { label, ..tried }))
}
