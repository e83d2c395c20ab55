//! Signs that a file is not the text that it should be.

use crate::diagnostic::{Code, Problem};
use crate::source::Span;

pub(super) fn control_character(text: &str, base: usize) -> Option<Problem> {
    let at = text
        .bytes()
        .position(|b| b.is_ascii_control() && !b"\t\n\r".contains(&b))?;
    let byte = text.as_bytes()[at];
    let help = match byte {
        0 => {
            "This looks like UTF-16 without a byte order mark, UTF-32 or a binary file. Save it \
             as UTF-8."
        }
        0x1b => "This looks like coloured terminal output. Save it again with colour turned off.",
        _ => "Delete it, or save the file again as plain UTF-8 text.",
    };
    let message =
        format!("the text holds the control character U+{byte:04X}, which YAML does not allow");
    Some(Problem::new(
        Code::Encoding,
        Span::new(base + at, base + at + 1),
        message,
        help,
    ))
}
