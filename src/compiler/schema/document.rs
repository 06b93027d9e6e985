//! A RON map that is open for changes. Its comments, layout, encoding and line endings are kept.

use super::encoding::Encoding;
use super::group::{Group, Layout};

/// The indentation of a file that has none to copy.
const STEP: &str = "    ";

pub(crate) struct Document {
    encoding: Encoding,
    layout: Layout,
    map: Group,
    /// The lists that have been asked for. One that the file lacks is written only if it gets an entry.
    lists: Vec<(&'static str, Group)>,
}

impl Document {
    pub fn read(bytes: &[u8]) -> Result<Document, String> {
        let (encoding, text) = Encoding::read(bytes)?;
        let map = Group::read(&text, "").ok_or("it has no `Map(...)`, or a bracket is missing")?;
        let is_crlf = 2 * text.matches("\r\n").count() > text.matches('\n').count();
        let step = (0..map.entries.len()).find_map(|index| map.indent_at(index).filter(|step| !step.is_empty()));
        let layout = Layout { line_end: if is_crlf { "\r\n" } else { "\n" }, step: step.unwrap_or(STEP).to_owned() };
        Ok(Document { encoding, layout, map, lists: Vec::new() })
    }

    /// One of the map's lists, such as `nodes`.
    pub fn list(&mut self, name: &'static str) -> Result<(&mut Group, &Layout), String> {
        let index = self.lists.iter().position(|(known, _)| *known == name).unwrap_or(self.lists.len());
        if index == self.lists.len() {
            let list = match self.map.index_of(name) {
                Some(index) => Group::read(&self.map.entries[index].value, self.map.indent_of_line(index)),
                None => Group::read("[]", &self.map.next_indent(&self.layout)),
            };
            self.lists.push((name, list.ok_or_else(|| format!("its `{name}` is not a list"))?));
        }
        Ok((&mut self.lists[index].1, &self.layout))
    }

    /// The id of the item of a list that starts at this offset in the text that was read.
    pub fn id_at(&mut self, list: &'static str, offset: usize) -> Option<usize> {
        let within = offset.checked_sub(self.map.entries[self.map.index_of(list)?].offset)?;
        let entries = &self.list(list).ok()?.0.entries;
        entries.binary_search_by_key(&within, |entry| entry.offset).ok().map(|index| entries[index].id)
    }

    /// Adds an item to the end of a list, and returns its id there.
    pub fn push(&mut self, list: &'static str, item: impl ToString, comment: &str) -> Result<usize, String> {
        let (list, layout) = self.list(list)?;
        Ok(list.push_line("", item.to_string(), comment, layout))
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        for (name, list) in self.lists {
            match self.map.index_of(name) {
                Some(index) => self.map.entries[index].value = list.to_string(),
                None if list.entries.is_empty() => {}
                None => _ = self.map.push_line(&format!("{name}: "), list.to_string(), "", &self.layout),
            }
        }
        self.encoding.write(&self.map.to_string())
    }
}
