//! Small changes to an input. Most leave its syntax whole, so that they get past the first check.

use std::ops::Range;

use fastrand::Rng;

/// The edges of the types and the ranges that numbers are read into.
const NUMBERS: &str = "0 -0 1 -1 2 3 0.5 90 360 255 65536 1e-3 1e-30 1e-320 9999999 1e7 -1e7 2e7 3e38 -3e38 1e39 1e308 \
    2147483647 -2147483648 4294967295 9223372036854775807 -9223372036854775808 18446744073709551615 NaN inf -inf";

const PUNCTUATION: &str = "\" \\ ( ) [ ] { } , : / /* */ // # ' $ * - . \n \r \t \0 é \u{2028} \u{feff} null true";

const INTEGERS: [i32; 8] = [0, 1, -1, 255, 0x7fff, 0xffff, i32::MAX, i32::MIN];

const FLOATS: [f32; 10] = [0.0, -1.0, 1.0e-3, 1.0e-40, 1.0e7, -1.0e7, 3.0e7, f32::MAX, f32::INFINITY, f32::NAN];

/// The input with a change or two.
pub fn mutant(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for _ in 0..random.u8(1..=2) {
        let is_text = !bytes.contains(&0);
        let change = if is_text && random.u8(..8) > 0 { in_text(&bytes, random) } else { in_binary(&bytes, random) };
        if let Some((place, new)) = change {
            bytes.splice(place, new);
        }
    }
    bytes
}

/// One of the longest runs of bytes that are all `wanted`, among those that `fit`.
fn some_run(bytes: &[u8], wanted: fn(u8) -> bool, fits: fn(&[u8]) -> bool, random: &mut Rng) -> Option<Range<usize>> {
    let runs = bytes.split(|&byte| !wanted(byte)).scan(0, |start, run| {
        let place = *start..*start + run.len();
        *start = place.end + 1;
        Some(place)
    });
    random.choice(Vec::from_iter(runs.filter(|run| !run.is_empty() && fits(&bytes[run.clone()]))))
}

fn in_text(text: &[u8], random: &mut Rng) -> Option<(Range<usize>, Vec<u8>)> {
    let in_token = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    let number =
        |random: &mut Rng| some_run(text, in_token, |token| token[0] == b'-' || token[0].is_ascii_digit(), random);
    let word = |random: &mut Rng| some_run(text, in_token, |token| token[0].is_ascii_alphabetic(), random);
    let line = |random: &mut Rng| some_run(text, |byte| byte != b'\n', |_| true, random);
    let one_of = |list: &str, random: &mut Rng| random.choice(Vec::from_iter(list.split(' '))).map(Vec::from);
    Some(match random.u8(..10) {
        0..3 => (number(random)?, one_of(NUMBERS, random)?),
        3..5 => (number(random)?, text[number(random)?].to_vec()),
        5 => (word(random)?, text[word(random)?].to_vec()),
        6 => (line(random)?, Vec::new()),
        7 => (line(random).map(|line| line.start..line.start)?, [&text[line(random)?], b"\n"].concat()),
        _ => (Some(random.usize(..=text.len())).map(|at| at..at)?, one_of(PUNCTUATION, random)?),
    })
}

fn in_binary(bytes: &[u8], random: &mut Rng) -> Option<(Range<usize>, Vec<u8>)> {
    let [at, other] = [random.choice(0..bytes.len())?, random.choice(0..bytes.len())?];
    let some = |start: usize, length: usize| start..bytes.len().min(start + length);
    let new = match random.u8(..16) {
        0 => return Some((at..bytes.len(), Vec::new())),
        1 => return Some((some(at, random.usize(..16)), bytes[some(other, random.usize(..16))].to_vec())),
        2..5 => vec![random.u8(..)],
        5..8 => vec![bytes[at].wrapping_add_signed(random.i8(-2..=2))],
        8..10 => random.choice(INTEGERS)?.to_le_bytes().into(),
        10..14 => random.choice(FLOATS)?.to_le_bytes().into(),
        14 => random.choice([f64::MIN_POSITIVE, 1.0e-9, 1.0e300, f64::NAN])?.to_le_bytes().into(),
        _ => bytes[some(other, 4)].to_vec(),
    };
    Some((some(at, new.len()), new))
}
