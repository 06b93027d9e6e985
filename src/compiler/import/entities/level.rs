//! Builds a Source level from its entities. The `.vmf` and `.bsp` importers differ only in how they read brushes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::actors::Actors;
use super::entity::Entity;
use super::keyvalues::numbers;
use super::movers::{self, Body, Mover, Movers, Plat, Role, Shapes, Train};
use super::nodes::{self, EngineNode, Nodes};
use super::outputs::Proxies;
use super::starts::player_start;
use super::tables;
use super::{source, source_actors};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Polytope};
use crate::compiler::import::props::{
    MissingCollision, MissingKind, Models, Prop, Solidity, model_shapes, transformed,
};
use crate::compiler::import::{ImportRules, Inputs};
use crate::compiler::limits::Exceeded;
use crate::compiler::schema::{BuiltShape, HurtTrigger, Located, MapFile, Material, Shape, Source, SourceRange};
use crate::runtime::level::Characters;

/// The bounds of Half-Life 2's stock door, relative to its hinge.
const STOCK_DOOR: Bounds = Bounds { min: Vec3::new(-1.0, -1.0, -54.0), max: Vec3::new(1.0, 47.0, 54.0) };

/// A map, with the extra facts that an `.ain` must match.
pub(crate) struct SourceLevel {
    pub map: MapFile,
    pub version: Option<i32>,
    /// The entities that the engine turns into nodes, in its order.
    pub engine_nodes: Vec<EngineNode>,
}

pub(crate) struct LevelBuilder<'a> {
    pub map: MapFile,
    pub inputs: &'a mut Inputs,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub missing: MissingCollision,
    pub proxies: Proxies,
    models: Models<'a>,
    nodes: Nodes,
    movers: Movers,
    actors: Actors,
    /// Each `trigger_hurt`, with the name of its filter.
    hurt_triggers: Vec<(Located<HurtTrigger>, Option<String>)>,
    /// The victims that each filter lets through, by the filter's name.
    filters: HashMap<String, Characters>,
}

