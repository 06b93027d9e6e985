//! Parses Valve's KeyValues text: nested `name { "key" "value" }` blocks.
//!
//! The existing crates keep no positions, and diagnostics need line numbers. Every string here is a slice of the
//! source, so its address gives its position.

use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::bytes::{Malformed, Parsed, require};
use crate::compiler::limits::{self, Exceeded};
use crate::compiler::schema::Source;

#[derive(Default)]
pub(crate) struct Block<'a> {
    pub name: &'a str,
    pub pairs: Vec<(&'a str, &'a str)>,
    pub blocks: Vec<Block<'a>>,
}

impl<'a> Block<'a> {
    /// Returns the last value of a key, as the map compiler does. Keys and block names ignore case.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.pairs.iter().rev().find(|(found, _)| found.eq_ignore_ascii_case(key)).map(|&(_, value)| value)
    }

    pub fn children(&self, name: &str) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().filter(move |block| block.name.eq_ignore_ascii_case(name))
    }
}

/// Parses a value such as `(0 0 1) (0 1 1e-3)` or `[1 2 3]`. Returns `None` if any part is not a finite number.
pub(crate) fn numbers(value: &str) -> Option<Vec<f64>> {
    words(value).map(|word| word.parse().ok().filter(|number: &f64| number.is_finite())).collect()
}

/// Whether a value holds a NaN or an infinity, as any C library prints one: `nan`, `inf`, `-1.#IND`.
pub(crate) fn has_non_finite(value: &str) -> bool {
    words(value).any(|word| word.contains("1.#") || word.parse().is_ok_and(|number: f64| !number.is_finite()))
}

fn words(value: &str) -> impl Iterator<Item = &str> {
    value.split(|next: char| next.is_whitespace() || "()[]".contains(next)).filter(|word| !word.is_empty())
}

enum Token<'a> {
    Text(&'a str),
    Open(&'a str),
    Close(&'a str),
    Unclosed(&'a str),
    /// Such as `[$WIN32]`, without its brackets.
    Condition(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// A `.vmf`. Every block has a name, and a value never spans lines.
    Editor,
    /// The entity lump of a `.bsp`.
    Compiled,
    /// `gameinfo.txt`. A condition may follow a pair or the name of a block.
    Game,
}

fn next_token<'a>(rest: &mut &'a str, dialect: Dialect) -> Option<Token<'a>> {
    *rest = rest.trim_start_matches(|next: char| next.is_whitespace() || next == '\0');
    while rest.starts_with("//") {
        *rest = rest[rest.find('\n').unwrap_or(rest.len())..].trim_start();
    }
    if dialect == Dialect::Game
        && let Some((condition, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once([']', '\n']))
        && condition.contains('$')
    {
        *rest = after;
        return Some(Token::Condition(condition));
    }
    let ends_a_value = |next: char| next == '"' || next == '\n' && dialect == Dialect::Editor;
    let (token, length) = match rest.as_bytes().first()? {
        b'{' => (Token::Open(&rest[..1]), 1),
        b'}' => (Token::Close(&rest[..1]), 1),
        // There is no escaped quote.
        b'"' => match rest[1..].find(ends_a_value).filter(|&end| rest[1 + end..].starts_with('"')) {
            Some(end) => (Token::Text(&rest[1..=end]), end + 2),
            None => (Token::Unclosed(&rest[..1]), 1),
        },
        _ => {
            let end = rest.find(|next: char| next.is_whitespace() || "{}\"".contains(next)).unwrap_or(rest.len());
            (Token::Text(&rest[..end]), end)
        }
    };
    *rest = &rest[length..];
    Some(token)
}

/// Only console conditions are false, so that every machine gets the same result.
fn is_true(condition: &str) -> bool {
    let is_console = |term: &str| ["$X360", "$PS3", "$GAMECONSOLE"].contains(&term.trim().to_uppercase().as_str());
    !condition.split("||").all(is_console)
}

/// Parses the entities of a `.bsp`. There is at least one.
pub(in crate::compiler::import) fn parse_lump(text: &Arc<Source>) -> Parsed<Block<'_>> {
    let lump = parse(text, Dialect::Compiled).map_err(|error| {
        Malformed::new(format!("on line {} of its entities, {}", error.line.unwrap_or(1), error.message))
    })?;
    require(!lump.blocks.is_empty(), "it has no entities, not even the world").map(|()| lump)
}

/// Returns the whole file as one block without a name.
pub(crate) fn parse(source: &Arc<Source>, dialect: Dialect) -> Result<Block<'_>, Diagnostic> {
    let error = |at: &str, message: &str| Err(source.syntax_error(at, message));
    let (mut rest, mut key) = (source.text.as_str(), None);
    let (mut enclosing, mut block) = (Vec::new(), Block::default());
    while let Some(token) = next_token(&mut rest, dialect) {
        match (token, key.take()) {
            (Token::Unclosed(at), _) => return error(at, "this quote is never closed"),
            (Token::Condition(condition), name) if is_true(condition) => key = name,
            (Token::Condition(_), None) => _ = block.pairs.pop(),
            // Naming the next block after its false condition hides it from every lookup.
            (Token::Condition(condition), Some(_)) => key = Some(condition),
            (Token::Text(text), None) => key = Some(text),
            (Token::Text(value), Some(key)) => block.pairs.push((key, value)),
            (Token::Open(at), None) if dialect == Dialect::Editor => return error(at, "this block has no name"),
            (Token::Open(at), _) if limits::BLOCK_DEPTH.check(enclosing.len() + 1).is_err() => {
                return Err(Diagnostic::over_limit(&source.site(at).span(), Exceeded(limits::BLOCK_DEPTH)));
            }
            (Token::Open(at), name) => {
                let name = name.unwrap_or(at);
                enclosing.push(std::mem::replace(&mut block, Block { name, ..Block::default() }))
            }
            (Token::Close(_), Some(key)) => return error(key, "this key has no value"),
            (Token::Close(at), None) => {
                let Some(parent) = enclosing.pop() else { return error(at, "this brace closes nothing") };
                let child = std::mem::replace(&mut block, parent);
                block.blocks.push(child);
            }
        }
    }
    match key {
        _ if !enclosing.is_empty() => error(block.name, "this block is never closed: the file may be cut short"),
        Some(key) => error(key, "this key has no value"),
        None => Ok(block),
    }
}
