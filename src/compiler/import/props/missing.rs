//! The models and instances that a map places and whose shape is unknown.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording;
use crate::compiler::schema::SourceRange;

/// Collision that the map refers to and that was not found.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unread {
    Instance,
    StaticProp,
    MovableProp,
    Door,
    /// A Quake-family model or external map. Those are never read.
    QuakeModel,
}

#[derive(Default)]
pub(crate) struct Missing {
    /// Each kind's first place, and its count.
    kinds: BTreeMap<Unread, (SourceRange, usize)>,
    counts: BTreeMap<String, usize>,
}

impl Missing {
    /// An entity that names no file is left out of the game too, so it is not counted.
    pub fn add(&mut self, what: Unread, name: &str, site: SourceRange) {
        if !name.is_empty() {
            self.kinds.entry(what).or_insert((site, 0)).1 += 1;
            *self.counts.entry(super::normal_name(name)).or_default() += 1;
        }
    }

    /// The graph file stores this, so it says nothing of the machine.
    pub fn warning(&self) -> Option<Diagnostic> {
        let (first, _) = self.kinds.values().next()?;
        let tally = self.kinds.iter().map(|(what, &(_, count))| match what {
            Unread::Instance => wording::count(count, "missing instance"),
            Unread::StaticProp => wording::count(count, "static prop"),
            Unread::MovableProp => wording::count(count, "movable prop"),
            Unread::Door => format!("{} (given the stock door's size)", wording::count(count, "prop door")),
            Unread::QuakeModel => wording::count(count, "solid model"),
        });
        let (tally, names) = (wording::list(tally, usize::MAX), wording::list(self.counts.keys(), 3));
        let message = format!("no collision was read for {tally}: {names}");

        let mut help = "links may pass through these:".to_owned();
        self.counts.iter().for_each(|(name, count)| _ = write!(help, "\n{count:>5} x {name}"));
        let mut advice = Vec::from_iter(self.kinds.keys().map(|what| match what {
            Unread::Instance => "put each instance beside the map, or in the maps folder above it",
            Unread::QuakeModel => {
                "give each a stand-in in a .ron map that imports this one, or cover each with clip brushes and allow this"
            }
            _ => {
                "name the game's folder with --game, or give each model a stand-in in a .ron map that imports this one\n\
                 a jointed model always needs a stand-in"
            }
        }));
        advice.dedup();
        advice.push("to build without them, give --allow missing-collision or set NODEGRAPH_ALLOW=missing-collision");
        advice.into_iter().for_each(|line| _ = write!(help, "\n{line}"));
        Some(Diagnostic::warning(Code::MissingCollision, &first.span(), message).with_help(help))
    }
}
