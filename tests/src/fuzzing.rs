//! What must hold for any input. The fuzz targets and the seeded property tests both call these.

use cpol_core::clock::Duration;
use cpol_core::playground::{Edit, Query, assist, quick_view};
use cpol_core::{Diagnostic, Severity, Source};

fn assert_placed(ok: bool, diagnostics: &[Diagnostic], text: &str) {
    assert_eq!(ok, diagnostics.iter().all(|found| found.severity != Severity::Error));
    let lines = cpol_core::document::lines(text).count();
    for found in diagnostics {
        assert!(!found.message.is_empty() && !found.help.is_empty(), "{found:?}");
        assert!(found.column >= 1 && (1..=lines).contains(&(found.line as usize)), "{found:?}");
        assert!((found.line, found.column) <= (found.end_line, found.end_column), "{found:?}");
    }
}

pub fn document(bytes: &[u8]) {
    let sources = [Source::from_bytes("", bytes)];
    let (checked, text) = (cpol_core::check(&sources), sources[0].text());
    assert_placed(checked.ok, &checked.diagnostics, text);
    assist::complete(text, text.len() / 2);
    assist::hover(text, text.rfind(':').unwrap_or(0));
}

pub fn duration(bytes: &[u8]) {
    if let Ok(duration) = Duration::parse(&String::from_utf8_lossy(bytes)) {
        assert_eq!(Duration::parse(&duration.to_string()), Ok(duration));
    }
}

/// Runs what is small enough to run at once, and edits it as the page's controls would.
pub fn scenario(bytes: &[u8]) {
    let text = Source::from_bytes("", bytes).text().replace('\r', "\n");
    let Some(view) = quick_view(&Query { text: text.clone(), wants_index: true, ..Query::default() }) else {
        return;
    };
    assert_placed(view.outcome.is_some(), &view.diagnostics, &text);
    let Some(forms) = view.forms else { return };
    let policy_edits = forms.policy.iter().flat_map(|form| {
        ["", "7"].map(|value| Edit::Policy(form.policy.clone(), form.knobs[1].field, value.to_owned()))
    });
    let removal = forms.replicas.first().map(|replica| Edit::Remove(replica.id.place.clone()));
    for edit in policy_edits.chain(removal).chain([Edit::DuplicateReplica(0), Edit::AddHold(0)]) {
        // An edit may be refused, but must not panic.
        drop(edit.apply(&text));
    }
}
