use std::path::Path;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_nodegraph::nodegraph::{Compiler, Graph};
use bevy_nodegraph::*;

pub const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Less a millimetre for rounding.
pub const HUMAN_WIDTH: f32 = 26.0 * 0.0254 - 0.001;

/// Two rooms along X, 10 by 10 metres each, with a door in the wall between them.
pub const ROOMS: &str = r#"Map(
    units: Metres, up: Y,
    geometry: [
        Box(min: (-10, -1, -5), max: (10, 0, 5)),
        Box(min: (-0.2, 0, -5), max: (0.2, 4, -1)), Box(min: (-0.2, 0, 1), max: (0.2, 4, 5)),
    ],
    movables: [Movable(name: "door", open: false, locked: false, shapes: [Box(min: (-0.1, 0, -1), max: (0.1, 4, 1))])],
    nodes: [Ground(name: "west", at: (-8, 0, 0)), Ground(at: (-2, 0, 0)), Ground(at: (2, 0, 0)), Ground(name: "east", at: (8, 0, 0))],
)"#;

pub fn compile(map: &str) -> Graph {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("map.ron"), map).unwrap();
    let report = Compiler::new(folder.path().join("map.ron")).check();
    report.graph.unwrap_or_else(|| panic!("{}", report.diagnostics[0]))
}

pub fn sample(name: &str) -> Graph {
    Graph::load(format!("{ROOT}/graphs/{name}.graph")).unwrap()
}

/// Bevy's position for one in a Z-up map in inches.
pub fn inches(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, z, -y) * 0.0254
}

#[derive(Default, Resource)]
struct Log(Vec<String>);

#[derive(Deref, DerefMut)]
pub struct Game(App);

impl Game {
    pub fn new(plugin: NodegraphPlugin, assets: &Path) -> Game {
        let mut app = App::new();
        let file_path = assets.to_str().unwrap().to_owned();
        let assets = AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() };
        app.add_plugins((MinimalPlugins, assets, TransformPlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 30))
            .init_resource::<Log>()
            .add_observer(|_: On<Arrived>, mut log: ResMut<Log>| log.0.push("arrived".into()))
            .add_observer(|_: On<Stuck>, mut log: ResMut<Log>| log.0.push("stuck".into()))
            .add_observer(|on: On<AtDoor>, mut log: ResMut<Log>| log.0.push(format!("at {}", on.gate)))
            .add_observer(|on: On<LinkBegan>, mut log: ResMut<Log>| log.0.push(format!("began {}", on.by)))
            .add_observer(|on: On<LinkEnded>, mut log: ResMut<Log>| log.0.push(format!("ended {}", on.by)))
            .add_observer(|on: On<Refused>, mut log: ResMut<Log>| log.0.push(format!("refused: {}", on.error)));
        Game(app)
    }

    pub fn empty() -> Game {
        Game::new(NodegraphPlugin::default(), ASSETS.as_ref())
    }

    pub fn with(graph: Graph) -> (Game, Entity) {
        let mut game = Game::empty();
        let level = game.add_level(graph);
        (game, level)
    }

    pub fn add_level(&mut self, graph: Graph) -> Entity {
        let handle = self.world_mut().resource_mut::<Assets<NavGraph>>().add(graph);
        self.spawn(NavLevel(handle))
    }

    pub fn load_level(&mut self, path: &'static str) -> Entity {
        let handle = self.world().resource::<AssetServer>().load(path);
        self.spawn(NavLevel(handle))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn follower(&mut self, at: Vec3, goal: Goal) -> Entity {
        self.spawn((Follower::default(), Transform::from_translation(at), goal))
    }

    pub fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn get<T: Component>(&self, entity: Entity) -> &T {
        self.world().get(entity).unwrap()
    }

    pub fn at(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    pub fn is_open(&self, level: Entity, gate: &str) -> bool {
        let world = &self.get::<NavWorld>(level).world;
        world.is_open(world.graph().gate_named(gate).unwrap())
    }

    pub fn path(&mut self, level: Entity, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        self.edit(level).get_mut::<NavWorld>().unwrap().path(default(), from, to).unwrap()
    }

    /// Runs some frames, and returns their events.
    pub fn run(&mut self, frames: usize) -> Vec<String> {
        (0..frames).for_each(|_| self.update());
        std::mem::take(&mut self.world_mut().resource_mut::<Log>().0)
    }

    /// Runs until an event, and returns the events up to it. `each` runs after every frame.
    #[track_caller]
    pub fn run_until_with(&mut self, event: &str, mut each: impl FnMut(&mut Game)) -> Vec<String> {
        let mut events = Vec::new();
        for _ in 0..2000 {
            events.extend(self.run(1));
            each(self);
            if events.iter().any(|seen| seen == event) {
                return events;
            }
        }
        panic!("no {event:?} among {events:?}");
    }

    #[track_caller]
    pub fn run_until(&mut self, event: &str) -> Vec<String> {
        self.run_until_with(event, |_| {})
    }

    /// Waits for a file to load, with the game's clock stopped.
    #[track_caller]
    pub fn wait_for(&mut self, condition: impl Fn(&Game) -> bool) {
        let start = Instant::now();
        self.world_mut().resource_mut::<Time<Virtual>>().pause();
        while !condition(self) {
            assert!(start.elapsed().as_secs() < 60, "nothing loaded");
            std::thread::sleep(Duration::from_millis(5));
            self.update();
        }
        self.world_mut().resource_mut::<Time<Virtual>>().unpause();
    }
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 0.02, "{found} is not {expected}");
}
