//! Finds the entities that carry a traveller, that open gates, or that a player goes to.
//!
//! An importer describes each of its game's entities as an [`Actor`], in terms that all the games share. When the whole
//! map is read, `signals` plays what each button sets off, `openings` works out which gates that leaves passable, and
//! `specs` writes the result to the map.

mod devices;
mod ladders;
mod openings;
mod signals;
mod specs;
mod wiring;

use glam::{DAffine3, DVec3};

use super::entity::Entity;
use super::movers::{self, Body, Shapes};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{Bounds, Polytope};
use crate::compiler::import::Meters;
use crate::compiler::limits;
use crate::compiler::schema::{BuiltShape, Located, MapFile, Material, Physics, Shape, SourceRange};
use crate::runtime::level::{Characters, EntityKind};
pub(crate) use devices::{Device, Fault};

/// An actor's index in its file.
pub(crate) type ActorId = usize;

/// What an actor does when it gets an input.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    /// Sends its outputs.
    Fire,
    /// Moves its body out of the way, and sends its outputs.
    Open,
    Shut,
    Toggle,
    /// Switches it on, or unlocks it.
    Enable,
    Disable,
    ToggleEnabled,
    /// Enables it if it is disabled, and otherwise fires it.
    EnableOrFire,
    /// Removes it, and sends its outputs.
    Break,
    /// Removes it. Every actor does this on the input `kill`.
    Kill,
    Add,
    Subtract,
    Set,
    /// Notes that the sender has fired. A `multisource` is on once all its senders have.
    Register,
    /// Applies its device to the player who started the chain.
    Apply,
}

/// Input names, in lower case, with their actions.
pub(crate) type Inputs = &'static [(&'static str, Action)];

/// When an output is sent.
#[derive(Clone, PartialEq)]
pub(crate) enum Event {
    /// The actor is pressed, entered, opened or broken, or has counted to its maximum.
    Fired,
    /// The player has left the trigger again.
    Left,
    HitMinimum,
    /// The actor has got the input of this name.
    Passed(String),
}

#[derive(Clone)]
pub(crate) struct Output {
    pub event: Event,
    pub target: String,
    /// In lower case.
    pub input: String,
    /// What a counter adds, subtracts or is set to.
    pub amount: f64,
    /// In seconds.
    pub delay: f64,
    pub is_once: bool,
}

