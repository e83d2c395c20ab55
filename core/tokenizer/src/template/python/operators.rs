//! Python's operators, where minijinja's give another answer.

use std::borrow::Cow;

use minijinja::formatting::{FormatStyle, format};
use minijinja::value::{Object, ObjectRepr, Tuple, ValueKind};
use minijinja::{Error, State, Value};

use super::printing::as_float;
use super::text;
use crate::template::bounds::{self, Form, Weight, check_size, is_dict};
use crate::template::invalid;

/// Jinja finds these on any dict, which matters to a JSON Schema with or without `items`.
pub(crate) const DICT_METHODS: [&str; 5] = ["items", "keys", "values", "get", "copy"];

#[derive(Debug)]
struct Method;

impl Object for Method {
    fn repr(self: &std::sync::Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

/// `owner.name` prefers the method.
pub(crate) fn attribute(owner: &Value, name: &str) -> Result<Value, Error> {
    if is_dict(owner) {
        return Ok(Value::from_object(Method));
    }
    owner.get_attr(name)
}

/// `owner['name']` prefers the key. A generator or a view has nothing at any position.
pub(crate) fn item(owner: &Value, key: &Value) -> Result<Value, Error> {
    if Form::of(owner) != Form::Plain {
        return Ok(Value::UNDEFINED);
    }
    let found = owner.get_item(key)?;
    match key.as_str() {
        Some(name) if found.is_undefined() && DICT_METHODS.contains(&name) => {
            attribute(owner, name)
        }
        _ => Ok(found),
    }
}

pub(crate) fn looped(items: &Value) -> Result<Value, Error> {
    if items.is_none() {
        return Err(invalid("it loops over none"));
    }
    Ok(items.clone())
}

enum Numbers {
    Whole(i128, i128),
    Real(f64, f64),
}

fn numbers(left: &Value, operator: &str, right: &Value) -> Result<Numbers, Error> {
    let whole = |value: &Value| match value.kind() {
        ValueKind::Bool => Some(i128::from(value.is_true())),
        _ => value.is_integer().then(|| value.clone().try_into().ok())?,
    };
    let real = |value| as_float(value).or_else(|| whole(value).map(|number| number as f64));
    match (whole(left).zip(whole(right)), real(left).zip(real(right))) {
        (Some((left, right)), _) => Ok(Numbers::Whole(left, right)),
        (_, Some((left, right))) => Ok(Numbers::Real(left, right)),
        _ => Err(undefined_for(left, operator, right)),
    }
}

fn undefined_for(left: &Value, operator: &str, right: &Value) -> Error {
    let (left, right) = (left.kind(), right.kind());
    invalid(format!("it cannot work out {left} {operator} {right}"))
}

fn whole(number: i128) -> Value {
    i64::try_from(number).map_or(number.into(), Value::from)
}

/// Marked as `safe` if the other is.
pub(super) fn marked_like(other: &Value, text: String) -> Value {
    if other.is_safe() {
        Value::from_safe_string(text)
    } else {
        text.into()
    }
}

/// A `safe` string escapes what is added to it, even with no HTML in sight.
pub(super) fn escaped(value: &Value) -> Cow<'_, str> {
    if value.is_safe() {
        return text(value);
    }
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&#34;"),
        ('\'', "&#39;"),
    ];
    (entities.iter()).fold(text(value), |text, (c, name)| text.replace(*c, name).into())
}

fn joined(left: &str, right: &str) -> Result<String, Error> {
    check_size(left.len() + right.len()).map(|()| [left, right].concat())
}

pub(crate) fn add(state: &State, left: &Value, right: &Value) -> Result<Value, Error> {
    match (left.kind(), right.kind()) {
        (ValueKind::String, ValueKind::String) if left.is_safe() || right.is_safe() => {
            joined(&escaped(left), &escaped(right)).map(Value::from_safe_string)
        }
        (ValueKind::String, ValueKind::String) => concatenate(left, right),
        (ValueKind::Seq | ValueKind::Iterable, ValueKind::Seq | ValueKind::Iterable)
            if left.is_tuple() == right.is_tuple()
                && [left, right].map(Form::of) == [Form::Plain; 2] =>
        {
            let items: Vec<_> = left.try_iter()?.chain(right.try_iter()?).collect();
            let sum = if left.is_tuple() {
                Tuple::from(items).into()
            } else {
                Value::from(items)
            };
            bounds::made(state, &sum)
        }
        _ => match numbers(left, "+", right)? {
            Numbers::Whole(a, b) => {
                (a.checked_add(b).map(whole)).ok_or_else(|| invalid("a sum is too large for cpol"))
            }
            Numbers::Real(a, b) => Ok((a + b).into()),
        },
    }
}

pub(crate) fn concatenate(left: &Value, right: &Value) -> Result<Value, Error> {
    joined(&text(left), &text(right)).map(Value::from)
}

/// Python orders only like with like.
pub(crate) fn order(state: &State, left: &Value, right: &Value, sign: &str) -> Result<bool, Error> {
    let right = &bounds::compared(state, right)?;
    match (left.kind(), right.kind()) {
        (ValueKind::String, ValueKind::String) | (ValueKind::Seq, ValueKind::Seq) => {}
        _ => _ = numbers(left, sign, right)?,
    }
    Ok(match sign {
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        _ => left >= right,
    })
}

pub(crate) fn remainder(left: &Value, right: &Value) -> Result<Value, Error> {
    if let Some(pattern) = left.as_str() {
        let values = if right.is_tuple() {
            right.try_iter()?.collect()
        } else {
            vec![right.clone()]
        };
        return formatted(FormatStyle::Printf, pattern, &values);
    }
    // The result has the sign of the right side.
    match numbers(left, "%", right)? {
        _ if !right.is_true() => Err(invalid("it divides by zero")),
        Numbers::Whole(a, b) => {
            let rest = a.wrapping_rem_euclid(b);
            Ok(whole(if b < 0 && rest > 0 { rest + b } else { rest }))
        }
        Numbers::Real(a, b) => {
            let rest = a.rem_euclid(b);
            Ok(if b < 0.0 && rest > 0.0 {
                rest + b
            } else {
                rest
            }
            .into())
        }
    }
}

/// The library pads to any width, so the most that this could make is worked out first.
pub(super) fn formatted(
    style: FormatStyle,
    pattern: &str,
    values: &[Value],
) -> Result<Value, Error> {
    let (opening, is_end): (char, fn(char) -> bool) = match style {
        FormatStyle::Printf => ('%', |c| c.is_ascii_alphabetic() && c != 'l'),
        FormatStyle::StrFormat => ('{', |c| c == '}'),
    };
    let mut heaviest = 0;
    for value in values.iter().filter(|value| !value.is_kwargs()) {
        heaviest = heaviest.max(Weight::of(value)?.bytes);
    }
    let fields = pattern.split(opening).skip(1);
    let widths = fields.clone().flat_map(|field| {
        let field = field.rsplit_once(')').map_or(field, |(_, rest)| rest);
        let field = field.split(is_end).next().unwrap_or_default();
        field.split(|c: char| !c.is_ascii_digit())
    });
    let widths = widths.filter(|digits| !digits.is_empty());
    let widths = widths.map(|digits| digits.parse().unwrap_or(usize::MAX));
    let repeated = heaviest.saturating_mul(fields.count()) / 4;
    check_size(widths.fold(repeated, usize::saturating_add))?;
    let text = format(style, pattern, values)?;
    check_size(text.len()).map(|()| text.into())
}
