//! Flattens the scene's tree into a list of objects. "Object" is Blender's word, used because "node" means a waypoint.

use std::collections::HashSet;

use glam::DAffine3;

use super::asset::Asset;
use super::document::Node;
use super::fault::Fault;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::limits;
use crate::compiler::schema::{Located, SourceRange};

pub(super) struct Object<'a> {
    pub node: &'a Node,
    /// The node's index in the file.
    pub index: usize,
    pub name: String,
    pub site: &'a SourceRange,
    /// From its own frame to the scene's.
    pub pose: DAffine3,
    /// The parent's index in the list of objects, which is always lower.
    pub parent: Option<usize>,
}

impl Object<'_> {
    pub fn locate<T>(&self, value: T) -> Located<T> {
        Located { value, site: self.site.clone() }
    }

    pub fn error(&self, why: impl AsRef<str>) -> Diagnostic {
        Diagnostic::error(Code::BadValue, &self.site.span(), self.about(why.as_ref()))
    }

    pub fn fault_error(&self, fault: impl Into<Fault>) -> Diagnostic {
        let Fault { code, why } = fault.into();
        Diagnostic { code, ..self.error(why) }
    }

    pub fn warning(&self, why: impl AsRef<str>) -> Diagnostic {
        Diagnostic::warning(Code::BadValue, &self.site.span(), self.about(why.as_ref()))
    }

    fn about(&self, why: &str) -> String {
        format!("the object `{}`: {why}", self.name)
    }
}

/// Returns the objects of the default scene, depth first.
pub(super) fn objects(asset: &Asset) -> Result<Vec<Object<'_>>, Diagnostic> {
    let nodes = &asset.document.nodes;
    let mut pending: Vec<(usize, Option<usize>)> = roots(asset)?.into_iter().rev().map(|root| (root, None)).collect();
    let mut objects: Vec<Object<'_>> = Vec::new();
    let mut placed = vec![false; nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let above = parent.map(|parent| &objects[parent]);
        let Some(node) = nodes.get(index) else {
            return Err(match above {
                Some(above) => above.error(format!("its child, node {index}, is not in the file")),
                None => Diagnostic::error(Code::BadValue, &asset.whole, format!("node {index} is not in the file")),
            });
        };
        // Optimisers move a mesh into an unnamed child, so such a child takes its parent's name.
        let inherited = above.filter(|above| above.node.name.is_some()).map(|above| &above.name);
        let name = node.name.as_ref().filter(|name| !name.is_empty()).or(inherited);
        let name = name.cloned().unwrap_or_else(|| format!("object {index}"));
        limits::NAME.check(name.len()).map_err(|why| Diagnostic::over_limit(&asset.sites[index].span(), why))?;
        let pose = above.map_or(DAffine3::IDENTITY, |above| above.pose) * node.pose();
        let object = Object { node, index, name, site: &asset.sites[index], pose, parent };
        if std::mem::replace(&mut placed[index], true) {
            return Err(object.error("it has two parents, or is its own ancestor"));
        }
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(objects.len()))));
        objects.push(object);
    }
    Ok(objects)
}

/// A file without scenes is a library of parts, and all of them are imported.
fn roots(asset: &Asset) -> Result<Vec<usize>, Diagnostic> {
    let document = &asset.document;
    if document.scenes.is_empty() {
        let children: HashSet<&usize> = document.nodes.iter().flat_map(|node| &node.children).collect();
        return Ok((0..document.nodes.len()).filter(|index| !children.contains(index)).collect());
    }
    let missing = || Diagnostic::error(Code::BadValue, &asset.whole, format!("there is no scene {}", document.scene));
    Ok(document.scenes.get(document.scene).ok_or_else(missing)?.nodes.clone())
}
