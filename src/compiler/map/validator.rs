//! Collects the diagnostics of a load, checks fields, and stops the load when the map exceeds a limit.

use std::fmt::Display;
use std::rc::Rc;

use super::placement::Placement;
use crate::base::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::base::geometry::MAX_COORDINATE;
use crate::base::wording;
use crate::compiler::import::Meters;
use crate::compiler::limits::{self, Exceeded, Meter};
use crate::compiler::schema::{Located, MapFile, SourceRange};

/// How many diagnostics are kept when there are too many to show.
const FAULTS_SHOWN: usize = 100;

pub(super) struct Validator {
    pub diagnostics: Vec<Diagnostic>,
    /// Whether a file or an item failed to load. Unknown names are then not reported, since it may have defined them.
    pub is_incomplete: bool,
    /// How many times the current item counts against the limits. The first copy of a prefab or of a repeated import
    /// counts for all, and the others count zero times. Too many copies are thus refused before they are made.
    pub multiplier: u64,
    is_over_limit: bool,
    copies: Meter,
    faces: Meter,
    nodes: Meter,
    entries: Meter,
    text: Meter,
    /// The totals that are shared with the importers.
    shared: Rc<Meters>,
}

impl Validator {
    pub fn new(shared: Rc<Meters>) -> Validator {
        Validator {
            diagnostics: Vec::new(),
            is_incomplete: false,
            multiplier: 1,
            is_over_limit: false,
            copies: Meter::new(limits::COPIES),
            faces: Meter::new(limits::FACES),
            nodes: Meter::new(limits::NODES),
            entries: Meter::new(limits::ENTRIES),
            text: Meter::new(limits::COPIED_TEXT),
            shared,
        }
    }

    pub fn item<'a>(&'a mut self, site: &'a SourceRange, placement: &'a Placement) -> ItemContext<'a> {
        ItemContext { validator: self, site, placement }
    }

    /// Calls `add` for each item, until the load stops.
    pub fn each<T>(&mut self, items: Vec<Located<T>>, placement: &Placement, mut add: impl FnMut(T, &mut ItemContext)) {
        for Located { value, site } in items {
            if self.has_stopped() {
                break;
            }
            add(value, &mut self.item(&site, placement));
        }
    }

    /// Returns true once any limit is exceeded, including the limit on diagnostics.
    pub fn has_stopped(&self) -> bool {
        self.is_over_limit || limits::FAULTS.check(self.diagnostics.len()).is_err()
    }

    /// Returns whether any diagnostic from index `first` on is an error.
    pub fn has_errors_since(&self, first: usize) -> bool {
        self.diagnostics[first..].iter().any(|found| found.severity == Severity::Error)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Reports an error about an unknown name, with a hint at the nearest of the `known` names.
    pub fn report_unknown<'n>(&mut self, error: Diagnostic, name: &str, known: impl IntoIterator<Item = &'n str>) {
        // The search reads every known name, which is too slow for many errors or for a long name.
        let is_cheap = self.diagnostics.len() < 50 && name.len() <= 128;
        self.report(error.with_help(if is_cheap { wording::suggest(name, known) } else { None }));
    }

    /// Stops the load for an exceeded limit. Only the first such error is reported.
    pub fn stop(&mut self, error: Diagnostic) {
        if !self.is_over_limit {
            self.report(error);
        }
        (self.is_over_limit, self.is_incomplete) = (true, true);
    }

    /// Stops the load if any diagnostic from index `first` on reports an exceeded limit.
    pub fn stop_if_over_limit_since(&mut self, first: usize) {
        self.is_over_limit |= self.diagnostics[first..].iter().any(|found| found.code == Code::OverLimit);
    }

    /// Drops all limit errors but the first, which caused the others. If there are too many diagnostics, keeps only
    /// the first few and returns `None`.
    pub fn trim_diagnostics(&mut self, whole_file: &Span) -> Option<()> {
        let (checked, mut has_limit_error) = (limits::FAULTS.check(self.diagnostics.len()), false);
        (self.diagnostics)
            .retain(|found| found.code != Code::OverLimit || !std::mem::replace(&mut has_limit_error, true));
        let Err(exceeded) = checked else { return Some(()) };
        self.diagnostics.truncate(FAULTS_SHOWN);
        let error = Diagnostic::over_limit(whole_file, exceeded);
        self.report(error.with_help(format!("the first {FAULTS_SHOWN} are shown")));
        None
    }
}

