//! Finds dates and times. One that is written in several pieces, as in `Monday, 5 January 2026 at
//! 09:14 UTC`, is one date.

use std::ops::Range;

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    lunes martes miércoles jueves viernes sábado domingo";
const MONTHS: &str = "january february april june july august september october november december \
    januar februar märz juni juli oktober dezember \
    janvier février avril juin juillet août septembre octobre novembre décembre \
    enero febrero marzo abril junio julio agosto septiembre octubre noviembre diciembre";
/// These are other words in lower case.
const SHORT_WEEKDAYS: &str = "Mon Tue Tues Wed Thu Thur Thurs Fri Sat Sun";
const SHORT_MONTHS: &str = "Jan Feb Mar March Apr May Mai Jun Jul Aug Sep Sept Oct Nov Dec";
const ZONES_AND_HALVES: &str =
    "z utc gmt cet cest bst est edt cst cdt mst mdt pst pdt ist jst am pm";
const FILLERS: &str = "at of the de um";

/// How far a date may start before a difference in it.
const REACH: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    /// A date or a time by itself.
    Whole,
    Weekday,
    Month,
    /// A day or a year, if a month's name is near.
    Number,
    /// A zone, `am` or `pm`.
    Suffix,
    Filler,
}

struct Date {
    range: Range<usize>,
    /// Only a name, which may as well be the start of a sentence: `May I`, `Sun Tzu`.
    is_bare: bool,
}

/// The dates that differ at `at`.
pub(super) fn differing(earlier: &str, later: &str, at: usize) -> Option<[Range<usize>; 2]> {
    let (ours, theirs) = (date_at(earlier, at)?, date_at(later, at)?);
    let next_word = |text: &'_ str| {
        let mut chars = text.trim_start_matches(' ').chars();
        let first = chars.next().filter(|c| c.is_alphanumeric());
        first.map(|c| {
            chars
                .take_while(|c| c.is_alphanumeric())
                .chain([c])
                .collect::<String>()
        })
    };
    let goes_on_alike =
        next_word(&earlier[ours.range.end..]) == next_word(&later[theirs.range.end..]);
    let is_inside = at < ours.range.end.max(theirs.range.end);
    let is_date = is_inside && (goes_on_alike || !(ours.is_bare || theirs.is_bare));
    is_date.then_some([ours.range, theirs.range])
}

fn date_at(text: &str, at: usize) -> Option<Date> {
    let mut start = text.floor_char_boundary(at.saturating_sub(REACH));
    while start <= at && start < text.len() {
        let is_in_word = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
        match (!is_in_word).then(|| date_from(text, start)).flatten() {
            Some(date) if date.range.end >= at => return Some(date),
            Some(date) => start = date.range.end,
            None => start = text.ceil_char_boundary(start + 1),
        }
    }
    None
}

fn date_from(text: &str, start: usize) -> Option<Date> {
    const MOST_PIECES: usize = 12;
    let mut pieces: Vec<(Piece, usize)> = Vec::new();
    let mut at = start;
    while pieces.len() < MOST_PIECES
        && let Some((kind, length)) = piece(&text[at..])
    {
        at += length;
        pieces.push((kind, at));
        at += joint(&text[at..], kind);
    }
    let has_month = pieces.iter().any(|(kind, _)| *kind == Piece::Month);
    let is_stray = |(kind, _): &(Piece, usize)| *kind == Piece::Number && !has_month;
    pieces.truncate(pieces.iter().position(is_stray).unwrap_or(pieces.len()));
    while pieces.pop_if(|(kind, _)| *kind == Piece::Filler).is_some() {}
    let (&(first, _), &(_, end)) = (pieces.first()?, pieces.last()?);
    (!matches!(first, Piece::Suffix | Piece::Filler)).then_some(Date {
        range: start..end,
        is_bare: pieces.len() == 1 && first != Piece::Whole,
    })
}

/// What may stand between two pieces.
fn joint(text: &str, after: Piece) -> usize {
    // A full stop ends the sentence, unless it is that of `Jan. 5` or `5. Januar`.
    let rest = match text.strip_prefix(". ") {
        Some(rest) => match (after, piece(rest)) {
            (Piece::Month, Some((Piece::Number, _))) | (Piece::Number, Some((Piece::Month, _))) => {
                rest
            }
            _ => text,
        },
        None => text.trim_start_matches([' ', ',', '-', '/', '(', '_', '\u{a0}', '\u{202f}', '，']),
    };
    Some(text.len() - rest.len())
        .filter(|length| *length <= 4)
        .unwrap_or(0)
}

