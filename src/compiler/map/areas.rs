//! Areas and roads, and the tags and data that nodes and links carry.

use glam::{Vec2, Vec3};

use super::{Loader, Placement};
use crate::base::collision::Tag;
use crate::base::geometry::Polytope;
use crate::compiler::limits;
use crate::compiler::schema::{AreaSpec, Built, Hurt, Located, Material, Point, Shape, SourceRange};
use crate::runtime::graph::Labels;
use crate::runtime::level::Area;

/// Inches.
const ROAD_WIDTH: f64 = 128.0;
const ROAD_COST: f32 = 0.5;

fn harm(kind: &str, name: Option<String>) -> Area {
    let tags = ["harm", kind].map(str::to_owned).into_iter().chain(name).collect();
    Area { tags, cost: 1.0, exclude: true, suggest: true }
}

impl Loader<'_> {
    pub(super) fn add_area(&mut self, Located { value: spec, site }: Located<AreaSpec>, placement: &Placement) {
        let (forms, area) = match spec {
            AreaSpec::Area { shape, tags, cost, exclude, suggest } => {
                let form = match shape {
                    Shape::Box { min, max, yaw, .. } => self.cuboid(min, max, yaw, &site, placement),
                    Shape::Convex { points, yaw, .. } => self.convex(&points, yaw, &site, placement),
                    Shape::Cylinder(spec) => self.cylinder(&spec, &site, placement).and_then(|mut forms| forms.pop()),
                    _ => self
                        .require(false, &site, "shape", "a Box, a Convex or a Cylinder, which have an inside")
                        .then_some(None)
                        .flatten(),
                };
                (Vec::from_iter(form), Area { tags, cost: cost.unwrap_or(1.0), exclude, suggest })
            }
            AreaSpec::Road { points, width, tags, cost } => (
                self.road(&points, width, &site, placement),
                Area { tags, cost: cost.unwrap_or(ROAD_COST), exclude: false, suggest: true },
            ),
        };
        self.require(area.is_valid(), &site, "cost", "more than 0, and finite");
        self.count_faces(&forms, &site);
        self.push_area(forms, area, &site);
    }

    /// Passes over any other material than lava and slime.
    pub(super) fn add_harmful_liquid(&mut self, material: Material, volumes: &[Polytope], site: &SourceRange) {
        let kind = match material {
            Material::Lava => "lava",
            Material::Slime => "slime",
            _ => return,
        };
        // The games test the point an inch above the feet, so a floor level with the surface is safe.
        let lowered = |at| at - Vec3::Z * self.frame.units.inch() as f32;
        let forms = Vec::from_iter(volumes.iter().map(|volume| Built::Convex(volume.placed(lowered))));
        self.push_area(forms, harm(kind, None), site);
    }

    pub(super) fn add_hurt(&mut self, Located { value: hurt, site }: Located<Hurt>, placement: &Placement) {
        let built = hurt.shapes.into_iter().filter_map(|shape| self.built(shape.value, &shape.site, placement));
        let forms = built.flat_map(|(.., forms)| forms).filter(|form| matches!(form, Built::Convex(_))).collect();
        self.hull_rules.triggers.push((self.areas.list.len() as u32, hurt.victims));
        self.push_area(forms, harm("hurt", hurt.name.map(|name| placement.name(&name))), &site);
    }

    fn push_area(&mut self, forms: Vec<Built>, area: Area, site: &SourceRange) {
        for form in forms {
            if self.require(
                matches!(&form, Built::Convex(solid) if solid.is_valid()),
                site,
                "shape",
                "within range once it is placed",
            ) {
                form.add_to(&mut self.areas.solids, Tag { owner: self.areas.list.len() as u32, opaque: false });
            }
        }
        self.areas.list.push(area);
    }

    /// One prism for each stretch, reaching half the width all round it, so that the stretches overlap at bends.
    fn road(&mut self, points: &[Point], width: Option<f32>, site: &SourceRange, placement: &Placement) -> Vec<Built> {
        let width = width.map_or((ROAD_WIDTH * self.frame.units.inch()) as f32, |width| placement.length(width));
        let is_sound = self.require_in_range(points.as_flattened(), site, "points")
            & self.require(points.len() >= 2, site, "points", "at least two")
            & (self.require_amount(Some(width), site, "width")
                && self.require(width > 0.0, site, "width", "more than 0"));
        // Each stretch is a box, of twelve triangles.
        let is_sound = is_sound && self.within(limits::FACES.check(12 * points.len()), site).is_some();
        let stretch = |ends: &[Point]| {
            let [from, to] = [ends[0], ends[1]].map(|end| placement.point(end));
            let along = (to - from).truncate().normalize_or(Vec2::X) * width / 2.0;
            let outline = [(from, -along), (to, along)]
                .map(|(end, out)| [out + along.perp(), out - along.perp()].map(|by| end + by.extend(0.0)));
            let corners: Vec<Vec3> = outline
                .as_flattened()
                .iter()
                .flat_map(|&at| [-0.5, 0.5].map(|share| at + Vec3::Z * width * share))
                .collect();
            Polytope::around(&corners).map(Built::Convex)
        };
        points.windows(2).filter(|_| is_sound).filter_map(stretch).collect()
    }

    pub(super) fn labels(&mut self, tags: Vec<String>, data: Option<serde_json::Value>, site: &SourceRange) -> Labels {
        // RON reads a bare word as nothing at all, and that must not pass in silence.
        fn is_whole(value: &serde_json::Value) -> bool {
            let mut parts = value
                .as_array()
                .into_iter()
                .flatten()
                .chain(value.as_object().into_iter().flat_map(|fields| fields.values()));
            !value.is_null() && parts.all(is_whole)
        }
        self.require(
            data.as_ref().is_none_or(is_whole),
            site,
            "data",
            "numbers, strings in quotes, booleans, lists and maps",
        );
        Labels { tags, data: data.map(|value| value.to_string()) }
    }
}
