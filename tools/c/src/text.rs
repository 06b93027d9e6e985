//! Strings that are lent to C.

use std::ffi::c_char;
use std::ptr;

/// Unlike a `CString`, it takes any text, and moving it leaves the pointers that it has lent valid.
#[derive(Default)]
pub struct Text(Option<Vec<u8>>);

impl Text {
    pub fn new(text: &str) -> Text {
        // C would take a NUL in a mapper's name for its end.
        let mut bytes = text.replace('\0', "\u{fffd}").into_bytes();
        bytes.push(0);
        Text(Some(bytes))
    }

    pub fn or_null(text: Option<&str>) -> Text {
        text.map(Text::new).unwrap_or_default()
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ref().map_or(ptr::null(), |bytes| bytes.as_ptr().cast())
    }
}
