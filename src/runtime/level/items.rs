//! The plain data of a level: its settings, gates and areas, and the ids that refer to them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Entities, HullRules};
use crate::base::collision::{Region, SolidSet, Solids};
use crate::base::geometry::{Body, Frame, Hull, MAX_COORDINATE};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id as an index into the graph's list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use id;

id! {
    /// A hull's place in the map's list. The default is the first hull.
    HullId
}
id! {
    /// A gate's place in the order of their names.
    GateId
}
id! {
    /// One brush, shape or mesh of the level.
    SolidId
}

/// The part of a level that is not geometry. It is the first section of a graph file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub frame: Frame,
    pub settings: Settings,
    pub hulls: Vec<Hull>,
    /// Sorted by name.
    pub gates: Vec<Gate>,
    // A graph file stores these in separate sections.
    #[serde(skip)]
    pub hull_rules: HullRules,
    #[serde(skip)]
    pub entities: Entities,
}

/// The ranges that a map is compiled and routed with, in its units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// Nodes further apart than this are not tested for a link.
    pub link_range: f32,
    /// The same, where either end is in the air.
    pub air_link_range: f32,
    /// Positions further apart than this are joined through the graph, never directly.
    pub local_limit: f32,
    /// How far a point may fall to find its floor.
    pub settle_depth: f32,
    /// Whether links are left out when a path of shorter ones serves.
    pub prune: bool,
}

/// What first declared a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GateKind {
    /// A door or another solid that comes and goes.
    Movable,
    /// A volume that shuts every move through it.
    Controller,
    /// A gate on particular links.
    Switch,
    /// A bridge or a lift's deck, which is there while open.
    Platform,
}

/// A named thing that is open or shut at run time, with the state that it starts in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gate {
    /// Unique in its graph.
    pub name: String,
    /// What first declared it.
    pub kind: GateKind,
    /// An open gate admits everyone, free.
    pub open: bool,
    /// A shut gate that is not locked admits everyone, at its `cost`.
    pub locked: bool,
    /// The keys that pass while it is shut and locked.
    pub allow: Vec<String>,
    /// Reverses `allow`: admits only travellers that have none of those keys.
    pub invert: bool,
    /// What passing adds to a route while it is shut and not locked.
    pub cost: f32,
}

/// A volume that prices, tags or bans the travel inside it. A road is one too.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Area {
    pub tags: Vec<String>,
    /// The factor on the cost of travel.
    pub cost: f32,
    pub exclude: bool,
    /// Whether nodes may be suggested inside it.
    pub suggest: bool,
}

impl Area {
    /// Whether the area is banned to a traveller that is allowed these tags.
    pub fn bans(&self, allowed: &[String]) -> bool {
        self.exclude && !self.is_allowed(allowed)
    }

    pub fn is_allowed(&self, allowed: &[String]) -> bool {
        self.tags.iter().any(|tag| allowed.contains(tag))
    }

    pub fn is_valid(&self) -> bool {
        self.cost > 0.0 && self.cost.is_finite()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Areas {
    pub list: Vec<Area>,
    /// Each solid's owner is an index into `list`.
    pub solids: SolidSet,
}

impl Areas {
    /// Whether an area that `counts` lies within `half` of a line on each axis, seen from above.
    pub fn any_in_plan(&self, from: Vec3, to: Vec3, half: f32, counts: impl Fn(&Area) -> bool) -> bool {
        if self.solids.len() == 0 {
            return false;
        }
        let (height, mut found) = (2.0 * f64::from(MAX_COORDINATE), false);
        let column = Body { half: half.into(), below: height, above: height, ..Body::POINT };
        self.solids.visit(&Region::in_plan(from, to, half), &mut |solid| {
            found = found
                || counts(&self.list[solid.owner as usize]) && solid.overlap(&column, from.into(), to.into()).is_some();
        });
        found
    }
}
