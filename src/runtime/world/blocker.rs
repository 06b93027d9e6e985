//! Blockers: vertical prisms that a game adds to the level in play.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::items::{Placed, fingerprint};
use super::{ChangeError, require};
use crate::base::geometry::{Bounds, Footprint, MAX_COORDINATE, Polytope, Units, Up, distance_to_segment, heading};

/// The number of sides of the prism that encloses a cylinder, and the most that a polygon may have.
const SIDES: usize = 16;

/// A blocker's shape, in the map's frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum BlockerShape {
    /// A box, turned about the up axis.
    Box {
        /// Its middle.
        centre: [f32; 3],
        /// Its whole size on each axis, before it is turned.
        size: [f32; 3],
        /// Degrees anticlockwise, seen from above.
        #[serde(default)]
        yaw: f32,
    },
    /// An upright cylinder.
    Cylinder {
        /// The middle of its bottom face.
        base: [f32; 3],
        /// Half its width.
        radius: f32,
        /// Its size along the up axis.
        height: f32,
    },
    /// A convex outline between two heights.
    Polygon {
        /// 3 to 16 corners in either order. Each has two horizontal coordinates: X and Y, or X and Z if Y is up.
        points: Vec<[f32; 2]>,
        /// The height of its bottom.
        bottom: f32,
        /// The height of its top.
        top: f32,
    },
}

/// An obstacle that a game has added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blocker {
    /// Unique among the blockers that one request can see.
    pub id: String,
    /// Only this owner may read, change or remove it.
    pub owner: String,
    /// A disabled blocker stops nothing.
    pub enabled: bool,
    /// Its shape, which is always a [`BlockerShape::Polygon`] here.
    pub shape: BlockerShape,
}

/// The limits on adding and changing blockers. Lengths are in the map's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// The most blockers of one owner, over all phases. The default is 1,024.
    #[serde(deserialize_with = "crate::base::whole::one")]
    pub per_owner: usize,
    /// The most blockers in total. The default is 4,096.
    #[serde(deserialize_with = "crate::base::whole::one")]
    pub total: usize,
    /// The minimum of each size, radius and height. The default is 0.01 m.
    pub min_size: f32,
    /// The maximum of each size, radius and height. The default is 10 km.
    pub max_size: f32,
    /// How far from zero a coordinate may be. The default is 100 km.
    pub max_coordinate: f32,
}

impl Limits {
    const NONE: Limits = Limits {
        per_owner: usize::MAX,
        total: usize::MAX,
        min_size: 0.0,
        max_size: f32::MAX,
        max_coordinate: f32::MAX,
    };

    pub(super) fn new(units: Units) -> Limits {
        let metres = |count: f64| (count * units.inch() / 0.0254) as f32;
        Limits {
            per_owner: 1024,
            total: 4096,
            min_size: metres(0.01),
            max_size: metres(1.0e4),
            max_coordinate: metres(1.0e5),
        }
    }

    pub(crate) fn check(self) -> Result<Limits, ChangeError> {
        let lengths = [self.min_size, self.max_size, self.max_coordinate];
        let is_sound = lengths.iter().all(|length| (0.0..f32::INFINITY).contains(length));
        require(is_sound, "a limit must be finite, and 0 or more").map(|()| self)
    }

    fn check_sizes(&self, sizes: &[f32]) -> Result<(), ChangeError> {
        let Limits { min_size, max_size, .. } = *self;
        // A size that is a difference of coordinates may be slightly too small, through rounding.
        match sizes.iter().find(|size| !(min_size * 0.999..=max_size).contains(*size) || **size <= 0.0) {
            Some(size) => Err(ChangeError::BadValue(format!("a size of {size} is not from {min_size} to {max_size}"))),
            None => Ok(()),
        }
    }

    fn check_coordinates(&self, coordinates: &[f32]) -> Result<(), ChangeError> {
        let most = self.max_coordinate.min(MAX_COORDINATE);
        match coordinates.iter().find(|value| !(-most..=most).contains(*value)) {
            Some(value) => Err(ChangeError::BadValue(format!("{value} is not within {most} of zero"))),
            None => Ok(()),
        }
    }
}

/// A validated blocker, with its geometry in the Z-up frame.
#[derive(Clone, Debug)]
pub(crate) struct PlacedBlocker {
    pub blocker: Blocker,
    /// Z-up, anticlockwise.
    pub outline: Vec<Vec2>,
    /// The radii of a circle inside the outline and of a circle around it. Both are centred on `bounds`.
    radii: [f32; 2],
    pub solid: Polytope,
    pub bounds: Bounds,
    pub fingerprint: u64,
}

impl Placed for PlacedBlocker {
    fn id(&self) -> &str {
        &self.blocker.id
    }

    fn active_bounds(&self) -> Option<Bounds> {
        self.blocker.enabled.then_some(self.bounds)
    }
}

