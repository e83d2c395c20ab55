//! Tools and calls of them.

use super::fields::{expected, missing, object, optional_text, required_text};
use crate::{Fault, Json};

fn function(parent: &Json, read: fn(&Json) -> Result<Json, Fault>) -> Result<Json, Fault> {
    let written = object(parent)?.given("function");
    let written = written.ok_or_else(|| missing("function"))?;
    (object(written).and_then(read)).map_err(|fault| fault.within("function"))
}

pub(super) fn definition(tool: &Json) -> Result<Json, Fault> {
    let function = function(tool, |function| {
        let description = optional_text(function, "description")?;
        let parameters = function.given("parameters").map(object).transpose();
        let parameters = parameters.map_err(|fault| fault.within("parameters"))?;
        let entries = [
            ("name", required_text(function, "name")?.into()),
            ("description", description.map_or(Json::Null, Json::from)),
            ("parameters", parameters.cloned().unwrap_or_default()),
        ];
        let strict = function.given("strict").map(|it| ("strict", it.clone()));
        Ok(Json::object(entries.into_iter().chain(strict)))
    })?;
    let kind = optional_text(tool, "type")?.unwrap_or("function");
    Ok(Json::object([
        ("type", kind.into()),
        ("function", function),
    ]))
}

/// In the order of the types that vLLM validates a call into.
pub(super) fn call(call: &Json) -> Result<Json, Fault> {
    let function = function(call, |function| {
        let parsed = arguments(function.given("arguments"));
        Ok(Json::object([
            (
                "arguments",
                parsed.map_err(|fault| fault.within("arguments"))?,
            ),
            ("name", required_text(function, "name")?.into()),
        ]))
    })?;
    let text = |key| optional_text(call, key).map(|text| text.map(|text| (key, text.into())));
    let entries = [text("id")?, Some(("function", function)), text("type")?];
    Ok(Json::object(entries.into_iter().flatten()))
}

fn arguments(written: Option<&Json>) -> Result<Json, Fault> {
    match written {
        Some(Json::Text(text)) if !text.is_empty() => match Json::parse(text) {
            Ok(Json::Null) => arguments(None),
            Ok(parsed) => Ok(parsed),
            Err(error) => Err(Fault::new(
                format!("the arguments are not JSON: {}", error.message),
                "vLLM refuses such a call. Write JSON in the string, such as \"{}\".",
            )),
        },
        None | Some(Json::Text(_)) => Ok(Json::Object(Vec::new())),
        Some(parsed @ (Json::Object(_) | Json::List(_))) => Ok(parsed.clone()),
        Some(other) => Err(expected("a string of JSON", other)),
    }
}
