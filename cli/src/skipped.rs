//! Objects of other kinds, and files that have none, each counted into one line.

use std::collections::BTreeMap;

use cpol_base::limits::DIAGNOSTICS;
use cpol_core::{Code, Diagnostic, Severity};
use cpol_syntax::words::counted;

const MOST_NAMED: usize = 8;

#[derive(Default)]
pub(crate) struct Skipped {
    kinds: BTreeMap<String, usize>,
    files: Vec<String>,
    /// Whether a list of notes was cut short.
    has_more: bool,
}

impl Skipped {
    /// Takes the notes about them out of `diagnostics`.
    pub(crate) fn take_from(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let count = |severity| {
            diagnostics
                .iter()
                .filter(|it| it.severity == severity)
                .count()
        };
        let are_faults_whole = count(Severity::Error).max(count(Severity::Warning)) < DIAGNOSTICS;
        let passed = diagnostics.extract_if(.., |it| it.code == Code::PassedOver);
        self.files.extend(passed.map(|it| it.file));
        let mut taken = 0;
        for note in diagnostics.extract_if(.., |it| it.code == Code::SkippedKind) {
            let kind = note.message.split('`').nth(1).unwrap_or_default();
            *self.kinds.entry(kind.to_owned()).or_default() += 1;
            taken += 1;
        }
        let is_cut = |it: &Diagnostic| it.code == Code::MoreDiagnostics;
        if taken > 0 && are_faults_whole && diagnostics.iter().any(is_cut) {
            self.has_more = true;
            diagnostics.retain(|it| !is_cut(it));
        }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = String> + use<> {
        let mut names = self.files[..self.files.len().min(MOST_NAMED)].to_vec();
        names.extend((self.files.len() > MOST_NAMED).then(|| "…".to_owned()));
        let files = format!(
            "passed over {} with nothing for cpol: {}",
            counted(self.files.len(), "file"),
            names.join(", ")
        );
        self.objects()
            .into_iter()
            .chain((!names.is_empty()).then_some(files))
    }

    fn objects(&self) -> Option<String> {
        let total: usize = self.kinds.values().sum();
        let name = |(kind, count): (&String, &usize)| match count {
            1 => kind.clone(),
            _ => format!("{kind} ({count})"),
        };
        let mut names: Vec<String> = self.kinds.iter().take(MOST_NAMED).map(name).collect();
        names.extend((self.kinds.len() > MOST_NAMED).then(|| "…".to_owned()));
        (total > 0).then(|| {
            format!(
                "skipped {}{} of {}: {}",
                if self.has_more { "over " } else { "" },
                counted(total, "object"),
                if self.kinds.len() == 1 {
                    "another kind"
                } else {
                    "other kinds"
                },
                names.join(", ")
            )
        })
    }
}
