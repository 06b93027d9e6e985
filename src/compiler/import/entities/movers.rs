//! Turns entities that move, appear or disappear into gates.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3};

use super::entity::{Entity, pose};
use crate::base::diagnostic::Diagnostic;
use crate::base::geometry::Bounds;
use crate::compiler::import::props::transformed;
use crate::compiler::schema::{BuiltShape, GateSpec, LinkSpec, Located, MapFile, Movable, Shape};
use crate::runtime::level::Characters;

pub(crate) type Shapes = Vec<Located<Shape>>;

/// What an entity's brushes or model become in the map.
pub(crate) enum Role {
    Level,
    Nothing,
    /// Water that can move, such as `func_water`.
    Liquid,
    HurtTrigger(Characters),
    Door,
    Lift,
    Train,
    Movable(GateState),
}

/// A gate's state when the level starts.
#[derive(Clone, Default)]
pub(crate) struct GateState {
    pub open: bool,
    pub locked: bool,
    pub locked_for_player: bool,
    pub allow: Vec<String>,
    pub invert: bool,
}

impl GateState {
    /// Returns the state of a gate that no character can open.
    pub fn locked(open: bool) -> GateState {
        GateState { open, locked: true, locked_for_player: true, ..GateState::default() }
    }

    fn strictness(&self) -> (bool, bool) {
        (!self.open, self.locked)
    }
}

pub(crate) struct Mover {
    pub name: String,
    pub start: GateState,
    /// The solids that are present while the gate is shut.
    pub shapes: Shapes,
    /// The solids that are present while the gate is open.
    pub deck: Shapes,
}

impl Mover {
    pub fn new(name: String, start: GateState, shapes: Shapes) -> Mover {
        Mover { name, start, shapes, deck: Vec::new() }
    }

    pub fn body(&self) -> Body {
        let bounds = Some(bounds(if self.shapes.is_empty() { &self.deck } else { &self.shapes }));
        Body { gate: self.name.clone(), is_open: self.start.open, is_door: !self.deck.is_empty(), bounds, travel: None }
    }

    /// A door that starts open also gets a deck, at the end of its `travel`.
    pub fn door(name: String, start: GateState, shapes: Shapes, travel: DAffine3) -> Mover {
        let deck = if start.open { moved(shapes.clone(), travel) } else { Vec::new() };
        Mover { name, start, shapes, deck }
    }
}

/// An entity's part in a gate.
pub(crate) struct Body {
    pub gate: String,
    pub is_open: bool,
    /// Whether it is also solid while it is open.
    pub is_door: bool,
    /// Where it is while shut, or a lift's deck at the bottom. A link entity has none.
    pub bounds: Option<Bounds>,
    pub travel: Option<Travel>,
}

/// How a lift moves. The gate of its body is open while a player can ride it.
pub(crate) struct Travel {
    pub rise: f64,
    /// The solids at the bottom stop.
    pub deck: Shapes,
    /// The platforms at the bottom and at the top.
    pub decks: [String; 2],
    /// Whether it rises only when it is fired, and not when a player steps on it.
    pub needs_firing: bool,
}

/// The rules of a game for one `func_plat`.
pub(crate) struct Plat {
    pub lip: f64,
    pub is_at_top: bool,
    pub needs_firing: bool,
}

/// How a train is placed on the first stop of its path.
pub(crate) struct Train {
    pub stop: String,
    /// The point of the train, as drawn in the editor, that is moved to the stop.
    pub anchor: DVec3,
    pub steering: Option<Steering>,
}

/// How a train turns to the next stop.
pub(crate) struct Steering {
    /// Whether it is drawn facing -X rather than +X.
    pub faces_west: bool,
    pub pitches: bool,
}

struct Stop {
    at: DVec3,
    next: Option<String>,
}

#[derive(Default)]
pub(crate) struct Movers {
    all: Vec<Located<Mover>>,
    /// Each train, with its index in `all`.
    trains: Vec<(usize, Train)>,
    stops: HashMap<String, Stop>,
}

