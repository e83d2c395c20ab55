//! Which template a line of a Helm render comes from.

use cpol_syntax::diagnostic::{Code, Diagnostic};
use cpol_syntax::source::{Source, lines};
use cpol_syntax::words::printable;

/// The `# Source:` comments of one file.
pub struct Templates<'a> {
    /// The lines at which the template changes, from 1.
    starts: Vec<(u32, Option<&'a str>)>,
}

impl<'a> Templates<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut starts = Vec::new();
        if text.contains("# Source: ") {
            for (number, (_, line)) in (1..).zip(lines(text)) {
                let line = line.trim_start_matches('\u{feff}');
                if let Some(template) = line.strip_prefix("# Source: ") {
                    starts.push((number, Some(template.trim())));
                } else if line.trim_end() == "---" {
                    starts.push((number, None));
                }
            }
        }
        Self { starts }
    }

    /// `None` for what is said of the whole text.
    pub fn behind(&self, diagnostic: &Diagnostic) -> Option<&'a str> {
        if matches!(diagnostic.code, Code::NothingUsable | Code::MoreDiagnostics) {
            return None;
        }
        let after = (self.starts).partition_point(|(line, _)| *line <= diagnostic.line);
        self.starts[..after].last()?.1
    }
}

/// Ends each message with its template, unless it already does.
pub fn name_templates<'a>(
    diagnostics: &mut [Diagnostic],
    sources: impl IntoIterator<Item = &'a Source>,
) {
    if diagnostics.is_empty() {
        return;
    }
    for source in sources {
        let templates = Templates::of(source.text());
        for found in diagnostics.iter_mut().filter(|it| it.file == source.name()) {
            if let Some(template) = templates.behind(found) {
                let template: String = template.chars().take(256).map(printable).collect();
                let ending = format!(" (in {template})");
                if !found.message.ends_with(&ending) {
                    found.message += &ending;
                }
            }
        }
    }
}
