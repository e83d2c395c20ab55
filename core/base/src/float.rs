//! Reading a float. The standard library's reader has a table of 10 KB that does not compress, so
//! a browser gets a slower one with none. (`lexical`'s compact mode misrounds long decimals.)

use std::cmp::Ordering;
use std::str::FromStr;

/// No tie between two floats has more digits.
const MOST_DIGITS: usize = 780;

pub trait Float: FromStr {
    const BITS: i64;
    /// Of the smallest value, as a power of two.
    const LEAST_EXPONENT: i64;

    fn of(exact: f64) -> Self;
}

impl Float for f32 {
    const BITS: i64 = 24;
    const LEAST_EXPONENT: i64 = -149;

    fn of(exact: f64) -> Self {
        exact as Self
    }
}

impl Float for f64 {
    const BITS: i64 = 53;
    const LEAST_EXPONENT: i64 = -1074;

    fn of(exact: f64) -> Self {
        exact
    }
}

/// Gives what `str::parse` gives.
pub fn parse<F: Float>(text: &str) -> Option<F> {
    if cfg!(target_family = "wasm") {
        by_division(text)
    } else {
        text.parse().ok()
    }
}

fn by_division<F: Float>(text: &str) -> Option<F> {
    let (sign, text) = split_sign(text);
    Some(F::of(sign as f64 * size(text, F::BITS, F::LEAST_EXPONENT)?))
}