impl Movers {
    pub fn add(&mut self, mover: Located<Mover>) -> Body {
        let body = mover.value.body();
        self.all.push(mover);
        body
    }

    /// A train without a path stays where it is drawn.
    pub fn add_train(&mut self, entity: &Entity<'_>, name: String, shapes: Shapes, train: Option<Train>) -> Body {
        self.trains.extend(train.map(|train| (self.all.len(), train)));
        self.add(entity.locate(Mover::new(name, GateState::locked(false), shapes)))
    }

    /// Adds a platform for each end of the lift's travel, of which one is open. `shapes` are at the top.
    pub fn add_lift(&mut self, entity: &Entity<'_>, name: String, shapes: Shapes, plat: Plat) -> Body {
        let Plat { lip, is_at_top, needs_firing } = plat;
        let height = entity.nonzero("height").unwrap_or(f64::from(bounds(&shapes).size().z) - lip);
        let lowered = moved(shapes.clone(), DAffine3::from_translation(DVec3::NEG_Z * height));
        let bottom = format!("{name}_bottom");
        let gate = if is_at_top { bottom.clone() } else { format!("{name}_ride") };
        let travel =
            Travel { rise: height, deck: lowered.clone(), decks: [bottom.clone(), name.clone()], needs_firing };
        let (is_open, bounds) = (!is_at_top && !needs_firing, Some(bounds(&lowered)));
        for (name, open, deck) in [(bottom, !is_at_top, lowered), (name, is_at_top, shapes)] {
            self.add(entity.locate(Mover { name, start: GateState::locked(open), shapes: Vec::new(), deck }));
        }
        Body { gate, is_open, is_door: false, bounds, travel: Some(travel) }
    }

    /// Records a stop on a train's path. Other classes are ignored.
    pub fn add_stop(&mut self, entity: &Entity<'_>) -> Result<(), Diagnostic> {
        if let ("path_corner" | "path_track", Some(name)) = (entity.class.as_str(), entity.name("targetname")) {
            let stop = Stop { at: entity.pose()?.translation, next: entity.name("target") };
            self.stops.entry(name).or_insert(stop);
        }
        Ok(())
    }

    /// Adds the gates to the map. Entities that share a name, link entities included, form one gate. It starts shut if
    /// any of them is shut, and locked if any shut one is locked.
    pub fn finish(mut self, map: &mut MapFile) {
        for (index, train) in &self.trains {
            if let Some(placement) = self.placement(train) {
                let shapes = &mut self.all[*index].value.shapes;
                *shapes = moved(std::mem::take(shapes), placement);
            }
        }
        let mut links = Vec::from_iter(map.links.iter_mut().filter_map(|link| match &mut link.value {
            LinkSpec::Switch { name, open, locked, .. } | LinkSpec::Controller { name, open, locked, .. } => {
                Some((&*name, open, locked))
            }
            _ => None,
        }));
        let of_movers = self.all.iter().map(|Located { value, .. }| (value.name.clone(), value.start.clone()));
        let of_links = links.iter().map(|(name, open, _)| ((*name).clone(), GateState::locked(**open != Some(false))));
        let mut starts: BTreeMap<String, GateState> = BTreeMap::new();
        for (name, start) in of_movers.chain(of_links) {
            let known = starts.entry(name).or_insert_with(|| start.clone());
            if start.strictness() > known.strictness() {
                *known = start;
            } else if start.strictness() == known.strictness() {
                known.locked_for_player |= start.locked_for_player;
                if (&start.allow, start.invert) != (&known.allow, known.invert) {
                    (known.allow, known.invert) = (Vec::new(), false);
                }
            }
        }

        for (name, open, locked) in &mut links {
            (**open, **locked) = (Some(starts[*name].open), Some(starts[*name].locked));
        }
        for Located { value: Mover { name, start, mut shapes, mut deck }, site } in self.all {
            let agreed = &starts[&name];
            // A door that starts open moves with the others of its name, so it shuts when they open.
            if start.open && !agreed.open && !shapes.is_empty() && !deck.is_empty() {
                std::mem::swap(&mut shapes, &mut deck);
            }
            let gate = GateSpec {
                open: Some(agreed.open),
                locked: Some(agreed.locked),
                allow: Some(agreed.allow.clone()).filter(|keys| !keys.is_empty()),
                invert: agreed.invert.then_some(true),
                cost: None,
            };
            for (shapes, is_platform) in [(shapes, false), (deck, true)].into_iter().filter(|part| !part.0.is_empty()) {
                let value = Movable { name: name.clone(), shapes, gate: gate.clone(), is_platform };
                map.movables.push(Located { value, site: site.clone() });
            }
        }
        let differing = starts.into_iter().filter(|(_, start)| start.locked != start.locked_for_player);
        map.inverted_player_locks = differing.map(|(name, _)| name).collect();
    }

