//! Python's `str` and `repr`.

use std::borrow::Cow;
use std::fmt::Write;

use cpol_prompt::Json;
use minijinja::Value;
use minijinja::value::ValueKind;

use crate::template::bounds::{Form, is_dict};

pub(crate) fn text(value: &Value) -> Cow<'_, str> {
    match value.as_str() {
        Some(text) => text.into(),
        None if value.is_undefined() => "".into(),
        None => {
            let mut out = String::new();
            represent(value, &mut out);
            out.into()
        }
    }
}

pub(super) fn as_float(value: &Value) -> Option<f64> {
    (value.is_number() && !value.is_integer()).then(|| value.clone().try_into().ok())?
}

fn represent(value: &Value, out: &mut String) {
    if let Some(text) = value.as_str() {
        return quote(text, out);
    }
    if let Some(number) = as_float(value) {
        let json = Json::Float(number).compact();
        return out.push_str(&json.replace("Infinity", "inf").replace("NaN", "nan"));
    }
    let [open, close] = match value.kind() {
        ValueKind::Undefined => return out.push_str("Undefined"),
        _ if let Form::View(name) = Form::of(value) => {
            out.push_str(name);
            ["([", "])"]
        }
        _ if value.is_tuple() => ["(", if value.len() == Some(1) { ",)" } else { ")" }],
        ValueKind::Seq | ValueKind::Iterable => ["[", "]"],
        _ if is_dict(value) => ["{", "}"],
        _ => return out.push_str(&value.to_string()),
    };
    out.push_str(open);
    for (at, item) in value.try_iter().into_iter().flatten().enumerate() {
        out.push_str(if at > 0 { ", " } else { "" });
        represent(&item, out);
        if value.kind() == ValueKind::Map {
            out.push_str(": ");
            represent(&value.get_item(&item).unwrap_or_default(), out);
        }
    }
    out.push_str(close);
}

/// Rust escapes the same categories, and also a combining mark unless a letter comes before it.
fn is_printable(c: char) -> bool {
    match c {
        ' '..='~' => true,
        _ => String::from_iter(['a', c]).escape_debug().count() == 2,
    }
}

fn quote(text: &str, out: &mut String) {
    let prefers_double = text.contains('\'') && !text.contains('"');
    let mark = if prefers_double { '"' } else { '\'' };
    out.push(mark);
    for c in text.chars() {
        let _ = match (c, u32::from(c)) {
            ('\n', _) => out.write_str("\\n"),
            ('\r', _) => out.write_str("\\r"),
            ('\t', _) => out.write_str("\\t"),
            _ if c == mark || c == '\\' => write!(out, "\\{c}"),
            _ if is_printable(c) => out.write_char(c),
            (_, code @ ..0x100) => write!(out, "\\x{code:02x}"),
            (_, code @ ..0x1_0000) => write!(out, "\\u{code:04x}"),
            (_, code) => write!(out, "\\U{code:08x}"),
        };
    }
    out.push(mark);
}
