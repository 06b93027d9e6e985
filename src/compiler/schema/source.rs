//! Holds a map file's text, and finds the lines and columns of items and fields in it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::tokens::scan_ron;
use crate::base::diagnostic::Span;

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Falls back to Windows-1252, which Hammer writes.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let text = match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => text,
        _ => encoding_rs::WINDOWS_1252.decode(bytes).0,
    };
    // Old Mac tools end lines with a carriage return alone.
    if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") }
}

/// The number of bytes between the entries of [`Source::counts`].
const STRIDE: usize = 4096;

pub(crate) struct Source {
    /// Relative to the folder of the map being compiled.
    pub path: Arc<str>,
    /// Its index among the build's inputs.
    pub input: u32,
    pub text: String,
    line_starts: Vec<usize>,
    /// The number of characters before each multiple of [`STRIDE`] bytes. It makes columns fast on a very long line.
    counts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: &str, input: u32, text: String) -> Arc<Source> {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(Source { path: path.into(), input, text, line_starts, counts: OnceLock::new() })
    }

    /// Returns the source for a binary file, which has no lines.
    pub fn without_text(path: &str, input: u32) -> Arc<Source> {
        let (text, line_starts) = Default::default();
        Arc::new(Source { path: path.into(), input, text, line_starts, counts: OnceLock::new() })
    }

    /// Returns the start of the file. For a binary file, this range refers to the whole file.
    pub fn start(self: &Arc<Source>) -> SourceRange {
        self.site(&self.text[..0])
    }

    /// `part` must be a slice of this source's text.
    pub fn site(self: &Arc<Source>, part: &str) -> SourceRange {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        SourceRange { source: self.clone(), range: start..start + part.len() }
    }

    /// Replaces backslashes with slashes in paths and in the names of models and materials. No offset changes.
    ///
    /// `"maps\town.vmf"` would otherwise hold a tab. A string whose backslashes are all properly escaped stays as it is.
    pub fn with_forward_slashes(self: &Arc<Source>) -> Arc<Source> {
        if !self.text.contains('\\') {
            return self.clone();
        }
        let mut text = self.text.clone();
        // The field that is being read, at each depth of brackets.
        let mut fields: Vec<&str> = Vec::new();
        for (at, next, depth) in scan_ron(&self.text) {
            fields.resize(depth.max(0) as usize + 1, "");
            let is_data = next == '"' && fields.contains(&"data");
            match (next, &mut fields[..]) {
                (':', [.., field]) => {
                    let before = self.text[..at].trim_end();
                    *field = &before
                        [before.trim_end_matches(|next: char| next.is_ascii_alphabetic() || next == '_').len()..];
                }
                ('"', [.., "path"] | [.., "models" | "materials", _]) if !is_data => {
                    let path = self.text[at + 1..].split('"').next().unwrap_or_default();
                    let is_unescaped =
                        |rest: &str| !rest.is_empty() && !rest.starts_with("u{") && !rest.starts_with('\'');
                    if path.split(r"\\").any(|part| part.split('\\').skip(1).any(is_unescaped)) {
                        text.replace_range(at + 1..at + 1 + path.len(), &path.replace('\\', "/"));
                    }
                }
                _ => {}
            }
        }
        Source::new(&self.path, self.input, text)
    }

    /// Returns the span of the whole file.
    pub fn span(&self) -> Span {
        Span::line(&self.path, 0)
    }

    fn characters_in(&self, part: Range<usize>) -> usize {
        if part.len() <= STRIDE {
            return self.text[part].chars().count();
        }
        let (bytes, count) =
            (self.text.as_bytes(), |bytes: &[u8]| bytes.iter().filter(|&byte| byte >> 6 != 0b10).count());
        let counts = self.counts.get_or_init(|| {
            let add = |total: &mut usize, piece: &[u8]| Some(std::mem::replace(total, *total + count(piece)));
            bytes.chunks(STRIDE).chain([&[][..]]).scan(0, add).collect()
        });
        let before = |at: usize| counts[at / STRIDE] + count(&bytes[at - at % STRIDE..at]);
        before(part.end) - before(part.start)
    }
}

/// The range of text in which one item of a map is written.
#[derive(Clone)]
pub(crate) struct SourceRange {
    pub source: Arc<Source>,
    range: Range<usize>,
}

impl SourceRange {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Returns the offset in bytes from the start of the file.
    pub fn offset(&self) -> usize {
        self.range.start
    }

    pub fn line(&self) -> u32 {
        self.source.line_starts.partition_point(|&start| start <= self.range.start) as u32
    }

    /// Returns the span of the item's first line.
    pub fn span(&self) -> Span {
        let line = self.line();
        if line == 0 {
            return self.source.span();
        }
        let before = self.source.characters_in(self.source.line_starts[line as usize - 1]..self.range.start);
        let width = self.text().lines().next().map_or(0, |first| first.chars().count()).max(1);
        Span { file: self.source.path.clone(), line, column: before as u32 + 1, width: width as u32 }
    }

    /// Returns the span of `name: value` in a RON item, or the item's span if there is no such field.
    pub fn field(&self, name: &str) -> Span {
        self.field_text(name).map_or_else(|| self.span(), |field| self.source.site(field).span())
    }

    /// Yields each entry of the list under a field or a quoted key, and then yields the item itself forever.
    pub fn entries(&self, name: &str) -> impl Iterator<Item = SourceRange> + use<> {
        let list = self.field_text(name).unwrap_or_default();
        let entries = split_list(list);
        let entries = Vec::from_iter(entries.into_iter().map(|entry| self.source.site(list[entry].trim_end())));
        entries.into_iter().chain(std::iter::repeat(self.clone()))
    }

    /// Finds `name: value`. Prefers the item's own field to a field of a nested item.
    fn field_text(&self, name: &str) -> Option<&str> {
        let text = self.text();
        let is_key = |at: usize| {
            text[at..].strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with(':'))
                && !text[..at].ends_with(|before: char| before.is_alphanumeric() || before == '_')
        };
        let (start, ..) = scan_ron(text).filter(|&(at, ..)| is_key(at)).min_by_key(|&(.., depth)| depth)?;
        let end = scan_ron(&text[start..]).find(|&(_, next, depth)| depth < 0 || depth == 0 && next == ',');
        Some(end.map_or(&text[start..], |(length, ..)| &text[start..start + length]).trim_end())
    }
}

/// Returns the ranges of the entries of the first list in the text.
fn split_list(text: &str) -> Vec<Range<usize>> {
    let (mut entries, mut start) = (Vec::new(), None);
    for (at, next, depth) in scan_ron(text).skip_while(|&(.., depth)| depth == 0) {
        if depth == 0 || depth == 1 && next == ',' {
            entries.extend(start.take().map(|start| start..at));
        } else if !next.is_whitespace() {
            start.get_or_insert(at);
        }
        if depth == 0 {
            break;
        }
    }
    entries
}

/// An item, and where it was written.
#[derive(Clone)]
pub(crate) struct Located<T> {
    pub value: T,
    pub site: SourceRange,
}
