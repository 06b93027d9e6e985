//! Generates the solids of stairs, ramps, cylinders and rooms. All are Z-up. Stairs and ramps rise towards +X.

use glam::{Vec2, Vec3};

use crate::base::geometry::{Bounds, Polytope, heading};

pub(super) fn stairs(bounds: Bounds, steps: u32) -> Vec<Polytope> {
    let corner = |step: u32| bounds.min.lerp(bounds.max, step as f32 / steps as f32);
    let step = |index| Bounds { min: bounds.min.with_x(corner(index).x), max: bounds.max.with_z(corner(index + 1).z) };
    (0..steps).map(step).map(Polytope::cuboid).collect()
}

pub(super) fn ramp(bounds: Bounds) -> Polytope {
    let corners = bounds.corners();
    let faces = vec![vec![0, 2, 3, 1], vec![1, 3, 5, 4], vec![0, 4, 5, 2], vec![0, 1, 4], vec![2, 5, 3]];
    Polytope::new([0, 1, 2, 3, 5, 7].map(|corner| corners[corner]).to_vec(), faces)
}

/// Returns the prism that circumscribes the cylinder, with a flat side facing +X.
pub(super) fn cylinder(base: Vec3, radius: f32, height: f32, sides: u32) -> Polytope {
    let angle = 360.0 / f64::from(sides);
    let corner =
        |side| base.truncate() + (heading(angle * (f64::from(side) + 0.5)) / heading(angle / 2.0).x).as_vec2() * radius;
    Polytope::prism(&Vec::from_iter((0..sides).map(corner)), [base.z, base.z + height])
}

/// A gap in a wall, from the floor up.
pub(super) struct Opening {
    /// The wall's outward direction, along an axis.
    pub wall: Vec2,
    /// The gap's start and end coordinates along the wall.
    pub span: [f32; 2],
    pub height: f32,
}

/// Returns the walls around `space`, with an optional floor and roof.
pub(super) fn room(space: Bounds, thickness: f32, [floor, roof]: [bool; 2], openings: &[Opening]) -> Vec<Polytope> {
    let (shell, mut parts) = (space.grown(thickness), Vec::new());
    parts.extend(floor.then_some(Bounds { max: shell.max.with_z(space.min.z), ..shell }));
    parts.extend(roof.then_some(Bounds { min: shell.min.with_z(space.max.z), ..shell }));
    for wall in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let (across, along) = if wall.x == 0.0 { (1, 0) } else { (0, 1) };
        let mut bounds = Bounds { min: shell.min.with_z(space.min.z), max: shell.max.with_z(space.max.z) };
        if wall[across] > 0.0 {
            bounds.min[across] = space.max[across]
        } else {
            bounds.max[across] = space.min[across]
        }

        let in_wall = || openings.iter().filter(|opening| opening.wall == wall);
        let mut cuts =
            Vec::from_iter(in_wall().flat_map(|opening| opening.span).chain([bounds.min[along], bounds.max[along]]));
        cuts.sort_by(f32::total_cmp);
        for ends in cuts.windows(2) {
            let mut piece = bounds;
            (piece.min[along], piece.max[along]) = (ends[0], ends[1]);
            let gaps = in_wall().filter(|opening| opening.span[0] <= ends[0] && ends[1] <= opening.span[1]);
            piece.min.z += gaps.map(|opening| opening.height).fold(0.0, f32::max);
            parts.extend(piece.min.cmplt(piece.max).all().then_some(piece));
        }
    }
    parts.into_iter().map(Polytope::cuboid).collect()
}
