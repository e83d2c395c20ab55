//! Writing YAML: whole manifests, and the values that controls splice in.

use serde_yaml::{Mapping, Value as Yaml};

use crate::document::{Node, Scalar, Style, is_plain_string};

pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Yaml)>) -> Yaml {
    Yaml::Mapping(
        entries
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect::<Mapping>(),
    )
}

/// On one line, in a style that is valid wherever a value can stand.
pub fn inline(value: &Yaml, is_json: bool) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Yaml::Sequence(items) => {
            format!(
                "[{}]",
                join(items.iter().map(|item| inline(item, is_json)).collect())
            )
        }
        Yaml::Mapping(entries) => {
            format!(
                "{{{}}}",
                join(
                    entries
                        .iter()
                        .map(|(key, value)| format!(
                            "{}: {}",
                            inline(key, is_json),
                            inline(value, is_json)
                        ))
                        .collect()
                )
            )
        }
        Yaml::String(text) if is_json || !is_plain_string(text) => {
            json_as_yaml(&serde_json::to_string(text).unwrap_or_default())
        }
        Yaml::String(text) => text.clone(),
        Yaml::Number(number) => number.to_string(),
        Yaml::Bool(flag) => flag.to_string(),
        Yaml::Null => "null".to_owned(),
        Yaml::Tagged(tagged) => inline(&tagged.value, is_json),
    }
}

/// JSON leaves one character as it is that YAML does not allow.
pub fn json_as_yaml(json: &str) -> String {
    json.replace('\u{7f}', "\\u007f")
}

/// A map as indented lines, each ending in a newline. Lists and empty maps stay on their key's
/// line.
pub fn block(value: &Yaml, indent: usize) -> String {
    let lines = value
        .as_mapping()
        .into_iter()
        .flatten()
        .map(|(key, value)| {
            let key = inline(key, false);
            match value.as_mapping() {
                Some(inner) if !inner.is_empty() => {
                    format!("{:indent$}{key}:\n{}", "", block(value, indent + 2))
                }
                _ => format!("{:indent$}{key}: {}\n", "", inline(value, false)),
            }
        });
    lines.collect()
}

/// A map with a line for each key, and for each item of a list under a key.
pub fn outline(value: &Yaml) -> String {
    let mut text = String::new();
    for (key, value) in value.as_mapping().into_iter().flatten() {
        text += &inline(key, false);
        text.push(':');
        let (lead, items) = match value {
            Yaml::Sequence(items) if !items.is_empty() => ("\n  - ", &items[..]),
            _ => (" ", std::slice::from_ref(value)),
        };
        for item in items {
            text += lead;
            text += &inline(item, false);
        }
        text.push('\n');
    }
    text
}

/// In block style throughout.
pub fn expanded(value: &Yaml) -> String {
    serde_yaml::to_string(value).unwrap_or_default()
}

/// The node with its aliases and merges written out. Scalars that cpol would read as text stay
/// text.
pub fn to_value(node: &Node) -> Yaml {
    match node.scalar() {
        None if node.is_list() => {
            Yaml::Sequence(node.items().map(|item| to_value(&item)).collect())
        }
        None => map(node
            .entries()
            .map(|entry| (entry.key, to_value(&entry.value)))),
        Some(Scalar::Null) => Yaml::Null,
        Some(_) if node.style() == Style::Plain => typed(node.text()),
        Some(_) => node.text().into(),
    }
}

/// A number or boolean if that is exactly how `text` would be written, and a string otherwise.
pub fn typed(text: &str) -> Yaml {
    let value: Yaml = match Scalar::resolve(text) {
        Scalar::Bool(flag) => flag.into(),
        Scalar::Int(number) => number.into(),
        Scalar::Float(number) if number.is_finite() => number.into(),
        _ => return text.into(),
    };
    if inline(&value, false) == text {
        value
    } else {
        text.into()
    }
}
