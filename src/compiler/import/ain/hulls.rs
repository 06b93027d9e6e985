//! Lists the hulls of each `.ain` version, in the file's order.

use super::Ain;
use crate::base::geometry::Hull;
use crate::compiler::import::entities::tables;
use crate::compiler::schema::HullSpec;

/// Name, width and height.
type Size = (&'static str, f32, f32);

/// The hulls that Alien Swarm and Reactive Drop resize or add.
const SWARM: &[Size] = &[
    ("wide_human", 40.0, 72.0),
    ("tiny", 24.0, 12.0),
    ("wide_short", 80.0, 72.0),
    ("tiny_centered", 20.0, 20.0),
    ("large", 60.0, 110.0),
    ("medium_tall", 44.0, 100.0),
    ("tiny_fluid", 16.0, 16.0),
    ("mediumbig", 40.0, 69.0),
];

/// The alien queen's hull. Alien Swarm resizes `large_centered` for it, with a width inferred from a graph that the
/// game built. Reactive Drop adds `huge`.
const ALIEN_SWARM: Size = ("large_centered", 160.0, 160.0);
const REACTIVE_DROP: Size = ("huge", 240.0, 160.0);

fn swarm_hulls(queen: Size) -> Vec<HullSpec> {
    let mut hulls = Vec::from_iter(tables::hulls());
    for &(name, width, height) in SWARM.iter().chain([&queen]) {
        let (centred, moves) = (name == "tiny_centered", hulls[0].moves.clone());
        let hull = HullSpec { name: name.to_owned(), width, height, centred, moves, ..HullSpec::default() };
        match hulls.iter_mut().find(|known| known.name == name) {
            Some(known) => *known = hull,
            None => hulls.push(hull),
        }
    }
    hulls
}

/// Returns the hulls of a Source game's preset, in inches.
pub(crate) fn hulls_of(preset: &str) -> Option<Vec<HullSpec>> {
    match preset {
        "source" => Some(tables::hulls().collect()),
        "alien_swarm" => Some(swarm_hulls(ALIEN_SWARM)),
        "reactive_drop" => Some(swarm_hulls(REACTIVE_DROP)),
        _ => None,
    }
}

impl Ain {
    /// The name of the preset that has the hulls of a version's game. `None` if the version is not known.
    pub fn preset_for(version: i32) -> Option<&'static str> {
        match version {
            Ain::VERSION => Some("source"),
            41 => Some("alien_swarm"),
            42 => Some("reactive_drop"),
            _ => None,
        }
    }

    /// In inches. Empty if the version is not known.
    pub(crate) fn stock_hulls(version: i32) -> Vec<Hull> {
        let specs = Ain::preset_for(version).and_then(hulls_of).unwrap_or_default();
        let hulls = specs.into_iter().map(|spec| Hull {
            moves: spec.moves.into_iter().flatten().collect(),
            centred: spec.centred,
            ..Hull::walker(&spec.name, spec.width, spec.height, 1.0)
        });
        hulls.collect()
    }
}
