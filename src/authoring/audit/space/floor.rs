//! Divides the floor into samples.

use glam::{BVec2, IVec2};
use rayon::prelude::*;

use super::{Mover, Place, Sample, Space};
use crate::authoring::navmesh::{
    CELLS_PER_WIDTH, Depth, Explorer, FloorRect, Surface, SurfaceError, SurfacePoint, Survey, WaterSamples, middle_of,
};
use crate::base::geometry::Move;
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::probe::{Pose, Scratch, Stance};

/// The floor that the hull reaches by any of its moves but flight.
pub(in crate::authoring::audit) fn reached_floor(
    graph: &Graph,
    hull: HullId,
    seeds: &[[f32; 3]],
) -> Result<Surface, SurfaceError> {
    let swims = graph.level.hull(hull).moves.contains(Move::Swim) && graph.level.water.len() > 0;
    let water = swims.then(|| Space::of_water(Mover { graph, hull, by: Move::Swim, within: None }));
    let waters = water.as_ref().map(water_samples).unwrap_or_default();
    Ok(Explorer::new(Survey::new(graph, hull, Depth::Floor), seeds, &waters)?.surface())
}

pub(in crate::authoring::audit) fn water_samples(water: &Space<'_>) -> WaterSamples {
    let count = (0..water.places.len()).map(|place| water.body_of(place) + 1).max().unwrap_or(0);
    let mut bodies = vec![Vec::new(); count];
    for (index, place) in water.places.iter().enumerate().filter(|(_, place)| place.is_boundary) {
        let pose = Pose { at: place.at, stance: Stance::Swimming };
        // Each point in a ban, such as one in slime, is a body of its own that no move enters.
        bodies[water.body_of(index)].extend((!water.mover.is_banned(pose, pose)).then_some(pose));
    }
    WaterSamples { spacing: water.unit, bodies }
}

/// A part of a floor rectangle, and the one cell that is tested for it.
pub(in crate::authoring::audit) struct Part {
    pub rect: u32,
    pub min: IVec2,
    pub max: IVec2,
    tested_cell: IVec2,
}

/// The part that each sample represents, in the order of the samples.
pub(in crate::authoring::audit) fn parts(surface: &Surface) -> impl Iterator<Item = Part> {
    let rects = (0..).zip(&surface.rects).filter(|(_, rect)| !rect.is_excluded);
    rects.flat_map(|(index, rect)| parts_of(index, rect))
}

/// In the open, a rectangle is tested at its middle. Beside a wall, each quarter is tested at its outer corner,
/// which is where the nodes are hardest to reach from.
fn parts_of(index: u32, rect: &FloorRect) -> Vec<Part> {
    let (min, max, middle) = (rect.min, rect.max, rect.middle_cell());
    if rect.walls().next().is_none() {
        return vec![Part { rect: index, min, max, tested_cell: middle }];
    }
    let quarter = |is_far: BVec2| Part {
        rect: index,
        min: IVec2::select(is_far, middle, min),
        max: IVec2::select(is_far, max, middle),
        tested_cell: IVec2::select(is_far, max - 1, min),
    };
    let quarters = [[false, false], [true, false], [false, true], [true, true]].map(|is_far| quarter(is_far.into()));
    quarters.into_iter().filter(|part| part.min.cmplt(part.max).all()).collect()
}

impl<'a> Space<'a> {
    /// Each goal is one more sample, after those of the [`parts`].
    pub fn of_floor(mover: Mover<'a>, surface: Surface, goals: &[Pose]) -> Space<'a> {
        let place = |(index, rect): (u32, &FloorRect)| Place {
            at: surface.position(SurfacePoint { rect: index, at: (rect.min + rect.max).as_dvec2() / 2.0 }),
            neighbours: rect.neighbours().collect(),
            is_boundary: rect.walls().next().is_some(),
        };
        let sample = |scratch: &mut Scratch, part: Part| {
            let point = SurfacePoint { rect: part.rect, at: middle_of(part.tested_cell) };
            let half_diagonal = (part.max - part.min).as_vec2().length() / 2.0 * surface.grid.cell;
            // If the hull does not fit here after all, the sample still counts, as uncovered.
            let pose = surface.stand(mover.graph, point, scratch);
            Sample {
                pose: pose.unwrap_or(Pose::standing(surface.position(point))),
                place: part.rect as usize,
                weight: (part.max - part.min).element_product() as f32 / CELLS_PER_WIDTH.pow(2) as f32,
                radius: if surface.rect(part.rect).is_large() { half_diagonal } else { 0.0 },
            }
        };
        let places = (0..).zip(&surface.rects).map(place).collect();
        let mut samples: Vec<Sample> =
            Vec::from_iter(parts(&surface)).into_par_iter().map_init(Scratch::default, sample).collect();
        let at_goal = |&pose: &Pose| {
            Some(Sample { pose, place: surface.locate(pose.at)?.rect as usize, weight: 1.0, radius: 0.0 })
        };
        samples.extend(goals.iter().filter(|goal| !mover.is_excluded(goal.at)).filter_map(at_goal));
        Space::new(mover, Some(surface), mover.width(), places, samples)
    }
}
