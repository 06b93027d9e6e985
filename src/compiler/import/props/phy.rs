//! Reads a model's `.phy` file: convex pieces at the leaves of a tree, in the physics engine's own format.

use std::collections::{BTreeSet, HashSet};

use glam::{DVec3, Vec3};
use zerocopy::little_endian::{I16, I32, U16};
use zerocopy::{FromBytes, Immutable};

use crate::base::geometry::{Polytope, Units, is_in_range};
use crate::compiler::import::Meters;
use crate::compiler::import::bytes::{Parsed, Reader, Vector, require};
use crate::compiler::limits;

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Header {
    size: I32,
    _id: I32,
    solid_count: I32,
    _checksum: I32,
}

/// Files from before 2004 do not have this header.
#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct SolidHeader {
    _magic: [u8; 4],
    _version: U16,
    /// 0 for convex pieces.
    kind: U16,
    _rest: [u8; 20],
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Surface {
    _mass_and_size: [u8; 32],
    root: I32,
    _rest: [u8; 12],
}

/// The left child follows this record. Here and below, an offset counts from the start of its own record.
#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct TreeNode {
    /// 0 at a leaf.
    right: I32,
    piece: I32,
    _bounds: [u8; 20],
}

/// Its triangles follow it.
#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Piece {
    points: I32,
    _flags: [u8; 8],
    triangle_count: I16,
    _spare: U16,
}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
struct Triangle {
    _flags: [u8; 4],
    /// Each edge's first point, and its neighbour.
    edges: [[U16; 2]; 3],
}

/// Three floats, and one spare.
const POINT_SIZE: i64 = 16;

/// Returns the pieces in the model's frame, or `None` for a jointed model, whose solids are relative to its bones.
pub(super) fn read(file: &[u8], meters: &Meters) -> Parsed<Option<Vec<Polytope>>> {
    let header: Header = Reader::new(file).read("the header")?;
    require(header.size.get() == size_of::<Header>() as i32, "it is not a collision model: its header is wrong")?;
    if header.solid_count.get() != 1 {
        return Ok(None);
    }
    let mut reader = Reader::at(file, header.size.get());
    let mut solid = Reader::new(reader.read_counted("the solid")?);
    if solid.rest.starts_with(b"VPHY") && solid.read::<SolidHeader>("the solid's header")?.kind.get() != 0 {
        return Ok(None);
    }
    pieces(solid.rest, meters).map(Some)
}

fn pieces(surface: &[u8], meters: &Meters) -> Parsed<Vec<Polytope>> {
    let root = Reader::new(surface).read::<Surface>("the solid's header")?.root;
    let (mut stack, mut seen, mut starts) = (vec![i64::from(root.get())], HashSet::new(), BTreeSet::new());
    while let Some(at) = stack.pop() {
        require(seen.insert(at), "its tree of pieces has a loop")?;
        let branch: TreeNode = Reader::at(surface, at).read("a branch of its tree")?;
        if branch.right.get() == 0 {
            starts.insert(at + i64::from(branch.piece.get()));
        } else {
            stack.extend([at + size_of::<TreeNode>() as i64, at + i64::from(branch.right.get())]);
        }
    }
    // Pieces may share their bytes, so all are counted before any is built.
    for &start in &starts {
        let faces = Reader::at(surface, start).read::<Piece>("a piece")?.triangle_count.get().max(0) as usize;
        limits::CONVEX_FACES.check(faces)?;
        meters.faces.add(limits::solid_size(faces))?;
    }
    let mut pieces = Vec::new();
    for start in starts {
        if let Some(piece) = Polytope::around(&corners(surface, start)?) {
            limits::CONVEX_FACES.check(piece.face_indices().len())?;
            pieces.push(piece);
        }
    }
    Ok(pieces)
}

fn corners(surface: &[u8], start: i64) -> Parsed<Vec<Vec3>> {
    let mut reader = Reader::at(surface, start);
    let piece: Piece = reader.read("a piece")?;
    let triangles: &[Triangle] = reader.read_slice(piece.triangle_count.get(), "a piece's faces")?;
    // Pieces share one list of points, so the faces determine which points belong to this piece.
    let used: BTreeSet<u16> = triangles.iter().flat_map(|face| face.edges).map(|[point, _]| point.get()).collect();
    let corner = |index: u16| {
        let offset = start + i64::from(piece.points.get()) + i64::from(index) * POINT_SIZE;
        // The physics engine counts in metres, with Y pointing down.
        let DVec3 { x, y, z } = Reader::at(surface, offset).read::<Vector>("a piece's corner")?.get();
        let corner = (DVec3::new(x, z, -y) / Units::Metres.inch()).as_vec3();
        require(is_in_range(corner), "a piece's corner is corrupt").map(|()| corner)
    };
    used.into_iter().map(corner).collect()
}
