//! Reads the brushes of the world and of each entity. A model's brushes are found by walking its BSP tree.

use std::collections::{BTreeSet, HashSet};

use glam::DVec3;
use zerocopy::little_endian::{F32, I16, I32, U16, U32};
use zerocopy::{FromBytes, Immutable};

use super::lumps::{Bsp, Lump};
use super::textures::{Surfaces, material_of};
use crate::base::geometry::Polytope;
use crate::compiler::import::bytes::{Parsed, Vector, lookup, lookup_range, require};
use crate::compiler::import::entities::tables::brush_material;
use crate::compiler::import::{Meters, brush};
use crate::compiler::limits::{self, Meter};
use crate::compiler::schema::Material;

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Model {
    _bounds_and_origin: [u8; 36],
    root: I32,
    _faces: [u8; 8],
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct TreeNode {
    _plane: I32,
    /// A negative child is the bitwise complement of a leaf's index.
    children: [I32; 2],
    _rest: [u8; 20],
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Leaf {
    _contents_to_faces: [u8; 24],
    first_brush: U16,
    brush_count: U16,
    _water: [u8; 4],
}

/// A leaf in version 0 of its lump.
#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct LitLeaf {
    leaf: Leaf,
    _light: [u8; 24],
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct StoredBrush {
    first_side: I32,
    side_count: I32,
    contents: U32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Side {
    plane: U16,
    mapping: I16,
    _displacement: I16,
    /// Whether the map compiler added it for the engine's box sweeps. It does not change the shape.
    is_bevel: u8,
    _is_thin: u8,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct StoredPlane {
    normal: Vector,
    offset: F32,
    _axis: I32,
}

/// A contents flag.
const LADDER: u32 = 1 << 29;

#[derive(Clone)]
pub(super) struct Brush {
    pub index: u16,
    /// `None` if its planes enclose nothing.
    pub solid: Option<Polytope>,
    pub material: Material,
    /// Whether every side has the trigger texture.
    pub is_trigger: bool,
    pub is_ladder: bool,
}

pub(super) struct Brushes<'a> {
    surfaces: &'a Surfaces,
    models: Vec<Model>,
    nodes: Vec<TreeNode>,
    leaves: Vec<Leaf>,
    leaf_brushes: Vec<U16>,
    brushes: Vec<StoredBrush>,
    sides: Vec<Side>,
    planes: Vec<StoredPlane>,
    steps: Meter,
}

impl<'a> Brushes<'a> {
    pub fn read(bsp: &Bsp<'_>, surfaces: &'a Surfaces) -> Parsed<Brushes<'a>> {
        let leaves = match bsp.version_of(Lump::LEAVES) {
            0 => bsp.table::<LitLeaf>(Lump::LEAVES)?.into_iter().map(|lit| lit.leaf).collect(),
            _ => bsp.table(Lump::LEAVES)?,
        };
        Ok(Brushes {
            surfaces,
            models: bsp.table(Lump::MODELS)?,
            nodes: bsp.table(Lump::NODES)?,
            leaves,
            leaf_brushes: bsp.table(Lump::LEAF_BRUSHES)?,
            brushes: bsp.table(Lump::BRUSHES)?,
            sides: bsp.table(Lump::SIDES)?,
            planes: bsp.table(Lump::PLANES)?,
            steps: Meter::new(limits::TREE_STEPS),
        })
    }

    /// Returns the indices of a model's brushes, and adds them to the meters. Model 0 is the world.
    pub fn of_model(&self, model: u32, meters: &Meters) -> Parsed<BTreeSet<u16>> {
        let mut stack = vec![lookup(&self.models, model, "model")?.root.get()];
        let (mut seen, mut own) = (HashSet::new(), BTreeSet::new());
        while let Some(next) = stack.pop() {
            self.steps.add(1)?;
            if next < 0 {
                let leaf = lookup(&self.leaves, !next, "leaf")?;
                let listed =
                    lookup_range(&self.leaf_brushes, leaf.first_brush.get(), leaf.brush_count.get(), "leaf brush")?;
                self.steps.add(listed.len())?;
                own.extend(listed.iter().map(|index| index.get()));
            } else {
                require(seen.insert(next), format_args!("its tree comes back to node {next}"))?;
                stack.extend(lookup(&self.nodes, next, "node")?.children.map(I32::get));
            }
        }
        for &index in &own {
            let sides = self.sides_of(index)?;
            self.steps.add(sides.len() / 16)?;
            let count = sides.iter().filter(|side| side.is_bevel == 0).count();
            limits::BRUSH_SIDES.check(count)?;
            meters.faces.add(limits::solid_size(count))?;
            meters.entries.add(1)?;
        }
        Ok(own)
    }

    /// An entity's brushes are stored relative to its `origin`.
    pub fn build(&self, indices: BTreeSet<u16>, origin: DVec3) -> Parsed<Vec<Brush>> {
        indices.into_iter().map(|index| self.brush(index, origin)).collect()
    }

    fn sides_of(&self, index: u16) -> Parsed<&[Side]> {
        let stored = lookup(&self.brushes, index, "brush")?;
        lookup_range(&self.sides, stored.first_side.get(), stored.side_count.get(), "brush side")
    }

    fn brush(&self, index: u16, origin: DVec3) -> Parsed<Brush> {
        let (stored, sides) = (lookup(&self.brushes, index, "brush")?, self.sides_of(index)?);
        let (mut planes, mut surfaces) = (Vec::new(), Vec::new());
        for side in sides.iter().filter(|side| side.is_bevel == 0) {
            let stored = lookup(&self.planes, side.plane.get(), "plane")?;
            let plane = brush::stored_plane(stored.normal.get(), stored.offset.get(), origin);
            require(plane.is_some(), format_args!("plane {} is corrupt", side.plane))?;
            planes.extend(plane);
            surfaces.push(self.surfaces.get(side.mapping.get()));
        }

        let compiled = material_of(stored.contents.get());
        let mapped: Vec<Material> = surfaces.iter().filter_map(|surface| surface.mapped).collect();
        // The map compiler reorders sides, so a mapped texture on any of them counts.
        let material = if mapped.is_empty() { compiled } else { brush_material(&mapped) };
        let is_trigger = surfaces.iter().all(|surface| surface.is_trigger);
        let is_ladder = stored.contents.get() & LADDER != 0;
        Ok(Brush { index, solid: brush::solid(&planes), material, is_trigger, is_ladder })
    }
}
