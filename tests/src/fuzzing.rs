//! What must hold for any input. The fuzz targets and the seeded property tests both call these.

use cpol_base::clock::{Duration, DurationError};
use cpol_core::{Diagnostic, Severity, Source, Tokenizer, TraceReader};
use cpol_input::scenario::Tokenizers;
use cpol_prompt::Spread;
use cpol_session::edit::{Edit, Named};
use cpol_session::{Query, View, assist, quick_view};
use cpol_traffic::PromptReader;

fn assert_placed(ok: bool, diagnostics: &[Diagnostic], text: &str) {
    assert_eq!(
        ok,
        diagnostics
            .iter()
            .all(|found| found.severity != Severity::Error)
    );
    let lines = cpol_syntax::source::lines(text).count();
    for found in diagnostics {
        assert!(
            !found.message.is_empty() && !found.help.is_empty(),
            "{found:?}"
        );
        assert!(
            found.column >= 1 && (1..=lines).contains(&(found.line as usize)),
            "{found:?}"
        );
        assert!(
            (found.line, found.column) <= (found.end_line, found.end_column),
            "{found:?}"
        );
    }
}

pub fn document(bytes: &[u8]) {
    let sources = [Source::from_bytes("", bytes)];
    let (checked, text) = (cpol_core::check(&sources), sources[0].text());
    assert_placed(checked.ok, &checked.diagnostics, text);
    let report = cpol_core::fleet(&sources, &cpol_core::Trace::default());
    assert_placed(report.ok, &report.diagnostics, text);
    assert_eq!(report.ok, report.fleet.is_some());
    cpol_hardware::essence(text);
    assist::complete(text, text.len() / 2);
    assist::hover(text, text.rfind(':').unwrap_or(0));
}

/// A duration is taken exactly if it has Go's form and range, and then reads back as it prints.
pub fn duration(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match (Duration::parse(&text), approximate_nanos(&text)) {
        (Ok(duration), Some(nanos)) => {
            // Each term's fraction is cut to whole nanoseconds.
            let slack = text.len() as f64 + nanos * 1e-12;
            assert!(
                (duration.0.unsigned_abs() as f64 - nanos).abs() <= slack,
                "{text}"
            );
            assert_eq!(Duration::parse(&duration.to_string()), Ok(duration));
        }
        (Err(error), Some(nanos)) => assert!(
            error == DurationError::TooLong && nanos > 9.223_372e18,
            "{text}: {error:?}"
        ),
        (parsed, None) => assert!(parsed.is_err(), "{text} is no duration"),
    }
}

/// A second reading of Go's form, with no sign and no range. `None` if `text` does not have it.
fn approximate_nanos(text: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 8] = [
        ("ns", 1.0),
        ("us", 1e3),
        ("\u{b5}s", 1e3),
        ("\u{3bc}s", 1e3),
        ("ms", 1e6),
        ("s", 1e9),
        ("m", 6e10),
        ("h", 3.6e12),
    ];
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let characters: Vec<char> = if unsigned == "0" { "0s" } else { unsigned }
        .chars()
        .collect();
    let is_numeric = |c: &char| c.is_ascii_digit() || *c == '.';
    let words: Vec<String> = characters
        .chunk_by(|a, b| is_numeric(a) == is_numeric(b))
        .map(String::from_iter)
        .collect();
    let term = |pair: &[String]| {
        let (_, unit) = UNITS
            .iter()
            .find(|(name, _)| pair.get(1).is_some_and(|unit| unit == name))?;
        Some(pair[0].parse::<f64>().ok()? * unit)
    };
    words
        .chunks(2)
        .map(term)
        .sum::<Option<f64>>()
        .filter(|_| !words.is_empty())
}

/// As in the page, requests are read in a second step.
fn shown(query: &Query) -> Option<View> {
    let view = quick_view(query)?;
    let tokenizers = Tokenizers::new(&|_| Ok(None), &cpol_tokenizer::with_template);
    Some(if view.lacks_tokens {
        cpol_session::view(query, tokenizers)
    } else {
        view
    })
}

