//! The links that are made for teleporters, jump pads, lifts and ladders.

mod ladders;
mod lifts;
mod outputs;
mod pads;
mod patches;
mod random;
mod teleporters;

use glam::Vec3;
use nodegraph::{Activity, Follower, Leg, Move, Outcome, Place, Report, Request, Router, Traveller};

use crate::support::{Level, Project};

const PLAYER: &str =
    r#"Hull(name: "player", width: 32, height: 56, moves: [Walk, Drop, Jump, Climb, Swim], jump_up: 45)"#;
const MONSTER: &str = r#"Hull(name: "monster", width: 32, height: 56)"#;

/// A map with a player and a monster. `rest` is the fields after `hulls`, and starts on line 2.
fn map(rest: &str) -> String {
    format!("Map(hulls: [{PLAYER}, {MONSTER}],\n{rest})")
}

fn check(map: &str) -> Report {
    Project::with(&[("map.ron", map)]).check("map.ron")
}

/// The legs of the route, or `None` if there is none.
fn legs(level: &Level, hull: &str, from: impl Into<Place>, to: impl Into<Place>) -> Option<Vec<Leg>> {
    let request = Request::new(from, to).by(Traveller::new(level.graph().hull_named(hull).unwrap()));
    match Router::new().route(level.0.world(), &request).unwrap() {
        Outcome::Arrived(route) => Some(route.legs),
        Outcome::Unreachable => None,
        other => panic!("{other:?}"),
    }
}

/// Each leg's move and entity, as in `teleport t1`, with repeats merged.
fn summary(level: &Level, legs: &[Leg]) -> Vec<String> {
    let name = |leg: &Leg| leg.entity.map(|entity| format!(" {}", level.graph().entities()[entity.index()].name));
    let mut all = Vec::from_iter(legs.iter().map(|leg| format!("{}{}", leg.by, name(leg).unwrap_or_default())));
    all.dedup();
    all
}

#[track_caller]
fn assert_route(level: &Level, hull: &str, from: &str, to: &str, expected: &[&str]) -> Vec<Leg> {
    let legs = legs(level, hull, from, to).unwrap_or_else(|| panic!("no route in {:#?}", level.links(hull)));
    assert_eq!(summary(level, &legs), expected, "{legs:#?}");
    legs
}

fn leg_by(legs: &[Leg], by: Move) -> &Leg {
    legs.iter().find(|leg| leg.by == by).unwrap()
}

/// The feet along a leg, every inch or so. A leg with an apex is a parabola.
fn samples(leg: &Leg) -> Vec<Vec3> {
    let (from, to) = (Vec3::from(leg.from), Vec3::from(leg.to));
    let bulge = leg.apex.map_or(0.0, |apex| (apex.sqrt() + (apex - (to.z - from.z)).max(0.0).sqrt()).powi(2));
    let count = (leg.length() + bulge) as u32 + 1;
    let shares = (0..=count).map(|step| step as f32 / count as f32);
    shares.map(|u| from.lerp(to, u) + Vec3::Z * bulge * u * (1.0 - u)).collect()
}

/// Whether a hull 32 wide and 56 high overlaps a box by more than `depth`.
fn overlaps(feet: Vec3, [min, max]: [[f32; 3]; 2], depth: f32) -> bool {
    let (low, high) = (feet - Vec3::new(16.0, 16.0, 0.0), feet + Vec3::new(16.0, 16.0, 56.0));
    (low + depth).cmplt(max.into()).all() && (high - depth).cmpgt(min.into()).all()
}

/// Every position of a follower on its way to the goal.
#[track_caller]
fn follow(level: &Level, from: [f32; 3], to: &str) -> Vec<Vec3> {
    let (mut world, mut router, mut trail) = (level.0.world().clone(), Router::new(), Vec::new());
    let mut follower = Follower::new(&mut world, level.graph().hull_named("player").unwrap(), from).unwrap();
    follower.go_to(&mut world, to).unwrap();
    for _ in 0..4000 {
        // A game may repeat the order in every frame.
        follower.go_to(&mut world, to).unwrap();
        let progress = follower.step(&mut world, &mut router, 0.05).unwrap();
        trail.push(progress.at.into());
        if let Activity::AtDoor(gate) = progress.activity {
            world.set_open(gate, true);
        }
        if progress.activity == Activity::Arrived {
            return trail;
        }
    }
    panic!("it never arrived, and is at {:?}", trail.last());
}
