//! Reads heightmaps: PNG images in which black is lowest and white is highest.

use std::io::Cursor;

use glam::UVec2;
use png::{BitDepth, Decoder, Transformations};

use super::Meters;
use super::bytes::{Malformed, Parsed, require};
use super::inputs::Binary;
use crate::base::diagnostic::Diagnostic;
use crate::compiler::limits;

/// Returns the grid's size in cells, and a height for each pixel from the bottom row up. Only red is read.
pub(crate) fn read(file: &Binary, meters: &Meters) -> Result<(UVec2, Vec<u16>), Diagnostic> {
    decode(&file.bytes, meters).map_err(|why| file.error(&why))
}

fn decode(file: &[u8], meters: &Meters) -> Parsed<(UVec2, Vec<u16>)> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    let refusal = |error: png::DecodingError| Malformed::new(format!("it is not a whole PNG image: {error}"));
    let mut reader = decoder.read_info().map_err(refusal)?;
    let size = UVec2::from(reader.info().size());
    limits::HEIGHTMAP_SIDE.check(size.max_element())?;
    let UVec2 { x, y } = size;
    require(x.min(y) >= 2, format_args!("a heightmap is at least 2 pixels on a side, and this is {x} by {y}"))?;
    let length = reader.output_buffer_size().unwrap_or_default();
    meters.bytes.add(length)?;
    let mut pixels = vec![0; length];
    let frame = reader.next_frame(&mut pixels).map_err(refusal)?;
    // An 8-bit sample is used as both bytes, which scales it to the 16-bit range.
    let low_byte = usize::from(frame.bit_depth == BitDepth::Sixteen);
    let rows = pixels[..frame.buffer_size()].chunks_exact(frame.line_size).rev();
    let pixels = rows.flat_map(|row| row.chunks_exact(frame.line_size / frame.width as usize));
    let heights = pixels.map(|pixel| u16::from_be_bytes([pixel[0], pixel[low_byte]])).collect();
    Ok((UVec2::new(frame.width, frame.height).max(UVec2::ONE) - 1, heights))
}
