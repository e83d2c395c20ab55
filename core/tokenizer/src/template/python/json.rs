//! `tojson`, which `transformers` makes of Python's `json.dumps`.

use std::fmt::Write;

use cpol_prompt::Json;
use cpol_prompt::json::Style;
use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Error, State, Value};

use super::printing::as_float;
use super::{as_text, bind};
use crate::template::bounds::{BYTES, Form, ITEM_BYTES, Weight, check_size, visited};
use crate::template::invalid;

pub(super) fn dumps(
    state: &State,
    value: &Value,
    arguments: Rest<ValueOrKwargs>,
) -> Result<String, Error> {
    let names = ["ensure_ascii", "indent", "separators", "sort_keys"];
    let [is_ascii, indent, separators, sorts] = bind(names, &arguments.into_values())?;
    let is_on = |flag: Option<Value>| flag.is_some_and(|flag| flag.is_true());
    let indent = indent.map(|indent| match indent.as_i64() {
        Some(width) => Ok(" ".repeat(width.clamp(0, BYTES as i64) as usize)),
        None => as_text(&indent).map(str::to_owned),
    });
    let indent = indent.transpose()?;
    let separators = separators.map(|pair| pair.try_iter().map(Vec::from_iter));
    let separators = separators.transpose()?;
    let (comma, colon) = match separators.as_deref() {
        None => (if indent.is_some() { "," } else { ", " }, ": "),
        Some([comma, colon]) => (as_text(comma)?, as_text(colon)?),
        Some(_) => return Err(invalid("`separators` must be two strings")),
    };
    let Weight { bytes, depth } = Weight::of(&visited(state, value)?)?;
    let spacing = indent.as_ref().map_or(0, String::len) * depth + comma.len() + colon.len();
    // Most of a weight is usually text, which is not spaced.
    check_size(spacing.saturating_mul(bytes / ITEM_BYTES) / 8)?;
    let text = json(value, is_on(sorts))?.print(Style {
        indent: indent.as_deref(),
        comma,
        colon,
    });
    Ok(if is_on(is_ascii) { ascii(&text) } else { text })
}

fn json(value: &Value, sorts: bool) -> Result<Json, Error> {
    Ok(match value.kind() {
        ValueKind::None => Json::Null,
        ValueKind::Bool => Json::Bool(value.is_true()),
        ValueKind::String => as_text(value)?.into(),
        ValueKind::Number => match as_float(value) {
            Some(number) => Json::Float(number),
            None => Json::Int(value.clone().try_into()?),
        },
        _ if Form::of(value) != Form::Plain => {
            return Err(invalid(
                "`tojson` cannot write a generator or a dict's view without `| list`",
            ));
        }
        ValueKind::Seq | ValueKind::Iterable => {
            let items = value.try_iter()?.map(|item| json(&item, sorts));
            Json::List(items.collect::<Result<_, _>>()?)
        }
        ValueKind::Map => {
            let mut keys: Vec<_> = value.try_iter()?.collect();
            if sorts {
                keys.sort();
            }
            let entry = |key: &Value| {
                let name = match json(key, sorts)? {
                    Json::Text(name) => name,
                    other => other.compact(),
                };
                Ok((name, json(&value.get_item(key)?, sorts)?))
            };
            Json::Object(keys.iter().map(entry).collect::<Result<_, Error>>()?)
        }
        kind => return Err(invalid(format!("`tojson` cannot write what is {kind}"))),
    })
}

fn ascii(text: &str) -> String {
    let mut out = String::new();
    for unit in text.encode_utf16() {
        let _ = match unit {
            ..0x7f => out.write_char(char::from(unit as u8)),
            _ => write!(out, "\\u{unit:04x}"),
        };
    }
    out
}
