//! The text between one pair of RON's brackets, split into entries that can be changed. All other text is kept.

use std::fmt;

use serde::de::DeserializeOwned;

use super::tokens::tokens;

/// A list, a point, or an item with fields. Displaying it gives back the text that it was read from.
pub(crate) struct Group {
    /// Up to the opening bracket, with the rest of its line if no entry starts there.
    head: String,
    pub entries: Vec<Entry>,
    /// The white space and comments before the closing bracket.
    tail: String,
    /// The closing bracket, and all that follows it.
    close: String,
    /// The indentation of the line with the opening bracket.
    indent: String,
    next_id: usize,
}

#[derive(Default)]
pub(crate) struct Entry {
    /// Its index when the group was read. Later entries have higher numbers.
    pub id: usize,
    /// Where its value started in the text that was read.
    pub offset: usize,
    /// The white space and comments before it.
    lead: String,
    /// From a field's name up to its value. It is empty in a list.
    key: String,
    pub value: String,
    /// From the value through the comma. It is empty if there is none.
    comma: String,
    /// The rest of its line, with the line's end. It is empty if anything but a comment follows on that line.
    rest: String,
}

/// How a file is laid out, for the lines that are added to it.
pub(crate) struct Layout {
    pub line_end: &'static str,
    /// One level of indentation.
    pub step: String,
}

fn is_blank(token: &str) -> bool {
    token.starts_with(|next: char| next.is_whitespace() || matches!(next, '\u{200e}' | '\u{200f}'))
}

/// Splits white space and comments after the first line end that is outside a comment.
fn split_after_line(gap: &str) -> (&str, &str) {
    gap.split_at(tokens(gap).find(|token| &gap[token.clone()] == "\n").map_or(0, |token| token.end))
}

/// Splits off the spaces and tabs at the end.
fn split_indent(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches([' ', '\t']).len())
}

impl Entry {
    /// The name of the field.
    pub fn name(&self) -> &str {
        let key = self.key.strip_prefix("r#").unwrap_or(&self.key);
        key.split(|next: char| !next.is_alphanumeric() && next != '_').next().unwrap_or_default()
    }
}

impl Group {
    /// Reads the first pair of brackets in the text, after any `#![...]`. `None` if there is none, or it is not closed.
    pub fn read(text: &str, indent: &str) -> Option<Group> {
        let mut tokens = tokens(text).filter(|token| !is_blank(&text[token.clone()]));
        let open = loop {
            let token = tokens.next()?;
            match &text[token.clone()] {
                "!" => _ = tokens.find(|token| &text[token.clone()] == "]")?,
                "(" | "[" | "{" => break token.end,
                _ => {}
            }
        };
        let (head, tail, close) = (text[..open].to_owned(), String::new(), String::new());
        let mut group = Group { head, entries: Vec::new(), tail, close, indent: indent.to_owned(), next_id: 0 };
        // The end of the text that is stored so far; the entry's start, its value's start, and its end so far.
        let (mut done, mut entry, mut depth, mut follows_colon) = (open, None::<[usize; 3]>, 0, false);
        for token in tokens {
            let word = &text[token.clone()];
            let closes = matches!(word, ")" | "]" | "}");
            if depth > 0 || !closes && word != "," {
                let [_, value, end] = entry.get_or_insert([token.start; 3]);
                if std::mem::replace(&mut follows_colon, depth == 0 && word == ":") {
                    *value = token.start;
                }
                *end = token.end;
                depth += i32::from(matches!(word, "(" | "[" | "{")) - i32::from(closes);
                continue;
            }
            if let Some([start, offset, end]) = entry.take() {
                let lead = group.take_rest_of_line(&text[done..start]);
                done = if closes { end } else { token.end };
                let [key, value, comma] = [start..offset, offset..end, end..done].map(|part| text[part].to_owned());
                group.entries.push(Entry { id: group.next_id, offset, lead, key, value, comma, rest: String::new() });
                group.next_id += 1;
            } else if !closes {
                return None;
            }
            if closes {
                group.tail = group.take_rest_of_line(&text[done..token.start]);
                group.close = text[token.start..].to_owned();
                return Some(group);
            }
        }
        None
    }

    /// Gives the first line of a gap to what comes before it, and returns the remainder.
    fn take_rest_of_line(&mut self, gap: &str) -> String {
        let (rest, remainder) = split_after_line(gap);
        self.before_mut(self.entries.len()).push_str(rest);
        remainder.to_owned()
    }

    /// The text just before the lead of the entry at `index`, or before the tail.
    fn before_mut(&mut self, index: usize) -> &mut String {
        if index == 0 { &mut self.head } else { &mut self.entries[index - 1].rest }
    }

    /// The lead of the entry at `index`, or the tail.
    fn lead_mut(&mut self, index: usize) -> &mut String {
        self.entries.get_mut(index).map_or(&mut self.tail, |entry| &mut entry.lead)
    }

    /// The indentation of the entry at `index` or of the closing bracket, if that is the first thing on its line.
    pub fn indent_at(&self, index: usize) -> Option<&str> {
        let before = if index == 0 { &self.head } else { &self.entries[index - 1].rest };
        let (comments, indent) = split_indent(self.entries.get(index).map_or(&self.tail, |entry| &entry.lead));
        (if comments.is_empty() { before } else { comments }).ends_with('\n').then_some(indent)
    }

