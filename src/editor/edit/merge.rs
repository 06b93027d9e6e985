//! Repeats a change on a file that has been saved by another program since, line by line.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::compiler::schema::Encoding;

/// Some lines of the base, and the lines that replace them.
type Hunk = (Range<usize>, Range<usize>);

/// Makes the change from `base` to `ours` in `theirs`, whose encoding and line endings are kept. `None` if both sides
/// changed one line in different ways. Changes to lines that are only next to each other do not conflict.
pub(super) fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if theirs == base {
        return Some(ours.to_owned());
    }
    let [(_, base), (_, ours), (encoding, theirs)] =
        [Encoding::read(base).ok()?, Encoding::read(ours).ok()?, Encoding::read(theirs).ok()?];
    let [base, our_lines, their_lines] = [&base, &ours, &theirs].map(|text| Vec::from_iter(text.lines()));
    let (their_hunks, line_end) = (hunks(&base, &their_lines), if theirs.contains("\r\n") { "\r\n" } else { "\n" });
    let mut merged = Vec::from_iter(theirs.split_inclusive('\n').map(str::to_owned));
    for (old, new) in hunks(&base, &our_lines).into_iter().rev() {
        let is_same =
            |(its_old, its_new): &Hunk| *its_old == old && their_lines[its_new.clone()] == our_lines[new.clone()];
        if their_hunks.iter().any(is_same) {
            continue;
        }
        if their_hunks.iter().any(|(its, _)| its.start < old.end && old.start < its.end) {
            return None;
        }
        let last_before = their_hunks.iter().rfind(|(its, _)| its.end <= old.start);
        let start = last_before.map_or(old.start, |(its_old, its_new)| its_new.end + old.start - its_old.end);
        merged.splice(start..start + old.len(), our_lines[new].iter().map(|line| format!("{line}{line_end}")));
    }
    Some(encoding.write(&merged.concat()))
}

/// A hunk that replaces lines one for one is split into lines, so that it conflicts only where it must.
fn hunks(base: &[&str], changed: &[&str]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, base, changed) {
        match operation.as_tag_tuple() {
            (DiffTag::Equal, ..) => {}
            (_, old, new) if old.len() == new.len() => hunks.extend(old.zip(new).map(|(a, b)| (a..a + 1, b..b + 1))),
            (_, old, new) => hunks.push((old, new)),
        }
    }
    hunks
}
