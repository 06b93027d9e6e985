//! A Bevy plugin that moves characters along [nodegraph]'s waypoint graphs.
//!
//! Add [`NodegraphPlugin`], spawn a [`NavLevel`], and give a character a [`Follower`] and a [`Goal`].
//! Every position and length in a component is in Bevy's world, whatever the units and axes of the map.

mod asset;
mod events;
mod follower;
mod frame;
mod gate;
#[cfg(feature = "gizmos")]
mod gizmos;
mod goal;
mod level;
mod obstacle;
mod tracked;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

pub use asset::NavGraph;
pub use events::{Arrived, AtDoor, LinkBegan, LinkEnded, NavError, Refused, Stuck};
pub use follower::{Follower, Progress};
pub use frame::MapFrame;
pub use gate::{Gate, MovingGate};
#[cfg(feature = "gizmos")]
pub use gizmos::{NavGizmos, NodegraphGizmosPlugin, RouteGizmos};
pub use goal::Goal;
pub use level::{InLevel, NavLevel, NavWorld};
pub use nodegraph;
pub use nodegraph::{Activity, Move};
pub use obstacle::{Blocker, Body};

/// Loads graphs, keeps each level's world the same as the components, and moves the followers.
#[derive(Debug)]
pub struct NodegraphPlugin {
    schedule: InternedScheduleLabel,
}

/// The systems of [`NodegraphPlugin`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, SystemSet)]
pub struct NodegraphSystems;

impl NodegraphPlugin {
    /// Runs in that schedule, such as `FixedUpdate`. The default is `PostUpdate`.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> NodegraphPlugin {
        NodegraphPlugin { schedule: schedule.intern() }
    }
}

impl Default for NodegraphPlugin {
    fn default() -> NodegraphPlugin {
        NodegraphPlugin::in_schedule(PostUpdate)
    }
}

impl Plugin for NodegraphPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            level::load,
            tracked::sync::<Gate>,
            tracked::sync::<MovingGate>,
            tracked::sync::<Blocker>,
            tracked::sync::<Body>,
            tracked::sync::<Follower>,
            goal::give_orders,
            follower::step,
            follower::write_transforms,
            // Last, so that an observer sees this step's result, and may change the transform.
            events::report,
        );
        app.init_asset::<NavGraph>()
            .register_asset_loader(asset::GraphLoader)
            .configure_sets(self.schedule, NodegraphSystems.before(TransformSystems::Propagate))
            .add_systems(self.schedule, systems.chain().in_set(NodegraphSystems));
    }
}

/// Compiles the examples in the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/programming/bevy.md")]
struct Manual;
