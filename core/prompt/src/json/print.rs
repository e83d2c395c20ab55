//! [`Json`] to text, as Python's `json.dumps` writes it with `ensure_ascii` off.

use super::Json;

/// The arguments of `json.dumps` that decide the spacing.
#[derive(Clone, Copy, Debug)]
pub struct Style<'a> {
    /// With one, each item has a line of its own.
    pub indent: Option<&'a str>,
    pub comma: &'a str,
    pub colon: &'a str,
}

impl Style<'_> {
    pub const COMPACT: Self = Self {
        indent: None,
        comma: ",",
        colon: ":",
    };
    /// Python's default.
    pub const SPACED: Self = Self {
        indent: None,
        comma: ", ",
        colon: ": ",
    };
    pub const PRETTY: Self = Self {
        indent: Some("  "),
        comma: ",",
        colon: ": ",
    };

    fn break_line(self, depth: usize, out: &mut Vec<u8>) {
        if let Some(indent) = self.indent {
            out.push(b'\n');
            out.extend(indent.repeat(depth).as_bytes());
        }
    }
}

impl Json {
    pub fn compact(&self) -> String {
        self.print(Style::COMPACT)
    }

    pub fn pretty(&self) -> String {
        self.print(Style::PRETTY)
    }

    pub fn print(&self, style: Style) -> String {
        let mut out = Vec::new();
        self.write(style, 0, &mut out);
        String::from_utf8(out).unwrap_or_default()
    }

    fn write(&self, style: Style, depth: usize, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.extend(b"null"),
            Self::Bool(flag) => out.extend(flag.to_string().as_bytes()),
            Self::Int(number) => out.extend(number.to_string().as_bytes()),
            Self::Float(number) => out.extend(float(*number).as_bytes()),
            Self::Text(text) => quote(text, out),
            Self::List(items) => {
                let mut items = items.iter().map(|item| (None, item));
                enclose(*b"[]", &mut items, style, depth, out);
            }
            Self::Object(entries) => {
                let mut entries = entries.iter().map(|(key, value)| (Some(&**key), value));
                enclose(*b"{}", &mut entries, style, depth, out);
            }
        }
    }
}

fn enclose(
    [open, close]: [u8; 2],
    items: &mut dyn Iterator<Item = (Option<&str>, &Json)>,
    style: Style,
    depth: usize,
    out: &mut Vec<u8>,
) {
    out.push(open);
    let mut any = false;
    for (key, value) in items {
        if std::mem::replace(&mut any, true) {
            out.extend(style.comma.as_bytes());
        }
        style.break_line(depth + 1, out);
        if let Some(key) = key {
            quote(key, out);
            out.extend(style.colon.as_bytes());
        }
        value.write(style, depth + 1, out);
    }
    if any {
        style.break_line(depth, out);
    }
    out.push(close);
}

fn quote(text: &str, out: &mut Vec<u8>) {
    // A vector takes every write.
    _ = serde_json::to_writer(out, text);
}

/// Rust's `Debug` turns to an exponent where Python does, but gives it no sign or second digit.
fn float(number: f64) -> String {
    let text = format!("{number:?}").replace("inf", "Infinity");
    match text.split_once('e') {
        Some((digits, exponent)) => match exponent.strip_prefix('-') {
            Some(exponent) => format!("{digits}e-{exponent:0>2}"),
            None => format!("{digits}e+{exponent}"),
        },
        None => text,
    }
}
