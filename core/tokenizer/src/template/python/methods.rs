//! The methods of strings, lists and dicts that minijinja's own set lacks, or has in part.

use std::ops::Range;

use minijinja::formatting::FormatStyle;
use minijinja::value::{Tuple, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};
use minijinja_contrib::pycompat::unknown_method_callback;

use super::operators::formatted;
use super::{as_text, bind};
use crate::template::bounds::{Form, ITEM_BYTES, check_size, made_as};
use crate::template::invalid;

const CHANGES: [&str; 8] = [
    "append",
    "extend",
    "insert",
    "pop",
    "remove",
    "setdefault",
    "sort",
    "update",
];

fn is_other_numeral(c: char) -> bool {
    c.is_numeric() && !c.is_ascii() && !"¹²³".contains(c)
}

pub(super) fn call(
    state: &mut State,
    owner: &Value,
    name: &str,
    given: &[Value],
) -> Result<Value, Error> {
    let own = match (owner.as_str(), owner.kind(), name) {
        // The library takes any numeral for a digit.
        (Some(text), _, "isdigit") if text.contains(is_other_numeral) => Err(invalid(
            "cpol cannot tell whether a numeral outside ASCII is a digit",
        )),
        (Some(text), ..) => of_text(state, text, name, given),
        (_, ValueKind::Seq | ValueKind::Map, "copy") => Ok(owner.clone()),
        (_, ValueKind::Map, "items" | "keys" | "values") => {
            let form = Form::View(match name {
                "items" => "dict_items",
                "keys" => "dict_keys",
                _ => "dict_values",
            });
            let view = unknown_method_callback(state, owner, name, given)?;
            made_as(state, &view, form)
        }
        (_, ValueKind::Seq, "index") => {
            state.consume_fuel(owner.len().unwrap_or(0) as u64)?;
            let at = (owner.try_iter()?).position(|item| Some(&item) == given.first());
            at.map(Value::from).ok_or_else(not_found)
        }
        (_, ValueKind::Seq | ValueKind::Map, _) if CHANGES.contains(&name) => Err(invalid(
            format!("vLLM's sandbox forbids `{name}`, which changes a list or a dict"),
        )),
        _ => Err(ErrorKind::UnknownMethod.into()),
    };
    match own {
        Err(error) if error.kind() == ErrorKind::UnknownMethod => {
            unknown_method_callback(state, owner, name, given)
        }
        _ => own,
    }
}

fn not_found() -> Error {
    invalid("`index` finds nothing")
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// What `strip` takes away.
pub(super) fn among(characters: Option<&str>) -> impl Fn(char) -> bool {
    move |c| characters.map_or_else(|| is_space(c), |set| set.contains(c))
}

fn required(argument: Option<&Value>) -> Result<&str, Error> {
    as_text(argument.ok_or(ErrorKind::MissingArgument)?)
}

fn of_text(state: &mut State, text: &str, name: &str, given: &[Value]) -> Result<Value, Error> {
    let first = || required(given.first());
    Ok(match name {
        "strip" | "lstrip" | "rstrip" => {
            let [characters] = bind(["chars"], given)?;
            let is_stripped = among(characters.as_ref().map(as_text).transpose()?);
            match name {
                "strip" => text.trim_matches(is_stripped).into(),
                "lstrip" => text.trim_start_matches(is_stripped).into(),
                _ => text.trim_end_matches(is_stripped).into(),
            }
        }
        "split" | "rsplit" => split(text, name == "rsplit", given)?,
        "splitlines" => {
            let [keeps_ends] = bind(["keepends"], given)?;
            collected(lines(text, keeps_ends.is_some_and(|flag| flag.is_true())))?.into()
        }
        "partition" | "rpartition" => {
            let separator = first()?;
            let parts = match name {
                "partition" => (text.split_once(separator))
                    .map_or([text, "", ""], |(before, after)| [before, separator, after]),
                _ => (text.rsplit_once(separator))
                    .map_or(["", "", text], |(before, after)| [before, separator, after]),
            };
            Tuple::from(parts.map(Value::from).to_vec()).into()
        }
        "removeprefix" => text.strip_prefix(first()?).unwrap_or(text).into(),
        "removesuffix" => text.strip_suffix(first()?).unwrap_or(text).into(),
        "find" | "rfind" => find(text, name == "rfind", given)?.unwrap_or(-1).into(),
        "index" | "rindex" => (find(text, name == "rindex", given)?.ok_or_else(not_found)?).into(),
        "ljust" | "rjust" | "center" | "zfill" => pad(text, name, given)?.into(),
        "startswith" | "endswith" if given.len() > 1 => {
            let [wanted, start, end] = bind(["prefix", "start", "end"], given)?;
            let part = Value::from(text.get(span(text, start, end)).unwrap_or_default());
            unknown_method_callback(state, &part, name, wanted.as_slice())?
        }
        "casefold" => text
            .to_lowercase()
            .replace('ß', "ss")
            .replace('ς', "σ")
            .into(),
        "title" => title(text).into(),
        "format" => formatted(FormatStyle::StrFormat, text, given)?,
        _ => return Err(ErrorKind::UnknownMethod.into()),
    })
}

fn collected<'a>(pieces: impl Iterator<Item = &'a str>) -> Result<Vec<Value>, Error> {
    let piece = |(at, piece): (usize, &str)| check_size(at * ITEM_BYTES).map(|()| piece.into());
    pieces.enumerate().map(piece).collect()
}

