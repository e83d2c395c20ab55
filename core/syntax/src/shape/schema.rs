//! Shapes as JSON Schema, draft 7.

use serde_json::{Map, Value, json};

use super::description::snake_case;
use super::{Dialect, Property, Shape, Type};

const DURATION: &str = r"^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$";
const SCORE: &str = r"^(0|[1-9][0-9]{0,7})(\.[0-9]{1,6})?$";

pub struct Writer {
    pub dialect: Dialect,
    /// The schema of a [`Type::Embedded`].
    pub embedded: Value,
}

impl Writer {
    pub fn shape(&self, shape: &Shape) -> Value {
        let mut properties = Map::new();
        for property in shape.properties {
            let schema = self.property(property);
            if shape.is_wire {
                properties.insert(snake_case(property.name).collect(), schema.clone());
            }
            properties.insert(property.name.to_owned(), schema);
        }
        let required: Vec<&str> = shape
            .properties
            .iter()
            .filter(|known| known.is_required)
            .map(|known| known.name)
            .collect();
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }

    fn property(&self, property: &Property) -> Value {
        let mut schema = self.of_type(property.kind);
        schema["description"] = json!(property.help);
        if let Some(default) = property.default {
            let is_typed = matches!(property.kind, Type::Bool | Type::Int { .. } | Type::Float);
            schema["default"] = serde_json::from_str(default)
                .ok()
                .filter(|_| is_typed)
                .unwrap_or_else(|| json!(default));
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

    fn of_type(&self, kind: Type) -> Value {
        let is_lenient = self.dialect == Dialect::Cpol;
        match kind {
            Type::Text | Type::Base64 if is_lenient => {
                json!({"type": ["string", "number", "boolean"]})
            }
            Type::Text | Type::Base64 | Type::Timestamp => json!({"type": "string"}),
            Type::Bool => json!({"type": "boolean"}),
            Type::Int { min, max } if is_lenient => {
                let types = ["integer", "string"];
                json!({"type": types, "minimum": min, "maximum": max, "pattern": "^-?[0-9]+$"})
            }
            Type::Int { min, max } => json!({"type": "integer", "minimum": min, "maximum": max}),
            Type::Float | Type::WireFloat => json!({"type": ["number", "string"]}),
            Type::Duration { .. } if is_lenient => {
                let types = ["string", "integer"];
                json!({"type": types, "pattern": DURATION, "minimum": 0, "maximum": 0})
            }
            Type::Duration { .. } => json!({"type": "string", "pattern": DURATION}),
            Type::Score => json!({"type": "string", "pattern": SCORE}),
            Type::Choice(names) => json!({"enum": names}),
            Type::WireEnum(names) => {
                let names: Vec<&str> = names.iter().map(|known| known.0).collect();
                json!({"anyOf": [{"enum": names}, {"type": ["integer", "null"]}]})
            }
            Type::List(item) => json!({"type": "array", "items": self.of_type(*item)}),
            Type::Map(value) => {
                json!({"type": "object", "additionalProperties": self.of_type(*value)})
            }
            Type::Object(shape) => self.shape(shape),
            Type::OrMap(kind) => json!({"anyOf": [self.of_type(*kind), {"type": "object"}]}),
            Type::Embedded => self.embedded.clone(),
            Type::Any => json!({}),
        }
    }
}
