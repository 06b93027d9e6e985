//! Turns the points of a flight into the moves of a link: parabolas and straight lines.

use glam::DVec3;

use super::flight::{Flight, Stage};
use super::maker::{Maker, passing};
use crate::base::geometry::Move;
use crate::runtime::graph::{Part, parabola};
use crate::runtime::level::GateId;
use crate::runtime::probe::Pose;

/// The number of sweeps that test a parabola.
const CHORDS: u8 = 32;

impl Maker<'_> {
    /// The moves of a flight that starts at `from` and ends in `landing`.
    pub fn parts_of(&mut self, flight: &Flight, mut from: Pose, landing: Pose) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        let is_used = |other| flight.stages.iter().any(|stage| stage.connector == other);
        for (number, Stage { connector, is_teleport, points }) in (1..).zip(&flight.stages) {
            let (first, mut points) = (parts.len(), points.clone());
            let (entity, by) = (
                Some(self.scene.connectors[*connector].entity),
                if *is_teleport { Move::Teleport } else { Move::Launch },
            );
            let is_last = number == flight.stages.len();
            if is_last && points.len() > 1 {
                // A hull that steps onto a ledge goes up, and then across.
                let (last, rest) = (points[points.len() - 1], self.feet(landing));
                points.extend(
                    (rest.z > last.z + self.inch / 8.0).then_some(last.with_z(rest.z)).into_iter().chain([rest]),
                );
            }
            if *is_teleport {
                // Only the gates at the destination are in its way.
                from = passing(points[0]);
                parts.push(self.proved(by, from, from, None, &is_used)?);
            }
            for (end, apex) in self.fit(&points) {
                let mut part = self.proved(Move::Launch, from, passing(end), apex, &is_used)?;
                part.away.extend(self.shut_platforms_crossed());
                from = part.to;
                parts.push(part);
            }
            for part in &mut parts[first..] {
                (part.entity, part.needs) = (entity, [by].into());
            }
            // The maker adds its own connector's gate.
            let gate = self.scene.gate_of(*connector).filter(|_| number > 1);
            parts.get_mut(first).into_iter().for_each(|part| part.gates.extend(gate));
        }
        let last = parts.last_mut()?;
        last.to = landing;
        // The hull may have landed on a platform.
        if landing.move_to(landing) == Some(Move::Walk) && self.prober().attempt(Move::Walk, landing, landing).is_ok() {
            let decks = self.prober().scratch.required_platforms.present.clone();
            last.gates.extend(decks.into_iter().map(GateId));
        }
        Some(parts)
    }

    /// The platforms that start shut, and whose decks would be on the path of the last probe.
    fn shut_platforms_crossed(&mut self) -> Vec<GateId> {
        let (level, mut crossed) = (self.level, Vec::new());
        self.prober().crossings(&level.decks, &mut crossed);
        crossed.iter().map(|deck| GateId(deck.owner)).filter(|gate| !level.gates()[gate.index()].open).collect()
    }

    /// Divides a path into few pieces that the hull can sweep along. Returns each one's end and, if it is a parabola, its apex.
    fn fit(&mut self, points: &[DVec3]) -> Vec<(DVec3, Option<f32>)> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start + 1 < points.len() {
            // Most flights are one parabola, so the longest piece is tried first.
            let ends = std::iter::successors(Some(points.len() - 1), |end| Some(end - 1 - (end - start) / 16));
            let mut ends = ends.take_while(|&end| end > start + 1);
            let longest = ends.find_map(|end| Some((end, self.fit_one(&points[start..=end])?)));
            let (end, apex) = longest.unwrap_or((start + 1, None));
            pieces.push((points[end], apex));
            start = end;
        }
        pieces
    }

    /// The apex of a parabola, or `None` for a straight line, that is clear and stays near all the points.
    fn fit_one(&mut self, points: &[DVec3]) -> Option<Option<f32>> {
        let (from, to, slack) = (points[0], points[points.len() - 1], self.width() / 2.0);
        let apex = points.iter().map(|at| at.z - from.z).fold(0.0, f64::max) as f32;
        let is_across = from.truncate().distance(to.truncate()) > self.inch;
        let arc = is_across.then_some(Some(apex)).filter(|_| f64::from(apex) > self.inch || from.z - to.z > self.inch);
        arc.into_iter().chain([None]).find(|&apex| {
            let line = match apex {
                Some(apex) => Vec::from_iter(parabola(from.as_vec3(), to.as_vec3(), apex, CHORDS).map(DVec3::from)),
                None => vec![from, to],
            };
            let is_near = |at: &DVec3| line.windows(2).any(|chord| distance_to(*at, chord[0], chord[1]) <= slack);
            points.iter().all(is_near)
                && self.as_at_start(|prober| line.windows(2).all(|chord| prober.contact(chord[0], chord[1]).is_none()))
        })
    }
}

fn distance_to(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
