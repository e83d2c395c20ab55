//! Reads a body's fields, each as the type that it must have.

use crate::{Fault, Json};

pub(super) fn expected(kind: &str, found: &Json) -> Fault {
    Fault::new(
        format!("expected {kind}, found {}", found.kind()),
        format!("Write {kind} here, as the OpenAI API takes it."),
    )
}

pub(super) fn object(value: &Json) -> Result<&Json, Fault> {
    match value {
        Json::Object(_) => Ok(value),
        other => Err(expected("an object", other)),
    }
}

pub(super) fn list<T>(
    parent: &Json,
    key: &str,
    read: fn(&Json) -> Result<T, Fault>,
) -> Result<Option<Vec<T>>, Fault> {
    let item = |(at, item)| read(item).map_err(|fault| fault.within(&format!("{key}[{at}]")));
    match parent.given(key) {
        None => Ok(None),
        Some(Json::List(items)) => (items.iter().enumerate().map(item))
            .collect::<Result<_, _>>()
            .map(Some),
        Some(other) => Err(expected("a list", other).within(key)),
    }
}

pub(super) fn optional_text<'a>(parent: &'a Json, key: &str) -> Result<Option<&'a str>, Fault> {
    let text = |value: &'a Json| {
        let text = value.as_str();
        text.ok_or_else(|| expected("a string", value).within(key))
    };
    parent.given(key).map(text).transpose()
}

pub(super) fn required_text<'a>(parent: &'a Json, key: &str) -> Result<&'a str, Fault> {
    optional_text(parent, key)?.ok_or_else(|| missing(key))
}

pub(super) fn missing(key: &str) -> Fault {
    Fault::new(
        format!("`{key}` is missing"),
        format!("Add `{key}`, as the OpenAI API takes it."),
    )
}
