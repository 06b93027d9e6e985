//! Joins brushes that can be climbed into whole ladders.

use std::collections::BTreeMap;

use glam::Vec3;
use petgraph::unionfind::UnionFind;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use super::{Actor, Device, cuboid};
use crate::base::geometry::Bounds;
use crate::compiler::import::entities::movers::{self, Shapes};
use crate::compiler::import::names::id_at;
use crate::compiler::schema::{Located, Material, Shape};

/// Brushes join if their bounds touch after growing by this. A player keeps hold across a gap of 32, and ladders that
/// only stand side by side stay apart.
const MARGIN: Vec3 = Vec3::new(-0.125, -0.125, 16.0);
/// Each brush is joined to no more than this many, which is enough to chain a ladder together.
const MOST_NEIGHBOURS: usize = 32;

#[derive(Default)]
pub(crate) struct Ladders {
    pub brushes: Shapes,
    /// The bounds of ladders whose brushes may not be marked.
    pub boxes: Vec<Located<Bounds>>,
}

impl Ladders {
    /// Adds an actor for each stack of brushes.
    pub(super) fn finish(self, actors: &mut Vec<Actor>) {
        let bounds_of = |shape: &Located<Shape>| movers::bounds(std::slice::from_ref(shape));
        let entry = |bounds: Bounds, index: usize| {
            GeomWithData::new(
                Rectangle::from_corners((bounds.min - MARGIN).to_array(), (bounds.max + MARGIN).to_array()),
                index,
            )
        };
        let entries = |brushes: &Shapes| {
            Vec::from_iter(brushes.iter().map(bounds_of).zip(0..).map(|(it, index)| entry(it, index)))
        };
        let mut brushes = Vec::from_iter(self.brushes.into_iter().filter(|brush| bounds_of(brush).is_in_range()));
        let marked = RTree::bulk_load(entries(&brushes));
        for Located { value: bounds, site } in self.boxes.into_iter().filter(|it| it.value.is_in_range()) {
            if marked.locate_in_envelope_intersecting(entry(bounds, 0).envelope()).next().is_none() {
                brushes.extend(cuboid(bounds, &site));
            }
        }

        let (tree, mut stacks) = (RTree::bulk_load(entries(&brushes)), UnionFind::new(brushes.len()));
        for brush in tree.iter() {
            for other in tree.locate_in_envelope_intersecting(brush.envelope()).take(MOST_NEIGHBOURS) {
                stacks.union(brush.data, other.data);
            }
        }
        let mut volumes: BTreeMap<usize, Shapes> = BTreeMap::new();
        for (index, mut brush) in brushes.into_iter().enumerate() {
            if let Shape::Built { material, .. } = &mut brush.value {
                *material = Material::Solid;
            }
            volumes.entry(stacks.find_mut(index)).or_default().push(brush);
        }
        let mut ladders = Vec::from_iter(volumes.into_values().map(|volume| {
            let label = format!("ladder_{}", id_at(movers::bounds(&volume).centre().as_dvec3().to_array()));
            let actor = Actor::new("ladder", None, label, volume[0].site.clone());
            Actor { volume, device: Some(Device::Ladder), ..actor }
        }));
        // The map compiler reorders brushes.
        ladders.sort_by(|a, b| a.label.cmp(&b.label));
        actors.append(&mut ladders);
    }
}
