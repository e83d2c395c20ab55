//! The words of validation errors: what is wrong, and what to write instead.

use cpol_base::clock::{Duration, DurationError};

use super::{Shape, Type, is_score};
use crate::diagnostic::{Code, Problem};
use crate::document::{Entry, Node, Scalar, Style};
use crate::words::{nearest, one_of, quoted, trim_zeros};

pub(super) fn unknown_field(entry: &Entry, shape: &Shape) -> Problem {
    let leaf = entry.key.rsplit('.').next().unwrap_or_default();
    let owner = shape
        .properties
        .iter()
        .find(|known| matches!(known.kind, Type::Object(inner) if inner.property(leaf).is_some()));
    let help = match (owner, nearest(entry.key, shape.names())) {
        (Some(owner), _) => format!("Indent `{leaf}` under `{}:`.", owner.name),
        (_, Some(known)) => format!("Did you mean `{known}`?"),
        _ if shape.properties.is_empty() => "This map has no fields; leave it empty.".to_owned(),
        _ => format!(
            "Check its indentation, or use one of {}.",
            one_of(shape.names())
        ),
    };
    entry.value.key_problem(
        Code::UnknownField,
        format!("unknown field {}", quoted(entry.key)),
        help,
    )
}

fn describe(node: &Node) -> String {
    match node.scalar() {
        None if node.is_list() => "a list".to_owned(),
        None => "a map".to_owned(),
        Some(Scalar::Null) => "empty".to_owned(),
        Some(Scalar::Bool(_)) => format!("the boolean {}", quoted(node.text())),
        Some(Scalar::Int(_) | Scalar::Float(_)) => format!("the number {}", quoted(node.text())),
        Some(Scalar::Text(text)) => format!("the string {}", quoted(text)),
    }
}

/// What a value of the type is, and how to write one.
fn expectation(kind: Type) -> (&'static str, String) {
    let (what, how) = match kind {
        Type::Choice(names) => {
            return (
                "one of its choices",
                format!("Use {}.", one_of(names.iter().copied())),
            );
        }
        Type::WireEnum(names) => {
            return (
                "one of its choices",
                format!("Use {}.", one_of(names.iter().map(|known| known.0))),
            );
        }
        Type::Bool => ("a boolean", "Write `true` or `false`."),
        Type::Int { .. } => (
            "a whole number",
            "Write digits only, with no unit or separator.",
        ),
        Type::Float | Type::WireFloat => (
            "a number",
            "Write it with a decimal point and no unit, such as `0.5`.",
        ),
        Type::Duration { .. } => (
            "a duration",
            "Write numbers with the units h, m, s, ms, us or ns, such as `1h30m`.",
        ),
        Type::Timestamp => ("an RFC 3339 time", "Write it like `2026-01-01T00:00:00Z`."),
        Type::Base64 => (
            "base64",
            "Write the bytes as `grpcurl -d` takes them, such as `q83vEjRWeJA=`.",
        ),
        Type::Score => (
            "a decimal in a string",
            "Write up to 8 digits, then up to 6 decimals, in quotes: `\"0.1\"`.",
        ),
        Type::List(_) => ("a list", "Write `[a, b]`, or start each item with `- `."),
        Type::Map(_) | Type::Object(_) | Type::OrMap(_) => (
            "a map",
            "Write indented `key: value` lines, with a space after each colon.",
        ),
        Type::Text | Type::Embedded | Type::Any => (
            "a string",
            "Write one value, in quotes if it holds punctuation.",
        ),
    };
    (what, how.to_owned())
}

pub(super) fn wrong_type(node: &Node, kind: Type) -> Problem {
    let (what, how) = expectation(kind);
    let unquoted = (node.style() == Style::Quoted).then(|| Scalar::resolve(node.text()));
    let help = match (kind, unquoted) {
        (Type::Int { .. }, Some(Scalar::Int(_))) | (Type::Bool, Some(Scalar::Bool(_))) => {
            format!("Remove the quotes: {}.", quoted(node.text()))
        }
        _ => how,
    };
    node.problem(
        Code::WrongType,
        format!("{} must be {what}, but is {}", node.name(), describe(node)),
        help,
    )
}

