//! The input files, and positions in them.

use std::cell::OnceCell;

/// One file of input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    name: String,
    text: String,
    namespace: String,
}

impl Source {
    /// `name` is what diagnostics call the file; it may be empty.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            namespace: String::new(),
        }
    }

    /// Decodes UTF-8, or UTF-16 that starts with a byte order mark. Either may be gzipped.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Self {
        Self::new(name, crate::bytes::text_of(bytes))
    }

    /// Gives the objects that name no namespace this one, as `kubectl --namespace` does. It holds
    /// for all the sources that are read with this one.
    pub fn in_namespace(self, namespace: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            ..self
        }
    }

    /// What diagnostics call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's content, decoded.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Byte offsets into all the sources laid end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

struct File<'a> {
    name: &'a str,
    text: &'a str,
    base: usize,
    line_starts: OnceCell<Vec<u32>>,
}

/// Several files that count as one text.
pub struct Sources<'a> {
    files: Vec<File<'a>>,
    /// For the objects that name none. Empty if no source has one.
    pub namespace: &'a str,
}

impl<'a> Sources<'a> {
    pub fn new(sources: impl IntoIterator<Item = &'a Source>) -> Self {
        let mut namespace = "";
        let named = Self::named(sources.into_iter().map(|source| {
            if namespace.is_empty() {
                namespace = &source.namespace;
            }
            (source.name(), source.text())
        }));
        Self { namespace, ..named }
    }

    pub fn text(text: &'a str) -> Self {
        Self::named([("", text)])
    }

    fn named(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut files: Vec<File> = Vec::new();
        for (name, text) in texts {
            // The gap keeps the end of one file apart from the start of the next.
            let base = files
                .last()
                .map_or(0, |last| last.base + last.text.len() + 1);
            files.push(File {
                name,
                text,
                base,
                line_starts: OnceCell::new(),
            });
        }
        Self {
            files,
            namespace: "",
        }
    }

    pub fn bytes(&self) -> usize {
        self.files.iter().map(|file| file.text.len()).sum()
    }

    /// Each file's text, with the offset at which it starts.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.files.iter().map(|file| (file.base, file.text))
    }

    /// The position in the list of the file that holds `offset`.
    pub fn file_at(&self, offset: u32) -> usize {
        self.files
            .partition_point(|file| file.base <= offset as usize)
            .saturating_sub(1)
    }

    /// The file, the line's number and the line's offset in the file.
    fn line_at(&self, offset: u32) -> Option<(&File<'a>, u32, usize)> {
        let file = self.files.get(self.file_at(offset))?;
        if offset as usize == file.base {
            return Some((file, 1, 0));
        }
        let starts = file
            .line_starts
            .get_or_init(|| lines(file.text).map(|(at, _)| at as u32).collect());
        let line = starts.partition_point(|start| *start as usize + file.base <= offset as usize);
        Some((file, line as u32, starts[line - 1] as usize))
    }

    pub fn line_number(&self, offset: u32) -> u32 {
        self.line_at(offset).map_or(1, |(_, line, _)| line)
    }

    pub fn place(&self, offset: u32) -> Place<'a> {
        let Some((file, line, start)) = self.line_at(offset) else {
            return Place {
                file: "",
                line: 1,
                column: 1,
            };
        };
        let before = &file.text[start..file.text.floor_char_boundary(offset as usize - file.base)];
        Place {
            file: file.name,
            line,
            column: before.trim_start_matches('\u{feff}').chars().count() as u32 + 1,
        }
    }

    pub fn at(&self, span: Span) -> &'a str {
        let text = self.files.get(self.file_at(span.start)).and_then(|file| {
            file.text.get(
                span.start as usize - file.base
                    ..(span.end as usize - file.base).min(file.text.len()),
            )
        });
        text.unwrap_or_default()
    }

    /// The text of `span`, up to the end of its first line.
    pub fn first_line(&self, span: Span) -> &'a str {
        lines(self.at(span)).next().map_or("", |(_, line)| line)
    }
}

/// Each line with its offset and without its ending, which is LF, CRLF or a lone CR.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let rest = &text[start..];
        let length = rest.bytes().position(|b| b == b'\n' || b == b'\r');
        next = length.map(|length| {
            start
                + length
                + if rest[length..].starts_with("\r\n") {
                    2
                } else {
                    1
                }
        });
        Some((start, &rest[..length.unwrap_or(rest.len())]))
    })
}
