//! Starts and goals, drawn from Detour's floor so that they owe nothing to where the nodes are.

use std::collections::HashSet;

use super::Fallible;
use super::level::{Level, keep};
use super::mesh::Point;
use super::recast::Recast;

pub type Pair = [Point; 2];

/// No pair comes twice.
pub struct Pairs {
    pub timed: Vec<Pair>,
    pub warm_up: Vec<Pair>,
}

impl Pairs {
    /// Their file has a pair a line, as `x,y,z x,y,z` in the map's frame. The second half is the warm-up.
    pub fn of(level: &Level, recast: &mut Recast) -> Fallible<Pairs> {
        let path = level.map.with_extension("pairs");
        keep(&path, || {
            let points = recast.random_points(4 * level.pair_count, &level.anchors)?;
            let points = Vec::from_iter(points.iter().map(|[x, y, z]| format!("{x},{y},{z}")));
            let (lines, mut seen) = (points.chunks(2).map(|ends| ends.join(" ") + "\n"), HashSet::new());
            Ok(String::from_iter(lines.filter(|line| seen.insert(line.clone()))).into())
        })?;
        let pairs: Option<Vec<Pair>> = std::fs::read_to_string(&path)?.lines().map(parse).collect();
        let mut timed = pairs.ok_or_else(|| format!("{} has a line that is not a pair", path.display()))?;
        let warm_up = timed.split_off(timed.len().div_ceil(2));
        Ok(Pairs { timed, warm_up })
    }
}

fn parse(line: &str) -> Option<Pair> {
    let numbers: Vec<f32> = line.split([' ', ',']).map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let [x, y, z, to_x, to_y, to_z] = numbers.try_into().ok()?;
    Some([[x, y, z], [to_x, to_y, to_z]])
}
