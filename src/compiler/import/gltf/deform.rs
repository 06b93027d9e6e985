//! Computes a mesh's rest shape: it applies the morph targets at their default weights, then the skin.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DVec3};

use super::accessors::read;
use super::asset::Asset;
use super::document::{Node, Primitive};
use super::fault::Fault;

pub(super) struct Deformation<'a> {
    /// One for each morph target.
    weights: &'a [f64],
    /// For each joint, from the mesh's frame to the scene's.
    joints: Option<Vec<DAffine3>>,
}

impl<'a> Deformation<'a> {
    /// `poses` maps each node's index to its pose in the scene.
    pub fn of(asset: &'a Asset, node: &'a Node, poses: &HashMap<usize, DAffine3>) -> Result<Deformation<'a>, Fault> {
        let mesh = node.mesh.and_then(|mesh| asset.document.meshes.get(mesh));
        let weights = node.weights.as_deref().or(mesh.map(|mesh| &*mesh.weights)).unwrap_or_default();
        asset.meters.bytes.add(size_of_val(weights))?;
        Ok(Deformation { weights, joints: node.skin.map(|skin| joints(asset, skin, poses)).transpose()? })
    }

    pub fn is_identity(&self) -> bool {
        self.joints.is_none() && self.weights.iter().all(|&weight| weight == 0.0)
    }

    /// `attribute` reads a four-component vertex attribute of the primitive, by name.
    pub fn apply(
        &self,
        asset: &Asset,
        primitive: &Primitive,
        mut positions: Vec<f64>,
        attribute: impl Fn(&str) -> Result<Option<Vec<f64>>, Fault>,
    ) -> Result<Vec<f64>, Fault> {
        let count = positions.len() / 3;
        let require_all = |what: &str, found: usize| {
            if found == count { Ok(()) } else { Err(format!("it has {count} vertices, and {what} for {found}")) }
        };
        for (target, &weight) in primitive.targets.iter().zip(self.weights).filter(|(_, weight)| **weight != 0.0) {
            let Some(&accessor) = target.get("POSITION") else { continue };
            let offsets = read(asset, accessor, 3)?;
            require_all("a morph target", offsets.len() / 3)?;
            positions.iter_mut().zip(offsets).for_each(|(number, offset)| *number += weight * offset);
        }
        let Some(joints) = &self.joints else { return Ok(positions) };

        // Each vertex's weighted sum, and the sum of its weights.
        let mut sums = vec![(DVec3::ZERO, 0.0); count];
        for set in 0.. {
            let found = attribute(&format!("JOINTS_{set}"))?.zip(attribute(&format!("WEIGHTS_{set}"))?);
            let Some((indices, weights)) = found else { break };
            require_all("joints", indices.len() / 4).and(require_all("weights", weights.len() / 4))?;
            for (slot, (index, weight)) in indices.into_iter().zip(weights).enumerate() {
                if weight > 0.0 {
                    let lost = || format!("a vertex uses joint {index} of {}", joints.len());
                    let (joint, vertex) = (joints.get(index as usize).ok_or_else(lost)?, slot / 4);
                    sums[vertex].0 += joint.transform_point3(DVec3::from_slice(&positions[3 * vertex..])) * weight;
                    sums[vertex].1 += weight;
                }
            }
        }
        // Quantised weights do not add up to 1.
        for (at, (sum, weight)) in positions.as_chunks_mut().0.iter_mut().zip(sums).filter(|(_, sum)| sum.1 > 0.0) {
            *at = (sum / weight).to_array();
        }
        Ok(positions)
    }
}

fn joints(asset: &Asset, skin: usize, poses: &HashMap<usize, DAffine3>) -> Result<Vec<DAffine3>, Fault> {
    let skin = asset.document.skins.get(skin).ok_or(format!("there is no skin {skin}"))?;
    asset.meters.bytes.add(skin.joints.len() * size_of::<DAffine3>())?;
    let matrices = skin.inverse_bind_matrices.map(|accessor| read(asset, accessor, 16)).transpose()?;
    let joint = |(place, node): (usize, &usize)| {
        let pose = poses.get(node).ok_or_else(|| format!("its joint, node {node}, is not in the scene"))?;
        let Some(matrices) = &matrices else { return Ok(*pose) };
        let lost = || format!("its joint, node {node}, has no inverse bind matrix");
        Ok(*pose * DAffine3::from_mat4(DMat4::from_cols_array(matrices.as_chunks().0.get(place).ok_or_else(lost)?)))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}
