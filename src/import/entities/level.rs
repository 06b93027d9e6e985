//! A Source level as it is gathered, entity by entity. A `.vmf` and its `.bsp` differ only in how they give brushes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::entity::Entity;
use super::nodes::{self, Listed, Nodes};
use super::tables::{self, Role};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Bounds, Polytope};
use crate::import::Inputs;
use crate::import::props::{Missing, Models, Prop, Solidity, Unread, placed};
use crate::limits::Exceeded;
use crate::schema::{Built, LinkSpec, Located, MapFile, Material, Movable, Shape, Site, Source};

/// The leaf of Half-Life 2's stock door, about its hinge.
const STOCK_DOOR: Bounds = Bounds { min: Vec3::new(-1.0, -1.0, -54.0), max: Vec3::new(1.0, 47.0, 54.0) };

/// A map, with what else the engine knows it by.
pub(crate) struct Level {
    pub map: MapFile,
    pub version: Option<i32>,
    /// The entities that the engine makes nodes of, in its order.
    pub listed: Vec<Listed>,
}

pub(crate) struct LevelBuilder<'a> {
    pub map: MapFile,
    pub inputs: &'a mut Inputs,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub missing: Missing,
    models: Models<'a>,
    nodes: Nodes,
}

impl<'a> LevelBuilder<'a> {
    pub fn new(
        source: &Arc<Source>,
        models: Models<'a>,
        inputs: &'a mut Inputs,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> LevelBuilder<'a> {
        let hulls = tables::hulls().map(|value| Located { value, site: source.start() }).collect();
        let map = MapFile { hulls, hulls_are_preset: true, ..MapFile::default() };
        let models = models.of_level(&source.path);
        LevelBuilder { map, inputs, diagnostics, models, nodes: Nodes::default(), missing: Missing::default() }
    }

    /// Adds a node, a link or a prop. Any other class is passed over.
    pub fn add_point_entity(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        match entity.class.as_str() {
            "info_node" | "info_node_air" | "info_node_climb" | "info_node_hint" | "info_node_air_hint"
            | "info_hint" => self.nodes.add_node(entity)?,
            "info_node_link" => self.nodes.add_link(entity),
            "info_node_link_controller" => self.map.links.push(nodes::controller(entity)?),
            "prop_static" => {
                if let Some(prop) = prop_of(entity, "uniformscale")? {
                    let site = entity.site_of("model");
                    self.add_static_prop(&prop, site.clone())
                        .map_err(|why| Diagnostic::over_limit(&site.span(), why))?;
                }
            }
            class if class == "prop_door_rotating" || tables::is_movable_prop(class) => {
                self.add_movable_prop(entity)?
            }
            _ => {}
        }
        Ok(())
    }

    pub fn add_static_prop(&mut self, prop: &Prop, site: Site) -> Result<(), Exceeded> {
        match self.models.solids(prop, self.inputs, self.diagnostics)? {
            Some(solids) => self.map.geometry.extend(prop_shapes(prop, solids, &site)),
            None => self.missing.add(Unread::StaticProp, &prop.model, site),
        }
        Ok(())
    }

    fn add_movable_prop(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let is_solid = !matches!(tables::role(entity), Role::Nothing);
        let Some(prop) = prop_of(entity, "modelscale")?.filter(|_| is_solid) else { return Ok(()) };
        let site = entity.site_of("model");
        let solids = self.models.solids(&prop, self.inputs, self.diagnostics);
        let solids = match solids.map_err(|why| Diagnostic::over_limit(&site.span(), why))? {
            Some(solids) => solids,
            None if entity.class == "prop_door_rotating" => {
                self.missing.add(Unread::Door, &prop.model, site.clone());
                vec![placed(&Built::Convex(Polytope::cuboid(STOCK_DOOR)), prop.pose)]
            }
            None => {
                self.missing.add(Unread::MovableProp, &prop.model, site.clone());
                Vec::new()
            }
        };
        if !solids.is_empty() {
            self.add_solids(entity, prop_shapes(&prop, solids, &site));
        }
        Ok(())
    }

    /// Adds an entity's shapes to the level, or as a gate, or not at all.
    pub fn add_solids(&mut self, entity: &Entity<'_>, mut shapes: Vec<Located<Shape>>) {
        match tables::role(entity) {
            Role::Nothing if entity.class.starts_with("func_water") => {
                shapes.retain(|shape| matches!(shape.value, Shape::Built { material: Material::Water, .. }));
                self.map.geometry.extend(shapes);
            }
            Role::Nothing => {}
            Role::Level => self.map.geometry.extend(shapes),
            Role::Movable(gate) => {
                let movable = Movable { name: entity.name_or_id(), shapes, gate, is_platform: false };
                self.map.movables.push(entity.locate(movable));
            }
        }
    }

    pub fn finish(mut self, version: Option<i32>) -> Level {
        self.diagnostics.extend(self.missing.warning());
        let listed = self.nodes.finish(&mut self.map, self.diagnostics);
        agree_on_gates(&mut self.map);
        Level { map: self.map, version, listed }
    }
}

/// `None` if it is not solid.
fn prop_of(entity: &Entity<'_>, scale_key: &str) -> Result<Option<Prop>, Diagnostic> {
    let Some(solidity) = entity.integer("solid").map_or(Some(Solidity::Model), Solidity::of) else { return Ok(None) };
    let scale = entity.number(scale_key).filter(|&scale| scale > 0.0).unwrap_or(1.0);
    let pose = entity.pose()? * DAffine3::from_scale(DVec3::splat(scale));
    Ok(Some(Prop { model: entity.text("model").unwrap_or_default(), pose, solidity }))
}

fn prop_shapes(prop: &Prop, solids: Vec<Built>, site: &Site) -> Vec<Located<Shape>> {
    let shape = |form| Shape::Built { name: prop.model.clone(), material: Material::Solid, form };
    solids.into_iter().map(|form| Located { value: shape(form), site: site.clone() }).collect()
}

/// Entities that share a name are one gate, which starts shut if any of them is, and locked if any shut one is.
pub(crate) fn agree_on_gates(map: &mut MapFile) {
    let movables = map
        .movables
        .iter_mut()
        .map(|Located { value, .. }| (&value.name, &mut value.gate.open, &mut value.gate.locked));
    let links = map.links.iter_mut().filter_map(|link| match &mut link.value {
        LinkSpec::Switch { name, open, locked, .. } | LinkSpec::Controller { name, open, locked, .. } => {
            Some((&*name, open, locked))
        }
        _ => None,
    });
    let declared: Vec<_> = movables.chain(links).collect();
    // Each gate's strictest state, as whether it is shut and then whether it is locked.
    let mut strictest: BTreeMap<&String, (bool, bool)> = BTreeMap::new();
    for (name, open, locked) in &declared {
        let known = strictest.entry(name).or_default();
        *known = (*known).max((**open == Some(false), **locked != Some(false)));
    }
    for (name, open, locked) in declared {
        (*open, *locked) = (Some(!strictest[name].0), Some(strictest[name].1));
    }
}
