//! Turns a text file's bytes into text and back, without loss.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How a file is stored. CRLF is left in the text, since a file may mix it with LF.
#[derive(Clone)]
pub(crate) struct Encoding {
    byte_order_mark: Vec<u8>,
    characters: &'static encoding_rs::Encoding,
    /// Whether lines end with a carriage return alone.
    is_old_mac: bool,
}

impl Encoding {
    /// Fails for damaged UTF-16, which could not be written back as it was.
    pub fn read(bytes: &[u8]) -> Result<(Encoding, String), String> {
        let (declared, length) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (mark, body) = bytes.split_at(length);
        let characters = if declared == UTF_8 && str::from_utf8(body).is_err() { WINDOWS_1252 } else { declared };
        let text = characters.decode_without_bom_handling_and_without_replacement(body);
        let text = text.ok_or("it has a damaged UTF-16 character")?;
        let is_old_mac = !text.contains('\n') && text.contains('\r');
        let text = if is_old_mac { text.replace('\r', "\n") } else { text.into_owned() };
        Ok((Encoding { byte_order_mark: mark.to_owned(), characters, is_old_mac }, text))
    }

    /// A character that the encoding lacks is written as the escape that RON's strings use.
    pub fn write(&self, text: &str) -> Vec<u8> {
        let text = if self.is_old_mac { &text.replace('\n', "\r") } else { text };
        let mut bytes = self.byte_order_mark.clone();
        if self.characters == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.characters == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else if self.characters == UTF_8 {
            bytes.extend(text.bytes());
        } else {
            for character in text.chars() {
                match self.characters.encode(character.encode_utf8(&mut [0; 4])) {
                    (encoded, _, false) => bytes.extend(encoded.iter()),
                    _ => bytes.extend(character.escape_unicode().to_string().bytes()),
                }
            }
        }
        bytes
    }
}
