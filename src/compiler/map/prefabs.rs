//! Prefabs: one map, read once and placed many times.

use std::collections::HashMap;

use glam::{DVec2, I64Vec2, Vec2, Vec3};

use super::files::Opened;
use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::geometry::{Frame, MAX_COORDINATE};
use crate::base::procedural::SplitMix64;
use crate::compiler::import::beside;
use crate::compiler::schema::{Copies, PrefabSpec, SourceRange};

/// The names of the copies placed so far.
#[derive(Default)]
pub(super) struct Tally {
    /// How often a node or a gate has been named. Copies that name none may share a name, and do no harm.
    pub names_given: usize,
    /// The name of each copy that names any, and what gave it.
    names: HashMap<String, SourceRange>,
}

/// One entry of `copies`.
struct Batch {
    name: Option<String>,
    /// In the Z-up frame of the file that lists them.
    places: Vec<Vec3>,
    yaw: f32,
    site: SourceRange,
}

impl Loader<'_> {
    pub(super) fn add_prefab(&mut self, spec: PrefabSpec, site: &SourceRange, placement: &Placement) -> Option<()> {
        let ground = spec.on.as_ref().map(|name| self.terrain_named(name, site, placement));
        let entries = spec.copies.into_iter().zip(site.entries("copies"));
        let batches: Option<Vec<_>> = entries.map(|(copies, entry)| self.batch(copies, entry, placement)).collect();
        let path = beside(&site.source.path, &spec.path);
        let opened = self.open_import(&path, site, placement, &placement.rules);
        self.incomplete |= batches.is_none() || ground == Some(None);
        let (Opened { file, identity, id }, batches) = opened.zip(batches).filter(|_| ground != Some(None))?;

        let stem = || std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (family, own) = (spec.name.unwrap_or_else(stem), Frame { units: file.units, up: file.up });
        let scale = placement.frame.units.inch() / own.units.inch();
        self.import_stack.push(identity);
        let (times, mut repeated) = (self.totals.times, None);
        self.totals.times = times.saturating_mul(batches.iter().map(|batch| batch.places.len() as u64).sum());
        for (number, (batch, &at)) in
            (1..).zip(batches.iter().flat_map(|batch| batch.places.iter().map(move |at| (batch, at))))
        {
            let name = batch.name.clone().unwrap_or_else(|| format!("{family}{number}"));
            let mut inner = placement.nested(own, scale, batch.yaw, placement.frame.up.to_map_axes(at));
            if let Some(terrain) = ground.flatten() {
                inner.transform.translation.z =
                    self.on_terrain(terrain, inner.transform.translation) + f64::from(placement.length(at.z));
            }
            inner.add_prefix(&format!("{name}/"));
            (inner.name, inner.file, inner.is_in_prefab) = (Some(placement.name(&name)), id, true);

            let (known, names_given) = (self.diagnostics.len(), self.copies.names_given);
            self.add_file(file.clone(), &inner, site);
            self.totals.times = 0;
            if self.copies.names_given > names_given && self.goes_on() {
                self.claim_name(placement.name(&name), if batch.name.is_some() { &batch.site } else { site }, known);
            }
            // The next copy would only say the same again.
            if self.has_errors_since(known) || !self.goes_on() {
                let whence = format!(
                    "in the copy `{}`, placed at {}:{}",
                    placement.name(&name),
                    site.source.path,
                    batch.site.line()
                );
                for error in self.diagnostics[known..].iter_mut().filter(|found| found.severity == Severity::Error) {
                    error.help.get_or_insert_with(|| whence.clone());
                }
                self.incomplete = true;
                break;
            }
            let first = repeated.get_or_insert(known..self.diagnostics.len()).clone();
            if number > 1 && self.diagnostics[first] == self.diagnostics[known..] {
                self.diagnostics.truncate(known);
            }
        }
        self.totals.times = times;
        self.import_stack.pop();
        Some(())
    }

    /// A clash takes the place of the diagnostics from `known` on, which would blame the prefab's nodes and gates for it.
    fn claim_name(&mut self, name: String, site: &SourceRange, known: usize) {
        let Some(first) = self.copies.names.get(&name) else {
            self.copies.names.insert(name, site.clone());
            return;
        };
        let hint = format!("the first is at {}:{}; give one of them another `name`", first.source.path, first.line());
        let error = Diagnostic::error(Code::DuplicateName, &site.span(), format!("two copies are called `{name}`"));
        self.diagnostics.truncate(known);
        self.diagnostics.push(error.with_help(hint));
    }

    fn batch(&mut self, copies: Copies, site: SourceRange, placement: &Placement) -> Option<Batch> {
        let (name, at, yaw, count, spacing, jitter, seed) = match copies {
            Copies::One { at, yaw, name } => (name, at, yaw, [1, 1], [0.0; 2], 0.0, 0),
            Copies::Grid { at, count, spacing, yaw, jitter, seed } => (None, at, yaw, count, spacing, jitter, seed),
        };
        let is_sound = self.require_in_range(&at, &site, "at")
            & self.require_in_range(&[yaw], &site, "yaw")
            & self.require_in_range(&spacing, &site, "spacing")
            & self.require_in_range(&[jitter], &site, "jitter")
            & self.require(!count.contains(&0), &site, "count", "at least 1 on both axes")
            & self.require(name.as_ref().is_none_or(|name| !name.is_empty()), &site, "name", "at least one character");
        is_sound.then_some(())?;

        self.count(|totals| &totals.copies, (count[0] as usize).saturating_mul(count[1] as usize), &site)?;

        let first = placement.frame.up.to_z_up(at);
        let place = |cell: I64Vec2| {
            let mut dice = SplitMix64::at(seed, cell);
            let stray = (DVec2::new(dice.roll(), dice.roll()) * 2.0 - 1.0).as_vec2() * jitter;
            first + (cell.as_vec2() * Vec2::from(spacing) + stray).extend(0.0)
        };
        let cells = (0..count[1]).flat_map(|y| (0..count[0]).map(move |x| I64Vec2::new(x.into(), y.into())));
        let places = Vec::from_iter(cells.map(place));
        let is_far =
            |at: &Vec3| placement.transform.transform_point3(at.as_dvec3()).abs().max_element() > MAX_COORDINATE.into();
        if places.iter().any(is_far) {
            let message = format!("this puts a copy further than {MAX_COORDINATE} from the origin");
            self.diagnostics.push(Diagnostic::error(Code::BadValue, &site.span(), message));
            return None;
        }
        Some(Batch { name, places, yaw, site })
    }
}