    /// The indentation of the line on which the entry at `index` starts.
    pub fn indent_of_line(&self, index: usize) -> &str {
        (0..=index).rev().find_map(|index| self.indent_at(index)).unwrap_or(&self.indent)
    }

    /// The word before the opening bracket, such as `Ground`.
    pub fn kind(&self) -> &str {
        self.head.split(|next: char| !next.is_alphanumeric()).next().unwrap_or_default()
    }

    pub fn set_kind(&mut self, kind: &str) {
        self.head.replace_range(..self.kind().len(), kind);
    }

    pub fn index_of(&self, field: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.name() == field)
    }

    /// The value of a field, if it has one of that type.
    pub fn get<T: DeserializeOwned>(&self, field: &str) -> Option<T> {
        super::parse::options().from_str(&self.entries[self.index_of(field)?].value).ok()?
    }

    /// Replaces a field's value, or adds the field after the others.
    pub fn set(&mut self, field: &str, value: String, layout: &Layout) {
        if let Some(index) = self.index_of(field) {
            self.entries[index].value = value;
        } else if self.indent_at(self.entries.len()).is_some() {
            self.push_line(&format!("{field}: "), value, "", layout);
        } else {
            let mut entry = Entry { key: format!("{field}: "), value, ..Entry::default() };
            if let Some(last) = self.entries.last_mut() {
                (entry.lead, entry.comma) = (" ".to_owned(), if last.comma.is_empty() { "" } else { "," }.to_owned());
                last.comma.extend(last.comma.is_empty().then_some(','));
            }
            self.entries.push(entry);
        }
    }

    /// Replaces a field's value, or adds the field before the others.
    pub fn set_first(&mut self, field: &str, value: String, layout: &Layout) {
        if self.entries.is_empty() || self.index_of(field).is_some() {
            return self.set(field, value, layout);
        }
        let mut entry = Entry { key: format!("{field}: "), value, comma: ",".to_owned(), ..Entry::default() };
        match self.indent_at(0).map(str::to_owned) {
            Some(indent) if !self.entries[0].rest.is_empty() => {
                (entry.lead, entry.rest) = (indent, layout.line_end.into())
            }
            _ => entry.lead = std::mem::replace(&mut self.entries[0].lead, " ".to_owned()),
        }
        self.entries.insert(0, entry);
    }

    pub fn unset(&mut self, field: &str) {
        if let Some(index) = self.index_of(field) {
            self.remove(index);
        }
    }

    /// The indentation that [`Group::push_line`] gives an entry.
    pub fn next_indent(&self, layout: &Layout) -> String {
        let outer = self.indent_at(self.entries.len()).unwrap_or(&self.indent);
        let sibling = (0..self.entries.len()).rev().find_map(|index| self.indent_at(index));
        sibling.map_or_else(|| format!("{outer}{}", layout.step), str::to_owned)
    }

    /// Adds an entry on a line of its own, just before the closing bracket. Returns its id.
    pub fn push_line(&mut self, key: &str, value: String, comment: &str, layout: &Layout) -> usize {
        let (indent, line_end) = (self.next_indent(layout), layout.line_end);
        let (before, outer) = match self.indent_at(self.entries.len()) {
            Some(outer) => (split_indent(&self.tail).0.to_owned(), outer.to_owned()),
            None => (format!("{}{line_end}", self.tail), self.indent.clone()),
        };
        if let Some(last) = self.entries.last_mut().filter(|last| last.comma.is_empty()) {
            last.comma.push(',');
        }
        let rest = if comment.is_empty() { line_end.to_owned() } else { format!(" // {comment}{line_end}") };
        let (id, key, comma) = (self.next_id, key.to_owned(), ",".to_owned());
        self.entries.push(Entry { id, offset: usize::MAX, lead: before + &indent, key, value, comma, rest });
        (self.tail, self.next_id) = (outer, id + 1);
        id
    }

    /// Removes an entry. If it has a line to itself, the line goes too, with any comment at its end.
    pub fn remove(&mut self, index: usize) {
        let starts_a_line = self.indent_at(index).is_some();
        let Entry { lead, comma, rest, .. } = self.entries.remove(index);
        let (comments, is_last) = (split_indent(&lead).0, index == self.entries.len());
        let next = std::mem::take(self.lead_mut(index));
        *self.lead_mut(index) = match (starts_a_line, rest.is_empty()) {
            (true, false) => format!("{comments}{next}"),
            (false, false) => {
                self.before_mut(index).push_str(&format!("{comments}{rest}"));
                next
            }
            _ if starts_a_line || index == 0 => format!("{lead}{}", next.trim_start_matches([' ', '\t'])),
            _ => format!("{comments}{next}"),
        };
        if let Some(last) = self.entries.last_mut().filter(|last| is_last && comma.is_empty() && last.comma == ",") {
            last.comma.clear();
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.entries.iter().flat_map(|it| [&it.lead, &it.key, &it.value, &it.comma, &it.rest]);
        [&self.head].into_iter().chain(parts).chain([&self.tail, &self.close]).try_for_each(|part| out.write_str(part))
    }
}