pub(super) fn not_a_string(node: &Node, kind: Type) -> Problem {
    let message = format!(
        "{} must be a string, but YAML reads it as {}",
        node.name(),
        describe(node)
    );
    match kind {
        Type::Duration { .. } => invalid_duration(node, &DurationError::MissingUnit),
        Type::Score => {
            let value = score_meant(node.text()).unwrap_or_else(|| "0.1".to_owned());
            node.problem(
                Code::NeedsQuotes,
                message,
                format!("Put it in quotes: `\"{value}\"`."),
            )
        }
        _ => node.problem(
            Code::NeedsQuotes,
            message,
            format!(
                "Put it in quotes: {}.",
                quoted(&format!("\"{}\"", node.text()))
            ),
        ),
    }
}

fn score_meant(text: &str) -> Option<String> {
    let value: f64 = text.trim().replace(',', ".").parse().ok()?;
    Some(trim_zeros(&format!("{value:.6}")).to_owned()).filter(|tidy| is_score(tidy))
}

pub(super) fn invalid_value(node: &Node, kind: Type) -> Problem {
    let (what, how) = expectation(kind);
    let text = node.text();
    let meant = match (kind, Scalar::resolve(&text.to_ascii_lowercase())) {
        (Type::Choice(["Enabled", "Disabled"]), Scalar::Bool(is_on)) => {
            Some(if is_on { "Enabled" } else { "Disabled" }.to_owned())
        }
        (Type::Choice(names), _) => nearest(text, names.iter().copied()).map(str::to_owned),
        (Type::WireEnum(names), _) => {
            nearest(text, names.iter().map(|known| known.0)).map(str::to_owned)
        }
        (Type::Score, _) => score_meant(text).map(|score| format!("\"{score}\"")),
        _ => None,
    };
    let help = meant.map_or_else(
        || how.clone(),
        |meant| format!("Did you mean `{meant}`? {how}"),
    );
    node.problem(
        Code::InvalidValue,
        format!("{} must be {what}, but is {}", node.name(), quoted(text)),
        help,
    )
}

pub(super) fn invalid_duration(node: &Node, error: &DurationError) -> Problem {
    let text = node.text();
    let fault = match error {
        DurationError::Malformed => "is not a duration".to_owned(),
        DurationError::MissingUnit => "lacks a unit".to_owned(),
        DurationError::UnknownUnit(unit) => format!("has the unknown unit {}", quoted(unit)),
        DurationError::TooLong => "is longer than the limit of about 292 years".to_owned(),
    };
    let help = match (duration_meant(text), text.parse::<u32>()) {
        (Some(meant), _) => format!("Write `{meant}`. The units are h, m, s, ms, us and ns."),
        (_, Ok(number @ 1..)) => {
            format!("Write `{number}s` for seconds or `{number}m` for minutes.")
        }
        _ => expectation(Type::AGE).1,
    };
    node.problem(
        Code::InvalidDuration,
        format!("{} {fault}: {}", node.name(), quoted(text)),
        help,
    )
}

/// Reads the spellings that people bring from elsewhere: `1d`, `30 min`, `1h 30m`, `00:30:00`,
/// `PT30M`.
fn duration_meant(text: &str) -> Option<Duration> {
    let lower = text.to_ascii_lowercase().replace(' ', "");
    if let [hours, minutes, seconds] = lower.splitn(4, ':').collect::<Vec<_>>()[..] {
        return Duration::parse(&format!("{hours}h{minutes}m{seconds}s")).ok();
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = lower.trim_start_matches("pt");
    let mut millis = 0.0;
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = match unit {
            "w" | "week" | "weeks" => 604_800_000.0,
            "d" | "day" | "days" => 86_400_000.0,
            "h" | "hr" | "hrs" | "hour" | "hours" => 3_600_000.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60_000.0,
            "s" | "sec" | "secs" | "second" | "seconds" => 1_000.0,
            "ms" | "msec" => 1.0,
            _ => return None,
        };
        millis += number.parse::<f64>().ok()? * unit;
        rest = after;
    }
    (1.0..9e12)
        .contains(&millis)
        .then(|| Duration::millis(millis.round() as i64))
}
