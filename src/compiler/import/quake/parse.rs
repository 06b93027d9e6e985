//! The entities of a `.map`. No crate reads Quake 3's brushes and patches, or keeps positions.

use std::sync::Arc;

use super::primitive::{self, Primitive};
use super::tokens::{Tokens, unquoted};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compiler::import::entities::keyvalues::Block;
use crate::compiler::schema::Source;

/// An entity as it is written.
pub(super) struct RawEntity<'a> {
    /// Its place in the file, from 0, by which editors find it.
    pub number: usize,
    /// Its keys. The block's name is its opening brace.
    pub keys: Block<'a>,
    pub primitives: Vec<Primitive<'a>>,
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    tokens: Tokens<'a>,
}

const CUT_SHORT: &str = "is never closed: a brace is missing, or the file is cut short";

/// Fails only if braces or quotes do not match. A fault inside a brush stays with that brush.
pub(super) fn entities(source: &Arc<Source>) -> Result<Vec<RawEntity<'_>>, Diagnostic> {
    let mut parser = Parser { source, tokens: Tokens(&source.text) };
    let mut entities = Vec::new();
    while let Some(token) = parser.tokens.next() {
        match token {
            "{" => entities.push(parser.entity(token, entities.len())?),
            "}" => return Err(parser.error(token, "this brace closes nothing")),
            "Version" | "iwmap" if entities.is_empty() => {
                let error =
                    parser.error(token, "this is a map for Doom 3, Quake 4 or Call of Duty, which are not read");
                return Err(error.help("save it in Quake 3's format, or export it as OBJ for `nodegraph init --over`"));
            }
            _ if token.starts_with("/*") => return Err(parser.error(token, "this comment is never closed")),
            _ => return Err(parser.error(token, "expected the `{` that opens an entity")),
        }
    }
    if entities.is_empty() {
        return Err(parser.error(&source.text[..0], "this is not a Quake map: it has no entities"));
    }
    Ok(entities)
}

impl<'a> Parser<'a> {
    fn error(&self, at: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::Syntax, &self.source.site(at).span(), message)
    }

    fn entity(&mut self, opening: &'a str, number: usize) -> Result<RawEntity<'a>, Diagnostic> {
        let mut entity =
            RawEntity { number, keys: Block { name: opening, ..Block::default() }, primitives: Vec::new() };
        while let Some(token) = self.tokens.next() {
            match token {
                "}" => return Ok(entity),
                "{" => entity.primitives.push(primitive::read(token, &self.braced(token, opening)?)),
                _ => entity.keys.pairs.push(self.pair(token)?),
            }
        }
        Err(self.error(opening, format!("this entity {CUT_SHORT}")))
    }

    fn pair(&mut self, first: &'a str) -> Result<(&'a str, &'a str), Diagnostic> {
        let second = self.tokens.next().unwrap_or_default();
        match (unquoted(first), unquoted(second)) {
            (Some(key), Some(value)) => Ok((key, value)),
            _ if first == "\"" || second == "\"" => Err(self.error(first, "a quote on this line is never closed")),
            (Some(_), None) => Err(self.error(first, "this key has no value in quotes")),
            (None, _) => Err(self.error(first, "expected a key in quotes, a `{` that opens a brush, or a `}`")),
        }
    }

    /// The tokens of a brush or a patch, without any braces.
    fn braced(&mut self, opening: &'a str, entity: &'a str) -> Result<Vec<&'a str>, Diagnostic> {
        let (mut inside, mut is_nested) = (Vec::new(), false);
        while let Some(token) = self.tokens.next() {
            match token {
                // Only a keyword such as `brushDef` opens a further brace.
                "{" if inside.len() == 1 && !is_nested => is_nested = true,
                "{" => break,
                "}" if is_nested => is_nested = false,
                "}" => return Ok(inside),
                _ if inside.is_empty() && unquoted(token).is_some() => {
                    return Err(self.error(entity, format!("this entity {CUT_SHORT}")));
                }
                _ => inside.push(token),
            }
        }
        Err(self.error(opening, format!("this brush {CUT_SHORT}")))
    }
}
