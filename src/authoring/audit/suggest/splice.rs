//! Adds nodes to a RON map. It only inserts text, so the mapper's comments, layout and encoding are kept.

use std::fmt;

use ron::value::RawValue;
use serde::de::{Deserializer, MapAccess, Visitor};

use super::Suggestion;

const INDENT: &str = "    ";

/// The bytes are not those of a RON map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the place for new nodes cannot be found: {0}")]
pub struct SpliceError(String);

/// The bytes of a RON map with these nodes after its own, each with its role as a comment.
pub fn add_nodes(map: &[u8], nodes: &[Suggestion]) -> Result<Vec<u8>, SpliceError> {
    let encoding = Encoding::of(map);
    let text = encoding.outline(map);
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
    let text = if line_end == "\r" { text.replace('\r', "\n") } else { text };

    let lines: Vec<String> = nodes.iter().map(|node| format!("{node}, // {}", node.role)).collect();
    let insertions = insertions(&text, &lines).map_err(|error| SpliceError(error.to_string()))?;
    let mut bytes = map.to_vec();
    for (offset, insertion) in insertions.into_iter().rev() {
        let at = offset * encoding.unit();
        bytes.splice(at..at, encoding.encode(&insertion.replace('\n', line_end)));
    }
    Ok(bytes)
}

#[derive(Clone, Copy)]
enum Encoding {
    /// UTF-8 or a code page.
    Bytes,
    Utf16 {
        big_endian: bool,
    },
}

impl Encoding {
    fn of(bytes: &[u8]) -> Encoding {
        match bytes {
            [0xff, 0xfe, ..] => Encoding::Utf16 { big_endian: false },
            [0xfe, 0xff, ..] => Encoding::Utf16 { big_endian: true },
            _ => Encoding::Bytes,
        }
    }

    fn unit(self) -> usize {
        if matches!(self, Encoding::Bytes) { 1 } else { 2 }
    }

    /// Returns one ASCII character for each code unit, so that offsets match. RON's syntax is all ASCII, so other units
    /// become `_`. A byte-order mark becomes form feeds, which are white space but not indentation.
    fn outline(self, bytes: &[u8]) -> String {
        let mark = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
        let ascii = |unit: &[u8]| match (self, unit) {
            (Encoding::Bytes, &[byte])
            | (Encoding::Utf16 { big_endian: true }, &[0, byte])
            | (Encoding::Utf16 { big_endian: false }, &[byte, 0])
                if byte.is_ascii() =>
            {
                char::from(byte)
            }
            _ => '_',
        };
        "\x0c".repeat(mark / self.unit()) + &String::from_iter(bytes[mark..].chunks(self.unit()).map(ascii))
    }

    fn encode(self, ascii: &str) -> Vec<u8> {
        match self {
            Encoding::Bytes => ascii.into(),
            Encoding::Utf16 { big_endian: true } => ascii.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf16 { big_endian: false } => ascii.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

/// Returns each insertion as an offset and a text, in order.
fn insertions(text: &str, lines: &[String]) -> ron::Result<Vec<(usize, String)>> {
    let mut reader = ron::Deserializer::from_str(text).map_err(|error| error.code)?;
    let fields = reader.deserialize_struct("Map", &[], Fields)?;
    let map = &text[..text.len() - reader.remainder().len()];
    let Some((_, nodes)) = fields.iter().find(|(name, _)| name == "nodes") else {
        let items = lines.iter().map(|line| format!("{INDENT}{line}"));
        let list: Vec<String> = ["nodes: [".to_owned()].into_iter().chain(items).chain(["],".to_owned()]).collect();
        return Ok(append(text, map, fields.last().map(|&(_, value)| value), &list));
    };
    let list = nodes.trim().get_ron();
    let items: Vec<&RawValue> = ron::from_str(list).map_err(|error| error.code)?;
    Ok(append(text, list, items.last().copied(), lines))
}

/// Puts lines at the end of `brackets`, after its `last` item. Both are slices of `text`.
fn append(text: &str, brackets: &str, last: Option<&RawValue>, lines: &[String]) -> Vec<(usize, String)> {
    let start_of = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let end_of = |part: &str| start_of(part) + part.len();
    let line_before = |offset: usize| text[..offset].rsplit('\n').next().unwrap_or_default();
    let indent_at = |offset: usize| {
        let line = line_before(offset);
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    };

    let close = end_of(brackets) - 1;
    let (outer, inner) = (indent_at(close), last.map(|last| indent_at(end_of(last.trim().get_ron()))));
    let deeper = || if outer.contains('\t') { format!("{outer}\t") } else { format!("{outer}{INDENT}") };
    let indent = inner.filter(|inner| inner.len() > outer.len()).map_or_else(deeper, str::to_owned);
    let block: String = lines.iter().map(|line| format!("{indent}{line}\n")).collect();

    // White space and comments may come before a comma, so use the parser to look for it.
    let separates = |tail: &str| ron::from_str::<Vec<u8>>(&format!("[0{tail}\n0]")).is_ok();
    let lacks_a_comma = last.filter(|last| !separates(&text[end_of(last.trim().get_ron())..close]));
    let comma = lacks_a_comma.map(|last| (end_of(last.trim().get_ron()), ",".to_owned()));
    let closes_its_own_line = line_before(close) == outer;
    let block = if closes_its_own_line { (close - outer.len(), block) } else { (close, format!("\n{block}{outer}")) };
    comma.into_iter().chain([block]).collect()
}

/// Reads a struct as its fields' names and texts.
struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a map")
    }

    fn visit_map<Access: MapAccess<'de>>(self, mut access: Access) -> Result<Self::Value, Access::Error> {
        std::iter::from_fn(|| access.next_entry().transpose()).collect()
    }
}
