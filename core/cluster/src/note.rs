//! A diagnosis as plain lines, and as an incident note.

use cpol_server::lookup::ReasonCode;
use cpol_syntax::diagnostic::Severity;
use cpol_syntax::markdown::Markdown;
use cpol_syntax::words::{counted, quoted};

use crate::report::{Diagnosis, Finding, History, HistoryPeriod};

/// Fewer periods make no line.
pub const FEWEST_PERIODS: usize = 3;

/// Of a period's lookups. `None` if it has none.
pub fn share(period: &HistoryPeriod, code: ReasonCode) -> Option<f64> {
    let all: f64 = period.reason_codes.values().map(|it| *it as f64).sum();
    let count = period.reason_codes.get(code.as_str()).copied().unwrap_or(0);
    (all > 0.0).then(|| count as f64 / all)
}

/// The share of `PREFIX_MATCH` from 0 to 100%, with each finding's number under its place.
pub fn line(history: &History) -> Vec<String> {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let periods = &history.periods;
    if periods.len() < FEWEST_PERIODS {
        return Vec::new();
    }
    let bar =
        |it| share(it, ReasonCode::PrefixMatch).map_or(' ', |it| BARS[(7.0 * it).round() as usize]);
    let mut marks = vec![' '; periods.len()];
    for mark in history.marks.iter().rev() {
        marks[mark.position as usize] =
            char::from_digit(mark.finding as u32 + 1, 10).unwrap_or('^');
    }
    let (first, last) = (&periods[0].label, &periods[periods.len() - 1].label);
    let title = format!("PREFIX_MATCH, from {first} to {last}:");
    let marks = String::from_iter(marks).trim_end().to_owned();
    [title, periods.iter().map(bar).collect(), marks]
        .into_iter()
        .filter(|it| !it.is_empty())
        .collect()
}

/// Its message, and whose it is if the files have several servers or models.
pub fn headline(diagnosis: &Diagnosis, finding: &Finding) -> String {
    let model = finding
        .model
        .as_ref()
        .filter(|it| diagnosis.histories.iter().any(|other| other.model != **it));
    let whose: Vec<_> = model
        .map(|it| quoted(it))
        .into_iter()
        .chain(finding.server.as_ref().map(|it| format!("`{it}`")))
        .collect();
    match &whose[..] {
        [] => finding.message.clone(),
        _ => format!("{} That is for {}.", finding.message, whose.join(" on ")),
    }
}

pub fn markdown(diagnosis: &Diagnosis, command: &str) -> String {
    let (mut text, findings) = (Markdown::default(), &diagnosis.findings);
    let title = match findings.len() {
        _ if !diagnosis.ok => "there is no result".to_owned(),
        0 => "no findings".to_owned(),
        count => counted(count, "finding"),
    };
    text.heading(1, &format!("Incident note: {title}"));
    text.diagnostics("Errors", Severity::Error, &diagnosis.diagnostics);
    for (number, finding) in (1..).zip(findings) {
        text.heading(2, &format!("{number}. `{}`", finding.code));
        text.paragraph(&headline(diagnosis, finding));
        text.list("What else changed", &finding.changes);
        text.list("What to do", [&finding.help]);
        text.list("Candidates", &finding.candidates);
        text.list("What these files cannot tell", [&finding.caveat]);
    }
    if !diagnosis.histories.is_empty() {
        text.heading(2, "What was seen");
    }
    for history in &diagnosis.histories {
        text.paragraph(&history.summary);
        if history.periods.len() >= FEWEST_PERIODS {
            text.code_block("text", &line(history).join("\n"));
        }
    }
    text.list("Not judged", &diagnosis.gaps);
    text.diagnostics("Warnings", Severity::Warning, &diagnosis.diagnostics);
    text.made_by(command)
}
