//! What blockers, dangers and roads cost, on a flat level of 10,000 nodes among walls.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use nodegraph::{BlockerShape, ChangeError, Danger, Follower, Request, Route, Router, Traveller, World};

const SIDE: u16 = 100;
const SPACING: f32 = 300.0;
const PAIRS: usize = 300;

fn point(random: &mut Rng) -> [f32; 3] {
    [random.f32(), random.f32(), 0.0].map(|share| share * f32::from(SIDE) * SPACING)
}

fn level(random: &mut Rng, areas: &str) -> Result<World, String> {
    let mut wall = || {
        let [x, y, _] = point(random);
        format!("Box(min: ({x}, {y}, 0), max: ({}, {}, 200), yaw: {}),", x + 900.0, y + 16.0, random.u8(..180))
    };
    let walls: String = (0..600).map(|_| wall()).collect();
    let mut place = |index: u16| (f32::from(index) + 0.2 + 0.6 * random.f32()) * SPACING;
    let nodes: String =
        (0..SIDE * SIDE).map(|i| format!("Ground(at: ({}, {}, 0)),", place(i % SIDE), place(i / SIDE))).collect();
    let path = std::env::temp_dir().join(format!("nodegraph-bench-{}.ron", std::process::id()));
    let floor = "Box(min: (0, 0, -9), max: (30000, 30000, 0))";
    let text = format!("Map(geometry: [{floor}, {walls}], nodes: [{nodes}], areas: [{areas}])");
    std::fs::write(&path, text).map_err(|error| error.to_string())?;
    let graph = crate::compiled(&path);
    std::fs::remove_file(&path).ok();
    let graph = graph?;
    graph.warm();
    graph.survey_floor(Traveller::default().hull);
    Ok(World::new(graph))
}

fn post(base: [f32; 3]) -> BlockerShape {
    BlockerShape::Cylinder { base, radius: 24.0, height: 80.0 }
}

fn requests(random: &mut Rng, count: usize) -> Vec<Request> {
    Vec::from_iter((0..count).map(|_| Request::new(point(random), point(random))))
}

fn time(router: &mut Router, world: &World, request: &Request) -> f64 {
    microseconds(|| drop(black_box(router.route(world, request))))
}

/// The least of three timings, so that a pause of the process does not count as a slow route.
fn best_time(router: &mut Router, world: &World, request: &Request) -> f64 {
    (0..3).map(|_| time(router, world, request)).fold(f64::INFINITY, f64::min)
}

fn worst(times: &[f64]) -> f64 {
    times.iter().copied().fold(0.0, f64::max)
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
    let bare = level(&mut random, "")?;
    let mut busy = bare.clone();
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

    let (mut plain, mut used) = (Router::new(), Router::new());
    let warming = microseconds(|| drop(used.warm(&busy, &Traveller::default())));
    let held: Vec<Route> = requests(&mut random, 1200)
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
        let (bare, busy) = requests(&mut random, count).into_iter().map(pair).unzip();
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

    hitches(&busy).map_err(|error| error.to_string())?;
    roads(&bare)?;

    println!("\n| Followers | Median tick, µs | Slowest, µs |\n|---|--:|--:|");
    crowd.report("Spread over the busy level", &mut busy, &mut used);
    let mut packed = Crowd::packed(&mut busy, &mut random)?;
    packed.report("Crossing each other in a square of 2,000", &mut busy, &mut used);
    Ok(())
}

/// Times the same requests in the busy world: with nothing changed, and straight after each kind of change.
fn hitches(busy: &World) -> Result<(), ChangeError> {
    // A route after a change can be timed only once. So the whole run is repeated, and each route keeps its best time.
    let mut rows = hitch_times(busy)?;
    for _ in 0..2 {
        let again = hitch_times(busy)?.into_iter().flat_map(|(_, times)| times);
        rows.iter_mut().flat_map(|(_, times)| times).zip(again).for_each(|(best, time)| *best = best.min(time));
    }
    let usual = median(rows[0].1.clone());
    println!("\n| A busy route | Median, µs | Worst, µs | Median over the usual | Worst over the usual |");
    println!("|---|--:|--:|--:|--:|");
    for (when, times) in rows {
        let (worst, median) = (worst(&times), median(times));
        println!("| {when} | {median:.0} | {worst:.0} | {:.1} | {:.1} |", median / usual, worst / usual);
    }
    Ok(())
}

