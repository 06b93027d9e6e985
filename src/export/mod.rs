//! Dumps of a graph, for people and for other tools.

mod dot;
mod json;
mod palette;
mod plan;
mod svg;
mod text;

use crate::graph::{Graph, HullId};
use crate::route::Route;

/// The formats of a dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// Every node with its links, to read.
    Text,
    /// Everything, for a program.
    Json,
    /// For Graphviz.
    Dot,
    /// The graph over the level, seen from above.
    Svg,
}

/// What to dump.
#[derive(Clone, Copy, Debug)]
pub struct Dump<'a> {
    graph: &'a Graph,
    hull: Option<HullId>,
    route: Option<&'a Route>,
}

impl<'a> Dump<'a> {
    /// The whole graph. A picture shows the first hull.
    pub fn new(graph: &'a Graph) -> Dump<'a> {
        Dump { graph, hull: None, route: None }
    }

    /// Only this hull.
    pub fn hull(self, hull: impl Into<Option<HullId>>) -> Dump<'a> {
        Dump { hull: hull.into(), ..self }
    }

    /// A route to draw over a picture.
    pub fn route(self, route: impl Into<Option<&'a Route>>) -> Dump<'a> {
        Dump { route: route.into(), ..self }
    }

    /// The bytes of the dump.
    pub fn render(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Text => text::render(self).into_bytes(),
            Format::Json => json::render(self).into_bytes(),
            Format::Dot => dot::render(self).into_bytes(),
            Format::Svg => svg::render(self).into_bytes(),
        }
    }

    fn hulls(&self) -> impl Iterator<Item = HullId> {
        self.graph.hull_ids().filter(|&hull| self.hull.is_none_or(|only| only == hull))
    }

    fn pictured_hull(&self) -> HullId {
        self.hull.unwrap_or_default()
    }
}
