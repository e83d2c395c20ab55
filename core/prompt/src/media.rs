//! Images and sounds. Each is a marker in the text, and a run of stand-in tokens that follow from
//! its address or its bytes.

use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub const ASSUMED_TOKENS: u32 = 1_000;
const OPENING: &str = "<|media:";
const ENDING: &str = "|>";
const DIGITS: usize = 16;

pub(crate) fn hash(source: &str) -> u64 {
    xxh3_64(source.as_bytes())
}

pub(crate) fn marker(hash: u64) -> String {
    format!("{OPENING}{hash:0DIGITS$x}{ENDING}")
}

/// Each with its hash.
pub(crate) fn markers(text: &str) -> impl Iterator<Item = (Range<usize>, u64)> {
    memchr::memmem::find_iter(text.as_bytes(), OPENING).filter_map(move |start| {
        let (digits, rest) = text[start + OPENING.len()..].split_at_checked(DIGITS)?;
        let end = text.len() - rest.strip_prefix(ENDING)?.len();
        Some((start..end, u64::from_str_radix(digits, 16).ok()?))
    })
}

/// No vocabulary reaches them.
pub(crate) fn stand_ins(hash: u64, count: u32) -> impl Iterator<Item = u32> {
    (0..count).map(move |at| xxh3_64_with_seed(&at.to_le_bytes(), hash) as u32 | 1 << 31)
}
