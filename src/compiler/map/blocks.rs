//! Stairs, ramps, cylinders and rooms: from their numbers to solids.

use glam::Vec3;

use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, MAX_COORDINATE, Polytope, heading};
use crate::compiler::limits;
use crate::compiler::map::primitives::{self, Opening};
use crate::compiler::schema::{Built, CylinderSpec, Doorway, Point, RoomSpec, SlopeSpec, SourceRange};

// Inches.
const RISER: f64 = 8.0;
const WALL: f64 = 8.0;
const DOORWAY: [f64; 2] = [64.0, 112.0];

const SIDES: u32 = 16;

impl Loader<'_> {
    /// The Z-up box between two corners, with the placement that turns it about its middle.
    pub(super) fn block(
        &mut self,
        [min, max]: [Point; 2],
        yaw: f32,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<(Bounds, Placement)> {
        let is_finite = self.require_in_range(&min, site, "min")
            & self.require_in_range(&max, site, "max")
            & self.require_in_range(&[yaw], site, "yaw");
        let (low, high) = (Vec3::from(min), Vec3::from(max));
        (is_finite && self.require(low.cmple(high).all(), site, "max", "at least `min` on every axis")).then(|| {
            (
                Bounds::of([min, max].map(|corner| placement.frame.up.to_z_up(corner))),
                placement.turned_about(low.midpoint(high).into(), yaw),
            )
        })
    }

    /// A box that is flat on one axis is a sheet, which may be meant.
    pub(super) fn warn_if_faceless(&mut self, whole: Bounds, site: &SourceRange) {
        if whole.size().cmpeq(Vec3::ZERO).bitmask().count_ones() >= 2 {
            let warning = Diagnostic::warning(Code::BadShape, &site.span(), "this shape is only a line or a point");
            self.diagnostics.push(warning.help("make `max` more than `min` on at least two axes"));
        }
    }

    pub(super) fn require_size(&mut self, size: f32, site: &SourceRange, field: &str) -> bool {
        self.require(
            size > 0.0 && size <= MAX_COORDINATE,
            site,
            field,
            &format!("more than 0, and at most {MAX_COORDINATE}"),
        )
    }

    pub(super) fn stairs(&mut self, spec: &SlopeSpec, site: &SourceRange, placement: &Placement) -> Option<Vec<Built>> {
        let (whole, turned) = self.block([spec.min, spec.max], spec.yaw, site, placement)?;
        self.warn_if_faceless(whole, site);
        let steps = spec.steps.unwrap_or((whole.size().z / placement.inches(RISER) - 0.01).ceil().max(1.0) as u32);
        self.require((1..=limits::STEPS).contains(&steps), site, "steps", &format!("from 1 to {}", limits::STEPS))
            .then(|| turned.solids(primitives::stairs(whole, steps)))
    }

    pub(super) fn ramp(&mut self, spec: &SlopeSpec, site: &SourceRange, placement: &Placement) -> Option<Vec<Built>> {
        self.require(spec.steps.is_none(), site, "steps", "left out of a `Ramp`");
        let (whole, turned) = self.block([spec.min, spec.max], spec.yaw, site, placement)?;
        self.warn_if_faceless(whole, site);
        Some(turned.solids([primitives::ramp(whole)]))
    }

    pub(super) fn cylinder(
        &mut self,
        spec: &CylinderSpec,
        site: &SourceRange,
        placement: &Placement,
    ) -> Option<Vec<Built>> {
        let sides = spec.sides.unwrap_or(SIDES);
        let is_sound = self.require_in_range(&spec.base, site, "base")
            & self.require_in_range(&[spec.yaw], site, "yaw")
            & self.require_size(spec.radius, site, "radius")
            & self.require_size(spec.height, site, "height")
            & self.require(
                (3..=limits::CYLINDER_SIDES).contains(&sides),
                site,
                "sides",
                &format!("from 3 to {}", limits::CYLINDER_SIDES),
            );
        let solid = || primitives::cylinder(placement.frame.up.to_z_up(spec.base), spec.radius, spec.height, sides);
        is_sound.then(|| placement.turned_about(spec.base, spec.yaw).solids([solid()]))
    }

    pub(super) fn room(&mut self, spec: &RoomSpec, site: &SourceRange, placement: &Placement) -> Option<Vec<Built>> {
        let (space, turned) = self.block([spec.min, spec.max], spec.yaw, site, placement)?;
        self.within(limits::DOORWAYS.check(spec.doorways.len()), site)?;
        let thickness = spec.thickness.unwrap_or(placement.inches(WALL));
        let opening = |doorway: &Doorway| {
            let wall = heading(90.0 * f64::from(doorway.wall as u8)).as_vec2();
            let (along, half) =
                (usize::from(wall.x != 0.0), doorway.width.unwrap_or(placement.inches(DOORWAY[0])) / 2.0);
            let (middle, height) =
                (space.centre()[along] + doorway.offset, doorway.height.unwrap_or(placement.inches(DOORWAY[1])));
            let (length, size) = (space.size()[along], "more than 0, and at most");
            match () {
                () if !(half > 0.0 && 2.0 * half <= length) => {
                    Err(("width", format!("{size} its wall's {length}; it is {}", 2.0 * half)))
                }
                () if !(height > 0.0 && height <= MAX_COORDINATE) => {
                    Err(("height", format!("{size} {MAX_COORDINATE}")))
                }
                () if doorway.offset.abs() + half <= length / 2.0 => {
                    Ok(Opening { wall, span: [middle - half, middle + half], height })
                }
                () => {
                    Err(("offset", format!("within {} of zero, to keep the doorway in its wall", length / 2.0 - half)))
                }
            }
        };
        let (mut openings, mut is_sound) = (Vec::new(), self.require_size(thickness, site, "thickness"));
        for (index, doorway) in spec.doorways.iter().enumerate() {
            match opening(doorway) {
                Ok(opening) => openings.push(opening),
                Err((field, rule)) => {
                    is_sound &= self.require(false, &site.entries("doorways").nth(index)?, field, &rule)
                }
            }
        }
        is_sound.then(|| turned.solids(primitives::room(space, thickness, [spec.floor, spec.roof], &openings)))
    }
}

impl Placement {
    /// From the file's frame, made Z-up.
    fn solids(&self, solids: impl IntoIterator<Item = Polytope>) -> Vec<Built> {
        solids
            .into_iter()
            .map(|solid| Built::Convex(solid.placed(|at| self.transform.transform_point3(at.as_dvec3()).as_vec3())))
            .collect()
    }
}
