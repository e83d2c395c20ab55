//! Numbers and names as messages show them.

use std::fmt::Display;

/// `2096` as `2,096`.
pub fn grouped(number: impl Display) -> String {
    let plain = number.to_string();
    let digits = plain.trim_start_matches('-');
    let mut text = plain[..plain.len() - digits.len()].to_owned();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 block`, `2,096 tokens`, `3 entries`.
pub fn counted(number: impl Display, noun: &str) -> String {
    let number = grouped(number);
    match (number.as_str(), noun) {
        ("1", _) => format!("1 {noun}"),
        (_, "entry") => format!("{number} entries"),
        (_, "prefix") => format!("{number} prefixes"),
        _ => format!("{number} {noun}s"),
    }
}

/// A score or factor, rounded for reading.
pub fn rounded(value: f32) -> String {
    let decimals = match value.abs() {
        size if size >= 100.0 => 1,
        size if size >= 0.01 || size == 0.0 => 3,
        _ => 6,
    };
    trim_zeros(&format!("{value:.decimals$}")).to_owned()
}

pub fn trim_zeros(decimal: &str) -> &str {
    if decimal.contains('.') {
        decimal.trim_end_matches('0').trim_end_matches('.')
    } else {
        decimal
    }
}

/// The user's text between backticks: short, and without characters that a terminal would obey.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    if text.is_empty() {
        return "`\"\"`".to_owned();
    }
    let shown: String = text.chars().take(LONGEST).map(printable).collect();
    format!(
        "`{shown}{}`",
        if text.chars().nth(LONGEST).is_some() {
            "…"
        } else {
            ""
        }
    )
}

pub fn capitalised(clause: &str) -> String {
    let mut chars = clause.chars();
    chars
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(chars)
        .collect()
}

/// Whether a terminal would obey it: a control, a line separator or a change of direction.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn printable(c: char) -> char {
    if is_unprintable(c) {
        char::REPLACEMENT_CHARACTER
    } else {
        c
    }
}

/// `` `a`, `b` or `c` ``
pub fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<String> = names.into_iter().map(quoted).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() {
        last
    } else {
        format!("{} or {last}", names.join(", "))
    }
}

/// The known name that `written` most likely stands for, if any is close.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let simplify = |name: &str| -> Vec<u8> {
        name.bytes()
            .filter(|b| !b"_- ".contains(b))
            .take(LONGEST)
            .map(|b| b.to_ascii_lowercase())
            .collect()
    };
    let written = simplify(written);
    let closeness = |name: &'a str| {
        let simple = simplify(name);
        let distance = strsim::generic_levenshtein(&written, &simple);
        let abbreviates =
            written.len() >= 3 && simple.windows(written.len()).any(|part| part == written);
        (distance <= simple.len().div_ceil(3) || abbreviates).then_some((distance, name))
    };
    known
        .into_iter()
        .filter_map(closeness)
        .min()
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_nouns_agree() {
        assert_eq!(grouped(-1_234_567), "-1,234,567");
        assert_eq!(counted(1, "entry"), "1 entry");
        assert_eq!(counted(1000, "entry"), "1,000 entries");
        assert_eq!(rounded(782.5067), "782.5");
        assert_eq!(rounded(100.0), "100");
    }

    #[test]
    fn nearest_forgives_case_typos_and_abbreviations() {
        let known = ["eviction", "evictionTTL", "minimumMatchedTokens"];
        assert_eq!(nearest("evictionTtl", known), Some("evictionTTL"));
        assert_eq!(nearest("ttl", known), Some("evictionTTL"));
        assert_eq!(
            nearest("minimum_match_tokens", known),
            Some("minimumMatchedTokens")
        );
        assert_eq!(nearest("owner", known), None);
    }
}
