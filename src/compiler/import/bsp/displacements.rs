//! Reads the displacements of a `.bsp`, which all belong to the world.

use glam::DVec3;
use zerocopy::little_endian::{F32, I16, I32, U16, U32};
use zerocopy::{FromBytes, Immutable};

use super::lumps::{Bsp, Lump};
use super::textures::{Surfaces, material_of};
use crate::compiler::import::Meters;
use crate::compiler::import::bytes::{Parsed, Vector, lookup, lookup_range, require};
use crate::compiler::import::entities::displacement::{self, NO_HULL_COLLISION};
use crate::compiler::schema::{BuiltShape, Shape};

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Displacement {
    start: Vector,
    first_vertex: I32,
    _first_triangle: I32,
    power: U32,
    /// Flags if the top bit is set. Older compilers put something else here.
    flags: U32,
    _smoothing: F32,
    contents: U32,
    face: U16,
    _rest: [u8; 138],
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct DisplacedVertex {
    direction: Vector,
    distance: F32,
    _alpha: F32,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Face {
    _plane: [u8; 4],
    first_edge: I32,
    edge_count: I16,
    mapping: I16,
    _rest: [u8; 44],
}

/// The tables that lead from a face to its corners.
struct FaceTables {
    /// A negative index means that the edge is reversed.
    face_edges: Vec<I32>,
    edges: Vec<[U16; 2]>,
    vertices: Vec<Vector>,
}

impl FaceTables {
    /// Clockwise, seen from outside.
    fn corners(&self, face: &Face) -> Parsed<[DVec3; 4]> {
        require(face.edge_count.get() == 4, format_args!("a displaced face has {} corners", face.edge_count))?;
        let mut corners = [DVec3::ZERO; 4];
        for (corner, edge) in
            corners.iter_mut().zip(lookup_range(&self.face_edges, face.first_edge.get(), 4, "face edge")?)
        {
            let ends = lookup(&self.edges, edge.get().unsigned_abs(), "edge")?;
            *corner = lookup(&self.vertices, ends[usize::from(edge.get() < 0)].get(), "vertex")?.get();
        }
        Ok(corners)
    }
}

pub(super) fn read(bsp: &Bsp<'_>, surfaces: &Surfaces, meters: &Meters) -> Parsed<Vec<Shape>> {
    const HOLDS_FLAGS: u32 = 1 << 31;
    let all: Vec<Displacement> = bsp.table(Lump::DISPLACEMENTS)?;
    if all.is_empty() {
        return Ok(Vec::new());
    }
    // Count first, since displacements may share vertices. A power that is out of range is an error below.
    meters.faces.add(all.iter().map(|stored| 2_u64 << (2 * stored.power.get().min(4))).sum::<u64>())?;
    let faces: Vec<Face> =
        bsp.table(if bsp.stored(Lump::FACES)?.is_empty() { Lump::HDR_FACES } else { Lump::FACES })?;
    let displaced: Vec<DisplacedVertex> = bsp.table(Lump::DISPLACED_VERTICES)?;
    let tables = FaceTables {
        face_edges: bsp.table(Lump::FACE_EDGES)?,
        edges: bsp.table(Lump::EDGES)?,
        vertices: bsp.table(Lump::VERTICES)?,
    };

    let mut shapes = Vec::new();
    for (index, stored) in all.iter().enumerate() {
        let (flags, power) = (stored.flags.get(), stored.power.get());
        if flags & HOLDS_FLAGS != 0 && flags & NO_HULL_COLLISION != 0 {
            continue;
        }
        require((1..=4).contains(&power), format_args!("displacement {index} has the power {power}"))?;
        let size: u32 = (1 << power) + 1;
        let vertices = lookup_range(&displaced, stored.first_vertex.get(), size * size, "displacement vertex")?;
        let offsets: Vec<DVec3> =
            vertices.iter().map(|vertex| vertex.direction.get() * f64::from(vertex.distance.get())).collect();
        let face = lookup(&faces, stored.face.get(), "face")?;
        let (corners, start) = (tables.corners(face)?, stored.start.get());
        let is_finite = offsets.iter().chain(&corners).chain([&start]).all(|at| at.is_finite());
        require(is_finite, format_args!("displacement {index} has a number that is not finite"))?;
        shapes.push(Shape::Built {
            name: format!("displacement {index}"),
            material: surfaces.get(face.mapping.get()).mapped.unwrap_or(material_of(stored.contents.get())),
            form: BuiltShape::Mesh(displacement::mesh(corners, start, &offsets)),
        });
    }
    Ok(shapes)
}
