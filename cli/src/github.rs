//! GitHub Actions' workflow commands.

use std::borrow::Cow;

use cpol_core::{Diagnostic, Severity};

use crate::input::STDIN;
use crate::safe_text::disarmed;

fn data(text: &str) -> String {
    let escaped = text
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A");
    disarmed(&escaped)
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// One that has no place.
pub(crate) fn remark(severity: Severity, message: &str) -> String {
    format!("::{} title=cpol::{}", command(severity), data(message))
}

fn command(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    }
}

/// Standard input is no file in the repository, but the Helm `template` behind it may be one.
pub(crate) fn annotation(found: &Diagnostic, template: Option<&str>) -> String {
    let (line, column) = (found.line, found.column);
    let mut message = format!("{}\n{}", found.message, found.help);
    let place = if found.file == STDIN {
        message = format!("{STDIN}:{line}:{column}: {message}");
        template.map_or(String::new(), |file| format!("file={},", property(file)))
    } else if found.file.is_empty() || found.file.starts_with('<') && found.file.ends_with('>') {
        String::new()
    } else {
        let file = property(found.file.strip_prefix("./").unwrap_or(&found.file));
        // GitHub takes columns only within one line.
        let extent = if found.end_line == line {
            format!("col={column},endColumn={}", found.end_column)
        } else {
            format!("endLine={}", found.end_line)
        };
        format!("file={file},line={line},{extent},")
    };
    let command = command(found.severity);
    format!(
        "::{command} {place}title={}::{}",
        found.code,
        data(&message)
    )
}

/// The runner obeys a line that starts with `::`, or has `##[` anywhere, on either stream.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    if text.contains("::") || text.contains("##[") {
        let parted = text.replace("##[", "## [").replace("::", ": :");
        parted.replace("::", ": :").into()
    } else {
        text.into()
    }
}
