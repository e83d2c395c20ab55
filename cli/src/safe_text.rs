//! Text that a terminal only shows.

use std::fmt::Write;

use cpol_syntax::words::{is_unprintable, printable};

/// Without the characters that a terminal would obey.
pub(crate) fn disarmed(text: &str) -> String {
    text.chars().map(printable).collect()
}

/// JSON allows some of those in a string, so they are escaped.
pub(crate) fn disarmed_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_unprintable(c) {
            _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}