fn split(text: &str, is_from_end: bool, given: &[Value]) -> Result<Value, Error> {
    let [separator, most] = bind(["sep", "maxsplit"], given)?;
    let most = most.and_then(|most| most.as_usize());
    let count = most.map_or(usize::MAX, |most| most.saturating_add(1));
    let mut pieces = match separator.as_ref().map(as_text).transpose()? {
        Some("") => return Err(invalid("`split` has an empty separator")),
        Some(separator) if is_from_end => collected(text.rsplitn(count, separator))?,
        Some(separator) => collected(text.splitn(count, separator))?,
        None => collected(words(text, is_from_end, count))?,
    };
    if is_from_end {
        pieces.reverse();
    }
    Ok(pieces.into())
}

/// The last of `count` is all the rest.
fn words(mut rest: &str, is_from_end: bool, count: usize) -> impl Iterator<Item = &str> {
    (1..=count).map_while(move |number| {
        let (all, parts) = if is_from_end {
            let all = rest.trim_end_matches(is_space);
            (all, all.rsplit_once(is_space).map(|(a, b)| (b, a)))
        } else {
            let all = rest.trim_start_matches(is_space);
            (all, all.split_once(is_space))
        };
        let word;
        (word, rest) = parts.filter(|_| number < count).unwrap_or((all, ""));
        Some(word).filter(|word| !word.is_empty())
    })
}

pub(super) fn lines(mut rest: &str, keeps_ends: bool) -> impl Iterator<Item = &str> {
    const BREAKS: &str = "\n\r\x0b\x0c\x1c\x1d\x1e\u{85}\u{2028}\u{2029}";
    std::iter::from_fn(move || {
        let found = rest.match_indices(|c| BREAKS.contains(c)).next();
        let (end, mark) = found.unwrap_or((rest.len(), ""));
        let next = end + mark.len() + usize::from(rest[end..].starts_with("\r\n"));
        let line = &rest[..if keeps_ends { next } else { end }];
        rest = &rest[next..];
        (next > 0).then_some(line)
    })
}

/// The bytes between two positions, which count characters, and from the end if they are negative.
fn span(text: &str, start: Option<Value>, end: Option<Value>) -> Range<usize> {
    let length = text.chars().count() as i64;
    let byte = |position: Option<Value>, otherwise: i64| {
        let at = position.and_then(|it| it.as_i64()).unwrap_or(otherwise);
        let at = if at < 0 { at + length } else { at }.clamp(0, length);
        (text.char_indices().nth(at as usize)).map_or(text.len(), |(byte, _)| byte)
    };
    byte(start, 0)..byte(end, length)
}

fn find(text: &str, is_from_end: bool, given: &[Value]) -> Result<Option<i64>, Error> {
    let [wanted, start, end] = bind(["sub", "start", "end"], given)?;
    let (wanted, span) = (required(wanted.as_ref())?, span(text, start, end));
    let start = span.start;
    let found = text.get(span).and_then(|within| {
        if is_from_end {
            within.rfind(wanted)
        } else {
            within.find(wanted)
        }
    });
    Ok(found.map(|at| text[..start + at].chars().count() as i64))
}

pub(super) fn pad(text: &str, name: &str, given: &[Value]) -> Result<String, Error> {
    let [width, filler] = bind(["width", "fillchar"], given)?;
    let width = width.and_then(|width| width.as_i64());
    let width = usize::try_from(width.ok_or(ErrorKind::MissingArgument)?.max(0));
    let width = width.unwrap_or(usize::MAX);
    let filler = filler.as_ref().map_or(Ok(" "), as_text)?;
    let lacking = width.saturating_sub(text.chars().count());
    check_size(lacking.saturating_mul(filler.len().max(1)))?;
    let before = match name {
        "ljust" => 0,
        "rjust" => lacking,
        "center" => lacking / 2 + (lacking & width & 1),
        _ => {
            let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
            return Ok([sign, &"0".repeat(lacking), digits].concat());
        }
    };
    Ok(filler.repeat(before) + text + &filler.repeat(lacking - before))
}

/// Unlike the filter, it starts a word after anything that is not a letter.
fn title(text: &str) -> String {
    let (mut out, mut is_in_word) = (String::new(), false);
    for c in text.chars() {
        if is_in_word {
            out.extend(c.to_lowercase());
        } else {
            out.extend(c.to_uppercase());
        }
        is_in_word = c.is_lowercase() || c.is_uppercase();
    }
    out
}
