//! Which keys lead to a point in a text. It goes by indentation and brackets alone, because the
//! text around a cursor is seldom valid YAML.

enum Frame<'a> {
    /// `column` is `None` inside brackets.
    Key {
        name: &'a str,
        column: Option<usize>,
        line: usize,
    },
    Bracket,
}

#[derive(Default)]
pub struct Lexer<'a> {
    frames: Vec<Frame<'a>>,
    line: usize,
    /// The last line that ended in a comment.
    comment_line: Option<usize>,
}

impl<'a> Lexer<'a> {
    /// Reads `text`, telling `on_key` the path to each key and the rest of the key's line.
    pub fn read(text: &'a str, on_key: &mut dyn FnMut(&[&'a str], &'a str)) -> Self {
        let mut lexer = Self::default();
        let last = text.matches('\n').count();
        for (number, line) in text.split('\n').enumerate() {
            lexer.line = number;
            let content = line.trim_start_matches([' ', '-']);
            if number == last || !(content.is_empty() || content.starts_with('#')) {
                lexer.read_line(content, line.len() - content.len(), on_key);
            }
        }
        lexer
    }

    fn is_in_brackets(&self) -> bool {
        self.frames
            .iter()
            .any(|frame| matches!(frame, Frame::Bracket))
    }

    fn read_line(
        &mut self,
        content: &'a str,
        indent: usize,
        on_key: &mut dyn FnMut(&[&'a str], &'a str),
    ) {
        if !self.is_in_brackets() {
            self.frames.retain(|frame| match frame {
                Frame::Key { column, .. } => column.is_some_and(|column| column < indent),
                Frame::Bracket => false,
            });
        }
        let (mut word_start, mut quote) = (0, None);
        for (at, c) in content.char_indices() {
            let word = content[word_start..at].trim();
            match c {
                _ if quote.is_some() => quote = quote.filter(|quote| *quote != c),
                '"' | '\'' if word.is_empty() => quote = Some(c),
                '#' if at == 0 || content[..at].ends_with([' ', '\t']) => {
                    self.comment_line = Some(self.line);
                    return;
                }
                ':' if word.ends_with('"')
                    || content[at + 1..]
                        .chars()
                        .next()
                        .is_none_or(char::is_whitespace) =>
                {
                    let column = (!self.is_in_brackets()).then_some(indent + word_start);
                    self.frames.push(Frame::Key {
                        name: word.trim_matches(['"', '\'']),
                        column,
                        line: self.line,
                    });
                    on_key(&self.path(), &content[at + 1..]);
                    word_start = at + 1;
                }
                '{' | '[' if word.is_empty() => {
                    self.frames.push(Frame::Bracket);
                    word_start = at + 1;
                }
                ',' | '}' | ']' => {
                    if let Some(open) = self
                        .frames
                        .iter()
                        .rposition(|frame| matches!(frame, Frame::Bracket))
                    {
                        self.frames.truncate(open + usize::from(c == ','));
                        word_start = at + 1;
                    }
                }
                _ => {}
            }
            self.frames.truncate(2 * cpol_base::limits::NESTING);
        }
    }

    pub fn path(&self) -> Vec<&'a str> {
        self.frames
            .iter()
            .filter_map(|frame| {
                if let Frame::Key { name, .. } = frame {
                    Some(*name)
                } else {
                    None
                }
            })
            .collect()
    }

    pub fn is_in_comment(&self) -> bool {
        self.comment_line == Some(self.line)
    }

    /// Whether the text ends where the value of a key on the same line would start.
    pub fn is_after_key(&self) -> bool {
        matches!(self.frames.last(), Some(Frame::Key { line, .. }) if *line == self.line)
    }
}
