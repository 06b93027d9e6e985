//! Adds nodes to a RON map. It only inserts text, so the mapper's comments, layout and encoding are kept.

use super::Suggestion;
use crate::compiler::schema::Document;

/// The bytes are not those of a RON map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the place for new nodes cannot be found: {0}")]
pub struct SpliceError(String);

/// The bytes of a RON map with these nodes after its own, each with its role as a comment.
pub fn add_nodes(map: &[u8], nodes: &[Suggestion]) -> Result<Vec<u8>, SpliceError> {
    let mut document = Document::read(map).map_err(SpliceError)?;
    for node in nodes {
        document.push("nodes", node, &node.role.to_string()).map_err(SpliceError)?;
    }
    Ok(document.into_bytes())
}
