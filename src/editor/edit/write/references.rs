//! Keeps overrides, expectations, intents and patches pointing at a node that is renamed, moved or deleted.

use super::Writer;
use super::files::Address;
use super::nodes::write_point;
use crate::compiler::map::is_about_entities;
use crate::compiler::schema::{Group, Point, point, quoted};
use crate::editor::edit::EditError;
use crate::runtime::graph::NodeId;

/// The lists and fields that hold a node's name. A patch's `node` is not one: it is the name that an import gave.
const REFERENCES: [(&str, &[&str]); 4] =
    [("links", &["from", "to"]), ("patch", &["from", "to"]), ("expect", &["from", "to"]), ("intended", &["at"])];

/// What takes the place of a node's name.
#[derive(Clone, Copy)]
pub(super) enum Replacement<'a> {
    Name(&'a str),
    /// The node was here. An expectation keeps testing the place, and any other entry goes.
    Position(Point),
    /// The name may go only if nothing uses it.
    Refused,
}

impl Writer<'_> {
    /// Whether a file must be edited when the item at `changed` renames or removes a node. A patch takes care of the
    /// files that it imports.
    pub(super) fn must_follow(&self, file: usize, changed: Address) -> bool {
        changed.list != "patch" || !self.files.own[changed.file].imports.contains(&self.files.own[file].path)
    }

    pub(super) fn redirect(&mut self, name: &str, changed: Address, by: Replacement<'_>) -> Result<(), EditError> {
        let is_entity = self.snapshot.graph.entities().iter().any(|entity| entity.name == name);
        for (index, file) in self.files.own.iter().enumerate() {
            let Some(own) = file.placement.own_name(name).filter(|_| self.must_follow(index, changed)) else {
                continue;
            };
            for (list, fields) in REFERENCES {
                self.files.change_all(index, list, |item, layout| {
                    let names_it = |field: &&&str| item.get::<String>(field).is_some_and(|found| found == own);
                    let found = Vec::from_iter(fields.iter().filter(names_it));
                    if found.is_empty()
                        || is_entity && item.get("code").is_some_and(|code: String| is_about_entities(&code))
                    {
                        return Ok(true);
                    }
                    let value = match by {
                        Replacement::Name(new) => match file.placement.own_name(new) {
                            Some(new) => quoted(new),
                            None => {
                                refuse!("{} refers to `{name}`, and its prefix keeps it from naming `{new}`", file.path)
                            }
                        },
                        Replacement::Position(at) if list == "expect" => point(file.point(at)),
                        Replacement::Position(_) => return Ok(false),
                        Replacement::Refused => {
                            refuse!("`{name}` needs its name: `{list}` in {} refers to it", file.path)
                        }
                    };
                    found.into_iter().for_each(|field| item.set(field, value.clone(), layout));
                    Ok(list == "expect" || !has_one_end(item))
                })?;
            }
        }
        Ok(())
    }

    /// Moves or removes the intents that find a node by its position.
    pub(super) fn move_intents(&mut self, node: NodeId, to: Option<Point>) -> Result<(), EditError> {
        for intent in self.snapshot.details.notes.suppressions.iter().filter(|intent| intent.node == Some(node)) {
            let Some(address) = self.files.find(&intent.site, &["intended"])? else { continue };
            let file = &self.files.own[address.file];
            self.files.change(address, |item, layout| {
                let is_by_name = item.get::<String>("at").is_some();
                to.into_iter().filter(|_| !is_by_name).for_each(|to| write_point(item, "at", file, to, layout));
                Ok(is_by_name || to.is_some())
            })?;
        }
        Ok(())
    }
}

/// Whether an override's ends are the same node, as after a merge.
fn has_one_end(item: &Group) -> bool {
    item.get::<String>("from").is_some_and(|from| item.get("to") == Some(from))
}
