//! Collects the map's hulls and settings, and applies their defaults.

use super::placement::Placement;
use super::validator::{ItemContext, Validator};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::geometry::{Frame, Hull, Move};
use crate::compiler::import::presets;
use crate::compiler::limits;
use crate::compiler::schema::{HullSpec, Located, SettingsSpec};
use crate::runtime::level::{HullId, Settings};

#[derive(Default)]
pub(super) struct HullSettings {
    /// The frame of the outermost map.
    pub frame: Frame,
    /// The map's final hulls. It is empty until [`HullSettings::choose`] is called.
    pub list: Vec<Hull>,
    /// Whether the latest hulls to be built are all a game's stock hulls.
    pub are_preset: bool,
    /// Whether a hull is a player by default, because an imported level's game has no monsters.
    pub are_players: bool,
    /// The map's own hulls, if the caller's presets replaced them.
    replaced: Vec<Hull>,
    settings: SettingsSpec,
}

impl HullSettings {
    pub fn new(frame: Frame) -> HullSettings {
        HullSettings { frame, ..HullSettings::default() }
    }

    /// Overrides the earlier settings. A file is added after its imports, so its own settings win.
    pub fn add_settings(&mut self, given: SettingsSpec, item: &mut ItemContext) {
        let (earlier, convert) = (self.settings, self.converter(item.placement.frame));
        let mut length = |field, given: Option<f32>, earlier| {
            item.require_non_negative(given.map(convert), field);
            given.map(convert).or(earlier)
        };
        self.settings = SettingsSpec {
            link_range: length("link_range", given.link_range, earlier.link_range),
            air_link_range: length("air_link_range", given.air_link_range, earlier.air_link_range),
            local_limit: length("local_limit", given.local_limit, earlier.local_limit),
            settle_depth: length("settle_depth", given.settle_depth, earlier.settle_depth),
            prune: given.prune.or(earlier.prune),
            link_entities: given.link_entities.or(earlier.link_entities),
        };
    }

    pub fn settings(&self) -> Settings {
        let or_inches = |length: Option<f32>, inches: f64| length.unwrap_or((inches * self.frame.units.inch()) as f32);
        Settings {
            link_range: or_inches(self.settings.link_range, 720.0),
            air_link_range: or_inches(self.settings.air_link_range, 1440.0),
            local_limit: or_inches(self.settings.local_limit, 600.0),
            settle_depth: or_inches(self.settings.settle_depth, 384.0),
            prune: self.settings.prune.unwrap_or(true),
        }
    }

    /// Whether teleporters, pads, lifts and ladders become links.
    pub fn links_entities(&self) -> bool {
        self.settings.link_entities.unwrap_or(true)
    }

    /// Sets the final hulls: the caller's presets if there are any, else the map's own hulls, else the default hull.
    pub fn choose(&mut self, own: Vec<Hull>, presets: &[String], item: &mut ItemContext) {
        if presets.is_empty() {
            self.list = own;
        } else {
            let presets = presets.iter().map(|name| Located { value: name.clone(), site: item.site.clone() }).collect();
            self.list = self.build(presets, Vec::new(), item.placement, item.validator);
            (self.replaced, self.are_preset) = (own, true);
        }
        if self.list.is_empty() {
            let inch = self.frame.units.inch();
            let human = Hull::walker("human", (26.0 * inch) as f32, (72.0 * inch) as f32, inch);
            self.list.push(Hull { moves: [Move::Walk, Move::Climb].into(), ..human });
        }
    }

    /// Builds one file's hulls: those of its presets, and then its own.
    pub fn build(
        &self,
        presets: Vec<Located<String>>,
        own: Vec<Located<HullSpec>>,
        placement: &Placement,
        validator: &mut Validator,
    ) -> Vec<Hull> {
        let sites = presets.iter().map(|name| &name.site).chain(own.iter().map(|spec| &spec.site));
        for (count, site) in (1_usize..).zip(sites) {
            if validator.item(site, placement).check_limit(limits::HULLS.check(count)).is_none() {
                return Vec::new();
            }
        }
        let stock = Vec::from_iter(presets.into_iter().flat_map(|name| preset_specs(name, validator)));
        let (stock_count, mut hulls, mut replaced) = (stock.len(), Vec::<Hull>::new(), Vec::new());
        for (index, Located { value: spec, site }) in stock.into_iter().chain(own).enumerate() {
            let is_stock = index < stock_count;
            let frame = if is_stock { Frame::default() } else { placement.frame };
            let hull = self.build_hull(spec, frame, &mut validator.item(&site, placement));
            match hulls.iter().position(|other| other.name == hull.name) {
                // A map's own hull replaces a stock hull of the same name, but only once.
                Some(other) if !is_stock && other < stock_count && !replaced.contains(&other) => {
                    replaced.push(other);
                    hulls[other] = hull;
                }
                Some(_) => {
                    let message = format!("two hulls are called `{}`", hull.name);
                    validator.report(Diagnostic::error(Code::DuplicateName, &site.field("name"), message));
                    hulls.push(hull);
                }
                None => hulls.push(hull),
            }
        }
        hulls
    }

