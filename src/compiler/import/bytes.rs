//! Reads binary files that may be truncated or corrupt. A count is checked against the data before any allocation.

use std::fmt::Display;

use glam::{DVec3, Vec3};
use zerocopy::little_endian::{F32, I32};
use zerocopy::{FromBytes, Immutable};

use crate::base::diagnostic::Code;
use crate::compiler::limits::{self, Exceeded};

/// What is wrong with a binary file, as a clause that follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{why}")]
pub struct Malformed {
    why: String,
    pub(super) code: Code,
}

impl Malformed {
    pub(super) fn new(why: String) -> Malformed {
        Malformed { why, code: Code::Syntax }
    }
}

impl From<Exceeded> for Malformed {
    fn from(exceeded: Exceeded) -> Malformed {
        Malformed { why: exceeded.to_string(), code: Code::OverLimit }
    }
}

pub(super) type Parsed<T> = Result<T, Malformed>;

/// A struct with the same layout as in the file. Its fields are unaligned.
pub(super) trait Record: FromBytes + Immutable + Copy + 'static {}

impl<T: FromBytes + Immutable + Copy + 'static> Record for T {}

#[derive(Clone, Copy, FromBytes, Immutable)]
#[repr(C)]
pub(super) struct Vector([F32; 3]);

impl Vector {
    pub fn get(self) -> DVec3 {
        Vec3::from(self.0.map(F32::get)).as_dvec3()
    }
}

pub(super) fn require(condition: bool, message: impl Display) -> Parsed<()> {
    if condition { Ok(()) } else { Err(Malformed::new(message.to_string())) }
}

/// Returns `table[index]`, for an index that was read from the file.
pub(super) fn lookup<'a, T>(table: &'a [T], index: impl Into<i64>, what: &str) -> Parsed<&'a T> {
    Ok(&lookup_range(table, index, 1, what)?[0])
}

/// Returns `count` items from `first` on, for numbers that were read from the file.
pub(super) fn lookup_range<'a, T>(
    table: &'a [T],
    first: impl Into<i64>,
    count: impl Into<i64>,
    what: &str,
) -> Parsed<&'a [T]> {
    let (first, count) = (first.into(), count.into());
    let run = || table.get(usize::try_from(first).ok()?..)?.get(..usize::try_from(count).ok()?);
    run().ok_or_else(|| {
        let missing = if first < 0 || count < 0 { first } else { first + count - 1 };
        Malformed::new(format!("it refers to {what} {missing}, and has {}", table.len()))
    })
}

/// Returns a whole lump as records.
pub(super) fn records<'a, T: Record>(lump: &'a [u8], name: &str) -> Parsed<&'a [T]> {
    let (length, size) = (lump.len(), size_of::<T>());
    <[T]>::ref_from_bytes(lump)
        .map_err(|_| Malformed::new(format!("its {name} lump has {length} bytes, which is no multiple of {size}")))
}

/// Returns the text before the first zero byte.
pub(super) fn c_string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// Reads records in sequence. The `what` of each method names the data in the error message.
pub(super) struct Reader<'a> {
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader { rest: bytes }
    }

    /// Starts at `offset`. If that is out of range, the reader is empty.
    pub fn at(bytes: &'a [u8], offset: impl Into<i64>) -> Reader<'a> {
        let rest = usize::try_from(offset.into()).ok().and_then(|offset| bytes.get(offset..));
        Reader { rest: rest.unwrap_or_default() }
    }

    pub fn read<T: Record>(&mut self, what: &str) -> Parsed<T> {
        Ok(self.read_slice(1, what)?[0])
    }

    pub fn read_slice<T: Record>(&mut self, count: impl Into<i64>, what: &str) -> Parsed<&'a [T]> {
        let count = usize::try_from(count.into()).unwrap_or(usize::MAX);
        let (records, rest) = <[T]>::ref_from_prefix_with_elems(self.rest, count).map_err(|_| cut_short(what))?;
        self.rest = rest;
        Ok(records)
    }

    /// Reads a 32-bit count, then that many records.
    pub fn read_counted<T: Record>(&mut self, what: &str) -> Parsed<&'a [T]> {
        let count = self.read::<I32>(what)?;
        self.read_slice(count.get(), what)
    }

    pub fn c_string(&mut self, what: &str) -> Parsed<String> {
        let length = self.rest.iter().position(|&byte| byte == 0).ok_or_else(|| cut_short(what))?;
        limits::NAME.check(length)?;
        self.read_slice(length as i64 + 1, what).map(c_string)
    }
}

fn cut_short(what: &str) -> Malformed {
    Malformed::new(format!("it is cut short or corrupt: there is no room for {what}"))
}
