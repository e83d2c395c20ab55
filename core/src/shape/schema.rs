//! JSON Schema for the four kinds, for editors.

use serde_json::{Map, Value, json};

use super::{Property, Shape, Type, snake_case};
use crate::manifest::Kind;

const DURATION: &str = r"^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$";
const SCORE: &str = r"^(0|[1-9][0-9]{0,7})(\.[0-9]{1,6})?$";

/// A JSON Schema (draft 7) that accepts a CachePolicy, a CacheTenant, a Scenario or a Replay.
pub fn schema() -> String {
    let definitions: Map<String, Value> =
        Kind::ALL.iter().map(|kind| (kind.to_string(), of_kind(*kind))).collect();
    let mut schema = any_of_kinds(Kind::ALL);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("cpol documents");
    schema["definitions"] = definitions.into();
    format!("{schema:#}")
}

/// Chooses by `kind`, so that an editor reports faults against the right definition only.
fn any_of_kinds(kinds: &[Kind]) -> Value {
    let branches: Vec<Value> = (kinds.iter())
        .map(|kind| {
            json!({
                "if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]},
                "then": {"$ref": format!("#/definitions/{kind}")},
            })
        })
        .collect();
    json!({"type": "object", "required": ["apiVersion", "kind"], "properties": {"kind": {"enum": kinds}}, "allOf": branches})
}

fn of_kind(kind: Kind) -> Value {
    let mut schema = of_shape(kind.shape(), !kind.is_kubernetes());
    schema["properties"]["apiVersion"] = json!({"const": kind.api_version()});
    schema["properties"]["kind"] = json!({"const": kind});
    schema
}

fn of_shape(shape: &Shape, is_lenient: bool) -> Value {
    let mut properties = Map::new();
    for property in shape.properties {
        let schema = of_property(property, is_lenient);
        if shape.is_wire {
            properties.insert(snake_case(property.name).collect(), schema.clone());
        }
        properties.insert(property.name.to_owned(), schema);
    }
    let required: Vec<&str> =
        shape.properties.iter().filter(|known| known.is_required).map(|known| known.name).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn of_property(property: &Property, is_lenient: bool) -> Value {
    let mut schema = of_type(property.kind, is_lenient);
    schema["description"] = json!(property.help);
    if let Some(default) = property.default {
        let is_typed = matches!(property.kind, Type::Bool | Type::Int { .. } | Type::Float);
        schema["default"] =
            serde_json::from_str(default).ok().filter(|_| is_typed).unwrap_or_else(|| json!(default));
    }
    if !property.is_required {
        // Null means absent.
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.push(Value::Null);
        }
        match schema.get_mut("type") {
            Some(Value::Array(types)) => types.push(json!("null")),
            Some(single) => *single = json!([single, "null"]),
            None => {}
        }
    }
    schema
}

fn of_type(kind: Type, is_lenient: bool) -> Value {
    match kind {
        Type::Text | Type::Base64 if is_lenient => json!({"type": ["string", "number", "boolean"]}),
        Type::Text | Type::Base64 | Type::Timestamp => json!({"type": "string"}),
        Type::Bool => json!({"type": "boolean"}),
        Type::Int { min, max } if is_lenient => {
            json!({"type": ["integer", "string"], "minimum": min, "maximum": max, "pattern": "^-?[0-9]+$"})
        }
        Type::Int { min, max } => json!({"type": "integer", "minimum": min, "maximum": max}),
        Type::Float | Type::WireFloat => json!({"type": ["number", "string"]}),
        Type::Duration { .. } if is_lenient => {
            json!({"type": ["string", "integer"], "pattern": DURATION, "minimum": 0, "maximum": 0})
        }
        Type::Duration { .. } => json!({"type": "string", "pattern": DURATION}),
        Type::Score => json!({"type": "string", "pattern": SCORE}),
        Type::Choice(names) => json!({"enum": names}),
        Type::WireEnum(names) => {
            let names: Vec<&str> = names.iter().map(|known| known.0).collect();
            json!({"anyOf": [{"enum": names}, {"type": ["integer", "null"]}]})
        }
        Type::List(item) => json!({"type": "array", "items": of_type(*item, is_lenient)}),
        Type::Map(value) => json!({"type": "object", "additionalProperties": of_type(*value, is_lenient)}),
        Type::Object(shape) => of_shape(shape, is_lenient),
        Type::Manifest => any_of_kinds(&[Kind::CachePolicy, Kind::CacheTenant]),
        Type::Any => json!({}),
    }
}
