//! Tiny models and archives.

use std::io::{Cursor, Write};

use crate::bsp::writer::{floats, ints, record, shorts};

/// A `.phy` of one solid.
pub fn phy_of(solid: &[u8]) -> Vec<u8> {
    [&ints(&[16, 0, 1, 0, solid.len() as i32]), solid, b"solid { }\0"].concat()
}

/// A solid of two boxes, given as their least and greatest corners in inches.
pub fn solid(boxes: [[[f32; 3]; 2]; 2], with_header: bool) -> Vec<u8> {
    const PIECE: i32 = 16 + 3 * 16;
    let (pieces, points, tree) = (48, 48 + 2 * PIECE, 48 + 2 * PIECE + 16 * 16);
    let mut bytes = record(48, &[&[0; 32], &ints(&[tree])]);
    for piece in 0..2 {
        bytes.extend(ints(&[points - (pieces + piece * PIECE), 0, 0, 3]));
        // Only the corners that the faces use are read, so three faces will do.
        for face in [[0, 1, 2], [3, 4, 5], [6, 7, 0]] {
            bytes.extend(ints(&[0]).into_iter().chain(ints(&face.map(|corner| corner + 8 * piece))));
        }
    }
    for corners in boxes {
        for corner in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| corners[corner >> axis & 1][axis] * 0.0254);
            bytes.extend(floats(&[x, -z, y, 0.0]));
        }
    }
    for [right, piece] in [[56, 0], [0, pieces - (tree + 28)], [0, pieces + PIECE - (tree + 56)]] {
        bytes.extend(record(28, &[&ints(&[right, piece])]));
    }
    [if with_header { record(28, &[b"VPHY", &shorts(&[0x100, 0])]) } else { Vec::new() }, bytes].concat()
}

pub fn mdl(min: [f32; 3], max: [f32; 3]) -> Vec<u8> {
    [record(104, &[b"IDST"]), floats(&min), floats(&max)].concat()
}

/// A package's directory that lists `models/crate.phy`, and the bytes that belong in its archive.
pub fn vpk(version: i32, archive: u16, phy: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (mut checksum, (preloaded, rest)) = (flate2::Crc::new(), phy.split_at(10));
    checksum.update(phy);
    let entry =
        [ints(&[checksum.sum() as i32]), shorts(&[10, archive]), ints(&[3, rest.len() as i32]), shorts(&[0xffff])];
    let other = [b"txt\0 \0readme\0".to_vec(), record(16, &[]), shorts(&[0xffff]), vec![0, 0]].concat();
    let tree = [&other, b"phy\0models\0crate\0".as_slice(), &entry.concat(), preloaded, &[0, 0, 0]].concat();
    let header = record(if version == 1 { 12 } else { 28 }, &[&ints(&[0x55aa_1234, version, tree.len() as i32])]);
    ([header, tree].concat(), [b"pad", rest].concat())
}

pub fn zip(name: &str, content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file(name, stored).unwrap();
    archive.write_all(content).unwrap();
    archive.finish().unwrap().into_inner()
}
