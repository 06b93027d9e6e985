//! Seeded random levels, checked by sampling each leg against the level's boxes.

use fastrand::Rng;
use glam::Vec3;
use nodegraph::{BuildMemory, Compiler, Move, Outcome, Request, Router};

use super::{map, overlaps, samples};
use crate::support::{Level, Project};

type Cuboid = [[f32; 3]; 2];

struct Arena {
    solids: Vec<Cuboid>,
    triggers: Vec<Cuboid>,
    entities: Vec<String>,
    nodes: String,
}

fn point([x, y, z]: [f32; 3]) -> String {
    format!("({x}, {y}, {z})")
}

impl Arena {
    fn new(seed: u64) -> Arena {
        let mut random = Rng::with_seed(seed);
        let mut number = |low: i32, high: i32| random.i32(low..=high) as f32;
        let mut solids = vec![[[-1000.0, -1000.0, -16.0], [1000.0, 1000.0, 0.0]]];
        for index in 0..8 {
            let (x, y, bottom) = (number(-900, 600), number(-900, 600), if index < 6 { 0.0 } else { number(300, 500) });
            solids.push([[x, y, bottom], [x + number(32, 400), y + number(32, 400), bottom + number(100, 350)]]);
        }
        let (mut triggers, mut entities) = (Vec::new(), Vec::new());
        for index in 0..6 {
            let (x, y, to) =
                (number(-900, 800), number(-900, 800), [number(-900, 900), number(-900, 900), number(100, 600)]);
            let volume = [[x, y, 0.0], [x + number(16, 128), y + number(16, 128), number(4, 90)]];
            let (corners, halfway) = (
                format!("min: {}, max: {}", point(volume[0]), point(volume[1])),
                [(x + to[0]) / 2.0, (y + to[1]) / 2.0, to[2]],
            );
            entities.push(match index % 3 {
                0 => format!("Teleporter({corners}, to: {})", point(to)),
                _ => format!("JumpPad({corners}, apex: {}, air_control: {})", point(halfway), 160 * (index % 2)),
            });
            triggers.push(volume);
        }
        let floor = (0..30).map(|_| [number(-950, 950), number(-950, 950), 0.0]);
        let tops = solids[1..].iter().map(|[min, max]| [(min[0] + max[0]) / 2.0, (min[1] + max[1]) / 2.0, max[2]]);
        let nodes = floor.chain(tops).map(|at| format!("Ground(at: {}),", point(at))).collect();
        Arena { solids, triggers, entities, nodes }
    }

    fn text(&self, more: &str) -> String {
        let solids = String::from_iter(
            self.solids.iter().map(|[min, max]| format!("Box(min: {}, max: {}),", point(*min), point(*max))),
        );
        map(&format!("geometry: [{solids}], entities: [{}], nodes: [{}], {more}", self.entities.join(","), self.nodes))
    }
}

#[test]
fn no_leg_enters_a_solid_or_touches_a_trigger_by_accident() {
    let (mut launches, mut teleports) = (0, 0);
    for seed in 0..12 {
        let (arena, mut random, mut router) = (Arena::new(seed), Rng::with_seed(seed), Router::new());
        let level = Level::new(&arena.text(""));
        let touches = |feet: Vec3| arena.triggers.iter().any(|&volume| overlaps(feet, volume, 0.0));
        for number in 0..60 {
            let [from, to] = [(); 2].map(|()| level.graph().nodes()[random.usize(..38)].at);
            let request = Request::new(from, to).taut(number % 2 == 0);
            let Outcome::Arrived(route) = router.route(level.0.world(), &request).unwrap() else { continue };
            if route
                .legs
                .first()
                .is_some_and(|first| arena.triggers.iter().any(|&volume| overlaps(first.from.into(), volume, -1.5)))
            {
                continue;
            }
            for (index, leg) in
                route.legs.iter().enumerate().filter(|(_, leg)| !matches!(leg.by, Move::Drop | Move::Teleport))
            {
                let feet = samples(leg);
                let is_clear = |&at: &Vec3| arena.solids.iter().all(|&solid| !overlaps(at, solid, 0.1));
                assert!(leg.by == Move::Walk || feet.iter().all(is_clear), "seed {seed}: {leg:?}");
                let is_entering = route.legs.get(index + 1).is_some_and(|next| next.entity.is_some());
                if leg.entity.is_none() {
                    let before_the_end = |at: &&Vec3| !is_entering || at.distance(leg.to.into()) > 4.0;
                    assert!(!feet.iter().filter(before_the_end).any(|&at| touches(at)), "seed {seed}: {leg:?}");
                    assert_eq!(touches(leg.to.into()), is_entering, "seed {seed}: {leg:?}");
                }
            }
            launches += route.legs.iter().filter(|leg| leg.by == Move::Launch).count();
            teleports += route.legs.iter().filter(|leg| leg.by == Move::Teleport).count();
        }
    }
    assert!(launches > 50 && teleports > 20, "{launches} launches, {teleports} teleports");
}

#[test]
fn made_nodes_change_no_link_between_the_mappers() {
    for seed in 0..4 {
        let links = |more| {
            let mut links = Level::new(&Arena::new(seed).text(more)).links("player");
            links.retain(|link| !link.contains('/'));
            links
        };
        assert!(links("").len() > 100);
        assert_eq!(links(""), links("settings: Settings(link_entities: false)"), "seed {seed}");
    }
}

#[test]
fn an_incremental_build_gives_the_same_file() {
    let (mut arena, project, memory) = (Arena::new(1), Project::with(&[]), BuildMemory::default());
    for edit in 0..4 {
        match edit {
            1 => _ = arena.entities.remove(0),
            2 => arena.entities[0] = arena.entities[0].replace("air_control", r#"hulls: ["monster"], air_control"#),
            3 => arena.nodes += "Ground(at: (0, 0, 0))",
            _ => {}
        }
        project.write("map.ron", arena.text(""));
        let [warm, cold] =
            [Compiler::new(project.path("map.ron")).memory(&memory), Compiler::new(project.path("map.ron"))];
        assert!(warm.check().graph.unwrap().to_bytes() == cold.check().graph.unwrap().to_bytes(), "edit {edit}");
    }
}
