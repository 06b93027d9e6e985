//! Hulls and settings, with their defaults.

use super::{Loader, Placement};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Frame, Hull, Move};
use crate::compiler::import::presets;
use crate::compiler::limits;
use crate::compiler::schema::{HullSpec, Located, SettingsSpec};
use crate::runtime::level::Settings;

pub(super) fn default_hull(frame: Frame) -> Hull {
    let inch = frame.units.inch();
    Hull {
        moves: [Move::Walk, Move::Climb].into(),
        ..Hull::walker("human", (26.0 * inch) as f32, (72.0 * inch) as f32, inch)
    }
}

pub(super) fn settings(given: SettingsSpec, frame: Frame) -> Settings {
    let or_inches = |length: Option<f32>, inches: f64| length.unwrap_or((inches * frame.units.inch()) as f32);
    Settings {
        link_range: or_inches(given.link_range, 720.0),
        air_link_range: or_inches(given.air_link_range, 1440.0),
        local_limit: or_inches(given.local_limit, 600.0),
        settle_depth: or_inches(given.settle_depth, 384.0),
        prune: given.prune.unwrap_or(true),
    }
}

impl Loader<'_> {
    /// Converts a length from an imported file's units. Scaling an import does not scale those who walk in it.
    fn converter(&self, placement: &Placement) -> impl Fn(f32) -> f32 + Copy + use<> {
        let ratio = self.frame.units.inch() / placement.frame.units.inch();
        move |length| (f64::from(length) * ratio) as f32
    }

    /// A file is read after those that it imports, so its settings override theirs.
    pub(super) fn add_settings(
        &mut self,
        Located { value: given, site }: &Located<SettingsSpec>,
        placement: &Placement,
    ) {
        let (known, convert) = (self.settings, self.converter(placement));
        let mut length = |field, given: Option<f32>, known| {
            self.require_amount(given.map(convert), site, field);
            given.map(convert).or(known)
        };
        self.settings = SettingsSpec {
            link_range: length("link_range", given.link_range, known.link_range),
            air_link_range: length("air_link_range", given.air_link_range, known.air_link_range),
            local_limit: length("local_limit", given.local_limit, known.local_limit),
            settle_depth: length("settle_depth", given.settle_depth, known.settle_depth),
            prune: given.prune.or(known.prune),
        };
    }

    /// A game's stock hulls, or the one named after a dot.
    fn preset(&mut self, Located { value: name, site }: Located<String>) -> Vec<Located<HullSpec>> {
        let specs = presets::named(&name);
        if specs.is_empty() {
            let hint = self.suggest(&name, presets::names().iter().map(String::as_str));
            let error = Diagnostic::error(Code::UnknownHull, &site.span(), format!("no preset is called `{name}`"));
            self.diagnostics.push(error.with_help(hint));
        }
        specs.into_iter().map(|value| Located { value, site: site.clone() }).collect()
    }

    pub(super) fn hulls(
        &mut self,
        presets: Vec<Located<String>>,
        own: Vec<Located<HullSpec>>,
        placement: &Placement,
    ) -> Vec<Hull> {
        self.hulls_are_preset = own.is_empty();
        let sites = presets.iter().map(|name| &name.site).chain(own.iter().map(|spec| &spec.site));
        if (1..).zip(sites).any(|(count, site): (usize, _)| self.within(limits::HULLS.check(count), site).is_none()) {
            return Vec::new();
        }
        let (from_inches, from_own) = (self.converter(&Placement::root(Frame::default())), self.converter(placement));
        let stock: Vec<_> =
            presets.into_iter().flat_map(|name| self.preset(name)).map(|spec| (spec, from_inches)).collect();
        let (mut hulls, mut replaced) = (Vec::<Hull>::new(), Vec::new());
        let stock_count = stock.len();
        for (Located { value: spec, site }, convert) in
            stock.into_iter().chain(own.into_iter().map(|spec| (spec, from_own)))
        {
            let usual = Hull::walker(&spec.name, convert(spec.width), convert(spec.height), self.frame.units.inch());
            let hull = Hull {
                shape: spec.shape,
                step: spec.step.map_or(usual.step, convert),
                max_slope: spec.max_slope.unwrap_or(usual.max_slope),
                moves: spec.moves.map_or(usual.moves, |moves| moves.into_iter().collect()),
                jump_up: spec.jump_up.map_or(usual.jump_up, convert),
                jump_across: spec.jump_across.map_or(usual.jump_across, convert),
                drop: spec.drop.map_or(usual.drop, convert),
                wade: spec.wade.map(convert),
                centred: spec.centred,
                allow: spec.allow,
                ..usual
            };
            for (field, value, rule) in hull.faults() {
                self.require(false, &site, field, &format!("{rule}, and is {value}"));
            }
            self.check_name(&hull.name, &site);
            self.require(!hull.name.is_empty(), &site, "name", "at least one character");
            self.require(hull.moves.iter().next().is_some(), &site, "moves", "at least one move");
            self.require(
                hull.moves.iter().all(Move::is_probed),
                &site,
                "moves",
                "a hull's own: only a `Force` teleports or rides",
            );
            // A map's own hull takes the place of a preset's, once.
            let namesake = hulls.iter().position(|known| known.name == hull.name);
            if let Some(index) =
                namesake.filter(|index| hulls.len() >= stock_count && *index < stock_count && !replaced.contains(index))
            {
                replaced.push(index);
                hulls[index] = hull;
                continue;
            }
            if namesake.is_some() {
                let message = format!("two hulls are called `{}`", hull.name);
                self.diagnostics.push(Diagnostic::error(Code::DuplicateName, &site.field("name"), message));
            }
            hulls.push(hull);
        }
        hulls
    }
}
