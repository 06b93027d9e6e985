//! Puts into words why a teleporter, a pad, a lift or a ladder gives a hull no link.

use glam::DVec3;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording;
use crate::compiler::connectors::{Connector, Fault, Made};
use crate::compiler::schema::SourceRange;
use crate::runtime::level::{Entity, EntityKind, HullId, Level};
use crate::runtime::probe::DECK;

/// Hull widths.
const WIDE: f32 = 8.0;

pub(super) struct Faults<'a> {
    pub level: &'a Level,
    pub connector: &'a Connector,
    /// Names one of the level's solids.
    pub solid_label: &'a dyn Fn(u32) -> String,
}

pub(super) struct Description {
    at: [f32; 3],
    pub why: String,
    help: &'static str,
}

impl Faults<'_> {
    fn entity(&self) -> &Entity {
        self.level.entity(self.connector.entity)
    }

    /// Warns of a connector that no hull can use, or no player, with the smallest hull's reason. A mapper may mean to keep a large
    /// hull out.
    pub fn warning(&self, made: &Made, site: &SourceRange) -> Option<Diagnostic> {
        // A wide volume catches those who fall, and a switched one takes those who are in it already.
        let extent = self.connector.bounds().size().truncate().min_element();
        let needs_approach = |hull: HullId| self.entity().gate.is_none() && extent < WIDE * self.level.hull(hull).width;
        let is_worth_a_warning = |&&(hull, fault): &&(HullId, Fault)| match fault {
            Fault::NoMove(_) => false,
            Fault::NoApproach => needs_approach(hull),
            _ => true,
        };
        let is_player = |hull: HullId| self.level.hull(hull).player;
        let is_excused = |hull| made.users.iter().any(|&user| is_player(user) || !is_player(hull));
        let faults = || made.faults.iter().filter(is_worth_a_warning).filter(|&&(hull, _)| !is_excused(hull));
        let size = |hull: HullId| self.level.hull(hull).width * self.level.hull(hull).height;
        let Description { at, why, help } = self.describe(faults().min_by(|a, b| size(a.0).total_cmp(&size(b.0)))?.1);
        let hulls = Vec::from_iter(faults().map(|&(hull, _)| self.level.hull(hull).name.as_str()));
        let Entity { kind, name, .. } = self.entity();
        let message = format!("the {kind} {name} gives no link for {}: {why}", wording::list(&hulls, 4));
        Some(Diagnostic::warning(Code::BrokenEntity, &site.span(), message).help(help).located(at).for_hulls(hulls))
    }

    pub fn describe(&self, fault: Fault) -> Description {
        let frame = self.level.header.frame;
        let show = |at: DVec3| frame.show_point(frame.up.to_map_axes(at.as_vec3()));
        let label = |solid: Option<u32>| match solid {
            Some(deck) if deck & DECK != 0 => self.level.gates()[(deck & !DECK) as usize].name.clone(),
            Some(solid) => (self.solid_label)(solid),
            None => "a solid".to_owned(),
        };
        let (middle, aim) = (self.connector.bounds().centre().as_dvec3(), "aim it at a floor, and clear the way there");
        let (at, why, help) = match fault {
            Fault::NoMove(by) => (middle, format!("the hull cannot {by}"), "give it that move"),
            Fault::NoApproach => (
                middle,
                "no walk, drop or jump from the floor round it touches it".to_owned(),
                "move it within reach of a floor",
            ),
            Fault::NoRoom { at, solid } => (
                at,
                format!("there is no room at {}: the hull is inside {}", show(at), label(solid)),
                "make room for the hull there",
            ),
            Fault::Obstructed { at, solid } => (
                at,
                format!(
                    "it throws the hull into {} at {}, and back to the floor that it left",
                    label(Some(solid)),
                    show(at)
                ),
                aim,
            ),
            Fault::NoLanding { at, solid: None } => {
                (at, format!("from {} the hull comes to no floor that it can stand on", show(at)), aim)
            }
            Fault::NoLanding { at, solid } => {
                (at, format!("it throws the hull into {} at {}, with no floor below", label(solid), show(at)), aim)
            }
            Fault::Loop { at } => (
                at,
                format!("at {} the hull comes to a teleporter or a pad again, and never rests", show(at)),
                "aim it at a floor that is clear of them",
            ),
            Fault::Crushed { at, solid } => (
                at,
                format!("it carries the hull into {} at {}", label(Some(solid)), show(at)),
                "clear the shaft, or shorten the travel",
            ),
            Fault::NoFloor { at } if self.entity().kind == EntityKind::Ladder => (
                at,
                "no face of it has both room to climb and a floor to step onto".to_owned(),
                "leave room in front of it, and end it at a floor",
            ),
            Fault::NoFloor { at } => {
                (at, format!("there is no way on or off it at {}", show(at)), "make it stop level with a floor")
            }
        };
        Description { at: frame.up.to_map_axes(at.as_vec3()), why, help }
    }
}
