//! Parses RON into a [`MapFile`]. Each item is parsed separately, so that one run reports every bad item with its line.

use std::sync::Arc;

use rayon::prelude::*;
use ron::error::{Error, Position, SpannedError};
use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;

use super::{GateSpec, Located, MapFile, Movable, Source};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::geometry::{Units, Up};
use crate::base::wording;
use crate::compiler::limits::{self, Exceeded};

const VERSION: u32 = 1;

/// The number of items in one parallel task.
const BATCH: usize = 512;

/// Only this many unknown fields get a line number, because finding each one scans the whole file.
const UNKNOWN_FIELDS_LOCATED: usize = 20;

const FIELDS: [&str; 14] = [
    "version", "units", "up", "settings", "hulls", "geometry", "patch", "movables", "nodes", "links", "areas",
    "entities", "expect", "intended",
];

/// The file split into items. Each item is an unparsed slice of the text.
#[derive(Default, Deserialize)]
#[serde(rename = "Map", default, bound(deserialize = "'de: 'a"))]
struct Outline<'a> {
    version: Option<&'a RawValue>,
    units: Units,
    up: Up,
    settings: Option<&'a RawValue>,
    hulls: Vec<&'a RawValue>,
    geometry: Vec<&'a RawValue>,
    patch: Vec<&'a RawValue>,
    movables: Vec<&'a RawValue>,
    nodes: Vec<&'a RawValue>,
    links: Vec<&'a RawValue>,
    areas: Vec<&'a RawValue>,
    entities: Vec<&'a RawValue>,
    expect: Vec<&'a RawValue>,
    intended: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename = "Preset")]
struct Preset(String);

