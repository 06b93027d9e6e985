//! Reads integers that scripts write as floats, such as `1000.0` and `1e3`.

use std::fmt;

use serde::de::{Error, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// Converts a float that has no fraction and fits in a `u64`.
fn to_integer(number: f64) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..u64::MAX as f64).contains(&number)).then_some(number as u64)
}

/// Replaces each whole float in a JSON value with an integer. Serde also accepts an integer for a float field.
#[cfg(feature = "query")]
pub(crate) fn in_json(value: &mut serde_json::Value) {
    use serde_json::Value;
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(to_integer) {
                *value = whole.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(in_json),
        Value::Object(fields) => fields.values_mut().for_each(in_json),
        _ => {}
    }
}

#[cfg(feature = "compile")]
struct Whole<T>(T);

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = u64;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a whole number of 0 or more")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<u64, E> {
        Ok(number)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<u64, E> {
        number.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
        to_integer(number).ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }
}

#[cfg(feature = "compile")]
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Whole<T>, D::Error> {
        one(input).map(Whole)
    }
}

/// Reads one integer, for `deserialize_with`.
pub(crate) fn one<'de, T: Deserialize<'de>, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    // A binary format may not support `deserialize_any`.
    if !input.is_human_readable() {
        return T::deserialize(input);
    }
    T::deserialize(input.deserialize_any(WholeVisitor)?.into_deserializer())
}

#[cfg(feature = "compile")]
pub(crate) fn optional<'de, T: Deserialize<'de>, D: Deserializer<'de>>(input: D) -> Result<Option<T>, D::Error> {
    Ok(Option::<Whole<T>>::deserialize(input)?.map(|whole| whole.0))
}

#[cfg(feature = "compile")]
pub(crate) fn pair<'de, T: Deserialize<'de>, D: Deserializer<'de>>(input: D) -> Result<[T; 2], D::Error> {
    Ok(<[Whole<T>; 2]>::deserialize(input)?.map(|whole| whole.0))
}