/// Runs what is small enough to run at once, and edits it as the page's controls would. An edit
/// may be refused; one that is made must show in the forms.
pub fn scenario(bytes: &[u8]) {
    let text = Source::from_bytes("", bytes).text().replace('\r', "\n");
    let query = Query {
        text: text.clone(),
        wants_index: true,
        ..Query::default()
    };
    let Some(view) = shown(&query) else {
        return;
    };
    assert_placed(view.outcome.is_some(), &view.diagnostics, &text);
    let (is_ok, Some(forms)) = (view.outcome.is_some(), view.forms) else {
        return;
    };
    let after = |edit: Edit| {
        let text = edit.apply(&text).ok()?;
        let view = shown(&Query {
            text: text.clone(),
            ..query.clone()
        })?;
        assert_placed(view.outcome.is_some(), &view.diagnostics, &text);
        let forms = view.forms.expect("an edit leaves YAML");
        // In a text with errors, a control may not be on the object that it seems to be on.
        is_ok.then_some((forms, text))
    };
    for (form, value) in forms
        .policy
        .iter()
        .flat_map(|form| [(form, ""), (form, "7")])
    {
        let edit = Edit::Policy(form.policy.clone(), form.knobs[1].field, value.to_owned());
        if let Some((forms, text)) = after(edit) {
            assert_eq!(
                forms.policy.expect("the policy").knobs[1].written,
                value,
                "{text}"
            );
        }
    }
    let Some(first) = forms.replicas.shown.first() else {
        return;
    };
    if let Some((forms, text)) = after(Edit::Rename(Named::Replica, 0, "no: 1".to_owned())) {
        assert_eq!(forms.replicas.shown[0].id, "no: 1", "{text}");
    }
    if let Some((edited, text)) = after(Edit::Discard(Named::Replica, 0, first.id.clone())) {
        assert!(edited.replicas.count < forms.replicas.count, "{text}");
    }
    if let Some((edited, text)) = after(Edit::DuplicateReplica(0)) {
        assert_eq!(edited.replicas.count, forms.replicas.count + 1, "{text}");
    }
    if let Some((forms, text)) = after(Edit::AddHold(0)) {
        assert_eq!(
            forms.replicas.shown[0].hold_count,
            first.hold_count + 1,
            "{text}"
        );
    }
}

/// Requests are tokenized or refused with a place, and a fix gains what it says.
fn requests(bytes: &[u8]) {
    let mut reader = PromptReader::new(cpol_prompt::Tokenizer::estimate(), 4, Spread::IN_TURN);
    let result = reader.read(&[("log", bytes)]);
    assert!(
        result
            .diagnostics
            .iter()
            .all(|it| it.line >= 1 && !it.help.is_empty())
    );
    let lost = result.breakers.iter().map(|it| it.recoverable_tokens);
    assert_eq!(lost.sum::<u64>(), result.account.lost_tokens);
    for (at, prompt) in result.prompts.iter().enumerate().take(8) {
        let Some(closest) = &prompt.closest else {
            continue;
        };
        let parting = reader.parting(closest.prompt, at).expect("both were read");
        assert_eq!(
            (parting.shared_tokens, parting.recoverable_tokens),
            (closest.shared_tokens, closest.recoverable_tokens)
        );
        let shown: String = parting.later.pieces.iter().map(|it| &*it.text).collect();
        assert!(prompt.text.is_empty() || prompt.text.contains(&shown));
        if let Some(fix) = parting.fix
            && let Some((earlier, later)) = fix.earlier.zip(fix.later)
        {
            let fixed = Tokenizer::estimate().part(earlier.as_bytes(), later.as_bytes(), 4);
            let shared = fixed.parting.expect("a fix leaves requests").shared_tokens;
            assert_eq!(shared, parting.shared_tokens + fix.gained_tokens);
        }
    }
}

/// A trace or a log reads the same however it is cut, and is then replayed or refused with a place.
pub fn trace(bytes: &[u8]) {
    requests(bytes);
    let mut reader = TraceReader::new("trace");
    let size = 1 + bytes.len() % 7;
    bytes
        .chunks(size)
        .take_while(|piece| reader.push(piece))
        .for_each(drop);
    let traces = [crate::trace(bytes), reader.finish()];
    // Small caches refuse the requests that would take long.
    let setup = crate::source(
        "{apiVersion: cpol/v2, kind: Replay, fleet: {replicas: 2, cacheTokens: 4096}}",
    );
    let [whole, in_pieces] = traces.map(|trace| cpol_core::replay(&setup, &trace, &mut |_| {}));
    assert_eq!(whole.summary, in_pieces.summary);
    assert_eq!(
        whole.ok,
        whole
            .diagnostics
            .iter()
            .all(|found| found.severity != Severity::Error)
    );
    for found in &whole.diagnostics {
        assert!(
            found.line >= 1 && found.column >= 1 && !found.help.is_empty(),
            "{found:?}"
        );
    }
    if let Some((summary, analysis)) = whole.summary.zip(whole.analysis) {
        assert!(summary.reused_tokens <= analysis.ideal_reused_tokens);
        assert!(analysis.ideal_reused_tokens <= summary.input_tokens);
    }
}
