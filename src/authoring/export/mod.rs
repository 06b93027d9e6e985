//! Dumps of a graph, for people and for other tools.

pub mod ain;
mod dot;
mod floor;
mod gltf;
mod html;
mod json;
mod obj;
mod palette;
mod plan;
mod pointfile;
mod scene;
mod svg;
mod text;
mod triangles;
mod volumes;

#[cfg(feature = "watch")]
pub(crate) use html::live_page;
#[cfg(feature = "watch")]
pub(crate) use scene::Served;
#[cfg(feature = "navmesh")]
pub(crate) use scene::owner_of;

#[cfg(feature = "navmesh")]
use crate::authoring::audit::Coverage;
use crate::base::diagnostic::Diagnostic;
use crate::runtime::graph::Graph;
use crate::runtime::level::HullId;
use crate::runtime::route::Route;

/// The formats of a dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// The level and the graph in 3D, in one page that works offline.
    Html,
    /// For Blender: glTF as text.
    Gltf,
    /// For Blender: glTF as binary.
    Glb,
    /// The navmesh alone, as Wavefront OBJ.
    Obj,
    /// A route, or else the findings, as a line that Hammer and TrenchBroom load.
    Pointfile,
}

/// What to dump.
#[derive(Clone, Copy, Debug)]
pub struct Dump<'a> {
    graph: &'a Graph,
    hull: Option<HullId>,
    route: Option<&'a Route>,
    findings: &'a [Diagnostic],
    navmesh: &'a [Vec<[f32; 3]>],
    #[cfg(feature = "navmesh")]
    coverage: &'a [Coverage],
}

impl<'a> Dump<'a> {
    /// The whole graph. A picture shows the first hull.
    pub fn new(graph: &'a Graph) -> Dump<'a> {
        Dump {
            graph,
            hull: None,
            route: None,
            findings: graph.warnings(),
            navmesh: &[],
            #[cfg(feature = "navmesh")]
            coverage: &[],
        }
    }

    /// Limits the dump to this hull.
    pub fn hull(self, hull: impl Into<Option<HullId>>) -> Dump<'a> {
        Dump { hull: hull.into(), ..self }
    }

    /// A route to draw over a picture.
    pub fn route(self, route: impl Into<Option<&'a Route>>) -> Dump<'a> {
        Dump { route: route.into(), ..self }
    }

    /// The findings to show, instead of the warnings that the graph was built with.
    pub fn findings(self, findings: &'a [Diagnostic]) -> Dump<'a> {
        Dump { findings, ..self }
    }

    /// Convex polygons to write as OBJ, or to add to glTF.
    pub fn navmesh(self, polygons: &'a [Vec<[f32; 3]>]) -> Dump<'a> {
        Dump { navmesh: polygons, ..self }
    }

    /// The floor of some hulls, with its holes and detours, to paint in the viewer and the plan.
    #[cfg(feature = "navmesh")]
    pub fn coverage(self, coverage: &'a [Coverage]) -> Dump<'a> {
        Dump { coverage, ..self }
    }

    /// What the viewer draws, packed.
    #[cfg(feature = "watch")]
    pub(crate) fn scene(&self, served: &Served<'_>) -> Vec<u8> {
        scene::pack(self, Some(served))
    }

    /// The bytes of the dump.
    pub fn render(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Text => text::render(self).into_bytes(),
            Format::Json => json::render(self).into_bytes(),
            Format::Dot => dot::render(self).into_bytes(),
            Format::Svg => svg::render(self).into_bytes(),
            Format::Html => html::offline_page(&scene::pack(self, None), self.graph).into_bytes(),
            Format::Gltf => gltf::text(self),
            Format::Glb => gltf::binary(self),
            Format::Obj => obj::render(self).into_bytes(),
            Format::Pointfile => pointfile::render(self).into_bytes(),
        }
    }

    fn hulls(&self) -> impl Iterator<Item = HullId> {
        self.graph.hull_ids().filter(|&hull| self.hull.is_none_or(|only| only == hull))
    }

    fn pictured_hull(&self) -> HullId {
        self.hull.unwrap_or_default()
    }
}
