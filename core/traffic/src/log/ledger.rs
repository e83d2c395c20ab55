//! All that was noticed while a log was read, to be judged once its fleet is known.

use std::collections::{BTreeMap, BTreeSet};

use cpol_base::log::LogField;
use cpol_prompt::Fault;
use cpol_prompt::request::Remark;
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_syntax::words::counted;

use super::survey::Survey;
use crate::left_out::LeftOut;
use crate::models::Selection;
use crate::refusal::{Refusal, Spot};

#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    /// The model's tokenizer. `None` for the estimate.
    pub tokenizer: Option<String>,
    /// Why that is not exact.
    pub doubt: Option<Fault>,
    /// How many requests each layout had.
    pub layouts: BTreeMap<&'static str, usize>,
    pub survey: Survey,
    /// Those of the user's fields that some row had.
    pub found_fields: BTreeSet<LogField>,
    /// Whether a time came from anywhere but the key `time`.
    pub has_named_times: bool,
    pub left_out: LeftOut,
    /// For each row, the log's count of its prompt, if that can check cpol's.
    pub counts: Vec<Option<u32>>,
    /// Each once for a model, where it first came.
    pub remarks: BTreeMap<(Option<u32>, String), (Spot, Remark)>,
    /// The first line with no request, and how many there are.
    pub skipped: Option<(Spot, u64)>,
    pub empty_files: Vec<Spot>,
}

impl Ledger {
    /// What holds of the log, whichever of its rows count.
    pub(crate) fn notes(&self, selection: &Selection) -> Vec<(Spot, Severity, Refusal)> {
        let mut all = Vec::new();
        let mut add =
            |spot, severity, code, fault| all.push((spot, severity, Refusal::of(code, fault)));
        let mut said = BTreeSet::new();
        for ((model, message), (spot, remark)) in &self.remarks {
            if selection.takes(*model) && said.insert(message) {
                add(*spot, remark.severity, remark.code, remark.fault.clone());
            }
        }
        for spot in &self.empty_files {
            let fault = Fault::new(
                "this file is empty",
                "That is right for a log just rotated.",
            );
            add(*spot, Severity::Note, Code::SkippedLines, fault);
        }
        if let Some((spot, lines)) = self.skipped {
            let message = format!("skipped {} with no request", counted(lines, "line"));
            let help = "That is right for health checks, embeddings and a gateway's own messages.";
            add(
                spot,
                Severity::Note,
                Code::SkippedLines,
                Fault::new(message, help),
            );
        }
        let estimate = self.tokenizer.is_none().then(|| {
            Fault::new(
                "the tokens are estimated, as no tokenizer was given",
                "Give the model's tokenizer for the tokens that vLLM would count.",
            )
        });
        if let Some(fault) = self.doubt.clone().or(estimate) {
            add(
                Spot::default(),
                Severity::Note,
                Code::EstimatedTokens,
                fault,
            );
        }
        all
    }
}
