//! Converts between a map's units and axes and Bevy's world.

use bevy::math::Affine3A;
use bevy::prelude::*;
use nodegraph::{Graph, Units, Up};

use crate::NavError;

/// Where a map lies in Bevy's world. It is converted to metres with Y up, and then placed by its level's transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapFrame {
    to_world: Affine3A,
    to_map: Affine3A,
    up: Vec3,
}

impl MapFrame {
    pub(crate) fn new(graph: &Graph, level: &GlobalTransform) -> Result<MapFrame, NavError> {
        let (axes, up) = match graph.up() {
            Up::Y => (Mat3::IDENTITY, Vec3::Y),
            Up::Z => (Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y), Vec3::Z),
        };
        let metres = (Units::Metres.inch() / graph.units().inch()) as f32;
        let to_world = level.affine() * Affine3A::from_mat3(axes * metres);
        let to_map = to_world.inverse();
        let scale = level.scale().abs();
        let is_usable = to_map.is_finite() && scale.max_element() <= 1.001 * scale.min_element();
        is_usable.then_some(MapFrame { to_world, to_map, up }).ok_or(NavError::BadScale)
    }

    /// The map's position for a point in the world.
    pub fn to_map(&self, point: Vec3) -> [f32; 3] {
        self.to_map.transform_point3(point).to_array()
    }

    /// The point in the world for a map's position.
    pub fn to_world(&self, position: [f32; 3]) -> Vec3 {
        self.to_world.transform_point3(position.into())
    }

    /// The map's length for one in the world.
    pub fn length_to_map(&self, length: f32) -> f32 {
        length * self.to_map.x_axis.length()
    }

    pub(crate) fn vector_to_map(&self, vector: Vec3) -> Vec3 {
        self.to_map.transform_vector3(vector)
    }

    pub(crate) fn vector_to_world(&self, vector: impl Into<Vec3>) -> Vec3 {
        self.to_world.transform_vector3(vector.into())
    }

    /// The map's up axis, in the map.
    pub(crate) fn up(&self) -> Vec3 {
        self.up
    }

    /// The map's position that is a height in the world below a point.
    pub(crate) fn below(&self, point: Vec3, height: f32) -> [f32; 3] {
        (Vec3::from(self.to_map(point)) - self.up * self.length_to_map(height)).to_array()
    }
}
