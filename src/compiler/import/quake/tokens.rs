//! Splits a `.map` into tokens. Each is a slice of the text, so its address gives its position.

pub(super) struct Tokens<'a>(pub &'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    /// Quoted text keeps its quotes. An unclosed quote is a token by itself.
    fn next(&mut self) -> Option<&'a str> {
        self.skip_space_and_comments();
        let mut characters = self.0.chars();
        let length = match (characters.next()?, characters.next()) {
            ('"', _) => quoted_length(self.0),
            // Half-Life's see-through textures have names such as `{grate`, and any name may have brackets.
            ('{', Some(next)) if !next.is_whitespace() && !"\"({}/".contains(next) => word_length(self.0),
            ('(' | '[', Some(next)) if next.is_alphabetic() => word_length(self.0),
            ('{' | '}' | '(' | ')' | '[' | ']', _) => 1,
            _ => word_length(self.0),
        };
        let (token, rest) = self.0.split_at(length);
        self.0 = rest;
        Some(token)
    }
}

impl Tokens<'_> {
    fn skip_space_and_comments(&mut self) {
        // Editors for DOS end a file with Ctrl-Z.
        let is_space = |next: char| next.is_whitespace() || matches!(next, '\0' | '\x1a');
        loop {
            self.0 = self.0.trim_start_matches(is_space);
            let end = match self.0.as_bytes() {
                [b'/', b'/', ..] | [b';', ..] => "\n",
                // An unclosed comment would hide the rest of the map, so it is left for the parser to report.
                [b'/', b'*', ..] if self.0.contains("*/") => "*/",
                _ => return,
            };
            self.0 = self.0.split_once(end).map_or(&self.0[self.0.len()..], |(_, rest)| rest);
        }
    }
}

/// A word runs to the next space, except that a number may touch the bracket after it.
fn word_length(text: &str) -> usize {
    let number = text.find(|next: char| !next.is_ascii_digit() && !"+-.eE".contains(next)).unwrap_or(text.len());
    if number > 0 && text[number..].starts_with([')', ']', '}']) {
        return number;
    }
    text.find(char::is_whitespace).unwrap_or(text.len())
}

/// `\"` is a quote inside the text, unless it ends the line, as it does after a Windows folder.
fn quoted_length(text: &str) -> usize {
    let mut ends = text.match_indices(['"', '\n']).skip(1).take_while(|&(_, found)| found == "\"");
    let ends_line = |rest: &str| rest.trim_start_matches([' ', '\t', '\r']).starts_with('\n');
    ends.find(|&(at, _)| !text[..at].ends_with('\\') || ends_line(&text[at + 1..])).map_or(1, |(at, _)| at + 1)
}

/// Returns the text between a token's quotes, if it has them.
pub(super) fn unquoted(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}
