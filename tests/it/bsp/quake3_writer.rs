//! Tiny compiled Quake 3 maps, written lump by lump.

use super::writer::{Brush, SOLID, floats, ints, record};

pub struct Quake3 {
    pub version: i32,
    /// The world's brushes, then each brush entity's.
    pub models: Vec<Vec<Brush>>,
    pub entities: String,
    /// The contents of an arch in the world, from x = -100 to 100 and y = -500 to 500, which is 32 high at x = 0.
    pub patch: Option<u32>,
}

impl Default for Quake3 {
    /// A floor, with the nodes `west` and `east` on either side of x = 0.
    fn default() -> Quake3 {
        let floor =
            Brush { min: [-2000.0, -2000.0, -16.0], max: [2000.0, 2000.0, 0.0], contents: SOLID, texture: "floor" };
        Quake3 { version: 46, models: vec![vec![floor]], entities: String::new(), patch: None }
            .with_entity("classname=worldspawn")
            .with_entity("classname=info_node;targetname=west;origin=-200 0 8")
            .with_entity("classname=info_node;targetname=east;origin=200 0 8")
    }
}

impl Quake3 {
    /// `keys` is `key=value` pairs split by semicolons.
    pub fn with_entity(mut self, keys: &str) -> Quake3 {
        let pairs = keys.split(';').filter_map(|pair| pair.split_once('='));
        let lines = String::from_iter(pairs.map(|(key, value)| format!("\"{key}\" \"{value}\"\n")));
        self.entities += &format!("{{\n{lines}}}\n");
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut lumps: [Vec<u8>; 17] = Default::default();
        lumps[0] = format!("{}\0", self.entities).into_bytes();
        let shader = |name: &str, contents: u32| {
            [record(68, &[b"textures/", name.as_bytes()]), ints(&[contents as i32])].concat()
        };
        let mut index = 0;
        for (model, brushes) in self.models.iter().enumerate() {
            let surfaces = i32::from(model == 0 && self.patch.is_some());
            lumps[7].extend([vec![0; 24], ints(&[0, surfaces, index, brushes.len() as i32])].concat());
            for Brush { min, max, contents, texture } in brushes {
                lumps[1].extend(shader(texture, *contents));
                lumps[8].extend(ints(&[7 * index, 7, index]));
                let mut planes = Vec::from_iter((0..6).map(|side| {
                    let (axis, mut plane) = (side / 2, [0.0; 4]);
                    (plane[axis], plane[3]) = if side % 2 == 0 { (-1.0, -min[axis]) } else { (1.0, max[axis]) };
                    plane
                }));
                // A bevel along one edge, which rounding has pushed a little way in.
                planes.push([0.6, 0.0, 0.8, 0.6 * max[0] + 0.8 * max[2] - 0.001]);
                lumps[2].extend(floats(planes.as_flattened()));
                lumps[9].extend((0..7).flat_map(|side| ints(&[7 * index + side, index])));
                index += 1;
            }
        }
        if let Some(contents) = self.patch {
            lumps[1].extend(shader("base/rock", contents));
            lumps[13] = [record(96, &[&ints(&[index, -1, 2, 0, 15])]), ints(&[3, 5])].concat();
            for y in [-500.0, -250.0, 0.0, 250.0, 500.0] {
                let row = [[-100.0, y, 0.0], [0.0, y, 64.0], [100.0, y, 0.0]];
                lumps[10].extend(row.iter().flat_map(|at| record(44, &[&floats(at)])));
            }
        }
        let (mut header, mut offset) = ([b"IBSP".to_vec(), ints(&[self.version])].concat(), 8 + 17 * 8);
        for lump in &lumps {
            header.extend(ints(&[offset, lump.len() as i32]));
            offset += lump.len() as i32;
        }
        [header, lumps.concat()].concat()
    }
}
