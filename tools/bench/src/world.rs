//! What blockers and dangers cost, on a flat level of 10,000 nodes among walls.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use nodegraph::{BlockerShape, Danger, Follower, Request, Route, Router, Traveller, World};

const SIDE: u16 = 100;
const SPACING: f32 = 300.0;
const PAIRS: usize = 300;

fn point(random: &mut Rng) -> [f32; 3] {
    [random.f32(), random.f32(), 0.0].map(|share| share * f32::from(SIDE) * SPACING)
}

fn level(random: &mut Rng) -> Result<World, String> {
    let mut wall = || {
        let [x, y, _] = point(random);
        format!("Box(min: ({x}, {y}, 0), max: ({}, {}, 200), yaw: {}),", x + 900.0, y + 16.0, random.u8(..180))
    };
    let walls: String = (0..600).map(|_| wall()).collect();
    let mut place = |index: u16| (f32::from(index) + 0.2 + 0.6 * random.f32()) * SPACING;
    let nodes: String =
        (0..SIDE * SIDE).map(|i| format!("Ground(at: ({}, {}, 0)),", place(i % SIDE), place(i / SIDE))).collect();
    let path = std::env::temp_dir().join(format!("nodegraph-bench-{}.ron", std::process::id()));
    let text = format!("Map(geometry: [Box(min: (0, 0, -9), max: (30000, 30000, 0)), {walls}], nodes: [{nodes}])");
    std::fs::write(&path, text).map_err(|error| error.to_string())?;
    let graph = crate::compiled(&path);
    std::fs::remove_file(&path).ok();
    Ok(World::new(graph?))
}

fn microseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1.0e6
}

fn median(mut times: Vec<f64>) -> f64 {
    let middle = times.len() / 2;
    *times.select_nth_unstable_by(middle, f64::total_cmp).1
}

pub fn run() -> Result<(), String> {
    let mut random = Rng::with_seed(1);
    let bare = level(&mut random)?;
    bare.graph().warm();
    bare.graph().survey_floor(Traveller::default().hull);
    let mut busy = bare.clone();
    let post = |at| BlockerShape::Cylinder { base: at, radius: 24.0, height: 80.0 };
    for index in 0..4096 {
        let (owner, id) = (format!("owner{}", index % 4), format!("{index}"));
        busy.edit()
            .add_blocker(&owner, Some(&id), post(point(&mut random)), true)
            .map_err(|error| error.to_string())?;
    }
    for index in 0..1000 {
        busy.edit()
            .set_danger(&format!("{index}"), Danger::new(point(&mut random), 150.0, 2.0))
            .map_err(|error| error.to_string())?;
    }

    let time = |router: &mut Router, world: &World, request: &Request| {
        microseconds(|| drop(black_box(router.route(world, request))))
    };
    let mut requests =
        |count: usize| Vec::from_iter((0..count).map(|_| Request::new(point(&mut random), point(&mut random))));
    let (mut plain, mut used) = (Router::new(), Router::new());
    let warming = microseconds(|| drop(used.warm(&busy, &Traveller::default())));
    let held: Vec<Route> = requests(1200)
        .iter()
        .filter_map(|request| used.route(&busy, request).ok()?.route().cloned())
        .filter(|route| !route.legs.is_empty())
        .take(1000)
        .collect();

    println!("| Work | Bare, µs | Busy, µs | Ratio |\n|---|--:|--:|--:|");
    let row = |work: &str, bare: f64, busy: f64| println!("| {work} | {bare:.0} | {busy:.0} | {:.2} |", busy / bare);
    let mut smoothed = 0.0;
    for (work, smooth, count, is_cold) in [
        ("A route, unsmoothed", false, PAIRS, false),
        ("A route, smoothed", true, PAIRS, false),
        ("A new router's first route, smoothed", true, 15, true),
    ] {
        let pair = |request: Request| {
            let (request, mut new) = (request.smooth(smooth), Router::new());
            (time(&mut plain, &bare, &request), time(if is_cold { &mut new } else { &mut used }, &busy, &request))
        };
        let (bare, busy) = requests(count).into_iter().map(pair).unzip();
        let (bare, busy) = (median(bare), median(busy));
        smoothed = if smooth && !is_cold { bare } else { smoothed };
        row(work, bare, busy);
    }
    row("Warming a router, against one bare route", smoothed, warming);
    let mut crowd = Crowd::on(&mut busy, &mut used, &held)?;
    let mut changes = Vec::new();
    for _ in 0..99 {
        let to = post(point(&mut random));
        let moved = microseconds(|| drop(busy.edit().update_blocker("owner0", "0", Some(to), None)));
        // A step of no time notices the change, and routes again those whom it cuts.
        let [noticing, idling] = [(); 2].map(|()| crowd.step(&mut busy, &mut used, 0.0));
        changes.push(moved + noticing - idling);
    }
    row(&format!("Moving a blocker among {} followers, against one bare route", held.len()), smoothed, median(changes));

    println!("\n| Followers | Median tick, µs | Slowest, µs |\n|---|--:|--:|");
    crowd.report("Spread over the busy level", &mut busy, &mut used);
    let mut packed = Crowd::packed(&mut busy, &mut random)?;
    packed.report("Crossing each other in a square of 2,000", &mut busy, &mut used);
    Ok(())
}

struct Crowd(Vec<Follower>);

impl Crowd {
    fn on(world: &mut World, router: &mut Router, routes: &[Route]) -> Result<Crowd, String> {
        let mut crowd = Crowd(Vec::new());
        for route in routes {
            let mut follower =
                Follower::new(world, Traveller::default(), route.legs[0].from).map_err(|error| error.to_string())?;
            follower.follow(world, route.clone()).map_err(|error| error.to_string())?;
            crowd.0.push(follower);
        }
        crowd.step(world, router, 0.0);
        Ok(crowd)
    }

    fn packed(world: &mut World, random: &mut Rng) -> Result<Crowd, String> {
        let mut crowd = Crowd(Vec::new());
        while crowd.0.len() < 1000 {
            let [from, to] =
                [(); 2].map(|()| [random.u16(14_000..16_000), random.u16(14_000..16_000), 0].map(f32::from));
            let mut follower = Follower::new(world, Traveller::default(), from).map_err(|error| error.to_string())?;
            follower.go_to(world, to).map_err(|error| error.to_string())?;
            crowd.0.push(follower);
        }
        Ok(crowd)
    }

    /// Gives the microseconds that it took.
    fn step(&mut self, world: &mut World, router: &mut Router, seconds: f32) -> f64 {
        world.advance(seconds);
        microseconds(|| self.0.iter_mut().for_each(|follower| drop(black_box(follower.step(world, router, seconds)))))
    }

    fn report(&mut self, what: &str, world: &mut World, router: &mut Router) {
        self.step(world, router, 0.0);
        let ticks = Vec::from_iter((0..300).map(|_| self.step(world, router, 1.0 / 60.0)));
        println!("| {what} | {:.0} | {:.0} |", median(ticks.clone()), ticks.into_iter().fold(0.0, f64::max));
    }
}
