//! The collision of Source's models: the mapper's stand-in, or else what the map's pakfile or a game holds.

mod files;
mod gameinfo;
mod missing;
mod phy;
mod search;
mod vpk;

use std::collections::BTreeMap;

use glam::{DAffine3, Vec3};

use super::bytes::{Parsed, Reader, Vector, require};
use super::{ImportRules, Inputs, Meters};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Polytope};
use crate::compiler::limits::{self, Exceeded};
use crate::compiler::schema::{Built, Mesh};
use files::GameFiles;
pub(super) use missing::{Missing, Unread};
pub(crate) use search::{Found, GameSearch};
pub(super) use vpk::directory_length;

/// Which of a model's shapes a prop collides with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Solidity {
    /// The upright box round its turned bounds.
    Bounds,
    Model,
}

impl Solidity {
    /// From the `solid` key. `None` if the prop is not solid.
    pub fn of(key: i64) -> Option<Solidity> {
        match key {
            0 => None,
            2 => Some(Solidity::Bounds),
            _ => Some(Solidity::Model),
        }
    }
}

pub(super) struct Prop {
    pub model: String,
    /// From the model's frame to the map's.
    pub pose: DAffine3,
    pub solidity: Solidity,
}

pub(super) struct Models<'a> {
    rules: &'a ImportRules,
    files: GameFiles<'a>,
    /// Each in its own frame; `None` if it was not found.
    sought: BTreeMap<(String, Solidity), Option<Vec<Built>>>,
}

impl<'a> Models<'a> {
    pub fn new(rules: &'a ImportRules) -> Models<'a> {
        Models { rules, files: GameFiles::default(), sought: BTreeMap::new() }
    }

    /// Looks in the game that the map at `path` belongs to.
    pub fn of_level(mut self, path: &str) -> Models<'a> {
        self.files.level = path.to_owned();
        self
    }

    /// Looks first in the archive that the compiled map at `path` carries.
    pub fn with_pakfile(self, path: &'a str, pakfile: &'a [u8]) -> Models<'a> {
        Models { files: GameFiles::with_pakfile(path, pakfile), ..self }
    }

    /// The prop's solids in the map's frame, or `None` if its collision is not known.
    pub fn solids(
        &mut self,
        prop: &Prop,
        inputs: &mut Inputs,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Option<Vec<Built>>, Exceeded> {
        if let Some(stand_in) = self.rules.stand_in(&prop.model) {
            count(stand_in, &inputs.meters)?;
            return Ok(Some(stand_in.iter().map(|solid| placed(solid, prop.pose)).collect()));
        }
        let key = (normal_name(&prop.model), prop.solidity);
        let own = self.sought.entry(key).or_insert_with_key(|(model, solidity)| {
            load(&mut self.files, model, *solidity, inputs).unwrap_or_else(|error| {
                errors.push(
                    error.help("replace the file, or give the model a stand-in in a .ron map that imports this one"),
                );
                Some(Vec::new())
            })
        });
        limits::FAULTS.check(errors.len())?;
        let Some(own) = own else { return Ok(None) };
        count(own, &inputs.meters)?;
        let solids = own.iter().map(|solid| match placed(solid, prop.pose) {
            Built::Convex(turned) if prop.solidity == Solidity::Bounds => {
                Built::Convex(Polytope::cuboid(turned.bounds()))
            }
            turned => turned,
        });
        Ok(Some(solids.collect()))
    }
}

/// Games ignore letter case, and take either slash.
fn normal_name(name: &str) -> String {
    name.to_lowercase().replace('\\', "/")
}

/// Counts one more placing of a model.
pub(super) fn count(solids: &[Built], meters: &Meters) -> Result<(), Exceeded> {
    meters.entries.add(solids.len())?;
    meters.faces.add(solids.iter().map(Built::size).sum::<usize>())
}

fn load(
    files: &mut GameFiles<'_>,
    model: &str,
    solidity: Solidity,
    inputs: &mut Inputs,
) -> Result<Option<Vec<Built>>, Diagnostic> {
    let Some(stem) = model.strip_suffix(".mdl") else { return Ok(None) };
    if solidity == Solidity::Bounds {
        let bounds = files.parse(model, inputs, hull_bounds)?;
        return Ok(bounds.map(|bounds| vec![Built::Convex(Polytope::cuboid(bounds))]));
    }
    let meters = inputs.meters.clone();
    match files.parse(&format!("{stem}.phy"), inputs, |file| phy::read(file, &meters))? {
        Some(pieces) => Ok(pieces.map(|pieces| pieces.into_iter().map(Built::Convex).collect())),
        // A model without a collision file is not solid in the game either.
        None => files.parse(model, inputs, |_| Ok(Vec::new())),
    }
}

/// The box that the header of an `.mdl` gives for collision.
fn hull_bounds(mdl: &[u8]) -> Parsed<Bounds> {
    const HULL_OFFSET: i32 = 104;
    require(mdl.starts_with(b"IDST"), "it is not a model: it does not start with IDST")?;
    let corners = Reader::at(mdl, HULL_OFFSET).one::<[Vector; 2]>("the header")?.map(|at| at.get().as_vec3());
    require(corners.iter().all(|at| at.is_finite()), "its bounds are corrupt")?;
    Ok(Bounds::of(corners))
}

pub(super) fn placed(solid: &Built, pose: DAffine3) -> Built {
    let place = |at: Vec3| pose.transform_point3(at.as_dvec3()).as_vec3();
    match solid {
        Built::Convex(polytope) => Built::Convex(polytope.placed(place)),
        Built::Mesh(Mesh { vertices, triangles }) => {
            Built::Mesh(Mesh { vertices: vertices.iter().copied().map(place).collect(), triangles: triangles.clone() })
        }
    }
}
