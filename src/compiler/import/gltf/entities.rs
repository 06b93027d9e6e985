//! Turns objects with the roles of teleporters, pads, lifts, ladders, buttons and markers into entities.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::layout::Surface;
use super::names::{self, Names};
use super::properties::Properties;
use super::roles::EntityRole;
use super::scene::Object;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Polytope;
use crate::base::wording;
use crate::compiler::import::names::UniqueNames;
use crate::compiler::schema::{Behaviour, EntitySpec, Extent, Located, Physics, Point, Push, Shape};
use crate::runtime::level::EntityKind;

pub(super) struct Entities<'a> {
    names: UniqueNames,
    /// Where each object is, under both its name and its label.
    places: HashMap<&'a str, Vec<DVec3>>,
    /// How many names and places have been compared.
    pub compared: usize,
}

impl<'a> Entities<'a> {
    pub fn new(objects: &'a [Object<'a>]) -> Entities<'a> {
        let mut places: HashMap<&str, Vec<DVec3>> = HashMap::new();
        for object in objects {
            for key in [object.name.as_str(), names::label(object)] {
                places.entry(key).or_default().push(object.pose.translation);
            }
        }
        Entities { names: UniqueNames::default(), places, compared: 0 }
    }

    /// Returns `None` if a property is missing or wrong. That has then been reported.
    pub fn read(
        &mut self,
        object: &Object<'_>,
        role: EntityRole,
        surfaces: Vec<Surface<'_>>,
        gates: &mut Names,
        properties: &mut Properties<'_>,
    ) -> Option<EntitySpec> {
        // A lift's platform, and the switch of anything that carries, take the entity's name.
        let label = if role.carries() { gates.assign(object) } else { names::label(object).to_owned() };
        let (hulls, mut gate, mut open) = (properties.list("hulls"), None, None);
        if role.carries() {
            (gate, open) = (properties.text("gate").map(|gate| gates.resolve(gate, object)), properties.flag("open"));
        }
        let opener = |kind, properties: &mut Properties<'_>| {
            let opens = properties.list("opens").into_iter().flatten().map(|gate| gates.resolve(gate, object));
            Behaviour::Opener { kind, opens: opens.collect() }
        };
        let behaviour = match role {
            EntityRole::Teleporter => {
                let to = self.place(object, "to", properties)?;
                Behaviour::Teleporter { to, landmark: None, velocity: [0.0; 3], physics: Physics::default() }
            }
            EntityRole::JumpPad => {
                let air_control = properties.number("air_control").unwrap_or(0.0);
                let physics = Physics { gravity: properties.number("gravity"), air_control };
                Behaviour::JumpPad { push: Push::Apex(self.place(object, "apex", properties)?), physics }
            }
            EntityRole::Lift => {
                let one_way = properties.flag("one_way").unwrap_or(false);
                Behaviour::Lift { rise: properties.required("rise", Properties::number)?, one_way, decks: None }
            }
            EntityRole::Ladder => Behaviour::Ladder,
            EntityRole::Button if properties.flag("shoot") == Some(true) => opener(EntityKind::Target, properties),
            EntityRole::Button => opener(EntityKind::Button, properties),
            EntityRole::Trigger => opener(EntityKind::Trigger, properties),
            // Each instance of a collection gives the same key.
            EntityRole::Key => Behaviour::Key { key: properties.text("key").or_else(|| Some(label.clone())) },
            EntityRole::Item => Behaviour::Item,
            EntityRole::Start => Behaviour::Start,
            EntityRole::Exit => Behaviour::Exit,
        };
        let origin = object.pose.translation.as_vec3().into();
        let extent = if role.has_shape() { Extent::Volume(volume(surfaces)) } else { Extent::Point(origin) };
        Some(EntitySpec { hulls, gate, open, ..EntitySpec::new(Some(self.names.claim(&label)), extent, behaviour) })
    }

    /// Returns where the object that a property names is. Of several, the nearest is the one in the same instance.
    fn place(&mut self, object: &Object<'_>, key: &'static str, properties: &mut Properties<'_>) -> Option<Point> {
        let name = properties.required(key, Properties::text)?;
        let Some(places) = self.places.get(name.as_str()) else {
            self.compared += 100 * self.places.len();
            let mut known = Vec::from_iter(self.places.keys().copied());
            known.sort_unstable();
            let similar = wording::nearest(&name, known).map(|known| format!("did you mean `{known}`?"));
            let warning =
                object.warning(format!("it is left out: its `{key}` is `{name}`, and no object is called that"));
            let help = similar.unwrap_or_else(|| "put an empty of that name there, and export it too".to_owned());
            properties.report(Diagnostic { code: Code::BrokenEntity, ..warning }.with_help(help));
            return None;
        };
        self.compared += places.len();
        let distance = |at: &&DVec3| at.distance(object.pose.translation);
        places.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|at| at.as_vec3().into())
    }
}

/// Returns the convex hull of each object's faces.
fn volume(surfaces: Vec<Surface<'_>>) -> Vec<Located<Shape>> {
    /// In metres. A flat face is drawn out by this, downward and in no wall's plane.
    const THICKNESS: Vec3 = Vec3::new(0.013, -0.02, 0.007);
    /// An object with more corners than this is not tested for being flat.
    const MOST_FLAT_CORNERS: usize = 1024;
    let mut objects: Vec<(&Object<'_>, Vec<Vec3>)> = Vec::new();
    for surface in surfaces {
        match (surface.object, objects.last_mut()) {
            (object, Some((last, corners))) if last.index == object.index => {
                corners.extend(surface.into_faces().vertices)
            }
            (object, _) => objects.push((object, surface.into_faces().vertices)),
        }
    }
    let shape = |(object, mut corners): (&Object<'_>, Vec<Vec3>)| {
        if corners.len() <= MOST_FLAT_CORNERS && Polytope::around(&corners).is_none() {
            corners = corners.iter().flat_map(|&at| [at, at + THICKNESS]).collect();
        }
        let points = corners.into_iter().map(Into::into).collect();
        object.locate(Shape::Convex { points, name: None, yaw: 0.0, material: None })
    };
    objects.into_iter().map(shape).collect()
}
