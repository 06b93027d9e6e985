//! Compresses a tile's solids without loss.
//!
//! Values of one kind are stored together, and coordinates are delta-encoded. This leaves long runs for LZ4.

#[cfg(feature = "compile")]
use std::collections::HashMap;

use glam::Vec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[cfg(feature = "compile")]
use super::SolidShape;
use super::{SolidSet, Tag};
use crate::base::geometry::Polytope;

/// LZ4's greatest compression ratio. A stored size that implies more means that the data is damaged.
const MAX_RATIO: usize = 256;

#[derive(Default, Serialize, Deserialize)]
struct Channels {
    /// The run-length encoded tags of the polytopes, and those of the triangles.
    runs: [Vec<(Tag, u32)>; 2],
    /// Each polytope's number of vertices, and its faces.
    shapes: Vec<(u32, Vec<Vec<u32>>)>,
    /// For each corner of a triangle, the number of vertices so far minus its index. So 0 means a new vertex.
    corners: Vec<u32>,
    /// The polytopes' vertices and then the triangles': by axis, by byte, then by vertex.
    vertices: Vec<u8>,
}

#[cfg(feature = "compile")]
pub(super) fn pack<'a>(solids: impl Iterator<Item = (Tag, SolidShape<'a>)>) -> Vec<u8> {
    let (mut channels, mut vertices, mut shared) = (Channels::default(), Vec::new(), Vec::new());
    let mut known = HashMap::with_hasher(rustc_hash::FxBuildHasher);
    for (tag, shape) in solids {
        let runs = &mut channels.runs[usize::from(matches!(shape, SolidShape::Triangle(_)))];
        match runs.last_mut() {
            Some((last, count)) if *last == tag => *count += 1,
            _ => runs.push((tag, 1)),
        }
        match shape {
            SolidShape::Convex(solid) => {
                channels.shapes.push((solid.vertices().len() as u32, solid.face_indices().to_vec()));
                vertices.extend(solid.vertices());
            }
            SolidShape::Triangle(corners) => channels.corners.extend(corners.map(|at| {
                let next = shared.len() as u32;
                let index = *known.entry(at.to_array().map(f32::to_bits)).or_insert(next);
                shared.extend((index == next).then_some(at));
                next - index
            })),
        }
    }
    vertices.append(&mut shared);
    channels.vertices = encode_vertices(&vertices);
    lz4_flex::compress_prepend_size(&postcard::to_stdvec(&channels).expect("channels are plain lists"))
}

/// Reads a value from postcard in LZ4. It refuses a size that the bytes cannot hold, before it takes that memory.
pub(crate) fn decompress<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (size, compressed) =
        lz4_flex::block::uncompressed_size(bytes).ok().filter(|(size, _)| size.div_ceil(MAX_RATIO) <= bytes.len())?;
    postcard::from_bytes(&lz4_flex::decompress(compressed, size).ok()?).ok()
}

/// The tile's content with every owner set to 0, for a hash that ignores renumbering.
pub(super) fn without_owners(bytes: &[u8]) -> Option<impl Serialize + use<>> {
    let mut channels = decompress::<Channels>(bytes)?;
    channels.runs.iter_mut().flatten().for_each(|(tag, _)| tag.owner = 0);
    Some(channels)
}

/// `None` if the bytes are not those of a tile.
pub(super) fn unpack(bytes: &[u8]) -> Option<SolidSet> {
    let channels = decompress::<Channels>(bytes)?;
    let [mut polytope_tags, mut triangle_tags] =
        channels.runs.map(|runs| runs.into_iter().flat_map(|(tag, count)| std::iter::repeat_n(tag, count as usize)));
    let (vertices, mut polytopes) = (decode_vertices(&channels.vertices), Vec::with_capacity(channels.shapes.len()));
    let mut rest = vertices.as_slice();
    for (count, faces) in channels.shapes {
        polytopes.push((polytope_tags.next()?, Polytope::new(rest.split_off(..count as usize)?.to_vec(), faces)));
    }
    let (mut next, mut triangles) = (0_u32, Vec::with_capacity(channels.corners.len() / 3));
    for corners in channels.corners.as_chunks::<3>().0 {
        let indices = corners.map(|back| {
            let index = next.wrapping_sub(back);
            next += u32::from(back == 0);
            index
        });
        triangles.push((triangle_tags.next()?, indices));
    }
    Some(SolidSet::from_parts(polytopes, rest.to_vec(), triangles))
}

#[cfg(feature = "compile")]
fn encode_vertices(vertices: &[Vec3]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(12 * vertices.len());
    for axis in 0..3 {
        let mut last = 0;
        let deltas = vertices
            .iter()
            .map(|at| at[axis].to_bits().wrapping_sub(std::mem::replace(&mut last, at[axis].to_bits())) as i32);
        // Zigzag encoding: a small delta of either sign has high bytes of zero.
        let deltas = Vec::from_iter(deltas.map(|delta| (delta << 1 ^ delta >> 31).to_le_bytes()));
        (0..4).for_each(|byte| bytes.extend(deltas.iter().map(|delta| delta[byte])));
    }
    bytes
}

fn decode_vertices(bytes: &[u8]) -> Vec<Vec3> {
    let (count, mut last) = (bytes.len() / 12, [0_u32; 3]);
    let vertex = |index: usize| {
        for (axis, bits) in last.iter_mut().enumerate() {
            let delta = u32::from_le_bytes(std::array::from_fn(|byte| bytes[(4 * axis + byte) * count + index]));
            *bits = bits.wrapping_add(delta >> 1 ^ (delta & 1).wrapping_neg());
        }
        Vec3::from(last.map(f32::from_bits))
    };
    (0..count).map(vertex).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::Bounds;

    #[test]
    fn every_bit_comes_back_and_damage_never_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point =
            || Vec3::from([(); 3].map(|()| (random.f32() - 0.5) * libm::powf(10.0, random.f32() * 14.0 - 7.0)));
        let (vertices, mut set) =
            (Vec::from_iter((0..60).map(|_| point()).chain([Vec3::splat(-0.0), Vec3::ZERO])), SolidSet::default());
        for owner in 0..9 {
            let tag = Tag { owner: owner / 2, opaque: owner % 3 == 0 };
            set.add_polytope(tag, Polytope::cuboid(Bounds::of([point(), point()])));
            set.add_mesh(tag, &vertices, &Vec::from_iter((0..50).map(|i| [i + owner, (7 * i + 1) % 62, 61 - i])));
        }
        let bits = |set: &SolidSet| Vec::from_iter(set.iter().map(|(tag, shape)| (tag, shape.fingerprint())));
        let mut bytes = pack(set.iter());
        assert_eq!(bits(&unpack(&bytes).unwrap()), bits(&set));
        for _ in 0..2000 {
            let (index, flip) = (random.usize(..bytes.len()), random.u8(1..));
            bytes[index] ^= flip;
            unpack(&bytes).filter(|set| set.is_valid(9)).iter().for_each(|set| drop(bits(set)));
            bytes[index] ^= flip;
        }
    }
}
