//! Finds the collision of Source's models: the mapper's stand-in, or else a file in the map's pakfile or the game.

mod files;
mod gameinfo;
mod missing;
mod phy;
mod search;
mod vpk;

use std::collections::BTreeMap;

use glam::{DAffine3, Vec3};

use super::bytes::{Parsed, Reader, Vector, require};
use super::names::normalize_name;
use super::{ImportRules, Inputs, Meters};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::{Bounds, Polytope};
use crate::compiler::limits::{self, Exceeded};
use crate::compiler::schema::{BuiltShape, Located, Material, Mesh, Shape, SourceRange};
use files::GameFiles;
pub(super) use missing::{MissingCollision, MissingKind};
pub(crate) use search::{GameFile, GameSearch};
pub(super) use vpk::directory_length;

/// Which of a model's shapes a prop collides with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Solidity {
    /// The axis-aligned box around its rotated bounds.
    Bounds,
    Model,
}

impl Solidity {
    /// Converts the `solid` key. Returns `None` if the prop is not solid.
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
    /// Each model's solids in its own frame, or `None` if it was not found.
    cache: BTreeMap<(String, Solidity), Option<Vec<BuiltShape>>>,
}

impl<'a> Models<'a> {
    /// Models are looked for in `pakfile`, then in the game of the map at `level`.
    pub fn new(rules: &'a ImportRules, level: &'a str, pakfile: &'a [u8]) -> Models<'a> {
        Models { rules, files: GameFiles::new(level, pakfile), cache: BTreeMap::new() }
    }

    /// Returns the prop's solids in the map's frame, or `None` if its collision was not found.
    pub fn solids(
        &mut self,
        prop: &Prop,
        inputs: &mut Inputs,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Option<Vec<BuiltShape>>, Exceeded> {
        if let Some(stand_in) = self.rules.stand_in(&prop.model) {
            count(stand_in, &inputs.meters)?;
            return Ok(Some(stand_in.iter().map(|solid| transformed(solid, prop.pose)).collect()));
        }
        let key = (normalize_name(&prop.model), prop.solidity);
        let own = self.cache.entry(key).or_insert_with_key(|(model, solidity)| {
            load(&mut self.files, model, *solidity, inputs).unwrap_or_else(|error| {
                let help = "replace the file, or give the model a stand-in in a .ron map that imports this one";
                errors.push(error.help(help));
                Some(Vec::new())
            })
        });
        limits::FAULTS.check(errors.len())?;
        let Some(own) = own else { return Ok(None) };
        count(own, &inputs.meters)?;
        let solids = own.iter().map(|solid| match transformed(solid, prop.pose) {
            BuiltShape::Convex(turned) if prop.solidity == Solidity::Bounds => {
                BuiltShape::Convex(Polytope::cuboid(turned.bounds()))
            }
            turned => turned,
        });
        Ok(Some(solids.collect()))
    }
}

/// Adds one more copy of a model to the meters.
pub(super) fn count(solids: &[BuiltShape], meters: &Meters) -> Result<(), Exceeded> {
    meters.entries.add(solids.len())?;
    meters.faces.add(solids.iter().map(BuiltShape::size).sum::<usize>())
}

fn load(
    files: &mut GameFiles<'_>,
    model: &str,
    solidity: Solidity,
    inputs: &mut Inputs,
) -> Result<Option<Vec<BuiltShape>>, Diagnostic> {
    let Some(stem) = model.strip_suffix(".mdl") else { return Ok(None) };
    if solidity == Solidity::Bounds {
        let bounds = files.parse(model, inputs, hull_bounds)?;
        return Ok(bounds.map(|bounds| vec![BuiltShape::Convex(Polytope::cuboid(bounds))]));
    }
    let meters = inputs.meters.clone();
    match files.parse(&format!("{stem}.phy"), inputs, |file| phy::read(file, &meters))? {
        Some(pieces) => Ok(pieces.map(|pieces| pieces.into_iter().map(BuiltShape::Convex).collect())),
        // A model without a collision file is not solid in the game either.
        None => files.parse(model, inputs, |_| Ok(Vec::new())),
    }
}

/// Reads the collision box from the header of an `.mdl`.
fn hull_bounds(mdl: &[u8]) -> Parsed<Bounds> {
    const HULL_OFFSET: i32 = 104;
    require(mdl.starts_with(b"IDST"), "it is not a model: it does not start with IDST")?;
    let corners = Reader::at(mdl, HULL_OFFSET).read::<[Vector; 2]>("the header")?.map(|at| at.get().as_vec3());
    require(corners.iter().all(|at| at.is_finite()), "its bounds are corrupt")?;
    Ok(Bounds::of(corners))
}

pub(super) fn model_shapes(model: &str, solids: Vec<BuiltShape>, site: &SourceRange) -> Vec<Located<Shape>> {
    let shape = |form| Shape::Built { name: model.to_owned(), material: Material::Solid, form };
    solids.into_iter().map(|form| Located { value: shape(form), site: site.clone() }).collect()
}

pub(super) fn transformed(solid: &BuiltShape, pose: DAffine3) -> BuiltShape {
    let place = |at: Vec3| pose.transform_point3(at.as_dvec3()).as_vec3();
    match solid {
        BuiltShape::Convex(polytope) => BuiltShape::Convex(polytope.placed(place)),
        BuiltShape::Mesh(Mesh { vertices, triangles }) => BuiltShape::Mesh(Mesh {
            vertices: vertices.iter().copied().map(place).collect(),
            triangles: triangles.clone(),
        }),
    }
}
