//! An `f32` as the shortest decimal that reads back as it, in JSON and in JavaScript alike.

use serde::{Deserialize, Deserializer, Serializer};

pub(super) fn widen(value: f32) -> f64 {
    by_rounding(value).unwrap_or_else(|| by_printing(value))
}

/// For the usual sizes, at which every product here is exact. It is many times faster.
fn by_rounding(value: f32) -> Option<f64> {
    let mut scale = 1.0;
    while (value == 0.0 || (1e-3..1e7).contains(&value)) && scale <= 1e12 {
        let short = ((f64::from(value) * scale + 0.5) as u64) as f64 / scale;
        if (short as f32).to_bits() == value.to_bits() {
            return Some(short);
        }
        scale *= 10.0;
    }
    None
}

fn by_printing(value: f32) -> f64 {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_gives_the_decimal_that_printing_does() {
        let spread = (1e-3f32.to_bits()..1e7f32.to_bits()).step_by(1_009);
        let powers = (-9..23).map(|power| 2f32.powi(power));
        for value in spread.map(f32::from_bits).chain(powers).chain([0.0, 0.1]) {
            assert_eq!(by_rounding(value), Some(by_printing(value)), "{value}");
        }
    }
}
