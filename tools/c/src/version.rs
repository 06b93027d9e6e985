//! Which library this is.

use std::ffi::c_char;

/// Goes up whenever the header gains something. Nothing in it is ever changed or taken out.
pub const NG_ABI_VERSION: u32 = 3;

/// The library's NG_ABI_VERSION. It serves your program if this is at least that of the header you compiled with.
#[unsafe(no_mangle)]
pub extern "C" fn ng_abi_version() -> u32 {
    NG_ABI_VERSION
}

/// The release, such as "0.1.0". It lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn ng_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
