//! Where a file's contents go in the map being compiled.

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3};

use crate::base::geometry::{Frame, Up, turn};
use crate::compiler::import::ImportRules;
use crate::compiler::schema::{Material, Point, SourceRange};

#[derive(Clone)]
pub(super) struct Placement {
    /// The file's own frame.
    pub frame: Frame,
    /// From that frame, made Z-up, to the outermost map's.
    pub transform: DAffine3,
    pub yaw: f32,
    /// Goes before the name of each node and gate.
    prefix: String,
    /// How much of the prefix each file round this one has, outermost first.
    outer_prefixes: Vec<usize>,
    /// Its id among the imports. Every copy of a prefab has the same.
    pub file: usize,
    /// The name and the material that an `Import` gave to all its solids.
    pub name: Option<String>,
    pub material: Option<Material>,
    pub rules: ImportRules,
    pub is_imported: bool,
    /// Whether it is a prefab, or something that one imports.
    pub is_in_prefab: bool,
    pub takes_nodes: bool,
    pub takes_links: bool,
    /// What the file that names this one scales it by.
    scale: f64,
}

/// How a mesh or an import was placed, for telling whether it should have been placed otherwise.
pub(crate) struct Fitting {
    pub path: String,
    pub site: SourceRange,
    pub up: Up,
    pub scale: f64,
    /// From its own frame, made Z-up.
    pub transform: DAffine3,
    /// Their ids.
    pub solids: Range<usize>,
}

impl Placement {
    pub fn root(frame: Frame) -> Placement {
        Placement {
            frame,
            transform: DAffine3::IDENTITY,
            yaw: 0.0,
            prefix: String::new(),
            outer_prefixes: Vec::new(),
            file: 0,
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

    /// For a file that this one scales, turns and then moves.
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

    /// For a shape that is turned about its own middle.
    pub fn turned_about(&self, centre: Point, yaw: f32) -> Placement {
        let (centre, rotation): (DVec3, _) = (self.frame.up.to_z_up(centre).as_dvec3(), turn(yaw.into()));
        let own = DAffine3::from_mat3_translation(rotation, centre - rotation * centre);
        Placement { transform: self.transform * own, ..self.clone() }
    }

    /// From the file's frame to the Z-up frame of the outermost map.
    pub fn point(&self, at: impl Into<Point>) -> Vec3 {
        self.transform.transform_point3(self.frame.up.to_z_up(at.into()).as_dvec3()).as_vec3()
    }

    pub fn fitting(&self, path: &str, site: &SourceRange, solids: Range<usize>) -> Fitting {
        Fitting {
            path: path.to_owned(),
            site: site.clone(),
            up: self.frame.up,
            scale: self.scale,
            transform: self.transform,
            solids,
        }
    }

    pub fn length(&self, length: f32) -> f32 {
        (f64::from(length) * self.transform.z_axis.z) as f32
    }

    /// A default that is given in inches, in the file's own units.
    pub fn inches(&self, count: f64) -> f32 {
        (count * self.frame.units.inch()) as f32
    }

    /// What refusals call a solid of this file.
    pub fn solid_name(&self, own: String) -> String {
        self.name.as_ref().map(|import| format!("{import}: {own}")).unwrap_or(own)
    }

    pub fn with_up(&self, up: Up) -> Frame {
        Frame { up, ..self.frame }
    }

    /// What goes before the names of its nodes and gates, or of its solids, whichever is longer.
    pub fn prefix_length(&self) -> usize {
        self.prefix.len().max(self.name.as_ref().map_or(0, String::len))
    }

    pub fn add_prefix(&mut self, own: &str) {
        self.outer_prefixes.push(self.prefix.len());
        self.prefix.push_str(own);
    }

    /// The name as this file would give it, and then as each file round it would, from the innermost.
    pub fn names_outwards(&self, name: &str) -> impl Iterator<Item = String> {
        let lengths = std::iter::once(self.prefix.len()).chain(self.outer_prefixes.iter().rev().copied());
        lengths.map(move |length| format!("{}{name}", &self.prefix[..length]))
    }

    pub fn name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }
}
