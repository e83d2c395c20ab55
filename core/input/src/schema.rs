//! JSON Schema for the four kinds, for editors.

use cpol_syntax::shape::schema::Writer;
use cpol_syntax::shape::{Dialect, Shape};
use serde_json::{Map, Value, json};

use crate::kind::{Kind, KindExt};
use crate::shapes::replay::older;

/// A JSON Schema (draft 7) that accepts a CachePolicy, a CacheTenant, a Scenario or a Replay.
pub fn schema() -> String {
    let definitions: Map<String, Value> = Kind::ALL
        .iter()
        .map(|kind| (kind.to_string(), of_kind(*kind)))
        .collect();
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
    json!({
        "type": "object",
        "required": ["apiVersion", "kind"],
        "properties": {"kind": {"enum": kinds}},
        "allOf": branches,
    })
}

fn of_kind(kind: Kind) -> Value {
    let newest = at_version(kind, kind.api_version(), kind.shape());
    if kind != Kind::Replay {
        return newest;
    }
    let older = [(older::V2, &older::V2_SHAPE), (older::V1, &older::V1_SHAPE)];
    older.into_iter().fold(newest, |newer, (version, shape)| {
        json!({
            "if": {"properties": {"apiVersion": {"const": version}}, "required": ["apiVersion"]},
            "then": at_version(kind, version, shape),
            "else": newer,
        })
    })
}

fn at_version(kind: Kind, version: &str, shape: &Shape) -> Value {
    let dialect = if kind.is_kubernetes() {
        Dialect::Kubernetes
    } else {
        Dialect::Cpol
    };
    let embedded = any_of_kinds(&[Kind::CachePolicy, Kind::CacheTenant]);
    let mut schema = Writer { dialect, embedded }.shape(shape);
    schema["properties"]["apiVersion"] = json!({"const": version});
    schema["properties"]["kind"] = json!({"const": kind});
    schema
}
