//! Results that can be passed on: the answer first, and last the command that makes it again. They
//! hold no text of a prompt.

use cpol_fleet::report::{Replayed, TraceFacts};
use cpol_fleet::reuse;
use cpol_syntax::diagnostic::{Diagnostic, Severity};
use cpol_syntax::markdown::Markdown;

use crate::report::{FleetSize, Recommended, Tuned};
use crate::tables;

fn opening(title: &str, answer: Option<&String>, diagnostics: &[Diagnostic]) -> Markdown {
    let mut text = Markdown::default();
    text.heading(2, title);
    text.paragraph(answer.map_or("There is no result.", |it| it));
    text.diagnostics("Errors", Severity::Error, diagnostics);
    text
}

fn closing(
    mut text: Markdown,
    diagnostics: &[Diagnostic],
    (traces, rest): (&[TraceFacts], [Option<&String>; 3]),
    command: &str,
) -> String {
    text.diagnostics("Warnings", Severity::Warning, diagnostics);
    text.list(
        "Assumptions",
        traces
            .iter()
            .map(|it| &it.summary)
            .chain(rest.into_iter().flatten()),
    );
    text.made_by(command)
}

pub fn of_replay(result: &Replayed, command: &str) -> String {
    let (settled, analysis) = (result.settled.as_ref(), result.analysis.as_ref());
    let verdict = settled
        .map(|it| &it.verdict)
        .or(analysis.map(|it| &it.verdict));
    let mut text = opening(
        "Does routing help?",
        verdict.map(|it| &it.summary),
        &result.diagnostics,
    );
    if let Some(it) = settled.filter(|it| it.course.len() > 1) {
        text.table(&tables::beside_baselines(
            "Once settled",
            (it.reuse, it.ttft_micros),
            &it.baselines,
        ));
        text.table(&tables::course(&[("this policy", &it.course)]));
    }
    if let Some((analysis, summary)) = analysis.zip(result.summary.as_ref()) {
        let own = analysis.judged(summary);
        let figures = (reuse(&own.routed), own.routed.ttft_micros);
        text.table(&tables::beside_baselines(
            "On the trace as it is",
            figures,
            &own.baselines,
        ));
    }
    text.table(&tables::replayed_drills(&result.drills));
    let rest = [
        settled.map(|it| &it.stretch),
        analysis.map(|it| &it.assumptions),
        analysis.and_then(|it| it.time_caveat.as_ref()),
    ];
    closing(
        text,
        &result.diagnostics,
        (analysis.map_or(&[], |it| &it.traces), rest),
        command,
    )
}

fn changes(text: &mut Markdown, title: &str, recommended: &Recommended) {
    let reasons = recommended.changes.iter().map(|it| {
        format!(
            "`{}`, from `{}` to `{}`. {}",
            it.field, it.from, it.to, it.why
        )
    });
    text.list(title, reasons);
    if !recommended.diff.is_empty() {
        text.code_block("diff", &recommended.diff);
    }
}

pub fn of_tuning(tuned: &Tuned, command: &str) -> String {
    let mut text = opening(
        "Which policy?",
        tuned.conclusion.as_ref(),
        &tuned.diagnostics,
    );
    text.table(&tables::before_and_after(tuned));
    if let Some(confirmation) = &tuned.confirmation {
        text.paragraph(&confirmation.summary);
    }
    text.table(&tables::course(&tables::courses(tuned)));
    text.table(&tables::drills(tuned));
    if let Some(recommended) = &tuned.recommended {
        changes(&mut text, "The change to the manifest", recommended);
    }
    if let Some(cured) = &tuned.cured {
        let title = format!("The change with `{}: {}`", cured.setting, cured.value);
        changes(&mut text, &title, &cured.recommended);
    }
    text.table(&tables::neighbours(tuned));
    text.table(&tables::cures(tuned));
    let rest = [&tuned.stretch, &tuned.assumptions, &tuned.time_caveat].map(Option::as_ref);
    closing(text, &tuned.diagnostics, (&tuned.traces, rest), command)
}

pub fn of_sizing(sized: &FleetSize, command: &str) -> String {
    let mut text = opening(
        "How many replicas?",
        sized.conclusion.as_ref(),
        &sized.diagnostics,
    );
    text.table(&tables::replicas(sized));
    let rest = [&sized.stretch, &sized.assumptions, &sized.time_caveat].map(Option::as_ref);
    closing(text, &sized.diagnostics, (&sized.traces, rest), command)
}
