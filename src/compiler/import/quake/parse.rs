//! Parses a `.map` into entities. No existing crate reads Quake 3's brushes and patches, or keeps positions.

use std::sync::Arc;

use super::primitive::{self, Primitive};
use super::tokens::{Tokens, unquoted};
use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::entities::keyvalues::Block;
use crate::compiler::schema::Source;

pub(super) struct RawEntity<'a> {
    /// Its index in the file, which editors can search for.
    pub number: usize,
    /// Its keys. The block's name is its opening brace.
    pub keys: Block<'a>,
    pub primitives: Vec<Primitive<'a>>,
}

const CUT_SHORT: &str = "is never closed: a brace is missing, or the file is cut short";

/// Fails only if braces or quotes do not match. An error inside a brush is stored in that brush.
pub(super) fn entities(source: &Arc<Source>) -> Result<Vec<RawEntity<'_>>, Diagnostic> {
    let (mut tokens, mut entities) = (Tokens(&source.text), Vec::new());
    while let Some(token) = tokens.next() {
        let error = |message| source.syntax_error(token, message);
        match token {
            "{" => entities.push(entity(source, &mut tokens, token, entities.len())?),
            "}" => return Err(error("this brace closes nothing")),
            "Version" | "iwmap" if entities.is_empty() => {
                return Err(error("this is a map for Doom 3, Quake 4 or Call of Duty, which are not read")
                    .help("save it in Quake 3's format, or export it as OBJ for `nodegraph init --over`"));
            }
            _ if token.starts_with("/*") => return Err(error("this comment is never closed")),
            _ => return Err(error("expected the `{` that opens an entity")),
        }
    }
    if entities.is_empty() {
        return Err(source.syntax_error(&source.text[..0], "this is not a Quake map: it has no entities"));
    }
    Ok(entities)
}

fn entity<'a>(
    source: &Arc<Source>,
    tokens: &mut Tokens<'a>,
    opening: &'a str,
    number: usize,
) -> Result<RawEntity<'a>, Diagnostic> {
    let (mut keys, mut primitives) = (Block { name: opening, ..Block::default() }, Vec::new());
    while let Some(token) = tokens.next() {
        match token {
            "}" => return Ok(RawEntity { number, keys, primitives }),
            "{" => primitives.push(primitive::read(token, &primitive_tokens(source, tokens, token, opening)?)),
            _ => {
                let value = tokens.next().unwrap_or_default();
                keys.pairs.push(pair(token, value).map_err(|message| source.syntax_error(token, message))?);
            }
        }
    }
    Err(source.syntax_error(opening, format!("this entity {CUT_SHORT}")))
}

fn pair<'a>(first: &'a str, second: &'a str) -> Result<(&'a str, &'a str), &'static str> {
    match (unquoted(first), unquoted(second)) {
        (Some(key), Some(value)) => Ok((key, value)),
        _ if first == "\"" || second == "\"" => Err("a quote on this line is never closed"),
        (Some(_), None) => Err("this key has no value in quotes"),
        (None, _) => Err("expected a key in quotes, a `{` that opens a brush, or a `}`"),
    }
}

/// Returns the tokens of a brush or a patch, without any braces. `opening` and `entity` are opening braces.
fn primitive_tokens<'a>(
    source: &Arc<Source>,
    tokens: &mut Tokens<'a>,
    opening: &str,
    entity: &str,
) -> Result<Vec<&'a str>, Diagnostic> {
    let (mut inside, mut is_nested) = (Vec::new(), false);
    for token in tokens {
        match token {
            // Only a keyword such as `brushDef` opens a further brace.
            "{" if inside.len() == 1 && !is_nested => is_nested = true,
            "{" => break,
            "}" if is_nested => is_nested = false,
            "}" => return Ok(inside),
            _ if inside.is_empty() && unquoted(token).is_some() => {
                return Err(source.syntax_error(entity, format!("this entity {CUT_SHORT}")));
            }
            _ => inside.push(token),
        }
    }
    Err(source.syntax_error(opening, format!("this brush {CUT_SHORT}")))
}
