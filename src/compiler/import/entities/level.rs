//! A Source level as it is gathered, entity by entity. A `.vmf` and its `.bsp` differ only in how they give brushes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::entity::Entity;
use super::movers::{self, Mover, Movers, Shapes, Start, Train};
use super::nodes::{self, Listed, Nodes};
use super::source::{self, Role};
use super::starts::player_start;
use super::tables;
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Polytope};
use crate::compiler::import::Inputs;
use crate::compiler::import::props::{Missing, Models, Prop, Solidity, Unread, placed};
use crate::compiler::limits::Exceeded;
use crate::compiler::schema::{Built, Hurt, Located, MapFile, Material, Shape, Source, SourceRange};
use crate::runtime::level::Victims;

/// The leaf of Half-Life 2's stock door, about its hinge.
const STOCK_DOOR: Bounds = Bounds { min: Vec3::new(-1.0, -1.0, -54.0), max: Vec3::new(1.0, 47.0, 54.0) };

/// A map, with what else the engine knows it by.
pub(crate) struct SourceLevel {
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
    movers: Movers,
    /// Each with the name of its filter.
    hurts: Vec<(Located<Hurt>, Option<String>)>,
    /// Whom each filter may pass, by its name.
    filters: HashMap<String, Victims>,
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
        LevelBuilder {
            map,
            inputs,
            diagnostics,
            models,
            nodes: Nodes::of_source(),
            missing: Missing::default(),
            movers: Movers::default(),
            hurts: Vec::new(),
            filters: HashMap::new(),
        }
    }

    /// Adds a player start, a node, a link, a prop, a filter or a stop of a path. Any other class is passed over.
    pub fn add_point_entity(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        self.map.starts.extend(player_start(entity, 0.0)?);
        match entity.class.as_str() {
            "info_node"
            | "info_node_air"
            | "info_node_climb"
            | "info_node_hint"
            | "info_node_air_hint"
            | "info_hint"
            | "info_node_marine_hint"
            | "info_marine_hint" => self.nodes.add_node(entity)?,
            "info_node_link" => self.nodes.add_link(entity),
            "info_node_link_controller" => self.map.links.push(nodes::controller(entity)?),
            "info_radial_link_controller" => self.map.links.extend(nodes::radial_controller(entity)?),
            class if class.starts_with("filter_") => {
                self.filters.extend(entity.name("targetname").zip(source::passed(entity)))
            }
            "prop_static" => {
                if let Some(prop) = prop_of(entity, "uniformscale")? {
                    let site = entity.site_of("model");
                    self.add_static_prop(&prop, site.clone())
                        .map_err(|why| Diagnostic::over_limit(&site.span(), why))?;
                }
            }
            _ if source::is_movable_prop(entity) => self.add_movable_prop(entity)?,
            _ => self.movers.note_stop(entity)?,
        }
        Ok(())
    }

    pub fn add_static_prop(&mut self, prop: &Prop, site: SourceRange) -> Result<(), Exceeded> {
        match self.models.solids(prop, self.inputs, self.diagnostics)? {
            Some(solids) => self.map.geometry.extend(prop_shapes(prop, solids, &site)),
            None => self.missing.add(Unread::StaticProp, &prop.model, site),
        }
        Ok(())
    }

    fn add_movable_prop(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        let is_solid = !matches!(source::role(entity), Role::Nothing);
        let Some(prop) = prop_of(entity, "modelscale")?.filter(|_| is_solid) else { return Ok(()) };
        let site = entity.site_of("model");
        let solids = self.models.solids(&prop, self.inputs, self.diagnostics);
        let solids = match solids.map_err(|why| Diagnostic::over_limit(&site.span(), why))? {
            Some(solids) => solids,
            None if source::is_prop_door(entity) => {
                self.missing.add(Unread::Door, &prop.model, site.clone());
                vec![placed(&Built::Convex(Polytope::cuboid(STOCK_DOOR)), prop.pose)]
            }
            None => {
                self.missing.add(Unread::MovableProp, &prop.model, site.clone());
                Vec::new()
            }
        };
        self.add_solids(entity, prop_shapes(&prop, solids, &site))
    }

    /// Adds a brush entity, given its shapes as they are drawn.
    pub fn add_brushes(&mut self, entity: &Entity<'_>, shapes: Shapes) -> Result<(), Diagnostic> {
        self.add_solids(entity, movers::moved(shapes, source::turn(entity)?))
    }

    fn add_solids(&mut self, entity: &Entity<'_>, mut shapes: Shapes) -> Result<(), Diagnostic> {
        let is_of = |shape: &Located<Shape>, holds: fn(Material) -> bool| matches!(shape.value, Shape::Built { material, .. } if holds(material));
        shapes.retain(|shape| is_of(shape, |material| material != Material::Passable));
        if shapes.is_empty() {
            return Ok(());
        }
        match source::role(entity) {
            Role::Nothing if entity.class.starts_with("func_water") => {
                self.map.geometry.extend(shapes.into_iter().filter(|shape| is_of(shape, Material::is_liquid)))
            }
            Role::Nothing => {}
            Role::Level => self.map.geometry.extend(shapes),
            Role::Hurt(victims) => {
                let hurt = Hurt { name: entity.name("targetname"), shapes, victims };
                self.hurts.push((entity.locate(hurt), entity.name("filtername")));
            }
            Role::Door => self.movers.add(entity.locate(source::door(entity, shapes)?)),
            Role::Lift => {
                self.movers.add_lift(entity, entity.name_or_id(), shapes, 8.0, entity.text("targetname").is_some())
            }
            Role::Train => {
                let train = match entity.class.as_str() {
                    "func_train" => Train::at_corner(entity, movers::bounds(&shapes).centre().as_dvec3()),
                    _ => Train::on_track(entity, entity.pose()?.translation, source::steers(entity), false),
                };
                let mover = Mover::new(entity.name_or_id(), Start::locked(false), shapes);
                self.movers.add_train(entity.locate(mover), train);
            }
            Role::Movable(start) => self.movers.add(entity.locate(Mover::new(entity.name_or_id(), start, shapes))),
        }
        Ok(())
    }

    pub fn finish(mut self, version: Option<i32>) -> SourceLevel {
        self.diagnostics.extend(self.missing.warning());
        let listed = self.nodes.finish(&mut self.map, self.diagnostics);
        self.movers.finish(&mut self.map);
        for (mut hurt, filter) in self.hurts {
            let passed = filter.and_then(|name| self.filters.get(&name).copied()).unwrap_or(Victims::ALL);
            let own = hurt.value.victims;
            if let Some(victims) = Victims::of(own.player && passed.player, own.monsters && passed.monsters) {
                hurt.value.victims = victims;
                self.map.hurts.push(hurt);
            }
        }
        SourceLevel { map: self.map, version, listed }
    }
}

/// `None` if it is not solid.
fn prop_of(entity: &Entity<'_>, scale_key: &str) -> Result<Option<Prop>, Diagnostic> {
    let Some(solidity) = entity.integer("solid").map_or(Some(Solidity::Model), Solidity::of) else { return Ok(None) };
    let scale = entity.number(scale_key).filter(|&scale| scale > 0.0).unwrap_or(1.0);
    let pose = entity.pose()? * DAffine3::from_scale(DVec3::splat(scale));
    Ok(Some(Prop { model: source::model(entity).unwrap_or_default(), pose, solidity }))
}

fn prop_shapes(prop: &Prop, solids: Vec<Built>, site: &SourceRange) -> Vec<Located<Shape>> {
    let shape = |form| Shape::Built { name: prop.model.clone(), material: Material::Solid, form };
    solids.into_iter().map(|form| Located { value: shape(form), site: site.clone() }).collect()
}
