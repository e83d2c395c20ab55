//! Results as Markdown that can be posted anywhere: users' text in it is never markup, a link or a
//! mention.

use std::fmt::Write;

use crate::diagnostic::{Diagnostic, Severity};
use crate::words::printable;

/// Its words may have `code` in them.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub title: String,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        title: &str,
        headings: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            title: title.to_owned(),
            headings: headings.iter().map(|it| (*it).to_owned()).collect(),
            rows: rows.into_iter().collect(),
        }
    }
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A code span, in which nothing acts.
pub fn code(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    match longest_ticks(&text) {
        0 if !text.is_empty() => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// Keeps the `code` in cpol's sentences, and makes code of any other word that could act.
fn inline(text: &str) -> String {
    let could_act = |word: &str| {
        word.contains(['\\', '*', '_', '[', ']', '<', '>', '#', '~', '&', '@', '$'])
            || word.contains("://")
            || word.to_lowercase().contains("www.")
    };
    let (text, mut all) = (
        text.chars().map(printable).collect::<String>(),
        String::new(),
    );
    let mut push = |piece: &str, is_code: bool| match is_code {
        true if piece.is_empty() => {}
        // Two spans that touched would be read as other ones.
        true if all.ends_with('`') => _ = write!(all, " {}", code(piece)),
        true => all += &code(piece),
        false => all += piece,
    };
    for (at, piece) in text.split('`').enumerate() {
        if at % 2 == 1 {
            push(piece, true);
            continue;
        }
        for word in piece.split_inclusive(' ') {
            let bare = word.trim_end_matches([' ', '.', ',', ':', ';']);
            push(bare, could_act(bare));
            push(&word[bare.len()..], false);
        }
    }
    all
}

#[derive(Default)]
pub struct Markdown(String);

impl Markdown {
    fn block(&mut self, text: &str) {
        let gap = if self.0.is_empty() { "" } else { "\n" };
        _ = writeln!(self.0, "{gap}{text}");
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.block(&format!("{} {}", "#".repeat(level), inline(text)));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.block(inline(text).trim_start());
    }

    /// Nothing, if it has no items.
    pub fn list<Item: AsRef<str>>(&mut self, title: &str, items: impl IntoIterator<Item = Item>) {
        let items: Vec<_> = items
            .into_iter()
            .map(|it| format!("- {}", inline(it.as_ref())))
            .collect();
        if !items.is_empty() {
            self.heading(3, title);
            self.block(&items.join("\n"));
        }
    }

    /// Nothing, if it has no rows.
    pub fn table(&mut self, table: &Table) {
        let width = table.headings.len();
        let line = |cells: &Vec<String>| {
            let cell = |at| {
                cells
                    .get(at)
                    .map_or(String::new(), |it: &String| inline(it).replace('|', "\\|"))
            };
            format!(
                "| {} |",
                (0..width).map(cell).collect::<Vec<_>>().join(" | ")
            )
        };
        if !table.rows.is_empty() {
            let rows = table.rows.iter().map(line).collect::<Vec<_>>().join("\n");
            self.heading(3, &table.title);
            self.block(&format!(
                "{}\n|{}\n{rows}",
                line(&table.headings),
                "---|".repeat(width)
            ));
        }
    }

    pub fn code_block(&mut self, language: &str, text: &str) {
        let fence = "`".repeat(longest_ticks(text).max(2) + 1);
        let shown = |c| if c == '\t' { c } else { printable(c) };
        let lines: Vec<String> = text
            .lines()
            .map(|line| line.chars().map(shown).collect())
            .collect();
        self.block(&format!("{fence}{language}\n{}\n{fence}", lines.join("\n")));
    }

    pub fn diagnostics(&mut self, title: &str, severity: Severity, all: &[Diagnostic]) {
        let such = all.iter().filter(|it| it.severity == severity);
        self.list(
            title,
            such.map(|it| format!("`{}`: {}. {}", it.code.as_str(), it.message, it.help)),
        );
    }

    /// Ends it with the command that makes it again.
    pub fn made_by(mut self, command: &str) -> String {
        self.heading(3, "To make this again");
        self.code_block("sh", command);
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_act_becomes_code() {
        assert_eq!(
            inline("for @team, see <b>x</b> at https://a.example."),
            "for `@team`, see `<b>x</b>` at `https://a.example`."
        );
        assert_eq!(inline("set `a_b`, at 2.5 s"), "set `a_b`, at 2.5 s");
        assert_eq!(inline("`a``<b>` and `[x](y)"), "`a` `<b>` and `[x](y)`");
    }

    #[test]
    fn a_block_cannot_be_closed_from_inside() {
        let mut text = Markdown::default();
        text.code_block("diff", "```\n# big");
        assert_eq!(text.0, "````diff\n```\n# big\n````\n");
    }
}
