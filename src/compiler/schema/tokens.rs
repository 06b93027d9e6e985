//! Scans RON for its brackets, commas and colons.

use std::ops::Range;

/// Yields the range of each character of RON that is outside a comment. A quoted string or character is one range.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(length) = comment_length(&text[at..]) {
            at += length;
        }
        let (start, first) = (at, text[at..].chars().next()?);
        at += if matches!(first, '"' | '\'') { literal_length(&text[..at], &text[at..]) } else { first.len_utf8() };
        Some(start..at)
    })
}

/// Yields the offset, the first character and the bracket depth of each token.
pub(super) fn scan_ron(text: &str) -> impl Iterator<Item = (usize, char, i32)> {
    let mut depth = 0;
    tokens(text).filter_map(move |token| {
        let next = text[token.start..].chars().next()?;
        let opens = i32::from(matches!(next, '(' | '[' | '{'));
        depth += opens - i32::from(matches!(next, ')' | ']' | '}'));
        Some((token.start, next, depth - opens))
    })
}

/// The length of the comment that the text starts with. That of a line comment leaves out the line feed.
fn comment_length(text: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0);
    if !text.starts_with("/*") {
        return text.starts_with("//").then(|| text.find('\n').unwrap_or(text.len()));
    }
    loop {
        match bytes[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] if depth == 1 => return Some(at + 2),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [] => return Some(at),
            _ => at += 1,
        }
    }
}

/// The length of the literal whose opening quote starts `text`.
fn literal_length(before: &str, text: &str) -> usize {
    let (quote, prefix) = (text.as_bytes()[0], before.trim_end_matches('#'));
    if quote == b'"' && prefix.ends_with('r') {
        let end = format!("\"{}", &before[prefix.len()..]);
        return text[1..].find(&end).map_or(text.len(), |at| 1 + at + end.len());
    }
    let mut is_escaped = false;
    let is_end = |byte: u8| {
        let is_end = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    };
    // `'''` is a quote between quotes.
    if text.starts_with("'''") { 3 } else { text.bytes().skip(1).position(is_end).map_or(text.len(), |at| at + 2) }
}
