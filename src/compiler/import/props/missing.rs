//! Collects the models and instances whose collision was not found, into one warning.

use std::collections::BTreeMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording;
use crate::compiler::import::names::normalize_name;
use crate::compiler::schema::SourceRange;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MissingKind {
    Instance,
    StaticProp,
    MovableProp,
    Door,
    /// A Quake-family model or external map. Those are never read.
    QuakeModel,
}

#[derive(Default)]
pub(crate) struct MissingCollision {
    /// The first occurrence of each kind, and its count.
    kinds: BTreeMap<MissingKind, (SourceRange, usize)>,
    counts: BTreeMap<String, usize>,
}

impl MissingCollision {
    /// An entity that names no file is left out of the game too, so it is not counted.
    pub fn add(&mut self, what: MissingKind, name: &str, site: SourceRange) {
        if !name.is_empty() {
            self.kinds.entry(what).or_insert((site, 0)).1 += 1;
            *self.counts.entry(normalize_name(name)).or_default() += 1;
        }
    }

    /// The graph file stores this warning, so it must not mention anything specific to this machine.
    pub fn warning(&self) -> Option<Diagnostic> {
        let (first, _) = self.kinds.values().next()?;
        let tally = self.kinds.iter().map(|(what, &(_, count))| match what {
            MissingKind::Instance => wording::count(count, "missing instance"),
            MissingKind::StaticProp => wording::count(count, "static prop"),
            MissingKind::MovableProp => wording::count(count, "movable prop"),
            MissingKind::Door => format!("{} (given the stock door's size)", wording::count(count, "prop door")),
            MissingKind::QuakeModel => wording::count(count, "solid model"),
        });
        let (tally, names) = (wording::list(tally, usize::MAX), wording::list(self.counts.keys(), 3));
        let message = format!("no collision was read for {tally}: {names}");

        let counts = String::from_iter(self.counts.iter().map(|(name, count)| format!("\n{count:>5} x {name}")));
        let mut advice = Vec::from_iter(self.kinds.keys().map(|what| match what {
            MissingKind::Instance => "put each instance beside the map, or in the maps folder above it",
            MissingKind::QuakeModel => {
                "give each a stand-in in a .ron map that imports this one, or cover each with clip brushes and allow this"
            }
            _ => {
                "name the game's folder with --game, or give each model a stand-in in a .ron map that imports this one\n\
                 a jointed model always needs a stand-in"
            }
        }));
        advice.dedup();
        advice.push("to build without them, give --allow missing-collision or set NODEGRAPH_ALLOW=missing-collision");
        let help = format!("links may pass through these:{counts}\n{}", advice.join("\n"));
        Some(Diagnostic::warning(Code::MissingCollision, &first.span(), message).with_help(help))
    }
}
