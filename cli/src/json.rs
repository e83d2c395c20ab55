//! Indented JSON that is safe to show in a terminal.

use std::io::{Result, Write};

use cpol_syntax::words::is_unprintable;
use serde_json::ser::Formatter;

/// Lays JSON out as `serde_json`'s pretty printer does, but a line's start in one write. It also
/// escapes the characters that JSON allows and a terminal would obey.
pub(crate) struct Indented {
    /// A comma, a line break and the present indent.
    separator: Vec<u8>,
    has_value: bool,
}

impl Default for Indented {
    fn default() -> Self {
        Self {
            separator: b",\n".to_vec(),
            has_value: false,
        }
    }
}

impl Indented {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> Result<()> {
        self.separator.extend(b"  ");
        self.has_value = false;
        out.write_all(&[bracket])
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> Result<()> {
        self.separator.truncate(self.separator.len() - 2);
        if std::mem::replace(&mut self.has_value, true) {
            out.write_all(&self.separator[1..])?;
        }
        out.write_all(&[bracket])
    }
}

impl Formatter for Indented {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b'[')
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b']')
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b'{')
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b'}')
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        self.has_value = true;
        out.write_all(&self.separator[usize::from(is_first)..])
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        self.begin_array_value(out, is_first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }

    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, text: &str) -> Result<()> {
        let (mut rest, is_plain) = (text, crate::safe_text::is_plain(text));
        while !is_plain && let Some((at, c)) = rest.char_indices().find(|(_, c)| is_unprintable(*c))
        {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(c))?;
            rest = &rest[at + c.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}
