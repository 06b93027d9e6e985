//! Adapts a game's own collision to [`Solids`], so that probes can use it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::{Region, Solid, SolidShape, Solids};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Polytope, Up, is_in_range};

/// Supplies solids from a game's physics. See [`World::set_own_collision`](crate::World::set_own_collision).
///
/// ```
/// use nodegraph::{Gatherer, OwnCollision};
///
/// struct Triangles(Vec<[[f32; 3]; 3]>);
///
/// impl OwnCollision for Triangles {
///     fn gather(&self, _min: [f32; 3], _max: [f32; 3], found: &mut Gatherer<'_>) {
///         self.0.iter().for_each(|&corners| found.triangle(corners));
///     }
/// }
/// ```
pub trait OwnCollision: Send + Sync {
    /// Passes to `found` every solid that touches the box, including floors, in any order. Extra solids do no harm.
    fn gather(&self, min: [f32; 3], max: [f32; 3], found: &mut Gatherer<'_>);
}

/// A convex solid, made once and handed to many probes. Unlike triangles, it has an inside.
#[derive(Clone, Debug)]
pub struct Convex {
    z_up: Polytope,
    y_up: OnceLock<Polytope>,
}

impl Convex {
    /// The convex hull of the points. `None` if they lie on one line, or one is out of range.
    pub fn new(points: &[[f32; 3]]) -> Option<Convex> {
        let points = Vec::from_iter(points.iter().copied().map(Vec3::from));
        let z_up = points.iter().copied().all(is_in_range).then(|| Polytope::around(&points))??;
        Some(Convex { z_up, y_up: OnceLock::new() })
    }
}

/// Receives the solids for one probe, in the map's units and axes.
pub struct Gatherer<'a> {
    up: Up,
    region: &'a Region,
    found: &'a mut dyn FnMut(Solid<'_>),
}

impl Gatherer<'_> {
    /// Adds a triangle, which blocks from both sides. It is ignored if it has no area, or a corner is out of range.
    pub fn triangle(&mut self, corners: [[f32; 3]; 3]) {
        let corners @ [a, b, c] = corners.map(|at| self.up.to_z_up(at));
        if corners.into_iter().all(is_in_range) && (b - a).cross(c - a) != Vec3::ZERO {
            self.offer(SolidShape::Triangle(corners));
        }
    }

    /// Adds a brush, a box or any other convex solid.
    pub fn convex(&mut self, solid: &Convex) {
        let up = self.up;
        let turned = || solid.z_up.placed(|at| up.to_z_up(at.into()));
        self.offer(SolidShape::Convex(if up == Up::Z { &solid.z_up } else { solid.y_up.get_or_init(turned) }));
    }

    fn offer(&mut self, shape: SolidShape<'_>) {
        let Bounds { min, max } = shape.bounds();
        if self.region.touches(min, max) {
            (self.found)(Solid { owner: GameCollision::OWNER, shape });
        }
    }
}

impl fmt::Debug for Gatherer<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Gatherer").finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(crate) struct GameCollision {
    pub collision: Arc<dyn OwnCollision>,
    pub up: Up,
}

impl GameCollision {
    /// The owner of all the game's solids. The level's owners are below it, and the decks' are above it.
    pub const OWNER: u32 = (1 << 31) - 1;
}

impl Solids for GameCollision {
    fn visit(&self, region: &Region, found: &mut dyn FnMut(Solid<'_>)) {
        // A region may be infinite, which a physics engine would reject.
        let limit = Vec3::splat(MAX_COORDINATE);
        let corners =
            [region.bounds.min, region.bounds.max].map(|at| self.up.to_map_axes(at.clamp(-limit, limit)).into());
        let Bounds { min, max } = Bounds::of(corners);
        self.collision.gather(min.into(), max.into(), &mut Gatherer { up: self.up, region, found });
    }
}

impl fmt::Debug for GameCollision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("OwnCollision")
    }
}
