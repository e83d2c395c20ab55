//! The sentence or the line around a value, which is what a fix moves.

use std::ops::Range;

/// In bytes, on either side of the value.
const MOST_BESIDE: usize = 400;
const CALENDAR: [&str; 19] = [
    "jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec", "mon",
    "tue", "wed", "thu", "fri", "sat", "sun",
];
const TITLES: [&str; 10] = [
    "dr", "mr", "mrs", "ms", "st", "no", "nr", "vs", "e.g", "i.e",
];

/// Whether the full stop between these two only shortens a word.
fn is_abbreviation(before: &str, after: &str) -> bool {
    let word = before
        .rsplit(|c: char| !c.is_alphabetic() && c != '.')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let next = after.get(..3).unwrap_or_default().to_lowercase();
    let goes_on = after.starts_with(|c: char| c.is_ascii_digit() || c.is_lowercase());
    let is_short = word.contains('.') || CALENDAR.contains(&&*word);
    TITLES.contains(&&*word) || (is_short && (goes_on || CALENDAR.contains(&&*next)))
}

/// The bytes after each end of a sentence or a line, within this part of the text.
fn ends(text: &str, within: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
    let marks = text[within.clone()]
        .rmatch_indices(['\n', '。', '.', '!', '?'])
        .rev();
    marks.filter_map(move |(at, mark)| {
        let (before, after) = (
            &text[..within.start + at],
            &text[within.start + at + mark.len()..],
        );
        match (mark, after.strip_prefix(' ')) {
            ("\n" | "。", _) => Some(text.len() - after.len()),
            (".", Some(rest)) if is_abbreviation(before, rest) => None,
            (_, rest) => Some(text.len() - rest?.len()),
        }
    })
}

/// With its label, also if that has a line to itself. `None` if it is too long to move.
pub(crate) fn sentence_around(text: &str, range: &Range<usize>) -> Option<Range<usize>> {
    let start_before = |at: usize| {
        let from = text.floor_char_boundary(at.saturating_sub(MOST_BESIDE));
        ends(text, from..at)
            .rfind(|end| *end <= at)
            .or((from == 0).then_some(0))
    };
    let end_after = |at: usize| {
        let until = text.ceil_char_boundary(at + MOST_BESIDE);
        ends(text, at..until)
            .next()
            .or((until == text.len()).then_some(until))
    };
    let (mut start, mut end) = (start_before(range.start)?, end_after(range.end)?);
    if text[..start].ends_with('\n') && text[start..range.start].trim().is_empty() {
        let above = start_before(start - 1).unwrap_or(start);
        let label = text[above..start].trim();
        let closing = label.strip_prefix('<').map(|tag| format!("</{tag}"));
        if closing.is_some_and(|it| text[end..].starts_with(&it)) {
            (start, end) = (above, end_after(end)?);
        } else if label.ends_with(':') || label.starts_with('#') {
            start = above;
        }
    }
    Some(start..end)
}