impl PlacedBlocker {
    /// Pass no `limits` for a shape that was accepted before. The limits may have changed since, and rounding may have
    /// made the shape slightly concave.
    pub(super) fn new(blocker: Blocker, up: Up, limits: Option<&Limits>) -> Result<PlacedBlocker, ChangeError> {
        let (mut outline, [bottom, top]) = prism(&blocker.shape, up, limits)?;
        // The corners are what is stored and saved, so they must be in range too.
        outline.iter().try_for_each(|corner| Limits::NONE.check_coordinates(&[corner.x, corner.y, bottom, top]))?;
        if area(&outline) < 0.0 {
            outline.reverse();
        }
        let solid = Polytope::prism(&outline, [bottom, top]);
        let horizontal = |at: &Vec2| match (up, up.to_map_axes(at.extend(0.0))) {
            (Up::Z, [x, y, _]) | (Up::Y, [x, _, y]) => [x, y],
        };
        let shape = BlockerShape::Polygon { points: outline.iter().map(horizontal).collect(), bottom, top };
        let (bounds, centre) = (solid.bounds(), solid.bounds().centre().truncate());
        let inner =
            edges(&outline).map(|(a, b)| (b - a).normalize_or_zero().perp_dot(centre - a)).fold(f32::MAX, f32::min);
        let outer = outline.iter().map(|at| at.distance(centre)).fold(0.0, f32::max);
        let numbers = outline.iter().flat_map(|at| at.to_array()).chain([bottom, top]);
        let (fingerprint, blocker) = (fingerprint(("blocker", &blocker.id), numbers), Blocker { shape, ..blocker });
        Ok(PlacedBlocker { blocker, outline, radii: [inner, outer], bounds, solid, fingerprint })
    }

    /// Whether a footprint of that half-width crosses the outline on a straight move.
    pub fn meets_in_plan(&self, footprint: Footprint, half: f32, from: Vec2, to: Vec2) -> bool {
        // The two circles decide most moves. The rest need the separating-axis test.
        let distance = distance_to_segment(self.bounds.centre().truncate(), from, to);
        if distance > self.radii[1] + 1.5 * half || self.radii[0] > 0.0 && distance < self.radii[0] + half {
            return distance < self.radii[0] + half;
        }
        let (from, to) = (from.as_dvec2(), to.as_dvec2());
        let room = |normal: DVec2| normal.dot(to - from).min(0.0) - f64::from(half) * footprint.reach(normal);
        let is_behind = |normal: DVec2| self.outline.iter().all(|at| normal.dot(at.as_dvec2() - from) < room(normal));
        let is_outside = |(a, b): (Vec2, Vec2)| {
            let normal = -(b.as_dvec2() - a.as_dvec2()).perp();
            normal.dot(a.as_dvec2() - from) < room(normal)
        };
        let mut own_sides =
            std::iter::once((to - from).perp()).chain(footprint.axes().iter().map(|axis| axis.truncate()));
        !own_sides.any(|normal| is_behind(normal) || is_behind(-normal)) && !edges(&self.outline).any(is_outside)
    }
}

fn edges(outline: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

fn area(outline: &[Vec2]) -> f64 {
    let spoke = |at: Vec2| at.as_dvec2() - outline[0].as_dvec2();
    outline.windows(2).map(|edge| spoke(edge[0]).perp_dot(spoke(edge[1]))).sum::<f64>() / 2.0
}

/// The shape's Z-up outline, and its bottom and top.
fn prism(shape: &BlockerShape, up: Up, limits: Option<&Limits>) -> Result<(Vec<Vec2>, [f32; 2]), ChangeError> {
    let (is_new, limits) = (limits.is_some(), limits.unwrap_or(&Limits::NONE));
    match *shape {
        BlockerShape::Box { centre, size, yaw } => {
            limits.check_sizes(&size).and(limits.check_coordinates(&centre))?;
            require(yaw.is_finite(), "a yaw must be finite")?;
            let (centre, half, along) =
                (up.to_z_up(centre), up.to_z_up(size).abs() / 2.0, heading(yaw.into()).as_vec2());
            let corner = |signs| centre.truncate() + along.rotate(half.truncate() * Vec2::from(signs));
            let outline = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner);
            Ok((outline.to_vec(), [centre.z - half.z, centre.z + half.z]))
        }
        BlockerShape::Cylinder { base, radius, height } => {
            limits.check_sizes(&[radius, height]).and(limits.check_coordinates(&base))?;
            let (base, angle) = (up.to_z_up(base), 360.0 / SIDES as f64);
            let corner =
                |i| base.truncate() + (heading(angle * (i as f64 + 0.5)) / heading(angle / 2.0).x).as_vec2() * radius;
            Ok(((0..SIDES).map(corner).collect(), [base.z, base.z + height]))
        }
        BlockerShape::Polygon { ref points, bottom, top } => {
            let (count, is_allowed) = (points.len(), (3..=SIDES).contains(&points.len()));
            require(is_allowed, format_args!("a polygon has 3 to {SIDES} points, and this has {count}"))?;
            limits.check_coordinates(points.as_flattened()).and(limits.check_coordinates(&[bottom, top]))?;
            let outline: Vec<Vec2> =
                points.iter().map(|&[x, y]| Vec2::new(x, if up == Up::Y { -y } else { y })).collect();
            if !is_new {
                return Ok((outline, [bottom.min(top), top]));
            }
            let size = Bounds::of(outline.iter().map(|at| at.extend(0.0))).size();
            limits.check_sizes(&[size.x, size.y, top - bottom])?;
            // Every corner lies on the inner side of every edge, which also rules out a star.
            let (turn, slack) = (area(&outline), f64::from(size.length_squared()) * 1.0e-5);
            let bounds_all = |(a, b): (Vec2, Vec2)| {
                outline.iter().all(|at| (b - a).as_dvec2().perp_dot((*at - a).as_dvec2()) * turn.signum() >= -slack)
            };
            require(turn != 0.0 && edges(&outline).all(bounds_all), "the polygon is not convex, or has no area")?;
            Ok((outline, [bottom, top]))
        }
    }
}