fn split_sign(text: &str) -> (i64, &str) {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    (sign, text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn size(text: &str, bits: i64, least_exponent: i64) -> Option<f64> {
    match &*text.to_ascii_lowercase() {
        "inf" | "infinity" => Some(f64::INFINITY),
        "nan" => Some(f64::NAN),
        text => {
            let (digits, exponent) = decimal(text)?;
            Some(match digits.len() as i64 + exponent {
                _ if digits.is_empty() => 0.0,
                ..-330 => 0.0,
                311.. => f64::INFINITY,
                _ => nearest(&digits, exponent, bits, least_exponent),
            })
        }
    }
}

/// Its significant digits, and the power of ten that they are to be multiplied by.
fn decimal(text: &str) -> Option<(Vec<u8>, i64)> {
    let (number, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let (written, (sign, exponent)) = ([whole, fraction].concat(), split_sign(exponent));
    let are_digits = |it: &str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit());
    if !are_digits(&written) || !are_digits(exponent) {
        return None;
    }
    let add_digit = |sum: i64, byte: u8| (sum * 10 + i64::from(byte - b'0')).min(1 << 40);
    let exponent = sign * exponent.bytes().fold(0, add_digit) - fraction.len() as i64;
    let all = written.trim_start_matches('0');
    let mut digits: Vec<u8> = all.bytes().take(MOST_DIGITS).collect();
    if all.bytes().skip(MOST_DIGITS).any(|byte| byte != b'0') {
        digits.push(b'1');
    }
    let dropped = (all.len() - digits.len()) as i64;
    Some((digits, exponent + dropped))
}

/// Long division in binary, rounded to even.
fn nearest(digits: &[u8], exponent: i64, bits: i64, least_exponent: i64) -> f64 {
    let (mut above, mut below) = (Whole(Vec::new()), Whole(vec![1]));
    for digit in digits {
        above.multiply_and_add(10, (digit - b'0').into());
    }
    above.multiply_by_power(5, exponent);
    below.multiply_by_power(5, -exponent);
    let mut shift = below.bits() - above.bits();
    above.multiply_by_power(2, shift);
    below.multiply_by_power(2, -shift);
    if above.compare(&below).is_lt() {
        above.multiply_and_add(2, 0);
        shift += 1;
    }
    // The quotient is now from 1 to 2, and stands for this power of two.
    let leading = exponent - shift;
    let kept = bits.min(leading - least_exponent + 1);
    if kept < 0 {
        return 0.0;
    }
    let mut mantissa = 0_u64;
    for _ in 0..kept {
        let fits = above.compare(&below).is_ge();
        if fits {
            above.subtract(&below);
        }
        mantissa = 2 * mantissa + u64::from(fits);
        above.multiply_and_add(2, 0);
    }
    mantissa += u64::from(above.compare(&below).then((mantissa & 1).cmp(&0)).is_gt());
    // In two halves, as the whole power may not be a normal float.
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    let last = leading - kept + 1;
    mantissa as f64 * power(last / 2) * power(last - last / 2)
}

/// A whole number, lowest limb first, with no zero at the top.
struct Whole(Vec<u32>);

impl Whole {
    fn multiply_and_add(&mut self, factor: u32, term: u32) {
        let mut carry = u64::from(term);
        for limb in &mut self.0 {
            carry += u64::from(*limb) * u64::from(factor);
            (*limb, carry) = (carry as u32, carry >> 32);
        }
        if carry > 0 {
            self.0.push(carry as u32);
        }
    }

    /// A negative `exponent` does nothing.
    fn multiply_by_power(&mut self, base: u32, mut exponent: i64) {
        // The highest power of five that fits a limb.
        const STRIDE: i64 = 13;
        while exponent > 0 {
            self.multiply_and_add(base.pow(exponent.min(STRIDE) as u32), 0);
            exponent -= STRIDE;
        }
    }

    fn subtract(&mut self, less: &Self) {
        let mut borrow = 0;
        for (at, limb) in self.0.iter_mut().enumerate() {
            let left = i64::from(*limb) - i64::from(less.0.get(at).copied().unwrap_or(0)) + borrow;
            (*limb, borrow) = (left as u32, left >> 32);
        }
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }

    fn bits(&self) -> i64 {
        let unused = self.0.last().map_or(0, |top| top.leading_zeros());
        32 * self.0.len() as i64 - i64::from(unused)
    }

    fn compare(&self, other: &Self) -> Ordering {
        let by_limbs = || self.0.iter().rev().cmp(other.0.iter().rev());
        self.0.len().cmp(&other.0.len()).then_with(by_limbs)
    }
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn assert_agrees(text: &str) {
        let ours = (
            super::by_division::<f32>(text),
            super::by_division::<f64>(text),
        );
        let theirs = (text.parse::<f32>().ok(), text.parse::<f64>().ok());
        assert_eq!(format!("{ours:?}"), format!("{theirs:?}"), "{text:?}");
    }

    #[test]
    fn it_takes_the_same_spellings() {
        let parts = [
            "", "+", "-", "0", "17", ".", "e", "E400", "inf", "Infinity", "nan", "_", " ",
        ];
        for a in parts {
            for b in parts {
                for c in parts {
                    for d in parts {
                        assert_agrees(&[a, b, c, d].concat());
                    }
                }
            }
        }
    }

    #[test]
    fn it_rounds_the_same_way_at_and_near_each_tie() {
        for bits in (1..0x7f7f_ffff_u32).step_by(2_000_003) {
            let [low, high] = [bits, bits + 1].map(|bits| f64::from(f32::from_bits(bits)));
            let tie = f64::midpoint(low, high);
            for value in [tie.next_down(), tie, tie.next_up()] {
                assert_agrees(&format!("{value:.160e}"));
                assert_agrees(&format!("{value}"));
                assert_agrees(&format!("{value:.6}"));
            }
        }
    }

    #[test]
    fn it_agrees_across_the_range_and_at_its_ends() {
        for digits in [
            "1",
            "17976931348623158",
            "17976931348623159",
            "24703282292062328",
        ] {
            (-350..320).for_each(|exponent| assert_agrees(&format!("{digits}e{exponent}")));
        }
        // Ties of each type, then the same with a last digit that is a long way off.
        let least = format!("{:.200}", f64::from(f32::from_bits(1)) / 2.0);
        for tie in [
            "9007199254740993.",
            "340282356779733661637539395458142568448.",
            &least,
        ] {
            assert_agrees(tie);
            assert_agrees(&format!("{tie}{}1", "0".repeat(900)));
        }
        assert_agrees("1e99999999999999999999999");
    }
}