/// Each row's title and times. Every call makes the same changes and requests.
fn hitch_times(busy: &World) -> Result<Vec<(String, Vec<f64>)>, ChangeError> {
    let (mut world, mut router, mut random) = (busy.clone(), Router::new(), Rng::with_seed(2));
    let requests = requests(&mut random, PAIRS);
    drop(router.warm(&world, &Traveller::default()));
    let steady = Vec::from_iter(requests.iter().map(|request| best_time(&mut router, &world, request)));
    let mut rows = vec![("With nothing changed (the usual)".to_owned(), steady)];

    let mut after = |change: &mut dyn FnMut(&mut World) -> Result<(), ChangeError>| {
        let timed = requests[..PAIRS / 5].iter().map(|request| {
            time(&mut router, &world, request);
            change(&mut world).map(|()| time(&mut router, &world, request))
        });
        timed.collect::<Result<Vec<f64>, ChangeError>>()
    };
    let mut remove_phase = |world: &mut World| {
        for index in 0..20 {
            world.edit_phase("quest").remove_blocker("owner0", &format!("{}", 4 * index))?;
            world.edit_phase("quest").set_danger(&format!("{index}"), Danger::new(point(&mut random), 150.0, 2.0))?;
        }
        world.remove_phase("quest");
        Ok(())
    };
    rows.push(("After removing a phase of 40 changes".to_owned(), after(&mut remove_phase)?));
    for count in [10, 1000] {
        let mut move_blockers = |world: &mut World| {
            (0..count).try_for_each(|index| {
                let to = Some(post(point(&mut random)));
                world.edit().update_blocker(&format!("owner{}", index % 4), &format!("{index}"), to, None)
            })
        };
        rows.push((format!("After moving {count} blockers"), after(&mut move_blockers)?));
    }
    Ok(rows)
}

/// Times the same requests on the bare level, and on that level with one road.
fn roads(bare: &World) -> Result<(), String> {
    println!("\n| One road | Median without, µs | Median with, µs | Ratio |\n|---|--:|--:|--:|");
    let (short, long) = ("(1000, 1000, 0), (4000, 2000, 0)", "(0, 3000, 0), (30000, 24000, 0)");
    for (road, points) in [("3,000 long, in a corner", short), ("Across the level", long)] {
        let paved = level(&mut Rng::with_seed(1), &format!("Road(points: [{points}])"))?;
        let mut random = Rng::with_seed(3);
        let far = requests(&mut random, PAIRS);
        let near = Vec::from_iter((0..PAIRS).map(|_| {
            let [x, y, z] = point(&mut random);
            Request::new([x, y, z], [x + 200.0, y + 100.0, z])
        }));
        for (length, requests) in [("any two positions", far), ("positions 220 apart", near)] {
            let [without, with] = [bare, &paved].map(|world| {
                let mut router = Router::new();
                median(requests.iter().map(|request| best_time(&mut router, world, request)).collect())
            });
            println!("| {road}: {length} | {without:.1} | {with:.1} | {:.2} |", with / without);
        }
    }
    Ok(())
}

struct Crowd(nodegraph::Crowd<usize>);

impl Crowd {
    /// Until `report`, a step does all the routing that is needed.
    fn unlimited() -> Crowd {
        let mut crowd = nodegraph::Crowd::new();
        crowd.budget = Some(u64::MAX);
        Crowd(crowd)
    }

    fn on(world: &mut World, router: &mut Router, routes: &[Route]) -> Result<Crowd, String> {
        let mut crowd = Crowd::unlimited();
        for route in routes {
            let mut follower =
                Follower::new(world, Traveller::default(), route.legs[0].from).map_err(|error| error.to_string())?;
            follower.follow(world, route.clone()).map_err(|error| error.to_string())?;
            crowd.0.followers.insert(crowd.0.followers.len(), follower);
        }
        crowd.step(world, router, 0.0);
        Ok(crowd)
    }

    fn packed(world: &mut World, random: &mut Rng) -> Result<Crowd, String> {
        let mut crowd = Crowd::unlimited();
        while crowd.0.followers.len() < 1000 {
            let [from, to] =
                [(); 2].map(|()| [random.u16(14_000..16_000), random.u16(14_000..16_000), 0].map(f32::from));
            let mut follower = Follower::new(world, Traveller::default(), from).map_err(|error| error.to_string())?;
            follower.go_to(world, to).map_err(|error| error.to_string())?;
            crowd.0.followers.insert(crowd.0.followers.len(), follower);
        }
        Ok(crowd)
    }

    /// Gives the microseconds that it took.
    fn step(&mut self, world: &mut World, router: &mut Router, seconds: f32) -> f64 {
        microseconds(|| self.0.step(world, router, seconds).expect("the settings are the defaults"))
    }

    fn report(&mut self, what: &str, world: &mut World, router: &mut Router) {
        self.step(world, router, 0.0);
        self.0.budget = None;
        let ticks = Vec::from_iter((0..300).map(|_| self.step(world, router, 1.0 / 60.0)));
        println!("| {what} | {:.0} | {:.0} |", median(ticks.clone()), worst(&ticks));
    }
}
