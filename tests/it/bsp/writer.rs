//! Tiny compiled maps, written lump by lump.

use std::collections::BTreeMap;

pub const SOLID: u32 = 0x1;

pub fn ints(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn shorts(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The parts, then zeros up to `size`.
pub fn record(size: usize, parts: &[&[u8]]) -> Vec<u8> {
    let mut bytes = parts.concat();
    bytes.resize(size, 0);
    bytes
}

pub struct Brush {
    pub min: [f32; 3],
    pub max: [f32; 3],
    pub contents: u32,
    pub texture: &'static str,
}

pub struct StaticProp {
    pub at: [f32; 3],
    pub yaw: f32,
    pub solid: u8,
}

pub struct Bsp {
    pub version: i32,
    /// Left 4 Dead 2's order of a lump's fields.
    pub version_first: bool,
    pub compressed: bool,
    /// The world's brushes, then each brush entity's.
    pub models: Vec<Vec<Brush>>,
    pub entities: String,
    /// The flags of a displacement that rises from 100 at y = 500 to 140 at y = 900, for x from 500 to 900.
    pub displacement: Option<u32>,
    /// Each is `models/crate.mdl`.
    pub props: Vec<StaticProp>,
    /// The version and the size of a prop. One of 80 bytes has the scale 2.
    pub prop_format: (u16, usize),
    pub pakfile: Vec<u8>,
}

const HEADER: usize = 8 + 64 * 16 + 4;

impl Default for Bsp {
    /// A floor, with nodes 1 and 2 on either side of x = 0.
    fn default() -> Bsp {
        let floor =
            Brush { min: [-2000.0, -2000.0, -16.0], max: [2000.0, 2000.0, 0.0], contents: SOLID, texture: "floor" };
        let bsp = Bsp {
            version: 20,
            version_first: false,
            compressed: false,
            models: vec![vec![floor]],
            entities: String::new(),
            displacement: None,
            props: Vec::new(),
            prop_format: (6, 64),
            pakfile: Vec::new(),
        };
        bsp.with_entity("classname=worldspawn;message=two\nlines")
            .with_entity("classname=info_node;nodeid=1;origin=-200 0 8")
            .with_entity("classname=info_node;nodeid=2;origin=200 0 8")
    }
}

impl Bsp {
    pub const MAP_VERSION: i32 = 77;

    /// `keys` is `key=value` pairs split by semicolons.
    pub fn with_entity(mut self, keys: &str) -> Bsp {
        let pairs = keys.split(';').filter_map(|pair| pair.split_once('='));
        let lines: Vec<String> = pairs.map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
        self.entities += &format!("{{\n{}}}\n", lines.concat());
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut lumps = BTreeMap::from([(0, format!("{}\0", self.entities).into_bytes())]);
        self.add_brushes(&mut lumps);
        self.add_displacement(&mut lumps);
        let pack = |bytes: Vec<u8>| if self.compressed { lzma(&bytes) } else { bytes };
        let mut lumps: BTreeMap<usize, Vec<u8>> =
            lumps.into_iter().map(|(index, bytes)| (index, pack(bytes))).collect();
        let props = self.prop_lump();
        let directory = [&ints(&[1]), b"prps".as_slice(), &shorts(&[self.compressed.into(), self.prop_format.0])];
        lumps.insert(35, [directory.concat(), ints(&[HEADER as i32, props.len() as i32])].concat());
        lumps.insert(40, self.pakfile.clone());

        let (mut header, mut body) = ([b"VBSP".to_vec(), ints(&[self.version])].concat(), pack(props));
        for index in 0..64 {
            let (offset, bytes) = (HEADER + body.len(), lumps.remove(&index).unwrap_or_default());
            let mut fields = [offset as i32, bytes.len() as i32, i32::from(index == 10 && self.version > 19)];
            fields.rotate_right(self.version_first.into());
            header.extend(record(16, &[&ints(&fields)]));
            body.extend(bytes);
        }
        [header, ints(&[Bsp::MAP_VERSION]), body].concat()
    }

    /// Each model's tree is one node over one leaf.
    fn add_brushes(&self, lumps: &mut BTreeMap<usize, Vec<u8>>) {
        let mut add = |lump: usize, bytes: Vec<u8>| lumps.entry(lump).or_default().extend(bytes);
        let mut index = 0;
        for (model, brushes) in (0..).zip(&self.models) {
            add(14, record(48, &[&[0; 36], &ints(&[model])]));
            add(5, record(32, &[&ints(&[0, !model, !model])]));
            let leaf_size = if self.version == 19 { 56 } else { 32 };
            add(10, record(leaf_size, &[&[0; 24], &shorts(&[index as u16, brushes.len() as u16])]));
            for brush in brushes {
                add(17, shorts(&[index as u16]));
                add(18, ints(&[6 * index, 6, brush.contents as i32]));
                for side in 0..6 {
                    let (axis, mut plane) = (side / 2, [0.0; 4]);
                    (plane[axis], plane[3]) =
                        if side % 2 == 0 { (-1.0, -brush.min[axis]) } else { (1.0, brush.max[axis]) };
                    add(1, record(20, &[&floats(&plane)]));
                    add(19, shorts(&[(6 * index as usize + side) as u16, index as u16, 0, 0]));
                }
                add(6, record(72, &[&[0; 68], &ints(&[index])]));
                add(2, record(32, &[&[0; 12], &ints(&[index])]));
                add(44, ints(&[64 * index]));
                add(43, record(64, &[brush.texture.as_bytes()]));
                index += 1;
            }
        }
    }

    fn add_displacement(&self, lumps: &mut BTreeMap<usize, Vec<u8>>) {
        let Some(flags) = self.displacement else { return };
        let corners = [[900.0, 900.0, 100.0], [900.0, 500.0, 100.0], [500.0, 500.0, 100.0], [500.0, 900.0, 100.0]];
        let fields = ints(&[0, 0, 2, flags as i32, 0, SOLID as i32]);
        lumps.insert(26, record(176, &[&floats(&corners[2]), &fields]));
        lumps.insert(33, (0..25_u8).flat_map(|i| floats(&[0.0, 0.0, 1.0, f32::from(i / 5 * 10), 0.0])).collect());
        lumps.insert(7, record(56, &[&ints(&[0, 0]), &shorts(&[4])]));
        lumps.insert(13, ints(&[1, -2, 3, 4]));
        lumps.insert(12, shorts(&[0, 0, 0, 1, 2, 1, 2, 3, 3, 0]));
        lumps.insert(3, floats(corners.as_flattened()));
    }

    fn prop_lump(&self) -> Vec<u8> {
        let name = record(128, &[b"models/Crate.mdl"]);
        let mut lump = [ints(&[1]), name, ints(&[1]), shorts(&[0]), ints(&[self.props.len() as i32])].concat();
        for StaticProp { at, yaw, solid } in &self.props {
            let start = [floats(at), floats(&[0.0, *yaw, 0.0]), shorts(&[0, 0, 1]), vec![*solid]].concat();
            lump.extend(record(self.prop_format.1 - 4, &[&start]));
            lump.extend(floats(&[2.0]));
        }
        lump
    }
}

fn lzma(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    lzma_rs::lzma_compress(&mut &*bytes, &mut packed).unwrap();
    // Five bytes of properties, then a size that Valve's header holds instead.
    let (properties, stream) = (&packed[..5], &packed[13..]);
    [b"LZMA", ints(&[bytes.len() as i32, stream.len() as i32]).as_slice(), properties, stream].concat()
}

/// Copies of a file that are cut short, or have a few bytes or one number changed.
pub fn mutations(file: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(file.len() as u64);
    (0..count).map(move |_| {
        let (mut bytes, at) = (file.to_vec(), random.usize(..file.len() - 4));
        match random.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at..at + 4].copy_from_slice(&ints(&[random.choice([i32::MIN, -1, 0, i32::MAX]).unwrap()])),
            _ => (0..random.u8(1..8)).for_each(|_| bytes[random.usize(..file.len())] = random.u8(..)),
        }
        bytes
    })
}