#[derive(Deserialize)]
enum MovableItem<'a> {
    Movable(#[serde(borrow)] MovableOutline<'a>),
    Platform(#[serde(borrow)] MovableOutline<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MovableOutline<'a> {
    name: String,
    #[serde(default, borrow)]
    shapes: Vec<&'a RawValue>,
    open: Option<bool>,
    locked: Option<bool>,
    allow: Option<Vec<String>>,
    invert: Option<bool>,
    cost: Option<f32>,
}

/// Returns the items that could be parsed, or `None` if the file's outline or version is wrong.
pub(crate) fn parse(source: &Arc<Source>, diagnostics: &mut Vec<Diagnostic>) -> Option<MapFile> {
    let source = &source.with_forward_slashes();
    let mut parser = Parser { source, diagnostics };
    if source.text.trim().is_empty() {
        let empty = Diagnostic::error(Code::Syntax, &source.start().span(), "the file is empty");
        parser.diagnostics.push(empty.help("a map is `Map(geometry: [...], nodes: [...])`"));
        return None;
    }
    let outline = parser.outline()?;
    if let Some(version) =
        outline.version.and_then(|raw| parser.item::<f64>(raw)).filter(|found| found.value != f64::from(VERSION))
    {
        let message = format!("the map is version {}, and this nodegraph reads version {VERSION}", version.value);
        parser.diagnostics.push(Diagnostic::error(Code::BadValue, &version.site.span(), message));
        return None;
    }
    let movables: Vec<Located<MovableItem<'_>>> = parser.items(&outline.movables);
    let (presets, hulls): (Vec<_>, Vec<_>) =
        outline.hulls.iter().partition(|raw| raw.trim().get_ron().starts_with("Preset"));
    let movable = |Located { value, site }| {
        let is_platform = matches!(value, MovableItem::Platform(_));
        let (MovableItem::Movable(outline) | MovableItem::Platform(outline)) = value;
        let MovableOutline { name, shapes, open, locked, allow, invert, cost } = outline;
        let gate = GateSpec { open, locked, allow, invert, cost };
        Located { value: Movable { name, shapes: parser.items(&shapes), gate, is_platform }, site }
    };
    let mut map = MapFile {
        units: outline.units,
        up: outline.up,
        movables: movables.into_iter().map(movable).collect(),
        settings: outline.settings.and_then(|raw| parser.item(raw)),
        hulls: parser.items(&hulls),
        presets: parser
            .items(&presets)
            .into_iter()
            .map(|Located { value: Preset(name), site }| Located { value: name, site })
            .collect(),
        geometry: parser.items(&outline.geometry),
        patch: parser.items(&outline.patch),
        nodes: parser.items(&outline.nodes),
        links: parser.items(&outline.links),
        areas: parser.items(&outline.areas),
        expect: parser.items(&outline.expect),
        intended: parser.items(&outline.intended),
        ..MapFile::default()
    };
    for Located { value, site } in parser.items(&outline.entities) {
        if let Err(rule) = map.add_entity(value, site.clone()) {
            parser.diagnostics.push(Diagnostic::error(Code::BadValue, &site.span(), rule));
        }
    }
    Some(map)
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

pub(super) fn options() -> ron::Options {
    ron::Options::default()
        .with_recursion_limit(limits::RON_DEPTH.most as usize)
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

impl<'a> Parser<'a> {
    /// Reports and skips unknown top-level fields, so that they do not hide the errors in the items.
    fn outline(&mut self) -> Option<Outline<'a>> {
        let (source, mut unknown) = (self.source, Vec::new());
        let read = ron::Deserializer::from_str_with_options(&source.text, &options()).and_then(|mut reader| {
            let outline = serde_ignored::deserialize(&mut reader, |field| unknown.push(field.to_string()));
            outline.and_then(|outline| reader.end().map(|()| outline)).map_err(|error| reader.span_error(error))
        });
        for (index, field) in unknown.into_iter().enumerate().take(limits::FAULTS.most as usize + 1) {
            let name = || Span { width: field.chars().count() as u32, ..source.site(&source.text).field(&field) };
            let span = if index < UNKNOWN_FIELDS_LOCATED { name() } else { source.span() };
            let error = Diagnostic::error(Code::Syntax, &span, format!("unknown field `{field}`"));
            self.diagnostics.push(error.with_help(wording::suggest(&field, FIELDS)));
        }
        read.map_err(|error| self.diagnostics.push(diagnose(source, &source.text, &error))).ok()
    }

    fn items<'de, T: Deserialize<'de> + Send>(&mut self, raws: &[&'de RawValue]) -> Vec<Located<T>> {
        let source = self.source;
        let batch = |raws: &[&'de RawValue]| {
            let mut diagnostics = Vec::new();
            let mut parser = Parser { source, diagnostics: &mut diagnostics };
            (Vec::from_iter(raws.iter().filter_map(|raw| parser.item(raw))), diagnostics)
        };
        let mut items = Vec::new();
        // The list is parsed in rounds, so that parsing can stop early when there are too many errors.
        for round in raws.chunks(256 * BATCH) {
            if limits::FAULTS.check(self.diagnostics.len()).is_err() {
                break;
            }
            let (read, diagnostics): (Vec<_>, Vec<_>) = round.par_chunks(BATCH).map(batch).unzip();
            self.diagnostics.extend(diagnostics.into_iter().flatten());
            items.push(read);
        }
        items.into_iter().flatten().flatten().collect()
    }

    fn item<'de, T: Deserialize<'de>>(&mut self, raw: &'de RawValue) -> Option<Located<T>> {
        // `trim` parses the item again, so it is used only when a comment comes first.
        let text = raw.get_ron().trim_start();
        let text = if text.starts_with('/') { raw.trim().get_ron() } else { text };
        let read = options().from_str(text);
        let value = read.map_err(|error| self.diagnostics.push(diagnose(self.source, text, &error))).ok()?;
        Some(Located { value, site: self.source.site(text) })
    }
}

fn byte_offset(text: &str, Position { line, col }: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    text[start..].char_indices().nth(col.saturating_sub(1)).map_or(text.len(), |(at, _)| start + at)
}

/// Converts an error from parsing `text`, which is a slice of the source, to a diagnostic.
fn diagnose(source: &Arc<Source>, text: &str, error: &SpannedError) -> Diagnostic {
    let (start, end) = (byte_offset(text, error.span.start), byte_offset(text, error.span.end));
    let mut bad_text = text[start.min(end)..end].trim_start();
    let suggest = |found: &str, known: &[&'static str]| wording::suggest(found, known.iter().copied());
    let (message, hint) = match &error.code {
        Error::NoSuchStructField { found, expected, .. } => {
            (format!("unknown field `{found}`"), suggest(found, expected))
        }
        Error::NoSuchEnumVariant { found, expected, .. } => {
            (format!("unknown name `{found}`"), suggest(found, expected))
        }
        Error::ExpectedDifferentStructName { found, expected } => {
            (format!("expected `{expected}`, found `{found}`"), None)
        }
        Error::DuplicateStructField { field, .. } => (format!("the field `{field}` is given twice"), None),
        Error::ExceededRecursionLimit => {
            return Diagnostic::over_limit(&source.site(bad_text).span(), Exceeded(limits::RON_DEPTH));
        }
        Error::MissingStructField { field, .. } => {
            bad_text = text;
            (format!("the field `{field}` is missing"), None)
        }
        Error::ExpectedDifferentLength { found, .. } => {
            (format!("a point has 3 numbers, and this has {found}"), Some("write it as `(x, y, z)`".to_owned()))
        }
        other => {
            let hint = match other {
                Error::ExpectedString => Some("names and paths go in double quotes"),
                Error::ExpectedStructLike => Some("a point is `(x, y, z)`, and an item is `Name(field: value)`"),
                Error::ExpectedArray => Some("a list goes in square brackets"),
                Error::InvalidEscape(_) => Some(r"write a backslash in text as `\\`"),
                Error::ExpectedComma | Error::ExpectedStructLikeEnd | Error::ExpectedArrayEnd | Error::Eof => {
                    Some("look for a missing comma or bracket here or just before")
                }
                _ => None,
            };
            let mut message = other.to_string();
            if let Some(first) = message.get_mut(..1) {
                first.make_ascii_lowercase();
            }
            (message, hint.map(str::to_owned))
        }
    };
    if bad_text.is_empty() && end == text.len() {
        // At the end of the file, point at the last thing that was written.
        bad_text = &text[text.trim_end().len()..][..0];
    }
    Diagnostic::error(Code::Syntax, &source.site(bad_text).span(), message).with_help(hint)
}