fn piece(text: &str) -> Option<(Piece, usize)> {
    let ends_word =
        |length: &usize| !text[*length..].starts_with(|c: char| c.is_ascii_alphanumeric());
    if let Some(length) = numeric(text).or_else(|| east_asian(text)).filter(ends_word) {
        return Some((Piece::Whole, length));
    }
    let is_letter = |c: char| c.is_alphanumeric() && c < '\u{250}';
    let word = &text[..text.len() - text.trim_start_matches(is_letter).len()];
    if !(1..=12).contains(&word.len()) {
        return None;
    }
    let lower = word.to_lowercase();
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let day = lower.trim_end_matches(char::is_alphabetic);
    let is_day = day
        .parse()
        .is_ok_and(|day: u32| day <= 31 || (1900..2200).contains(&day));
    let kind = if is_day && ["", "st", "nd", "rd", "th"].contains(&&lower[day.len()..]) {
        Piece::Number
    } else if is_in(WEEKDAYS, &lower) || is_in(SHORT_WEEKDAYS, word) {
        Piece::Weekday
    } else if is_in(MONTHS, &lower) || is_in(SHORT_MONTHS, word) {
        Piece::Month
    } else if is_in(ZONES_AND_HALVES, &lower) {
        Piece::Suffix
    } else if is_in(FILLERS, &lower) {
        Piece::Filler
    } else {
        return None;
    };
    Some((kind, word.len()))
}

/// The length of what fits `shape` at the start of `text`. In a shape `Y` is a year, `M` a month,
/// `D` a day, `h` an hour, `m` a minute or second, and `#` any digits. Those but the last have at
/// most their usual digits; anything else is itself.
fn fit(text: &str, shape: &str) -> Option<usize> {
    let mut rest = text;
    for part in shape.chars() {
        let (widths, values) = match part {
            'Y' => (4..=4, 1900..=2199),
            'M' => (1..=2, 1..=12),
            'D' => (1..=2, 1..=31),
            'h' => (1..=2, 0..=24),
            'm' => (2..=2, 0..=60),
            '#' => (1..=9, 0..=u32::MAX),
            literal => {
                rest = rest.strip_prefix(literal)?;
                continue;
            }
        };
        let width = rest
            .bytes()
            .take(*widths.end())
            .take_while(u8::is_ascii_digit)
            .count();
        let value = rest[..width].parse().ok()?;
        rest = (widths.contains(&width) && values.contains(&value)).then_some(&rest[width..])?;
    }
    Some(text.len() - rest.len())
}

fn longest(text: &str, shapes: &[&str]) -> Option<usize> {
    shapes.iter().filter_map(|shape| fit(text, shape)).max()
}

fn numeric(text: &str) -> Option<usize> {
    const DATES: [&str; 11] = [
        "Y-M-D", "Y/M/D", "Y.M.D", "D.M.Y", "D/M/Y", "M/D/Y", "D-M-Y", "M-D-Y", "D/M/m", "M/D/m",
        "Y-M",
    ];
    let digits = text.bytes().take(20).take_while(u8::is_ascii_digit).count();
    let date = match digits {
        0 => return None,
        8 => fit(text, "YMD"),
        14 => fit(text, "YMDhmm"),
        // Seconds since 1970, or a finer unit, from 2014 to 2036.
        10 | 13 | 16 | 19 if ("14".."21").contains(&&text[..2]) => {
            return Some(digits + fit(&text[digits..], ".#").unwrap_or(0));
        }
        _ => longest(text, &DATES),
    };
    let Some(date) = date else {
        return clock(text);
    };
    let time = text[date..].strip_prefix('T').and_then(|rest| {
        clock(rest).or_else(|| longest(rest, &["hmm", "hmmZ", "hm", "h-m-m", "h"]))
    });
    Some(date + time.map_or(0, |time| 1 + time))
}

fn clock(text: &str) -> Option<usize> {
    const HALVES: [&str; 8] = ["am", "pm", " am", " pm", " a.m.", " p.m.", " AM", " PM"];
    let half = |rest: &str| {
        let is_it = |half: &&&str| {
            rest.strip_prefix(**half)
                .is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        };
        HALVES.iter().find(is_it).map(|half| half.len())
    };
    let Some(time) = longest(text, &["h:m", "h:m:m", "h:m:m.#", "h:m:m,#"]) else {
        let hour = fit(text, "M")?;
        return Some(hour + half(&text[hour..])?);
    };
    let zones = ["Z", "+h:m", "-h:m", "+hm", "-hm", " +hm", " -hm", " +h:m"];
    let rest = &text[time..];
    Some(time + longest(rest, &zones).or_else(|| half(rest)).unwrap_or(0))
}

fn east_asian(text: &str) -> Option<usize> {
    let weekday = || {
        let day = text
            .strip_prefix("星期")
            .or_else(|| text.strip_prefix('周'))?;
        let rest = day.strip_prefix(['一', '二', '三', '四', '五', '六', '日', '天'])?;
        Some(text.len() - rest.len())
    };
    longest(
        text,
        &[
            "Y年M月D日",
            "Y年M月",
            "M月D日",
            "h时m分",
            "h時m分",
            "Y년 M월 D일",
        ],
    )
    .or_else(weekday)
}
