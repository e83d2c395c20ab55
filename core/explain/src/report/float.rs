//! An `f32` as the shortest decimal that reads back as it, in JSON and in JavaScript alike.

use serde::{Deserialize, Deserializer, Serializer};

pub(super) fn widen(value: f32) -> f64 {
    let short = value
        .to_string()
        .parse::<f64>()
        .ok()
        .filter(|short| (*short as f32).to_bits() == value.to_bits());
    short.unwrap_or(value.into())
}

#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "serde passes a reference"
)]
pub(super) fn serialize<S: Serializer>(value: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(widen(*value))
}

/// JSON writes an overflowed score as null.
pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    Ok(Option::<f32>::deserialize(deserializer)?.unwrap_or(f32::INFINITY))
}