    fn placement(&self, train: &Train) -> Option<DAffine3> {
        let stop = self.stops.get(&train.stop)?;
        let next = stop.next.as_ref().and_then(|next| self.stops.get(next));
        let (mut angles, mut model_yaw) = (DVec3::ZERO, 0.0);
        if let (Some(steering), Some(next)) = (&train.steering, next) {
            let ahead = next.at - stop.at;
            let pitch = if steering.pitches { libm::atan2(-ahead.z, ahead.truncate().length()) } else { 0.0 };
            angles = DVec3::new(pitch, libm::atan2(ahead.y, ahead.x), 0.0).map(f64::to_degrees);
            model_yaw = if steering.faces_west { 180.0 } else { 0.0 };
        }
        let about = pose(DVec3::ZERO, DVec3::Y * model_yaw);
        Some(pose(stop.at, angles) * about * DAffine3::from_translation(-train.anchor))
    }
}

impl Train {
    /// A `func_tracktrain`, which rides `height` above its path. `None` if it has no path.
    pub fn on_track(entity: &Entity<'_>, origin: DVec3, steers: bool, faces_west: bool) -> Option<Train> {
        const NO_PITCH: u32 = 1;
        Some(Train {
            stop: entity.name("target")?,
            anchor: origin - DVec3::Z * entity.number("height").unwrap_or(0.0),
            steering: steers.then(|| Steering { faces_west, pitches: !entity.has_flag(NO_PITCH) }),
        })
    }

    /// A `func_train`, which never turns.
    pub fn at_corner(entity: &Entity<'_>, anchor: DVec3) -> Option<Train> {
        Some(Train { stop: entity.name("target")?, anchor, steering: None })
    }
}

/// Returns a sliding door's travel: its own size along `direction`, minus its lip.
pub(crate) fn slide(shapes: &Shapes, direction: DVec3, lip: f64) -> DAffine3 {
    DAffine3::from_translation(direction * (direction.abs().dot(bounds(shapes).size().as_dvec3()) - lip))
}

/// Returns the angles by which a rotating door turns. Quake 2, Half-Life and Source share these flags.
pub(crate) fn swing(entity: &Entity<'_>, degrees: f64) -> DVec3 {
    const REVERSED: u32 = 2;
    const ROLLS: u32 = 64;
    const PITCHES: u32 = 128;
    let axis = [(ROLLS, DVec3::Z), (PITCHES, DVec3::X)].into_iter().find(|&(flag, _)| entity.has_flag(flag));
    axis.map_or(DVec3::Y, |(_, axis)| axis) * if entity.has_flag(REVERSED) { -degrees } else { degrees }
}

pub(crate) fn moved(mut shapes: Shapes, by: DAffine3) -> Shapes {
    for shape in shapes.iter_mut().filter(|_| by != DAffine3::IDENTITY) {
        if let Shape::Built { form, .. } = &mut shape.value {
            *form = transformed(form, by);
        }
    }
    shapes
}

pub(crate) fn bounds(shapes: &[Located<Shape>]) -> Bounds {
    let corners = shapes.iter().flat_map(|shape| match &shape.value {
        Shape::Built { form: BuiltShape::Convex(solid), .. } => solid.vertices(),
        Shape::Built { form: BuiltShape::Mesh(mesh), .. } => &mesh.vertices,
        _ => &[],
    });
    Bounds::of(corners.copied())
}
