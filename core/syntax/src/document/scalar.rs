//! What a bare scalar means to kubectl, which reads YAML 1.1.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Has a fraction or is too large. Whole floats become integers on kubectl's way through JSON.
    Float(f64),
    Text(&'a str),
}

impl<'a> Scalar<'a> {
    pub fn resolve(text: &'a str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off"
            | "OFF" => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
                number(&text.replace('_', "")).unwrap_or(Self::Text(text))
            }
            _ => Self::Text(text),
        }
    }
}

fn number(text: &str) -> Option<Scalar<'static>> {
    if let Some(value) = integer(text) {
        return Some(i64::try_from(value).map_or(Scalar::Float(value as f64), Scalar::Int));
    }
    // Rust would also read `inf` and `nan`; neither is finite.
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
    let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
    Some(if is_whole {
        Scalar::Int(value as i64)
    } else {
        Scalar::Float(value)
    })
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let size = i128::from(
        u64::from_str_radix(digits, radix)
            .ok()
            .filter(|_| !digits.starts_with('+'))?,
    );
    Some(if text.starts_with('-') { -size } else { size })
}

/// Whether `text` stays that string when it is written without quotes, in block or flow style.
/// One with a letter outside ASCII is quoted to be safe.
pub fn is_plain_string(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && matches!(Scalar::resolve(text), Scalar::Text(_))
}