/// The map item that is being loaded: where it is written, how its file is placed, and where its errors go.
///
/// The `require` methods report a bad field and return whether the field is valid. Callers join them with `&`, so that
/// every bad field is reported. The `check` and `count` methods stop the load and return `None` past a limit.
pub(super) struct ItemContext<'a> {
    pub validator: &'a mut Validator,
    pub site: &'a SourceRange,
    pub placement: &'a Placement,
}

impl ItemContext<'_> {
    /// Returns the context for an entry inside this item.
    pub fn entry<'a>(&'a mut self, site: &'a SourceRange) -> ItemContext<'a> {
        self.validator.item(site, self.placement)
    }

    /// Reports that `field` breaks a rule. `rule` follows "must be" in the message.
    pub fn reject(&mut self, field: &str, rule: &str) {
        let message = format!("`{field}` must be {rule}");
        self.validator.report(Diagnostic::error(Code::BadValue, &self.site.field(field), message));
    }

    pub fn require(&mut self, is_valid: bool, field: &str, rule: &str) -> bool {
        if !is_valid {
            self.reject(field, rule);
        }
        is_valid
    }

    pub fn require_in_range(&mut self, values: &[f32], field: &str) -> bool {
        values.iter().all(|value| value.abs() <= MAX_COORDINATE)
            || self.require(false, field, &format!("finite, and within {MAX_COORDINATE} of zero"))
    }

    pub fn require_between<T: PartialOrd + Display>(&mut self, value: T, [min, max]: [T; 2], field: &str) -> bool {
        (min <= value && value <= max) || self.require(false, field, &format!("from {min} to {max}"))
    }

    pub fn require_non_negative(&mut self, value: Option<f32>, field: &str) -> bool {
        value.is_none_or(|value| self.require_between(value, [0.0, MAX_COORDINATE], field))
    }

    pub fn require_positive(&mut self, value: f32, field: &str) -> bool {
        let is_valid = value > 0.0 && value <= MAX_COORDINATE;
        is_valid || self.require(false, field, &format!("more than 0, and at most {MAX_COORDINATE}"))
    }

    pub fn require_name(&mut self, name: Option<&str>) -> bool {
        self.require(name != Some(""), "name", "at least one character")
    }

    pub fn check_limit(&mut self, checked: Result<(), Exceeded>) -> Option<()> {
        checked.map_err(|why| self.validator.stop(Diagnostic::over_limit(&self.site.span(), why))).ok()
    }

    pub fn check_name_length(&mut self, name: &str) -> Option<()> {
        self.check_limit(limits::NAME.check(name.len()))
    }

    fn count(&mut self, meter: fn(&Validator) -> &Meter, amount: usize) -> Option<()> {
        self.check_limit(meter(self.validator).add(self.validator.multiplier.saturating_mul(amount as u64)))
    }

    pub fn count_faces(&mut self, amount: usize) -> Option<()> {
        self.count(|totals| &totals.faces, amount)
    }

    pub fn count_copies(&mut self, amount: usize) -> Option<()> {
        self.count(|totals| &totals.copies, amount)
    }

    /// Ignores the multiplier, because each copy makes more comparisons than the last.
    pub fn count_comparisons(&mut self, amount: usize) -> Option<()> {
        self.check_limit(self.validator.shared.comparisons.add(amount))
    }

    /// Counts a file's nodes, entries and text. Its faces are counted later, shape by shape.
    pub fn count_file(&mut self, file: &MapFile) -> Option<()> {
        let (prefix, multiplier) = (self.placement.prefix_length(), self.validator.multiplier);
        self.check_limit(limits::NAME.check(prefix))?;
        if multiplier == 0 {
            return Some(());
        }
        let (entries, text) = (file.entry_count(), if multiplier > 1 { file.text_size() } else { 0 });
        self.count(|totals| &totals.nodes, if self.placement.takes_nodes { file.nodes.len() } else { 0 })?;
        self.count(|totals| &totals.entries, entries)?;
        self.count(|totals| &totals.text, text.saturating_add(entries.saturating_mul(prefix)))
    }
}
