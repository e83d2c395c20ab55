//! Every difference between two texts.

use std::ops::Range;

use crate::parting::text::{
    Stretch, named_difference, rejoin, sentence_around, shared_bytes, shared_ending,
};
use crate::report::PartingCause as Cause;

/// In bytes. A sentence may recur by chance, so only a longer run ends a difference of any kind.
pub(super) const LONG_RUN: usize = 200;
/// Any two sentences may start or end alike for less than this.
const TELLING_RUN: usize = 48;
const LONGEST_VALUE: usize = 240;
const SHORTEST_LABEL: usize = 4;
const MOST: usize = 32;

/// Each with the bytes before it that tellingly agree, and then those after the last. What has no
/// name yet is `content`.
pub(super) fn between(earlier: &str, later: &str) -> (Vec<(usize, Stretch)>, usize) {
    let (mut found, mut ours, mut theirs) = (Vec::new(), 0, 0);
    // What a whole text starts or ends with is no chance if that is much of it.
    let telling = |run: usize| {
        if run >= TELLING_RUN.min(earlier.len().min(later.len()) / 3) {
            run
        } else {
            0
        }
    };
    while earlier[ours..] != later[theirs..] {
        let rests = (&earlier[ours..], &later[theirs..]);
        let mut next = if found.len() < MOST {
            first(rests.0, rests.1)
        } else {
            to_the_end(rests.0, rests.1)
        };
        let run = telling(next.earlier.start);
        next.earlier = ours + next.earlier.start..ours + next.earlier.end;
        next.later = theirs + next.later.start..theirs + next.later.end;
        (ours, theirs) = (next.earlier.end, next.later.end);
        found.push((run, next));
    }
    (found, telling(earlier.len() - ours))
}

/// All from the first difference to the last.
pub(super) fn to_the_end(earlier: &str, later: &str) -> Stretch {
    let at = shared_bytes(earlier, later);
    let ending = shared_ending(&earlier[at..], &later[at..]);
    aligned(
        earlier,
        later,
        [at..earlier.len() - ending, at..later.len() - ending],
    )
}

fn first(earlier: &str, later: &str) -> Stretch {
    let (at, whole) = (shared_bytes(earlier, later), to_the_end(earlier, later));
    let lengths = [whole.earlier.len(), whole.later.len()];
    let is_put_in_or_out = lengths.contains(&0) && lengths[0] + lengths[1] >= 4 * SHORTEST_LABEL;
    let is_blank = earlier[whole.earlier.clone()].trim().is_empty()
        && later[whole.later.clone()].trim().is_empty();
    if is_put_in_or_out && !is_blank {
        return whole;
    }
    (reordered(earlier, later, at))
        .or_else(|| named_difference(earlier, later, at, ""))
        .or_else(|| value(earlier, later, at))
        .unwrap_or_else(|| {
            let (ours, theirs) =
                rejoin(&earlier.as_bytes()[at..], &later.as_bytes()[at..], LONG_RUN);
            let ends = [
                earlier.ceil_char_boundary(at + ours),
                later.ceil_char_boundary(at + theirs),
            ];
            aligned(earlier, later, ends.map(|end| at..end))
        })
}

/// Text that is only put in or taken out could be said to start in several places. Of those, this
/// is the first, short of an earlier line.
fn aligned(earlier: &str, later: &str, [mut ours, mut theirs]: [Range<usize>; 2]) -> Stretch {
    if ours.is_empty() != theirs.is_empty() {
        let (text, range) = if ours.is_empty() {
            (later, &theirs)
        } else {
            (earlier, &ours)
        };
        let line = text[..range.start].rsplit('\n').next().unwrap_or_default();
        let back = shared_ending(line, &text[range.clone()]);
        let back = if back == line.len() { back } else { 0 };
        (ours, theirs) = (
            ours.start - back..ours.end - back,
            theirs.start - back..theirs.end - back,
        );
    }
    Stretch {
        cause: Cause::Content,
        earlier: ours,
        later: theirs,
    }
}

/// The same lines, sentences or items in another order.
fn reordered(earlier: &str, later: &str, at: usize) -> Option<Stretch> {
    const MOST_ITEMS: usize = 2_000;
    let by = |separator: &str| {
        let starts =
            [separator, "\n", ": "].map(|it| earlier[..at].rfind(it).map_or(0, |at| at + it.len()));
        let start = starts[0]
            .max(starts[1])
            .max(if separator == ", " { starts[2] } else { 0 });
        let items = |text| str::split(text, separator).take(MOST_ITEMS);
        let line = |text: &'_ str| {
            if separator == "\n" {
                text.len()
            } else {
                text[start..].find('\n').map_or(text.len(), |it| start + it)
            }
        };
        let (mut unmatched, mut ends) = (hashbrown::HashMap::new(), [start; 2]);
        for (ours, theirs) in
            items(&earlier[start..line(earlier)]).zip(items(&later[start..line(later)]))
        {
            for (item, count) in [(ours, 1), (theirs, -1)] {
                let key = item.trim().trim_end_matches(['.', ',']);
                if *unmatched
                    .entry(key)
                    .and_modify(|it| *it += count)
                    .or_insert(count)
                    == 0
                {
                    unmatched.remove(key);
                }
            }
            let is_first = ends[0] == start;
            ends = [ends[0] + ours.len(), ends[1] + theirs.len()];
            if unmatched.is_empty() {
                return (!is_first).then(|| ends.map(|end| start..end));
            }
            ends = ends.map(|end| end + separator.len());
        }
        None
    };
    let [earlier, later] = ["\n", ". ", ", "].into_iter().find_map(by)?;
    Some(Stretch {
        cause: Cause::LineOrder,
        earlier,
        later,
    })
}

/// Something short within a sentence or a line that otherwise stays, whatever it looks like.
fn value(earlier: &str, later: &str, at: usize) -> Option<Stretch> {
    let [ours, theirs] = [earlier, later].map(|text| sentence_around(text, &(at..at)));
    let (ours, theirs) = (ours?, theirs?);
    let ending = shared_ending(earlier.get(at..ours.end)?, later.get(at..theirs.end)?);
    let rests = (&earlier[ours.end..], &later[theirs.end..]);
    let goes_on = rests.0 == rests.1 || shared_bytes(rests.0, rests.1) >= SHORTEST_LABEL;
    let is_labelled = at.saturating_sub(ours.start) + ending >= SHORTEST_LABEL;
    // Whole words, so that it can be quoted.
    let start = earlier[..at].trim_end_matches(char::is_alphanumeric).len();
    let after = earlier[ours.end - ending..ours.end]
        .trim_start_matches(char::is_alphanumeric)
        .len();
    let stretch = Stretch {
        cause: Cause::Value,
        earlier: start..ours.end - after,
        later: start..theirs.end - after,
    };
    let longest = stretch.earlier.len().max(stretch.later.len());
    let is_a_step = stretch.earlier.end > at || stretch.later.end > at;
    (goes_on && is_labelled && is_a_step && longest <= LONGEST_VALUE).then_some(stretch)
}