impl<'a> LevelBuilder<'a> {
    /// `pakfile` is the archive in a `.bsp`, and is empty for a `.vmf`.
    pub fn new(
        source: &'a Arc<Source>,
        pakfile: &'a [u8],
        rules: &'a ImportRules,
        inputs: &'a mut Inputs,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> LevelBuilder<'a> {
        LevelBuilder {
            map: tables::empty_map(&source.start()),
            inputs,
            diagnostics,
            models: Models::new(rules, &source.path, pakfile),
            nodes: Nodes::of_source(),
            missing: MissingCollision::default(),
            movers: Movers::default(),
            actors: Actors::default(),
            proxies: Proxies::default(),
            hurt_triggers: Vec::new(),
            filters: HashMap::new(),
        }
    }

    /// Adds an entity. `solids` are its brushes before any rotation, or `None` if it has none that collide.
    /// `volume` holds its brushes if its class is one of [`source_actors::VOLUMES`].
    pub fn add_entity(
        &mut self,
        entity: &Entity<'_>,
        solids: Option<Shapes>,
        volume: Shapes,
    ) -> Result<(), Diagnostic> {
        let body = match solids {
            Some(shapes) => self.add_solids(entity, movers::moved(shapes, source::rotation(entity)?))?,
            None if source::is_movable_prop(entity) => self.add_movable_prop(entity)?,
            None => self.add_point_entity(entity).map(|()| None)?,
        };
        let describe = |actor: &mut _| {
            let volume = if volume.is_empty() { volume } else { movers::moved(volume, source::rotation(entity)?) };
            source_actors::describe(entity, volume, &self.proxies, actor)
        };
        self.actors.add(entity, body, &self.inputs.meters, describe, |_| entity.made_up_name())
    }

    /// Notes that a player can climb these brushes, if they are the world's (`None`) or as fixed as it is.
    pub fn add_ladder_brushes(&mut self, owner: Option<&Entity<'_>>, brushes: Shapes) {
        if owner.is_none_or(|owner| matches!(source::role(owner), Role::Level)) {
            self.actors.ladders.brushes.extend(brushes);
        }
    }

    /// Adds a player start, node, link, static prop, ladder, filter or path stop. Other classes are ignored.
    fn add_point_entity(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        self.map.entities.extend(player_start(entity, 0.0)?);
        match entity.class.as_str() {
            "info_node"
            | "info_node_air"
            | "info_node_climb"
            | "info_node_hint"
            | "info_node_air_hint"
            | "info_hint"
            | "info_node_marine_hint"
            | "info_marine_hint" => self.nodes.add_node(entity, None)?,
            "info_node_link" => self.nodes.add_link(entity),
            "info_node_link_controller" => self.map.links.push(nodes::controller(entity)?),
            "info_radial_link_controller" => self.map.links.extend(nodes::radial_controller(entity)?),
            class if class.starts_with("filter_") => {
                self.filters.extend(entity.name("targetname").zip(source::filter_victims(entity)))
            }
            "prop_static" => {
                let Some(prop) = prop_of(entity, "uniformscale")? else { return Ok(()) };
                let site = entity.site_of("model");
                self.add_static_prop(&prop, site.clone()).map_err(|why| Diagnostic::over_limit(&site.span(), why))?;
            }
            "info_ladder" => self.actors.ladders.boxes.extend(ladder_bounds(entity).map(|it| entity.locate(it))),
            _ => self.movers.add_stop(entity)?,
        }
        Ok(())
    }

    pub fn add_static_prop(&mut self, prop: &Prop, site: SourceRange) -> Result<(), Exceeded> {
        match self.models.solids(prop, self.inputs, self.diagnostics)? {
            Some(solids) => self.map.geometry.extend(model_shapes(&prop.model, solids, &site)),
            None => self.missing.add(MissingKind::StaticProp, &prop.model, site),
        }
        Ok(())
    }

    fn add_movable_prop(&mut self, entity: &Entity<'_>) -> Result<Option<Body>, Diagnostic> {
        let is_solid = !matches!(source::role(entity), Role::Nothing);
        let Some(prop) = prop_of(entity, "modelscale")?.filter(|_| is_solid) else { return Ok(None) };
        let site = entity.site_of("model");
        let solids = self.models.solids(&prop, self.inputs, self.diagnostics);
        let solids = match solids.map_err(|why| Diagnostic::over_limit(&site.span(), why))? {
            Some(solids) => solids,
            None if source::is_prop_door(entity) => {
                self.missing.add(MissingKind::Door, &prop.model, site.clone());
                vec![transformed(&BuiltShape::Convex(Polytope::cuboid(STOCK_DOOR)), prop.pose)]
            }
            None => {
                self.missing.add(MissingKind::MovableProp, &prop.model, site.clone());
                Vec::new()
            }
        };
        self.add_solids(entity, model_shapes(&prop.model, solids, &site))
    }

    /// Returns the entity's part in a gate, if it has one.
    fn add_solids(&mut self, entity: &Entity<'_>, mut shapes: Shapes) -> Result<Option<Body>, Diagnostic> {
        shapes.retain(|shape| matches!(shape.value, Shape::Built { material, .. } if material != Material::Passable));
        if shapes.is_empty() {
            return Ok(None);
        }
        let mut body = None;
        match source::role(entity) {
            Role::Liquid => {
                shapes.retain(|shape| matches!(shape.value, Shape::Built { material, .. } if material.is_liquid()));
                self.map.geometry.extend(shapes)
            }
            Role::Nothing => {}
            Role::Level => self.map.geometry.extend(shapes),
            Role::HurtTrigger(victims) => {
                let hurt = HurtTrigger { name: entity.name("targetname"), shapes, victims };
                self.hurt_triggers.push((entity.locate(hurt), entity.name("filtername")));
            }
            Role::Door => body = Some(self.movers.add(entity.locate(source::door(entity, shapes)?))),
            Role::Lift => {
                const TOGGLES: u32 = 1;
                let is_at_top = entity.text("targetname").is_some();
                let plat = Plat { lip: 8.0, is_at_top, needs_firing: entity.has_flag(TOGGLES) };
                body = Some(self.movers.add_lift(entity, entity.name_or_id(), shapes, plat));
            }
            Role::Train => {
                let train = match entity.class.as_str() {
                    "func_train" => Train::at_corner(entity, movers::bounds(&shapes).centre().as_dvec3()),
                    _ => Train::on_track(entity, entity.pose()?.translation, source::steers(entity), false),
                };
                body = Some(self.movers.add_train(entity, entity.name_or_id(), shapes, train));
            }
            Role::Movable(start) => {
                body = Some(self.movers.add(entity.locate(Mover::new(entity.name_or_id(), start, shapes))))
            }
        }
        Ok(body)
    }

    pub fn finish(mut self, version: Option<i32>) -> SourceLevel {
        self.diagnostics.extend(self.missing.warning());
        let engine_nodes = self.nodes.finish(&mut self.map, self.diagnostics);
        self.movers.finish(&mut self.map);
        self.proxies.redirect(&mut self.actors.list);
        self.actors.finish(source_actors::RULES, &mut self.map, self.diagnostics);
        for (mut hurt, filter) in self.hurt_triggers {
            let passed = filter.and_then(|name| self.filters.get(&name).copied()).unwrap_or(Characters::ALL);
            let own = hurt.value.victims;
            if let Some(victims) = Characters::of(own.player && passed.player, own.monsters && passed.monsters) {
                hurt.value.victims = victims;
                self.map.hurt_triggers.push(hurt);
            }
        }
        SourceLevel { map: self.map, version, engine_nodes }
    }
}

/// The map compiler leaves an `info_ladder` with the bounds of each `func_ladder`.
fn ladder_bounds(entity: &Entity<'_>) -> Option<Bounds> {
    let corner = |name: &str| {
        let [x, y, z] =
            ["x", "y", "z"].map(|axis| numbers(entity.block.get(&format!("{name}.{axis}"))?)?.first().copied());
        Some(entity.scope.placement.transform_point3(DVec3::new(x?, y?, z?)).as_vec3())
    };
    Some(Bounds::of([corner("mins")?, corner("maxs")?]))
}

/// Returns `None` if the prop is not solid.
fn prop_of(entity: &Entity<'_>, scale_key: &str) -> Result<Option<Prop>, Diagnostic> {
    let Some(solidity) = entity.integer("solid").map_or(Some(Solidity::Model), Solidity::of) else { return Ok(None) };
    let pose = entity.scaled_pose(scale_key)?;
    Ok(Some(Prop { model: source::model(entity).unwrap_or_default(), pose, solidity }))
}
