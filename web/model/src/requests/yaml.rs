//! A request's body as YAML that reads as prose, and means exactly the same.

use std::fmt::Write;

use cpol_prompt::Json;
use cpol_syntax::words::is_unprintable;
use cpol_syntax::write::{inline, json_as_yaml};

/// Whether a literal block gives it back as it is, also after an editor has trimmed the lines.
fn fits_a_block(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    let is_plain = |line: &str| !line.ends_with(' ') && !line.contains(is_unprintable);
    body.contains('\n')
        && !body.starts_with([' ', '\n'])
        && !body.ends_with('\n')
        && body.split('\n').all(is_plain)
        // The reader takes a mark at the start of a line for the start of another file.
        && !body.contains('\u{feff}')
}

/// Writes what follows a key's colon or an item's dash. Lines of its own start at `indent`.
pub(super) fn write_value(out: &mut String, value: &Json, indent: usize) {
    match value {
        Json::Object(entries) if !entries.is_empty() => {
            for (at, (key, value)) in entries.iter().enumerate() {
                let key = inline(&key.as_str().into(), false);
                _ = match at {
                    0 if out.ends_with('-') => write!(out, " {key}:"),
                    _ => write!(out, "\n{:indent$}{key}:", ""),
                };
                write_value(out, value, indent + 2);
            }
        }
        Json::List(items) if items.iter().any(|item| item.as_object().is_some()) => {
            for item in items {
                _ = write!(out, "\n{:indent$}-", "");
                write_value(out, item, indent + 2);
            }
        }
        Json::Text(text) if fits_a_block(text) => {
            out.push_str(if text.ends_with('\n') { " |" } else { " |-" });
            for line in text.lines() {
                let indent = if line.is_empty() { 0 } else { indent };
                _ = write!(out, "\n{:indent$}{line}", "");
            }
        }
        Json::Text(text) => _ = write!(out, " {}", inline(&text.as_str().into(), false)),
        other => _ = write!(out, " {}", json_as_yaml(&other.compact())),
    }
}
