//! Crowds on random levels, which are full of narrow places, dead ends, ledges and ladders.

use fastrand::Rng;
use glam::Vec3;
use nodegraph::{Activity, Move, Request};

use super::{Run, Watch};
use crate::support::Level;

const WALL: i16 = 900;
const PIT: i16 = -900;

/// A grid of cells of several sizes. Each is a wall, a pit, or a floor at one of a few heights. Also returns its size.
fn level(random: &mut Rng) -> (Level, [i16; 2]) {
    let count = random.usize(4..=6);
    let [xs, ys] = [(); 2].map(|()| {
        let next = |last: &i16| Some(last + [40, 48, 64, 100, 160, 240][random.usize(..6)]);
        Vec::from_iter(std::iter::successors(Some(0), next).take(count + 1))
    });
    let heights = Vec::from_iter((0..count * count).map(|_| match random.u8(..20) {
        0..10 => 0,
        roll => [16, 16, 48, 200, 200, PIT, WALL, WALL, WALL, WALL][usize::from(roll - 10)],
    }));
    let (mut solids, mut nodes) = (Vec::new(), Vec::new());
    for (i, j) in (0..count).flat_map(|i| (0..count).map(move |j| (i, j))) {
        let (z, [x, y]) = (heights[i * count + j], [(xs[i] + xs[i + 1]) / 2, (ys[j] + ys[j + 1]) / 2]);
        solids.extend((z != PIT).then(|| [xs[i], ys[j], PIT, xs[i + 1], ys[j + 1], z]));
        if z == PIT || z == WALL {
            continue;
        }
        nodes.push(format!("Ground(at: ({x}, {y}, {z}))"));
        let sides = [
            (i + 1, j, xs[i + 1], y),
            (i, j + 1, x, ys[j + 1]),
            (i.wrapping_sub(1), j, xs[i], y),
            (i, j.wrapping_sub(1), x, ys[j]),
        ];
        for (side, (k, l, x, y)) in sides.into_iter().enumerate().filter(|(_, (k, l, ..))| *k < count && *l < count) {
            let other = heights[k * count + l];
            if other == 200 && z < 200 && random.bool() {
                nodes.extend([z, 200].map(|z| format!("Climb(at: ({x}, {y}, {z}), yaw: {})", 90 * side)));
            } else if other == z && side == 0 && ys[j + 1] - ys[j] >= 100 && random.bool() {
                let half = random.i16(16..=32);
                solids.extend([[x - 4, ys[j], z, x + 4, y - half, WALL], [x - 4, y + half, z, x + 4, ys[j + 1], WALL]]);
            }
        }
    }
    let solids = Vec::from_iter(
        solids.iter().map(|[a, b, c, d, e, f]| format!("Box(min: ({a}, {b}, {c}), max: ({d}, {e}, {f}))")),
    );
    let hull = r#"Hull(name: "human", width: 26, height: 72, moves: [Walk, Drop, Jump, Climb], drop: 256)"#;
    let text = format!("Map(hulls: [{hull}], geometry: [{}], nodes: [{}])", solids.join(", "), nodes.join(", "));
    (Level::new(&text), [xs[count], ys[count]])
}

/// Places that are well apart, and that a route joins in both directions.
fn places(run: &mut Run, size: [i16; 2], count: usize, random: &mut Rng, hub: &mut Option<[f32; 3]>) -> Vec<[f32; 3]> {
    let mut found = Vec::<[f32; 3]>::new();
    for _ in 0..40 * count {
        let at = [random.i16(0..size[0]), random.i16(0..size[1]), 200].map(f32::from);
        let Ok(at) = run.router.settle(&run.world, &run.traveller, at).unwrap() else { continue };
        let is_apart =
            found.iter().all(|other| Vec3::from(*other).truncate().distance(Vec3::from(at).truncate()) > 36.0);
        let hub = *hub.get_or_insert(at);
        let mut is_joined =
            |from: [f32; 3], to: [f32; 3]| run.router.reachable(&run.world, &Request::new(from, to)).unwrap();
        if found.len() < count && is_apart && is_joined(at, hub) && is_joined(hub, at) {
            found.push(at);
        }
    }
    found
}

#[test]
fn no_follower_overlaps_another_or_is_stranded_and_all_arrive() {
    let (seeds, mut followers, mut moves) =
        (std::env::var("NODEGRAPH_SEEDS").map_or(40, |count| count.parse().unwrap()), 0, Vec::new());
    for seed in 0..seeds {
        println!("seed {seed}");
        let random = &mut Rng::with_seed(seed);
        let (level, size) = level(random);
        let (mut run, count, mut hub) =
            (Run::new(&level, None), (size[0] as usize * size[1] as usize / 20_000).clamp(4, 24), None);
        let [starts, goals] = [(); 2].map(|()| places(&mut run, size, count, random, &mut hub));
        let mut trips = Vec::from_iter(starts.into_iter().zip(goals));
        trips.retain(|&(from, to)| run.router.reachable(&run.world, &Request::new(from, to)).unwrap());
        if trips.is_empty() {
            continue;
        }
        followers += trips.len();
        let (mut run, mut watch) = (run.with_trips(trips), Watch::new(level.0.world()));
        run.arrive_within(300.0, |run| {
            watch.look(&run.world, &run.last);
            for each in &run.last {
                assert!(!matches!(each.activity, Activity::Stranded | Activity::NoRoute), "{each:?}");
                if each.by.is_none_or(|by| by == Move::Walk) && each.velocity != [0.0; 3] {
                    assert!(run.router.settle(&run.world, &run.traveller, each.at).unwrap().is_ok(), "{each:?}");
                }
                moves.extend(each.by.filter(|by| !moves.contains(by)));
            }
        });
    }
    assert!(followers > 8 * seeds as usize && moves.len() == 4, "{followers} followers made {moves:?}");
}
