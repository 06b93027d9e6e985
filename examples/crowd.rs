//! Two hundred followers cross the depot while its shutter opens and shuts and crates drop among them.

use nodegraph::{Activity, BlockerShape, Capsule, Crowd, Follower, GateId, Graph, Progress, Router, Traveller, World};

pub(crate) const FOLLOWERS: usize = 200;
pub(crate) const TICKS_A_SECOND: u32 = 20;

/// Until then, a crate drops every two seconds and the shutter is locked for three in every ten.
const SECONDS_OF_TROUBLE: u32 = 30;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

pub(crate) struct Yard {
    pub(crate) world: World,
    crowd: Crowd<usize>,
    pub(crate) goals: Vec<[f32; 3]>,
    pub(crate) ticks: u32,
    router: Router,
    random: fastrand::Rng,
    shutter: GateId,
}

impl Yard {
    pub(crate) fn new(seed: u64) -> Outcome<Yard> {
        let world = World::new(Graph::load(concat!(env!("CARGO_MANIFEST_DIR"), "/graphs/depot.graph"))?);
        let (shutter, random) = (world.graph().gate_named("shutter")?, fastrand::Rng::with_seed(seed));
        let mut yard =
            Yard { world, crowd: Crowd::new(), goals: Vec::new(), ticks: 0, router: Router::new(), random, shutter };
        // Half go in and half come out, through the one doorway.
        for index in 0..FOLLOWERS {
            let (from, to) = (yard.place(index % 2 == 0)?, yard.place(index % 2 == 1)?);
            let mut follower = Follower::new(&mut yard.world, Traveller::default(), from)?;
            follower.go_to(&mut yard.world, to)?;
            yard.crowd.followers.insert(index, follower);
            yard.goals.push(to);
        }
        Ok(yard)
    }

    /// A free place on the floor of the warehouse or of the yard.
    fn place(&mut self, indoors: bool) -> Outcome<[f32; 3]> {
        loop {
            let (x, y) = if indoors { (-150..850, -460..170) } else { (-1080..-240, -600..380) };
            let at = [self.random.i16(x), self.random.i16(y), 0].map(f32::from);
            let is_free = self.world.bodies_overlapping(&Capsule::new(at, 16.0, 72.0)).is_empty();
            if is_free && self.router.settle(&self.world, &Traveller::default(), at)? == Ok(at) {
                return Ok(at);
            }
        }
    }

    pub(crate) fn tick(&mut self) -> Outcome<Vec<Progress>> {
        if self.ticks.is_multiple_of(TICKS_A_SECOND) {
            self.make_trouble(self.ticks / TICKS_A_SECOND)?;
        }
        self.ticks += 1;
        self.crowd.step(&mut self.world, &mut self.router, 1.0 / TICKS_A_SECOND as f32)?;
        Ok(self.crowd.followers.values().map(|follower| follower.progress(&self.world)).collect())
    }

    fn make_trouble(&mut self, second: u32) -> Outcome<()> {
        self.world.set_open(self.shutter, second % 10 < 7 || second >= SECONDS_OF_TROUBLE);
        if second < SECONDS_OF_TROUBLE && second.is_multiple_of(2) {
            let ([x, y, _], yaw) = (self.place(second.is_multiple_of(4))?, self.random.f32() * 90.0);
            let shape = BlockerShape::Box { centre: [x, y, 24.0], size: [48.0; 3], yaw };
            self.world.edit().add_blocker("crane", None, shape, true)?;
        }
        Ok(())
    }

    /// Whether each follower has arrived or, as when a crate stands on its goal, has no route.
    pub(crate) fn is_settled(&self) -> bool {
        let is_done = |follower: &Follower| matches!(follower.activity(), Activity::Arrived | Activity::NoRoute);
        self.ticks > SECONDS_OF_TROUBLE * TICKS_A_SECOND + TICKS_A_SECOND && self.crowd.followers.values().all(is_done)
    }
}

fn main() -> Outcome<()> {
    let (mut yard, mut routes) = (Yard::new(1)?, 0);
    println!("second  moving  waiting  no route  arrived  routes asked");
    while !yard.is_settled() {
        let progress = yard.tick()?;
        routes += progress.iter().filter(|each| each.routed).count();
        if yard.ticks.is_multiple_of(4 * TICKS_A_SECOND) || yard.is_settled() {
            let [moving, waiting, lost, arrived] =
                [Activity::Moving, Activity::Waiting, Activity::NoRoute, Activity::Arrived]
                    .map(|activity| progress.iter().filter(|each| each.activity == activity).count());
            println!("{:6}  {moving:6}  {waiting:7}  {lost:8}  {arrived:7}  {routes:12}", yard.ticks / TICKS_A_SECOND);
        }
    }
    Ok(())
}