    /// Builds and validates a hull whose lengths are in the units of `frame`.
    fn build_hull(&self, spec: HullSpec, frame: Frame, item: &mut ItemContext) -> Hull {
        let convert = self.converter(frame);
        let default = Hull::walker(&spec.name, convert(spec.width), convert(spec.height), self.frame.units.inch());
        let hull = Hull {
            shape: spec.shape,
            step: spec.step.map_or(default.step, convert),
            max_slope: spec.max_slope.unwrap_or(default.max_slope),
            moves: spec.moves.map_or(default.moves, |moves| moves.into_iter().collect()),
            jump_up: spec.jump_up.map_or(default.jump_up, convert),
            jump_across: spec.jump_across.map_or(default.jump_across, convert),
            drop: spec.drop.map_or(default.drop, convert),
            wade: spec.wade.map(convert),
            centred: spec.centred,
            allow: spec.allow,
            player: spec.player.unwrap_or(default.player || self.are_players),
            ..default
        };
        for (field, value, rule) in hull.faults() {
            item.reject(field, &format!("{rule}, and is {value}"));
        }
        item.check_name_length(&hull.name);
        item.require_name(Some(&hull.name));
        item.require(hull.moves.iter().next().is_some(), "moves", "at least one move");
        let are_probed = hull.moves.iter().all(Move::is_probed);
        item.require(are_probed, "moves", "a hull's own: only an entity or a `Force` teleports, launches or rides");
        hull
    }

    /// Returns a function that converts lengths from `frame` to the map's units. An import's `scale` does not apply.
    fn converter(&self, frame: Frame) -> impl Fn(f32) -> f32 + Copy + use<> {
        let ratio = self.frame.units.inch() / frame.units.inch();
        move |length| (f64::from(length) * ratio) as f32
    }

    /// Looks up a list of hulls, and sorts them. No list means every hull.
    pub fn find_all(&self, names: Option<Vec<String>>, span: Option<Span>, validator: &mut Validator) -> Vec<HullId> {
        let Some(names) = names else { return (0..self.list.len() as u32).map(HullId).collect() };
        let mut found = Vec::from_iter(names.iter().filter_map(|name| self.find(name, span.as_ref(), validator)));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Looks up a final hull. Reports an unknown name if there is a `span`, unless a preset replaced that hull.
    pub fn find(&self, name: &str, span: Option<&Span>, validator: &mut Validator) -> Option<HullId> {
        let found = self.list.iter().position(|hull| hull.name == name);
        let is_unknown = found.is_none() && self.replaced.iter().all(|hull| hull.name != name);
        if let Some(span) = span.filter(|_| is_unknown && !validator.is_incomplete && !validator.has_stopped()) {
            let error = Diagnostic::error(Code::UnknownHull, span, format!("no hull is called `{name}`"));
            validator.report_unknown(error, name, self.list.iter().map(|hull| hull.name.as_str()));
        }
        found.map(|index| HullId(index as u32))
    }
}

/// Returns a game's stock hulls, in inches. A name such as `source.human` selects one of them.
fn preset_specs(Located { value: name, site }: Located<String>, validator: &mut Validator) -> Vec<Located<HullSpec>> {
    let specs = presets::named(&name);
    if specs.is_empty() {
        let error = Diagnostic::error(Code::UnknownHull, &site.span(), format!("no preset is called `{name}`"));
        validator.report_unknown(error, &name, presets::names().iter().map(String::as_str));
    }
    specs.into_iter().map(|value| Located { value, site: site.clone() }).collect()
}
