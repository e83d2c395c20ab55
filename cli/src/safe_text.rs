//! Text that a terminal only shows.

use std::borrow::Cow;

use cpol_syntax::words::{is_unprintable, printable};

/// Whether it is all printable ASCII. With no early exit, this is a few vector instructions.
pub(crate) fn is_plain(text: &str) -> bool {
    (text.bytes()).fold(true, |is_plain, byte| {
        is_plain & matches!(byte, b' '..=b'~')
    })
}

/// Without the characters that a terminal would obey.
pub(crate) fn disarmed(text: &str) -> Cow<'_, str> {
    if is_plain(text) || !text.contains(is_unprintable) {
        text.into()
    } else {
        text.chars().map(printable).collect()
    }
}
