//! The arguments that describe the traveller and the gates' states.

use std::sync::Arc;

use nodegraph::{Graph, HullId, Move, NodeId, Place, Request, Traveller, World};

use super::Abort;

#[derive(clap::Args)]
pub struct TravellerArgs {
    /// The hull [default: the first; a text or JSON dump has all]
    #[arg(long, value_name = "NAME")]
    hull: Option<String>,
    /// The moves to allow [default: the hull's own, but a hull that walks does not fly]
    #[arg(long, value_name = "MOVE,...", value_delimiter = ',')]
    moves: Option<Vec<Move>>,
    /// Names that shut gates may admit
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    keys: Vec<String>,
    /// Tags of banned areas that it may enter, such as harm or lava
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    allow_tags: Vec<String>,
    #[command(flatten)]
    pub gates: GateArgs,
    /// Keep every node that the search passed
    #[arg(long)]
    no_smooth: bool,
    /// Bend at corners rather than at nodes
    #[arg(long, conflicts_with = "no_smooth")]
    taut: bool,
    /// If the goal cannot be reached, go to the nearest node that can
    #[arg(long)]
    partial: bool,
}

#[derive(clap::Args)]
pub struct GateArgs {
    /// Gates to open first
    #[arg(long, value_name = "GATE,...", value_delimiter = ',')]
    open: Vec<String>,
    /// Gates to shut and lock first
    #[arg(long, value_name = "GATE,...", value_delimiter = ',')]
    shut: Vec<String>,
}

impl GateArgs {
    pub fn world(&self, graph: Arc<Graph>) -> Result<World, Abort> {
        let mut world = World::new(graph);
        for (names, open) in [(&self.open, true), (&self.shut, false)] {
            for name in names {
                let gate = world.graph().gate_named(name)?;
                world.set_open(gate, open);
                world.set_locked(gate, true);
            }
        }
        Ok(world)
    }
}

impl TravellerArgs {
    pub fn hull(&self, graph: &Graph) -> Result<Option<HullId>, Abort> {
        Ok(self.hull.as_deref().map(|name| graph.hull_named(name)).transpose()?)
    }

    pub fn request(&self, graph: &Graph, from: &str, to: &str) -> Result<Request, Abort> {
        let mut traveller =
            Traveller::new(self.hull(graph)?.unwrap_or_default()).keys(&self.keys).allow(&self.allow_tags);
        traveller.moves = self.moves.as_ref().map(|moves| moves.iter().copied().collect());
        let request = Request::new(place(graph, from)?, place(graph, to)?);
        Ok(request.by(traveller).smooth(!self.no_smooth).taut(self.taut).partial(self.partial))
    }
}

/// A node's name, a node's id, or `x,y,z`. Brackets and spaces are allowed, so a position can be pasted from a map.
pub fn place(graph: &Graph, text: &str) -> Result<Place, Abort> {
    let unknown = match graph.node_named(text) {
        Ok(node) => return Ok(node.into()),
        Err(unknown) => unknown,
    };
    if let Ok(id) = text.trim_start_matches('#').parse() {
        return Ok(NodeId(id).into());
    }
    let words = text.split([',', ' ', '(', ')', '[', ']']).filter(|word| !word.is_empty());
    match words.map(str::parse).collect::<Result<Vec<f32>, _>>().as_deref() {
        Ok(&[x, y, z]) => Ok([x, y, z].into()),
        Ok([_, _, ..]) => {
            Err(Abort::Because(format!("{text:?} is not a position: it needs three numbers, as in 0,128,-16")))
        }
        _ => Err(unknown.into()),
    }
}