impl Output {
    pub fn new(target: String, input: &str, delay: f64) -> Output {
        Output { event: Event::Fired, target, input: input.to_owned(), amount: 1.0, delay, is_once: false }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counter {
    pub start: f64,
    pub min: f64,
    pub max: f64,
}

pub(crate) struct Actor {
    class: String,
    /// Its `targetname`.
    name: Option<String>,
    /// A second name that outputs reach it by.
    pub alias: Option<String>,
    /// The name of its entity in the graph, before that is made unique.
    label: String,
    site: SourceRange,
    pub pose: DAffine3,
    /// The brushes of a trigger.
    pub volume: Shapes,
    pub body: Option<Body>,
    /// Whether a player opens its body with no help, once it is unlocked.
    pub opens_by_hand: bool,
    /// The first of the doors that move together with this one.
    pub leader: Option<ActorId>,
    pub device: Option<Device>,
    /// Whether its device acts only on an input, and not on touch.
    pub is_remote: bool,
    /// How a player uses it, and what it then does.
    pub usage: Option<(EntityKind, Action)>,
    /// `None` is nobody.
    pub users: Option<Characters>,
    /// The name of the Source filter that narrows its users.
    pub filter: Option<String>,
    /// The users that it lets through, if it is a filter.
    pub passes: Option<Characters>,
    /// The name of the `multisource` that must be on for it to work.
    pub master: Option<String>,
    pub starts_disabled: bool,
    /// Whether it is an item that the game drops to the floor.
    pub falls: bool,
    /// Whether it is a button that is pressed by walking into it.
    pub needs_touch: bool,
    pub is_once: bool,
    /// Whether it exists only in some modes of play, so that the game may want to switch it.
    pub is_optional: bool,
    /// Whether it fires when the level starts.
    pub is_automatic: bool,
    pub counter: Counter,
    pub inputs: Inputs,
    pub outputs: Vec<Output>,
    /// The names of the entities that it takes out of the level, to make copies of later.
    pub removes: Vec<String>,
    /// Why it could not be read.
    fault: Option<Fault>,
}

impl Actor {
    fn new(class: &str, name: Option<String>, label: String, site: SourceRange) -> Actor {
        Actor {
            class: class.to_owned(),
            name,
            alias: None,
            label,
            site,
            pose: DAffine3::IDENTITY,
            volume: Vec::new(),
            body: None,
            opens_by_hand: false,
            leader: None,
            device: None,
            is_remote: false,
            usage: None,
            users: Some(Characters::PLAYERS),
            filter: None,
            passes: None,
            master: None,
            starts_disabled: false,
            falls: false,
            needs_touch: false,
            is_once: false,
            is_optional: false,
            is_automatic: false,
            counter: Counter::default(),
            inputs: &[],
            outputs: Vec::new(),
            removes: Vec::new(),
            fault: None,
        }
    }

    pub fn origin(&self) -> DVec3 {
        self.pose.translation
    }

    /// Describes a `func_plat`.
    pub fn make_lift(&mut self) {
        if let Some(travel) = self.body.as_mut().and_then(|body| body.travel.as_mut()) {
            (self.device, self.volume) = (Some(Device::Lift), std::mem::take(&mut travel.deck));
        }
    }

    fn bounds(&self) -> Bounds {
        match &self.body {
            _ if !self.volume.is_empty() => movers::bounds(&self.volume),
            Some(Body { bounds: Some(bounds), .. }) => *bounds,
            _ => Bounds::of([self.origin().as_vec3()]),
        }
    }

    /// Half-Life's `on` and `off` mean `use` to the classes that do not tell them apart.
    fn action(&self, input: &str) -> Option<Action> {
        let find = |input: &str| self.inputs.iter().find(|(name, _)| *name == input).map(|&(_, action)| action);
        match input {
            "kill" | "killhierarchy" => Some(Action::Kill),
            "on" | "off" => find(input).or(find("use")),
            _ => find(input),
        }
    }

    fn warning(&self, Fault { why, help }: Fault) -> Diagnostic {
        let message = format!("the {} `{}` is left out: {why}", self.class, self.label);
        Diagnostic::warning(Code::BrokenEntity, &self.site.span(), message).with_help(help)
    }
}

/// The rules of a game that apply to all its entities.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub physics: Physics,
    pub names_ignore_case: bool,
    /// Whether a target may end in `*`, or be a class.
    pub has_wildcards: bool,
    /// Whether the game chooses among destinations of one name at random. Otherwise it takes the first.
    pub picks_at_random: bool,
}

#[derive(Default)]
pub(crate) struct Actors {
    pub list: Vec<Actor>,
    pub ladders: ladders::Ladders,
}

impl Actors {
    /// Adds an entity as `describe` fills it in. `unnamed` gives the label of one that has no name and no gate.
    /// A bad key only leaves the entity out, so this fails only on a limit.
    pub fn add(
        &mut self,
        entity: &Entity<'_>,
        body: Option<Body>,
        meters: &Meters,
        describe: impl FnOnce(&mut Actor) -> Result<(), Diagnostic>,
        unnamed: impl FnOnce(DVec3) -> String,
    ) -> Result<(), Diagnostic> {
        let earlier = entity.scope.errors.take();
        let mut actor =
            Actor::new(&entity.class, entity.name("targetname"), String::new(), entity.site_of("classname"));
        let pose = entity.pose();
        (actor.body, actor.pose) = (body, pose.clone().unwrap_or_default());
        let gate = actor.body.as_ref().map(|body| body.travel.as_ref().map_or(&body.gate, |it| &it.decks[1]).clone());
        let described = describe(&mut actor);
        // The names of gates and of other copies add a suffix to the label.
        let fits = |name: &String| limits::NAME.check(name.len() + 32).is_ok();
        let label =
            actor.name.clone().or(gate).filter(fits).or_else(|| Some(unnamed(actor.bounds().centre().as_dvec3())));
        actor.label = label.filter(fits).unwrap_or_else(|| "entity".to_owned());
        let bad_key = entity.scope.errors.replace(earlier).into_iter().next();
        let error = match described {
            Err(error) if error.code == Code::OverLimit => return Err(error),
            described => described.and(pose).err().or(bad_key),
        };
        actor.fault = error.map(|error| Fault::new(error.message, "correct that value"));
        if actor.fault.is_none() && !actor.bounds().is_in_range() {
            actor.fault = Some(Fault::new("it is far outside the world", "move it, or delete it"));
        }
        let acts = actor.device.is_some() || !actor.outputs.is_empty() || !actor.removes.is_empty();
        if acts || actor.body.is_some() || actor.name.is_some() {
            let counted = meters.entries.add(actor.outputs.len());
            self.list.push(actor);
            counted.map_err(|why| Diagnostic::over_limit(&entity.site_of("classname").span(), why))?;
        }
        Ok(())
    }

    /// Adds the entities to the map, which must already have its gates.
    pub fn finish(mut self, rules: Rules, map: &mut MapFile, diagnostics: &mut Vec<Diagnostic>) {
        self.ladders.finish(&mut self.list);
        let wiring = wiring::Wiring::new(&self.list, rules);
        let removed = self.list.iter().flat_map(|actor| &actor.removes).flat_map(|name| wiring.targets(0, name));
        for id in Vec::from_iter(removed) {
            (self.list[id].device, self.list[id].usage) = (None, None);
        }
        specs::add(&wiring::Wiring::new(&self.list, rules), map, diagnostics);
    }
}

/// Returns a box as the shapes of a volume.
pub(crate) fn cuboid(Bounds { min, max }: Bounds, site: &SourceRange) -> Shapes {
    let form = BuiltShape::Convex(Polytope::cuboid(Bounds { min, max: max.max(min + 1.0) }));
    vec![Located {
        value: Shape::Built { name: "box".to_owned(), material: Material::Solid, form },
        site: site.clone(),
    }]
}

/// Whether two boxes touch or overlap.
fn touch(a: Bounds, b: Bounds) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}

/// Whether a class is picked up, in any of the games.
pub(crate) fn is_item(entity: &Entity<'_>) -> bool {
    const ITEMS: &[&str] = &["weapon_*", "item_*", "ammo_*", "holdable_*", "team_ctf_*flag"];
    const FURNITURE: &[&str] =
        &["item_*crate", "item_*charger", "item_generic", "item_botroam", "item_dynamic_resupply", "item_airtank"];
    entity.class_matches(ITEMS) && !entity.class_matches(FURNITURE)
}
