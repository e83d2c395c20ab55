//! The keys of YAML or JSON that may be damaged, cut short, or set among other text. What is in a
//! string or a comment is never a key, so a prompt may say anything.

const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

pub(super) struct Key<'a> {
    pub name: &'a str,
    /// The first word of its value.
    pub value: &'a str,
    /// How many braces are around it.
    pub depth: u32,
    pub is_quoted: bool,
    /// Whether it is flush left, or directly within braces that start a line.
    pub is_outer: bool,
    /// How many outermost braces have opened so far.
    pub row: u32,
}

pub(super) struct Keys<'a> {
    text: &'a str,
    at: usize,
    row: u32,
    is_row_flush: bool,
    pub depth: u32,
}

impl<'a> Keys<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            row: 0,
            is_row_flush: false,
            depth: 0,
        }
    }

    /// Moves to the first byte that `ends` takes, and returns what it has passed.
    fn pass(&mut self, ends: impl FnMut(u8) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let passed = &rest[..rest.bytes().position(ends).unwrap_or(rest.len())];
        self.at += passed.len();
        passed
    }

    /// Up to its closing quote, or to the end of its line.
    fn pass_string(&mut self) -> &'a str {
        let mut is_escaped = false;
        self.pass(|byte| {
            let ends = is_line_end(byte) || (byte == b'"' && !is_escaped);
            is_escaped = byte == b'\\' && !is_escaped;
            ends
        })
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-./@".contains(c)
}

impl<'a> Iterator for Keys<'a> {
    type Item = Key<'a>;

    fn next(&mut self) -> Option<Key<'a>> {
        loop {
            let first = self.text[self.at..].chars().next()?;
            let before = self.text.as_bytes()[..self.at].last().copied();
            let is_flush = before.is_none_or(is_line_end);
            // A row that was cut short must not swallow those after it.
            if is_flush && (first == '{' || first.is_ascii_alphabetic()) {
                self.depth = 0;
            }
            let name = if is_in_word(first) {
                self.pass(|byte| !is_in_word(byte.into()))
            } else {
                self.at += first.len_utf8();
                match first {
                    '{' if self.depth == 0 => {
                        let lead = self.text[..self.at - 1].trim_end_matches([' ', '\t', '-', '[']);
                        self.is_row_flush = lead.bytes().last().is_none_or(is_line_end);
                        (self.row, self.depth) = (self.row + 1, 1);
                    }
                    '{' => self.depth += 1,
                    '}' => self.depth = self.depth.saturating_sub(1),
                    '#' if before.is_none_or(|it| it.is_ascii_whitespace()) => {
                        _ = self.pass(is_line_end);
                    }
                    _ => {}
                }
                if first != '"' {
                    continue;
                }
                self.pass_string()
            };
            let rest = &self.text[self.at..];
            let unquoted = rest.strip_prefix(QUOTES);
            self.at += rest.len() - unquoted.unwrap_or(rest).len();
            if let Some(value) = self.text[self.at..].trim_start().strip_prefix(':') {
                let is_blank = |c: char| c.is_whitespace() || QUOTES.contains(&c);
                let mut words = value.trim_start_matches(is_blank).split(|c| !is_in_word(c));
                return Some(Key {
                    name,
                    value: words.next().unwrap_or_default(),
                    depth: self.depth,
                    is_quoted: unquoted.is_some(),
                    is_outer: is_flush || (self.depth == 1 && self.is_row_flush),
                    row: self.row,
                });
            }
        }
    }
}
