//! Bodies, which followers step round, and blockers, which routes go round.

use bevy::prelude::*;
use nodegraph::{BlockerShape, Capsule, ChangeError};

use crate::tracked::{Pose, Tracked};
use crate::{Follower, MapFrame, NavError, NavWorld};

const OWNER: &str = "bevy";

/// An upright capsule that followers avoid and can chase, such as a player's. It is ignored on a [`Follower`].
#[derive(Clone, Component, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
pub struct Body {
    /// Half its width.
    pub radius: f32,
    /// From its feet to its top.
    pub height: f32,
    /// How far the entity's origin is above its feet.
    pub origin_height: f32,
}

impl Body {
    /// A body whose origin is at its feet.
    pub fn new(radius: f32, height: f32) -> Body {
        Body { radius, height, origin_height: 0.0 }
    }
}

impl Tracked for Body {
    // A follower has its own body, and would run from a second.
    type Filter = Without<Follower>;

    fn apply(&self, level: &mut NavWorld, entity: Entity, pose: &Pose, _: bool) -> Result<(), NavError> {
        let [radius, height] = [self.radius, self.height].map(|length| level.frame.length_to_map(length));
        let capsule = Capsule::new(level.frame.below(pose.global.translation(), self.origin_height), radius, height);
        match level.bodies.get(&entity) {
            Some(&body) => level.world.set_body(body, capsule)?,
            None => _ = level.bodies.insert(entity, level.world.add_body(capsule)?),
        }
        Ok(())
    }

    fn remove(level: &mut NavWorld, entity: Entity) {
        level.bodies.remove(&entity).and_then(|body| level.world.remove_body(body).ok());
    }
}

/// An obstacle that routes go round. Like the mesh of the same shape, it is centred on its entity, and turns and scales
/// with it. A tilted one blocks the upright box that holds it.
#[derive(Clone, Component, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
pub enum Blocker {
    /// A box.
    Cuboid(Cuboid),
    /// A cylinder along the entity's Y axis.
    Cylinder(Cylinder),
}

impl Blocker {
    fn shape(self, frame: &MapFrame, transform: &GlobalTransform) -> BlockerShape {
        let half_size = match self {
            Blocker::Cuboid(cuboid) => cuboid.half_size,
            Blocker::Cylinder(Cylinder { radius, half_height }) => Vec3::new(radius, half_height, radius),
        };
        let edges =
            Vec3::AXES.map(|axis| frame.vector_to_map(transform.affine().transform_vector3(axis * 2.0 * half_size)));
        let extent = |direction: Vec3| edges.iter().map(|edge| edge.dot(direction).abs()).sum::<f32>();
        let (centre, up) = (Vec3::from(frame.to_map(transform.translation())), frame.up());
        let height = extent(up);
        if matches!(self, Blocker::Cylinder(_)) && edges[1].normalize().dot(up).abs() > 0.9999 {
            let radius = edges[0].length().max(edges[2].length()) / 2.0;
            return BlockerShape::Cylinder { base: (centre - up * height / 2.0).to_array(), radius, height };
        }
        let longer = |a: Vec3, b: Vec3| if a.length() < b.length() { b } else { a };
        let along = edges.iter().map(|edge| edge.reject_from(up)).fold(Vec3::ZERO, longer).normalize_or(Vec3::X);
        let side = up.cross(Vec3::X);
        let size = Vec3::X * extent(along) + side.abs() * extent(up.cross(along)) + up * height;
        BlockerShape::Box {
            centre: centre.to_array(),
            size: size.to_array(),
            yaw: ops::atan2(along.dot(side), along.x).to_degrees(),
        }
    }
}

impl Tracked for Blocker {
    type Filter = ();

    fn apply(&self, level: &mut NavWorld, entity: Entity, pose: &Pose, _: bool) -> Result<(), NavError> {
        let (id, shape, mut edit) = (entity.to_string(), self.shape(&level.frame, &pose.global), level.world.edit());
        match edit.update_blocker(OWNER, &id, Some(shape.clone()), None) {
            Err(ChangeError::UnknownBlocker(_)) => _ = edit.add_blocker(OWNER, Some(&id), shape, true)?,
            updated => updated?,
        }
        Ok(())
    }

    fn remove(level: &mut NavWorld, entity: Entity) {
        level.world.edit().remove_blocker(OWNER, &entity.to_string()).ok();
    }
}

#[cfg(feature = "gizmos")]
impl NavWorld {
    pub(crate) fn blockers(&self) -> impl Iterator<Item = &BlockerShape> {
        self.world.blockers(OWNER, &[]).into_iter().map(|blocker| &blocker.shape)
    }
}
