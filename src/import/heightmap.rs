//! Heightmaps: PNG images in which black is lowest and white is highest.

use std::io::Cursor;

use glam::UVec2;
use png::{BitDepth, Decoder, Transformations};

use super::inputs::Binary;
use crate::diagnostic::Diagnostic;

/// Pixels along a side.
const MAX_SIZE: u32 = 8193;

/// The number of cells between its pixels, and a height for each pixel, from the image's bottom row up.
/// Of a coloured image, the red is taken.
pub(crate) fn read(file: &Binary) -> Result<(UVec2, Vec<u16>), Diagnostic> {
    let mut decoder = Decoder::new(Cursor::new(&file.bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let refusal = |error: png::DecodingError| file.refusal(&format_args!("it is not a whole PNG image: {error}"));
    let mut reader = decoder.read_info().map_err(refusal)?;
    let size = UVec2::from(reader.info().size());
    if size.min_element() < 2 || size.max_element() > MAX_SIZE {
        return Err(file.refusal(&format_args!(
            "a heightmap is 2 to {MAX_SIZE} pixels on a side, and this is {} by {}",
            size.x, size.y
        )));
    }
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut pixels).map_err(refusal)?;
    // Eight bits, twice over, span the same range as sixteen.
    let low_byte = usize::from(frame.bit_depth == BitDepth::Sixteen);
    let rows = pixels[..frame.buffer_size()].chunks_exact(frame.line_size).rev();
    let pixels = rows.flat_map(|row| row.chunks_exact(frame.line_size / frame.width as usize));
    Ok((
        UVec2::new(frame.width, frame.height).max(UVec2::ONE) - 1,
        pixels.map(|pixel| u16::from_be_bytes([pixel[0], pixel[low_byte]])).collect(),
    ))
}
