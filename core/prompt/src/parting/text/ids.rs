//! Tells an identifier from a word or an ordinary number.

use std::ops::Range;

const LONGEST: usize = 256;
/// Words after which, as after `#`, anything with four characters and a digit is an id.
const LABELS: [&str; 13] = [
    "user",
    "customer",
    "account",
    "ticket",
    "session",
    "trace",
    "span",
    "request",
    "conversation",
    "correlation",
    "token",
    "seed",
    "run",
];

/// The ids that differ at `at`. With `must_be_named`, only those that their label or key calls so.
pub(super) fn differing(
    earlier: &str,
    later: &str,
    at: usize,
    key: &str,
    must_be_named: bool,
) -> Option<[Range<usize>; 2]> {
    let ranges = [word_at(earlier, at)?, word_at(later, at)?];
    let words = [&earlier[ranges[0].clone()], &later[ranges[1].clone()]];
    let label = label(&earlier[..ranges[0].start]).unwrap_or(key);
    let both = |test: fn(&str) -> bool| words.into_iter().all(test);
    let either = |test: fn(&str) -> bool| words.into_iter().any(test);
    let is_labelled = LABELS.iter().any(|it| it.eq_ignore_ascii_case(label));
    let is_id = if must_be_named {
        // Some such numbers pass for a time since 1970.
        let are_long_numbers = both(|word| word.len() >= 10 && is_number(word));
        (is_labelled && are_long_numbers)
            || names_an_id(label) && (either(has_digit) || both(|word| word.len() >= 6))
    } else {
        // By chance, one of two random strings may look like a word or a number.
        let is_alike = words[0].len() == words[1].len();
        let is_short_hash = both(is_short_hex) && either(has_digit) && !both(is_number);
        let is_scrambled = either(has_digit) || both(has_inner_capitals);
        let is_numbered = is_labelled || earlier[..ranges[0].start].ends_with('#');
        both(looks_random)
            || (is_alike && (either(looks_random) || is_short_hash))
            || (is_alike && is_labelled && words[0].len() >= 8 && is_scrambled)
            || (is_numbered && both(|word| word.len() >= 4) && both(has_digit))
    };
    (is_id && words[0] != words[1]).then_some(ranges)
}

fn has_digit(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_short_hex(word: &str) -> bool {
    word.len() >= 5 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn has_inner_capitals(word: &str) -> bool {
    word.bytes().skip(1).filter(u8::is_ascii_uppercase).count() >= 2
        && word.contains(|c: char| c.is_ascii_lowercase())
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

fn word_at(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, after) = text.as_bytes().split_at(at);
    let length = |bytes: &mut dyn Iterator<Item = &u8>| {
        bytes.take(LONGEST).take_while(|b| is_in_word(**b)).count()
    };
    let range = at - length(&mut before.iter().rev())..at + length(&mut after.iter());
    (!range.is_empty()).then_some(range)
}

/// The word that introduces a value, as in `user_id: ` or `"traceId": "` or `the id is `.
fn label(before: &str) -> Option<&str> {
    let before =
        before.trim_end_matches([' ', '\t', ':', '=', '#', '"', '\'', '`', '>', '*', '\\']);
    let before = before.strip_suffix(" is").unwrap_or(before);
    let rest = before.trim_end_matches(|c: char| c.is_ascii() && is_in_word(c as u8));
    (!before.is_empty()).then_some(&before[rest.len()..])
}

fn names_an_id(label: &str) -> bool {
    let last = label.rsplit(['_', '-']).next().unwrap_or(label);
    let names = ["id", "uuid", "guid", "ulid", "nonce", "identifier"];
    names.iter().any(|name| name.eq_ignore_ascii_case(last))
        || label.ends_with("Id")
        || (label.ends_with("ID") && label.contains(|c: char| c.is_ascii_lowercase()))
}

fn looks_random(word: &str) -> bool {
    let has_prefix = word.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_uuid = word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_random = |(at, part): (usize, &str)| {
        let bytes = part.as_bytes();
        let digits = bytes.iter().filter(|b| b.is_ascii_digit()).count();
        let changes = |test: fn(&u8) -> bool| {
            bytes
                .windows(2)
                .filter(|two| test(&two[0]) != test(&two[1]))
                .count()
        };
        let is_hex = bytes.iter().all(u8::is_ascii_hexdigit);
        (has_prefix && at > 0 && bytes.len() >= 4 && digits >= 3)
            || (is_hex && bytes.len() >= 7 && (1..bytes.len()).contains(&digits))
            || (bytes.len() >= 6 && changes(u8::is_ascii_digit) >= 3)
            || (bytes.len() >= 12 && digits >= 12 && !part.ends_with("000"))
            || (bytes.len() >= 8 && digits >= 5 && digits < bytes.len())
            || (bytes.len() >= 16 && 5 * changes(u8::is_ascii_uppercase) >= 2 * bytes.len())
    };
    is_uuid || word.split(['-', '_']).enumerate().any(is_random)
}
