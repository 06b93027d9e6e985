//! Checks on the pointers that C passes. Each takes the parameter's name, for the message.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::status::{Failure, NgStatus};

pub fn required<T>(argument: Option<T>, name: &str) -> Result<T, Failure> {
    argument.ok_or_else(|| Failure::new(NgStatus::NullPointer, format!("`{name}` is NULL")))
}

/// Clears an output. Call it first, so that C finds NULL or zero there after any failure.
pub fn output<'a, T: Default>(out: Option<&'a mut MaybeUninit<T>>, name: &str) -> Result<&'a mut T, Failure> {
    Ok(required(out, name)?.write(T::default()))
}

/// # Safety
/// `pointer` is null, or points to a string that ends in a NUL and stays as it is for `'a`.
pub unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>, Failure> {
    if pointer.is_null() {
        return Ok(None);
    }
    // SAFETY: it is not null, and the caller promises the rest.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map(Some).map_err(|_| Failure::new(NgStatus::BadText, format!("`{name}` is not UTF-8")))
}

/// # Safety
/// As for [`optional_text`].
pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Failure> {
    // SAFETY: the caller makes the same promise.
    required(unsafe { optional_text(pointer, name) }?, name)
}

/// An empty array may be null.
///
/// # Safety
/// `first` is null, or points to `count` items that stay as they are for `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    required((!first.is_null()).then_some(()), name)?;
    // This is what a count of -1 looks like, as from a failed `ftell`.
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::new(NgStatus::BadValue, format!("`{name}` cannot have {count} items")));
    }
    // SAFETY: it is not null, its size fits an `isize`, and the caller promises the rest.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// # Safety
/// As for [`array`], and for [`text`] of each item.
pub unsafe fn texts(first: *const *const c_char, count: usize, name: &str) -> Result<Vec<String>, Failure> {
    // SAFETY: the caller makes both promises.
    unsafe { array(first, count, name)?.iter().map(|&item| text(item, name).map(str::to_owned)).collect() }
}
