//! Bytes to text.

use super::Span;
use crate::diagnostic::{Code, Finding};

/// Decodes UTF-16 that has a byte order mark, and anything else as UTF-8. Like kubectl, it
/// replaces what it cannot decode; a value that is changed by this gets a warning later.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit))
            .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}

pub(super) fn control_character(text: &str, base: usize) -> Option<Finding> {
    let at = text.bytes().position(|b| b.is_ascii_control() && !b"\t\n\r".contains(&b))?;
    let byte = text.as_bytes()[at];
    let help = match byte {
        0 => "This looks like UTF-16 without a byte order mark, UTF-32 or a binary file. Save it as UTF-8.",
        0x1b => "This looks like coloured terminal output. Save it again with colour turned off.",
        _ => "Delete it, or save the file again as plain UTF-8 text.",
    };
    let message = format!("the text holds the control character U+{byte:04X}, which YAML does not allow");
    Some(Finding::new(Code::Encoding, Span::new(base + at, base + at + 1), message, help))
}
