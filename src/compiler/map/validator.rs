//! How much a map holds once its imports and prefabs are placed, and giving up when that is too much.

use std::collections::HashMap;

use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::geometry::Hull;
use crate::compiler::limits::{self, Exceeded, Meter};
use crate::compiler::schema::{Built, Located, MapFile, Material, Shape, SourceRange};

/// How many diagnostics are kept when there are too many to show.
const FAULTS_SHOWN: usize = 100;

pub(super) struct Totals {
    /// How often what is being placed counts. The first of a prefab's copies, or of a file's repeats, counts for
    /// all and the others for nothing, so that too many are refused before they are made.
    pub times: u64,
    pub copies: Meter,
    pub faces: Meter,
    nodes: Meter,
    entries: Meter,
    text: Meter,
}

impl Default for Totals {
    fn default() -> Totals {
        Totals {
            times: 1,
            copies: Meter::new(limits::COPIES),
            faces: Meter::new(limits::FACES),
            nodes: Meter::new(limits::NODES),
            entries: Meter::new(limits::ENTRIES),
            text: Meter::new(limits::COPIED_TEXT),
        }
    }
}

/// All that decides how much an import or a mesh brings: its path, its material, and whether it takes nodes.
type ImportKey = (String, Option<Material>, Option<bool>);

/// How often the next of each of one file's imports and meshes is to count.
pub(super) struct Repeats(HashMap<ImportKey, u64>);

impl Repeats {
    pub fn of(shapes: &[Located<Shape>]) -> Repeats {
        let mut counts = HashMap::new();
        shapes.iter().filter_map(|shape| likeness(&shape.value)).for_each(|key| *counts.entry(key).or_default() += 1);
        Repeats(counts)
    }
}

fn likeness(shape: &Shape) -> Option<ImportKey> {
    match shape {
        Shape::Mesh { path, material, .. } => Some((path.clone(), *material, None)),
        Shape::Import { path, material, nodes, materials, models, .. } if materials.is_empty() && models.is_empty() => {
            Some((path.clone(), *material, Some(*nodes)))
        }
        _ => None,
    }
}

impl Loader<'_> {
    pub(super) fn add_counting_repeats(
        &mut self,
        shape: Located<Shape>,
        placement: &Placement,
        repeats: &mut Repeats,
    ) -> Vec<Hull> {
        let Some(key) = likeness(&shape.value) else { return self.add_shape(shape, placement, None) };
        let (times, known) = (self.totals.times, self.diagnostics.len());
        let own = repeats.0.get_mut(&key).map_or(1, std::mem::take);
        self.totals.times = times.saturating_mul(own);
        let hulls = self.add_shape(shape, placement, None);
        self.totals.times = times;
        // One in error may not have been counted in full, so the rest count for themselves.
        if own > 0 && self.has_errors_since(known) {
            repeats.0.remove(&key);
        }
        hulls
    }

    /// False once a limit is passed, since to go on would only pass it further.
    pub(super) fn goes_on(&self) -> bool {
        !self.is_past_a_limit && limits::FAULTS.check(self.diagnostics.len()).is_ok()
    }

    pub(super) fn refuse(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.is_past_a_limit, true) {
            self.diagnostics.push(error);
        }
        self.incomplete = true;
    }

    /// Refuses the map if a limit is passed.
    pub(super) fn within(&mut self, checked: Result<(), Exceeded>, site: &SourceRange) -> Option<()> {
        checked.map_err(|why| self.refuse(Diagnostic::over_limit(&site.span(), why))).ok()
    }

    pub(super) fn count(&mut self, meter: fn(&Totals) -> &Meter, amount: usize, site: &SourceRange) -> Option<()> {
        self.within(meter(&self.totals).add(self.totals.times.saturating_mul(amount as u64)), site)
    }

    pub(super) fn count_faces(&mut self, forms: &[Built], site: &SourceRange) -> Option<()> {
        self.count(|totals| &totals.faces, forms.iter().map(Built::size).sum(), site)
    }

    /// These grow from copy to copy, so they are counted as they are made.
    pub(super) fn count_comparisons(&mut self, amount: usize, site: &SourceRange) -> Option<()> {
        self.within(self.inputs.meters.comparisons.add(amount), site)
    }

    /// All but its faces, which are counted shape by shape.
    pub(super) fn count_file(&mut self, file: &MapFile, placement: &Placement, named_at: &SourceRange) -> Option<()> {
        let prefix = placement.prefix_length();
        self.within(limits::NAME.check(prefix), named_at)?;
        if self.totals.times == 0 {
            return Some(());
        }
        let (entries, text) = (file.entry_count(), if self.totals.times > 1 { file.text_size() } else { 0 });
        self.count(|totals| &totals.nodes, if placement.takes_nodes { file.nodes.len() } else { 0 }, named_at)?;
        self.count(|totals| &totals.entries, entries, named_at)?;
        self.count(|totals| &totals.text, text.saturating_add(entries.saturating_mul(prefix)), named_at)
    }

    pub(super) fn check_name(&mut self, name: &str, site: &SourceRange) -> Option<()> {
        self.within(limits::NAME.check(name.len()), site)
    }
}

/// Keeps one refusal, since the rest follow from it. Past the limit on diagnostics, keeps the first few and says why.
pub(super) fn cut_short(diagnostics: &mut Vec<Diagnostic>, whole_file: &Span) -> Option<()> {
    let (checked, mut is_refused) = (limits::FAULTS.check(diagnostics.len()), false);
    diagnostics.retain(|found| found.code != Code::OverLimit || !std::mem::replace(&mut is_refused, true));
    let Err(exceeded) = checked else { return Some(()) };
    diagnostics.truncate(FAULTS_SHOWN);
    diagnostics
        .push(Diagnostic::over_limit(whole_file, exceeded).with_help(format!("the first {FAULTS_SHOWN} are shown")));
    None
}
