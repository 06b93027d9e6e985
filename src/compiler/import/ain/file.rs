//! Reads and writes the bytes of an `.ain`.

use zerocopy::little_endian::{F32, I16, I32, U16, U32};

use crate::base::geometry::MAX_COORDINATE;
use crate::compiler::import::bytes::{Malformed, Parsed, Reader, require};
use crate::compiler::limits;

/// A Source game's node graph, field for field, so that reading and then writing it changes no byte.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ain {
    /// 37, or 41 or 42 for Alien Swarm and Reactive Drop.
    pub version: i32,
    /// The game refuses the file unless this equals the version of its `.bsp`.
    pub map_version: i32,
    /// The level's node entities in order, then the nodes that were generated.
    pub nodes: Vec<AinNode>,
    /// Each pair of nodes appears once.
    pub links: Vec<AinLink>,
}

/// A node of an [`Ain`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AinNode {
    /// Where the mapper put it.
    pub origin: [f32; 3],
    /// In degrees.
    pub yaw: f32,
    /// For each hull, how far above the origin its position is.
    pub offsets: Vec<f32>,
    /// 1 deleted, 2 ground, 3 air, 4 climb or 5 water.
    pub kind: u8,
    /// Five bits for its role on a ladder, then its entity's spawn flags.
    pub info: u32,
    /// A number shared by all the nodes that links connect. It is 1 for a node without links.
    pub zone: i16,
    /// Its entity's `nodeid`, or -1.
    pub id: i32,
}

impl AinNode {
    pub(crate) const DELETED: u8 = 1;
    pub(crate) const GROUND: u8 = 2;
    pub(crate) const AIR: u8 = 3;
    pub(crate) const CLIMB: u8 = 4;
    pub(crate) const WATER: u8 = 5;

    pub(crate) const LADDER_BOTTOM: u32 = 1;
    pub(crate) const ON_LADDER: u32 = 2;
    pub(crate) const EXIT_FORWARD: u32 = 4;
    pub(crate) const EXIT_LEFT: u32 = 8;
    pub(crate) const EXIT_RIGHT: u32 = 16;
    pub(crate) const SPAWN_FLAGS_SHIFT: u32 = 5;
    pub(crate) const NO_DROP: u32 = 1 << 14;

    /// Whether it was generated as a way off the climb node that shares its origin.
    pub fn is_ladder_exit(&self) -> bool {
        let exits = AinNode::EXIT_FORWARD | AinNode::EXIT_LEFT | AinNode::EXIT_RIGHT;
        self.kind == AinNode::CLIMB && self.info & exits != 0
    }
}

/// A link of an [`Ain`]. It has no direction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AinLink {
    /// Indices of nodes.
    pub ends: [u16; 2],
    /// For each hull, the sum of 1 to walk, 2 to jump, 4 to fly and 8 to climb.
    pub moves: Vec<u8>,
}

impl AinLink {
    pub(crate) const WALK: u8 = 1;
    pub(crate) const JUMP: u8 = 2;
    pub(crate) const FLY: u8 = 4;
    pub(crate) const CLIMB: u8 = 8;
}

/// The engine stores a set of hulls in 32 bits.
const MAX_HULLS: i32 = 32;

impl Ain {
    pub(crate) const VERSION: i32 = 37;

    /// Reads version 37, 41 or 42.
    pub fn from_bytes(file: &[u8]) -> Result<Ain, Malformed> {
        require(!file.starts_with(b"Ver"), "it is in the old text format")?;
        let version = Reader::new(file).read::<I32>("the header")?.get();
        let stock_hulls = Ain::stock_hulls(version).len() as i32;
        require(stock_hulls > 0, format_args!("it is version {version}, and only 37, 41 and 42 are read"))?;
        // A mod may add hulls and keep the version. Only the right count fits the file's length.
        let try_more_hulls = || (stock_hulls + 1..=MAX_HULLS).find_map(|hulls| parse(file, hulls).ok());
        parse(file, stock_hulls).or_else(|error| try_more_hulls().ok_or(error))
    }

    /// Returns the file's content.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = [self.version, self.map_version, self.nodes.len() as i32].map(i32::to_le_bytes).concat();
        for node in &self.nodes {
            let floats = node.origin.iter().chain([&node.yaw]).chain(&node.offsets);
            file.extend(floats.flat_map(|value| value.to_le_bytes()));
            file.push(node.kind);
            file.extend(&node.info.to_le_bytes()[..if self.version == Ain::VERSION { 2 } else { 4 }]);
            file.extend(node.zone.to_le_bytes());
        }
        file.extend((self.links.len() as i32).to_le_bytes());
        for link in &self.links {
            file.extend(link.ends.map(u16::to_le_bytes).as_flattened());
            file.extend(&link.moves);
        }
        file.extend(self.nodes.iter().flat_map(|node| node.id.to_le_bytes()));
        file
    }
}

fn parse(file: &[u8], hulls: i32) -> Parsed<Ain> {
    let mut reader = Reader::new(file);
    let [version, map_version, node_count] = reader.read::<[I32; 3]>("the header")?.map(I32::get);
    require(node_count >= 0, format_args!("it claims to have {node_count} nodes"))?;
    limits::NODES.check(node_count.min(i32::try_from(file.len()).unwrap_or(i32::MAX)))?;
    let mut nodes = (0..node_count).map(|_| parse_node(&mut reader, version, hulls)).collect::<Parsed<Vec<_>>>()?;

    let mut links = Vec::new();
    for _ in 0..reader.read::<U32>("the links")?.get() {
        let ends = reader.read::<[U16; 2]>("the links")?.map(U16::get);
        links.push(AinLink { ends, moves: reader.read_slice(hulls, "the links")?.to_vec() });
    }
    let ids: &[I32] = reader.read_slice(node_count, "the nodes' ids")?;
    nodes.iter_mut().zip(ids).for_each(|(node, id)| node.id = id.get());
    require(reader.rest.is_empty(), format_args!("it is corrupt: {} bytes are left over", reader.rest.len()))?;
    Ok(Ain { version, map_version, nodes, links })
}

fn parse_node(reader: &mut Reader<'_>, version: i32, hulls: i32) -> Parsed<AinNode> {
    const WHAT: &str = "the nodes";
    let [x, y, z, yaw] = reader.read::<[F32; 4]>(WHAT)?.map(F32::get);
    let offsets: Vec<f32> = reader.read_slice::<F32>(hulls, WHAT)?.iter().map(|offset| offset.get()).collect();
    let is_in_range = [x, y, z, yaw].iter().chain(&offsets).all(|value| value.abs() <= MAX_COORDINATE);
    require(is_in_range, "a node's position is corrupt")?;
    let kind = reader.read(WHAT)?;
    let info = match version {
        Ain::VERSION => reader.read::<U16>(WHAT)?.get().into(),
        _ => reader.read::<U32>(WHAT)?.get(),
    };
    Ok(AinNode { origin: [x, y, z], yaw, offsets, kind, info, zone: reader.read::<I16>(WHAT)?.get(), id: -1 })
}
