//! The first difference between two texts: how far it reaches, and what kind of thing it is.

mod dates;
mod ids;
mod sentences;

use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;
pub(crate) use sentences::sentence_around;

use super::common_prefix;
use super::suspects::order_keys;
use crate::Json;
use crate::report::PartingCause as Cause;

/// The bytes that differ, in each of two texts.
pub(crate) struct Stretch {
    pub cause: Cause,
    pub earlier: Range<usize>,
    pub later: Range<usize>,
}

/// The bytes of the characters that both start with.
pub(crate) fn shared_bytes(first: &str, second: &str) -> usize {
    first.floor_char_boundary(common_prefix(first.as_bytes(), second.as_bytes()))
}

/// The bytes of the characters that both end with.
pub(crate) fn shared_ending(first: &str, second: &str) -> usize {
    let bytes = common_suffix(first.as_bytes(), second.as_bytes());
    first.len() - first.ceil_char_boundary(first.len() - bytes)
}

fn common_suffix<T: PartialEq>(first: &[T], second: &[T]) -> usize {
    let both = first.iter().rev().zip(second.iter().rev());
    both.take_while(|(ours, theirs)| ours == theirs).count()
}

/// `key` is the one that the texts stand under, if any: it may say that they are ids.
pub(super) fn first_difference(earlier: &str, later: &str, key: &str) -> Stretch {
    let at = shared_bytes(earlier, later);
    named_difference(earlier, later, at, key).unwrap_or_else(|| {
        let (ours, theirs) = ends_of_difference(earlier, later, at);
        Stretch {
            cause: Cause::Content,
            earlier: at..ours,
            later: at..theirs,
        }
    })
}

/// The one at this byte, if it can be told by its form.
pub(crate) fn named_difference(
    earlier: &str,
    later: &str,
    at: usize,
    key: &str,
) -> Option<Stretch> {
    let named_id = || ids::differing(earlier, later, at, key, true).map(|it| (Cause::Id, it));
    let (cause, [earlier, later]) = named_id()
        .or_else(|| dates::differing(earlier, later, at).map(|it| (Cause::Date, it)))
        .or_else(|| key_order(earlier, later, at).map(|it| (Cause::KeyOrder, it)))
        .or_else(|| whitespace(earlier, later, at).map(|it| (Cause::Whitespace, it)))
        .or_else(|| ids::differing(earlier, later, at, key, false).map(|it| (Cause::Id, it)))?;
    Some(Stretch {
        cause,
        earlier,
        later,
    })
}

/// It reaches as far as the texts differ in nothing else, as when every line ends in CR LF.
fn whitespace(earlier: &str, later: &str, at: usize) -> Option<[Range<usize>; 2]> {
    /// Fewer equal characters than this after it may be chance.
    const CONVINCING: usize = 5;
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
    let (mut ours, mut theirs) = (&earlier[at..], &later[at..]);
    let (mut ends, mut equal) = (None, 0);
    loop {
        let words = (
            ours.trim_start_matches(is_blank),
            theirs.trim_start_matches(is_blank),
        );
        if ours[..ours.len() - words.0.len()] != theirs[..theirs.len() - words.1.len()] {
            ends = Some([
                at..earlier.len() - words.0.len(),
                at..later.len() - words.1.len(),
            ]);
        }
        let (mut our_chars, mut their_chars) = (words.0.chars(), words.1.chars());
        match (our_chars.next(), their_chars.next()) {
            (None, None) => return ends,
            (ours, theirs) if ours != theirs => return ends.filter(|_| equal >= CONVINCING),
            _ => (ours, theirs, equal) = (our_chars.as_str(), their_chars.as_str(), equal + 1),
        }
    }
}

/// JSON inside a text, such as a tool's result, with the same keys in another order.
fn key_order(earlier: &str, later: &str, at: usize) -> Option<[Range<usize>; 2]> {
    const MOST_BRACES: usize = 16;
    let object = |text: &str, start: usize| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Json>();
        let value = values.next()?.ok()?;
        Some((value, start..start + values.byte_offset())).filter(|(_, range)| range.end > at)
    };
    let reordered = |(start, _)| {
        let ((model, ours), (mut value, theirs)) = (object(earlier, start)?, object(later, start)?);
        let is_same = value == model;
        order_keys(&mut value, &model);
        (!is_same && value == model).then_some([ours, theirs])
    };
    let braces = earlier[..at].rmatch_indices('{').take(MOST_BRACES);
    braces.filter_map(reordered).last()
}

/// Where, in each, the difference that starts at `at` gives way to a run of equal text.
pub(super) fn ends_of_difference(earlier: &str, later: &str, at: usize) -> (usize, usize) {
    const RUN: usize = 24;
    let (ours, theirs) = rejoin(&earlier.as_bytes()[at..], &later.as_bytes()[at..], RUN);
    (
        earlier.ceil_char_boundary(at + ours),
        later.ceil_char_boundary(at + theirs),
    )
}

/// The fewest items to skip in each so that `run` equal ones follow, or else their common ending.
pub(crate) fn rejoin<T: Eq + Hash>(earlier: &[T], later: &[T], run: usize) -> (usize, usize) {
    let ending = common_suffix(earlier, later);
    let mut best = (earlier.len() - ending, later.len() - ending);
    // Most differences are short, so the search widens only as far as it must.
    for reach in [1 << 7, 1 << 11, 1 << 15] {
        let mut starts = HashMap::new();
        for (at, window) in earlier.windows(run).enumerate().take(reach.min(best.0 + 1)) {
            starts.entry(window).or_insert(at);
        }
        for (theirs, window) in later.windows(run).enumerate().take(reach.min(best.1 + 1)) {
            if let Some(&ours) = starts.get(window)
                && ours + theirs < best.0 + best.1
            {
                best = (ours, theirs);
            }
        }
        if best.0.max(best.1) < reach {
            break;
        }
    }
    best
}
