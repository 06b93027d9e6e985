//! Makes every fix that a map has, in memory, until none is left.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Candidates, FixKind, Tried, holes};
use crate::authoring::audit::{Coverage, usual_hulls};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Move;
use crate::editor::edit::{EditError, Key, Snapshot};
use crate::runtime::graph::NodeId;
use crate::runtime::level::HullId;

/// Every fix ends a finding or serves a hole, so the rounds end by themselves. Two or three are usual.
const MAX_ROUNDS: usize = 16;
/// If a hull's holes cannot be filled all at once, this many of the largest are tried one by one.
const HOLES_TRIED: usize = 16;

/// All the fixes for a map. They are not saved until it is given to [`Editor::apply_repair`].
///
/// [`Editor::apply_repair`]: crate::editor::edit::Editor::apply_repair
#[derive(Debug)]
pub struct Repair {
    /// What each fix does, in order.
    pub labels: Vec<String>,
    /// The findings of the kinds asked for that are left, each with why it has no fix.
    pub left: Vec<(Diagnostic, EditError)>,
    /// Why the holes of a hull, or some of them, could not be filled.
    pub unfilled: Vec<String>,
    pub(in crate::editor::edit) before: Arc<Snapshot>,
    pub(in crate::editor::edit) after: Option<Snapshot>,
}

/// What tells a finding that has a fix from others, in any snapshot.
fn subject(snapshot: &Snapshot, found: &Diagnostic) -> (Code, Key, Vec<String>) {
    (found.code, snapshot.keys.of(NodeId(found.nodes[0])), found.hulls.clone())
}

impl Repair {
    /// `on_fix` hears of each fix when it is found.
    pub fn new(before: Arc<Snapshot>, kinds: &[FixKind], on_fix: &dyn Fn(&str)) -> Repair {
        let mut repair = Repair { labels: Vec::new(), left: Vec::new(), unfilled: Vec::new(), before, after: None };
        // One fix can make another possible. So the last round finds none, and neither would a second run.
        for _ in 0..MAX_ROUNDS {
            let count = repair.labels.len();
            repair.fix_findings(kinds, on_fix);
            if repair.labels.len() == count && kinds.contains(&FixKind::Holes) {
                repair.unfilled.clear();
                usual_hulls(&repair.before.graph).into_iter().for_each(|hull| repair.fill_holes(hull, on_fix));
            }
            if repair.labels.len() == count {
                break;
            }
        }
        repair
    }

    /// The map with the fixes.
    pub fn result(&self) -> &Snapshot {
        self.after.as_ref().unwrap_or(&self.before)
    }

    /// One of the result's findings, with the ids and the line that it has in the unchanged files, if it is there.
    pub fn before_fixes<'a>(&'a self, finding: &'a Diagnostic) -> &'a Diagnostic {
        let wanted = subject(self.result(), finding);
        let mut all = self.before.findings().iter().filter(|found| found.code == finding.code);
        all.find(|found| subject(&self.before, found) == wanted).unwrap_or(finding)
    }

    fn accept(&mut self, Tried { label, after, .. }: Tried, on_fix: &dyn Fn(&str)) {
        on_fix(&label);
        self.labels.push(label);
        self.after = Some(after);
    }

    /// Tries each finding once.
    fn fix_findings(&mut self, kinds: &[FixKind], on_fix: &dyn Fn(&str)) {
        let (mut tried, mut candidates) = (HashSet::new(), Candidates::new());
        self.left.clear();
        loop {
            let now = self.result();
            let kind = |found: &Diagnostic| FixKind::of(found.code).filter(|kind| kinds.contains(kind));
            let open =
                now.findings().iter().filter(|found| kind(found).is_some() && !tried.contains(&subject(now, found)));
            let Some(finding) = open.min_by_key(|found| kind(found)).cloned() else { return };
            tried.insert(subject(now, &finding));
            match now.try_finding(&finding, &mut candidates) {
                Ok(fix) => self.accept(fix, on_fix),
                Err(why) => self.left.push((finding, why)),
            }
        }
    }

    fn fill_holes(&mut self, hull: HullId, on_fix: &dyn Fn(&str)) {
        let graph = self.result().graph.clone();
        if !graph.level.hull(hull).moves.contains(Move::Walk) {
            return;
        }
        let note =
            |why: &dyn std::fmt::Display| format!("not every hole is filled for {}: {why}", graph.hull_name(hull));
        let coverage = match Coverage::new(&graph, hull, &[]) {
            Ok(coverage) if coverage.holes.is_empty() => return,
            Ok(coverage) => coverage,
            Err(why) => return self.unfilled.push(note(&why)),
        };
        match holes::fill_all(self.result(), &coverage, hull) {
            Ok(fix) => fix.into_iter().for_each(|fix| self.accept(fix, on_fix)),
            Err(why) => {
                self.unfilled.push(note(&why));
                for hole in coverage.holes.iter().take(HOLES_TRIED) {
                    if !holes::serves(self.result(), hull, hole.at)
                        && let Ok(fix) = holes::fill(self.result(), hole, hull)
                    {
                        self.accept(fix, on_fix);
                    }
                }
            }
        }
    }
}
