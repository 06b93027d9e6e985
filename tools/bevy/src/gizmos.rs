//! Draws graphs, routes and blockers.

use bevy::color::palettes::css;
use bevy::prelude::*;
use nodegraph::{BlockerShape, Draw, Link, Move, NodeId};

use crate::{NavWorld, NodegraphSystems};

/// The radius of a node's mark.
const NODE_RADIUS: f32 = 0.12;

/// Draws each level's graph, its followers' routes and its blockers. Change [`NavGizmos`] and [`RouteGizmos`]
/// in Bevy's `GizmoConfigStore` to choose which.
#[derive(Debug)]
pub struct NodegraphGizmosPlugin;

/// The gizmos for graphs and blockers.
#[derive(Debug, GizmoConfigGroup, Reflect)]
pub struct NavGizmos {
    /// The nodes and the links. A link through a shut gate is red, and so is a node that the hull cannot use.
    pub graph: bool,
    /// The shapes that the [`Blocker`](crate::Blocker)s block.
    pub blockers: bool,
    /// The hull whose graph is drawn. `None` is the first.
    pub hull: Option<String>,
}

/// The gizmos for the rest of each follower's route. They show through walls, since a leg may pass under a hump.
#[derive(Debug, Default, GizmoConfigGroup, Reflect)]
pub struct RouteGizmos;

impl Default for NavGizmos {
    fn default() -> NavGizmos {
        NavGizmos { graph: true, blockers: true, hull: None }
    }
}

impl Plugin for NodegraphGizmosPlugin {
    fn build(&self, app: &mut App) {
        // The bias keeps a line that lies on a floor in front of that floor.
        app.insert_gizmo_config(NavGizmos::default(), GizmoConfig { depth_bias: -0.005, ..default() })
            .insert_gizmo_config(RouteGizmos, GizmoConfig { depth_bias: -1.0, ..default() })
            .add_systems(PostUpdate, (draw_graphs, draw_routes).after(NodegraphSystems));
    }
}

struct Painter<'a, 'w, 's> {
    gizmos: &'a mut Gizmos<'w, 's, NavGizmos>,
    level: &'a NavWorld,
}

impl Painter<'_, '_, '_> {
    fn line(&mut self, points: impl IntoIterator<Item = [f32; 3]>, colour: Srgba) {
        self.gizmos.linestrip(points.into_iter().map(|at| self.level.frame.to_world(at)), colour);
    }

    fn blocker(&mut self, shape: &BlockerShape) {
        let BlockerShape::Polygon { points, bottom, top } = shape else { return };
        let is_y_up = self.level.frame.up() == Vec3::Y;
        let corner = |[a, b]: [f32; 2], height: f32| if is_y_up { [a, height, b] } else { [a, b, height] };
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            self.line([corner(to, *bottom), corner(from, *bottom), corner(from, *top), corner(to, *top)], css::RED);
        }
    }
}

impl Draw for Painter<'_, '_, '_> {
    fn node(&mut self, _: NodeId, at: [f32; 3], usable: bool) {
        let colour = if usable { css::WHITE } else { css::RED };
        self.gizmos.sphere(self.level.frame.to_world(at), NODE_RADIUS, colour).resolution(8);
    }

    fn link(&mut self, link: Link<'_>, _: bool, points: &[[f32; 3]]) {
        let colour = match link.by {
            _ if link.gates.iter().any(|&gate| !self.level.world.is_open(gate)) => css::RED,
            Move::Walk => css::MEDIUM_SEA_GREEN,
            Move::Drop => css::DARK_ORANGE,
            Move::Jump => css::ROYAL_BLUE,
            Move::Fly | Move::Swim => css::DEEP_SKY_BLUE,
            _ => css::ORCHID,
        };
        self.line(points.iter().copied(), colour);
    }
}

fn draw_graphs(mut gizmos: Gizmos<NavGizmos>, levels: Query<&NavWorld>) {
    let (config, is_enabled) = (gizmos.config_ext, gizmos.config.enabled);
    for level in levels.iter().filter(|_| is_enabled) {
        let (graph, mut painter) = (level.world.graph(), Painter { gizmos: &mut gizmos, level });
        let hull = config.hull.as_ref().map_or(graph.hull_ids().next(), |name| graph.hull_named(name).ok());
        if let Some(hull) = hull.filter(|_| config.graph) {
            graph.draw(hull, &mut painter);
        }
        if config.blockers {
            level.blockers().for_each(|shape| painter.blocker(shape));
        }
    }
}

fn draw_routes(mut gizmos: Gizmos<RouteGizmos>, levels: Query<&NavWorld>) {
    let is_enabled = gizmos.config.enabled;
    for NavWorld { world, crowd, frame, .. } in levels.iter().filter(|_| is_enabled) {
        for follower in crowd.followers.values() {
            for (index, leg) in follower.legs().iter().enumerate() {
                let from = if index == 0 && leg.apex.is_none() { follower.progress(world).at } else { leg.from };
                let points = world.graph().line_of(from, leg.to, leg.apex);
                gizmos.linestrip(points.into_iter().map(|at| frame.to_world(at)), css::GOLD);
            }
        }
    }
}
