//! GitHub Actions' workflow commands.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::LazyLock;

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

/// Each chart's name, and its folder.
static CHARTS: LazyLock<Vec<(String, PathBuf)>> = LazyLock::new(|| {
    let chart = |entry: walkdir::DirEntry| {
        let chart: serde_yaml::Value =
            serde_yaml::from_slice(&std::fs::read(entry.path()).ok()?).ok()?;
        let folder = entry.path().parent()?.strip_prefix(&*REPOSITORY).ok()?;
        Some((chart["name"].as_str()?.to_owned(), folder.to_owned()))
    };
    let all = crate::folders::walk(&REPOSITORY).flatten();
    all.filter(|it| it.file_name() == "Chart.yaml")
        .filter_map(chart)
        .collect()
});

static REPOSITORY: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os("GITHUB_WORKSPACE").map_or(".".into(), PathBuf::from));

/// Helm starts a template's path with its chart's name, which need not be that of its folder.
pub(crate) fn in_repository(template: &str) -> Option<String> {
    let innermost = template.rsplit_once("/charts/").map_or(template, |it| it.1);
    let (name, rest) = innermost.split_once('/')?;
    let exists = |path: &PathBuf| REPOSITORY.join(path).is_file();
    let own = CHARTS
        .iter()
        .filter(|it| it.0 == name)
        .map(|it| it.1.join(rest));
    let path = match &own.filter(exists).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        _ => Some(template.into()).filter(exists)?,
    };
    Some(path.display().to_string())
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

/// The same with the least change, for what may be saved as a file. In JSON it loses nothing.
pub(crate) fn inert_data(text: &str) -> String {
    let line = |line: &str| match line.trim_start() {
        start if start.starts_with("{\"") => line.replace("##[", "#\\u0023["),
        start if start.starts_with("::") => inert(line).into_owned(),
        _ => line.replace("##[", "## ["),
    };
    text.split_inclusive(['\n', '\r']).map(line).collect()
}
