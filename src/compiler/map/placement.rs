//! The transform, name prefix and options with which a file is added to the outermost map.

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3};

use crate::base::geometry::{Frame, Up, turn};
use crate::compiler::import::ImportRules;
use crate::compiler::schema::{Material, PlaceSpec, Point, SourceRange};

#[derive(Clone)]
pub(crate) struct Placement {
    /// The file's own frame.
    pub frame: Frame,
    /// The frame of the outermost map.
    pub map_frame: Frame,
    /// Transforms the file's coordinates to the outermost map's. Both are Z-up.
    pub transform: DAffine3,
    pub yaw: f32,
    /// The prefix for the name of each node and gate.
    prefix: String,
    /// The length of the prefix in each importing file, outermost first.
    outer_prefix_lengths: Vec<usize>,
    /// The id that `FileReader` gave the file. All copies of a prefab share it.
    pub file_id: usize,
    /// The name and the material that an `Import` gave to all its solids.
    pub name: Option<String>,
    pub material: Option<Material>,
    pub rules: ImportRules,
    pub is_imported: bool,
    /// Whether the file is a prefab, or is imported by a prefab.
    pub is_in_prefab: bool,
    pub takes_nodes: bool,
    pub takes_links: bool,
    /// The scale relative to the importing file.
    scale: f64,
}

/// Records how a mesh or an import was placed, so that the compiler can detect a wrong scale or up axis.
pub(crate) struct MeshPlacement {
    pub path: String,
    pub site: SourceRange,
    pub up: Up,
    pub scale: f64,
    /// See [`Placement::transform`].
    pub transform: DAffine3,
    /// The ids of its solids.
    pub solids: Range<usize>,
}

impl Placement {
    pub fn root(frame: Frame) -> Placement {
        Placement {
            frame,
            map_frame: frame,
            transform: DAffine3::IDENTITY,
            yaw: 0.0,
            prefix: String::new(),
            outer_prefix_lengths: Vec::new(),
            file_id: 0,
            name: None,
            material: None,
            rules: ImportRules::default(),
            is_imported: false,
            is_in_prefab: false,
            takes_nodes: true,
            takes_links: true,
            scale: 1.0,
        }
    }

    /// Returns the placement of an imported file, which is scaled, rotated and then translated.
    pub fn nested(&self, frame: Frame, scale: f64, yaw: f32, at: Point) -> Placement {
        let own = DAffine3::from_mat3_translation(turn(yaw.into()) * scale, self.frame.up.to_z_up(at).as_dvec3());
        Placement {
            frame,
            transform: self.transform * own,
            yaw: self.yaw + yaw,
            is_imported: true,
            scale,
            ..self.clone()
        }
    }

    /// Returns the placement of a shape that is rotated about `centre`.
    pub fn rotated_about(&self, centre: Point, yaw: f32) -> Placement {
        let (centre, rotation): (DVec3, _) = (self.frame.up.to_z_up(centre).as_dvec3(), turn(yaw.into()));
        let own = DAffine3::from_mat3_translation(rotation, centre - rotation * centre);
        Placement { transform: self.transform * own, ..self.clone() }
    }

    /// Transforms a point from the file's frame to the Z-up frame of the outermost map.
    pub fn point(&self, at: impl Into<Point>) -> Vec3 {
        self.transform.transform_point3(self.frame.up.to_z_up(at.into()).as_dvec3()).as_vec3()
    }

    /// Like [`Placement::point`], but returns the point in the outermost map's own axes.
    pub fn map_point(&self, at: Point) -> Point {
        self.map_frame.up.to_map_axes(self.point(at))
    }

    pub fn mesh(&self, path: &str, site: &SourceRange, solids: Range<usize>) -> MeshPlacement {
        let Placement { frame, scale, transform, .. } = *self;
        MeshPlacement { path: path.to_owned(), site: site.clone(), up: frame.up, scale, transform, solids }
    }

    /// Converts a length from the file's units to the outermost map's, with any scaling.
    pub fn length(&self, length: f32) -> f32 {
        (f64::from(length) * self.transform.z_axis.z) as f32
    }

    /// Converts inches to the file's units.
    pub fn inches(&self, count: f64) -> f32 {
        (count * self.frame.units.inch()) as f32
    }

    /// Converts inches to the outermost map's units.
    pub fn map_inches(&self, count: f64) -> f32 {
        (count * self.map_frame.units.inch()) as f32
    }

    /// Returns the name by which refusals refer to a solid of this file.
    pub fn solid_name(&self, own: String) -> String {
        self.name.as_ref().map(|import| format!("{import}: {own}")).unwrap_or(own)
    }

    /// Returns the length of the prefix for nodes and gates, or of the prefix for solids if that is longer.
    pub fn prefix_length(&self) -> usize {
        self.prefix.len().max(self.name.as_ref().map_or(0, String::len))
    }

    pub fn add_prefix(&mut self, own: &str) {
        self.outer_prefix_lengths.push(self.prefix.len());
        self.prefix.push_str(own);
    }

    /// Returns the name with this file's prefix, and then with each importing file's prefix, innermost first.
    pub fn names_outwards(&self, name: &str) -> impl Iterator<Item = String> {
        let lengths = std::iter::once(self.prefix.len()).chain(self.outer_prefix_lengths.iter().rev().copied());
        lengths.map(move |length| format!("{}{name}", &self.prefix[..length]))
    }

    /// Returns the name with this file's prefix.
    pub fn name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Returns the whole name of the node that a place names.
    pub fn name_in(&self, place: &PlaceSpec) -> Option<String> {
        match place {
            PlaceSpec::Name(name) => Some(self.name(name)),
            PlaceSpec::Renamed(name) => Some(name.clone()),
            PlaceSpec::Position(_) => None,
        }
    }

    /// The inverse of [`Placement::name`]. `None` if this file cannot write the name.
    #[cfg(feature = "navmesh")]
    pub fn own_name<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.prefix).filter(|own| !own.is_empty())
    }

    /// The inverse of [`Placement::map_point`].
    #[cfg(feature = "navmesh")]
    pub fn own_point(&self, at: Point) -> Point {
        let at = self.transform.inverse().transform_point3(self.map_frame.up.to_z_up(at).as_dvec3());
        self.frame.up.to_map_axes(at.as_vec3())
    }
}
