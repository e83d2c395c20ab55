//! Holds cpol's counts of prompt tokens against the log's own.

use cpol_syntax::diagnostic::{Code, Severity};
use cpol_syntax::words::{counted, grouped};

use crate::refusal::{Refusal, Spot};
use crate::report::TokenCounts;

/// With a model's tokenizer, and with the estimate, which is within a fifth on prose.
const MOST_APART: f64 = 0.02;
const MOST_APART_BY_ESTIMATE: f64 = 0.35;

/// One request's two counts.
#[derive(Clone, Copy)]
pub(crate) struct Counted {
    pub ours: u32,
    pub logged: u32,
    pub spot: Spot,
}

impl Counted {
    fn lacking(self) -> f64 {
        f64::from(self.logged) - f64::from(self.ours)
    }
}

pub(crate) fn are_apart(ours: u64, logged: u32) -> bool {
    ours.abs_diff(logged.into()) as f64 > MOST_APART * f64::from(logged)
}

pub(crate) fn compare(all: &[Counted]) -> Option<TokenCounts> {
    let sum = |count: fn(&Counted) -> u32| all.iter().map(|it| u64::from(count(it))).sum();
    let logged_tokens: u64 = sum(|it| it.logged);
    (!all.is_empty()).then(|| TokenCounts {
        requests: all.len() as u64,
        logged_tokens,
        counted_tokens: sum(|it| it.ours),
        apart: sum(|it| it.ours.abs_diff(it.logged)) as f64 / logged_tokens as f64,
    })
}

impl TokenCounts {
    pub(crate) fn words(&self) -> String {
        format!(
            "cpol counts {} where the log has {}, {:.1}% apart over {}",
            counted(self.counted_tokens, "prompt token"),
            grouped(self.logged_tokens),
            100.0 * self.apart,
            counted(self.requests, "request"),
        )
    }

    /// At the request whose counts are furthest apart. `None` if they agree well enough.
    pub(crate) fn objection(
        &self,
        all: &[Counted],
        is_estimate: bool,
    ) -> Option<(Spot, Severity, Refusal)> {
        let ratio = self.counted_tokens as f64 / self.logged_tokens as f64;
        let most = if is_estimate {
            MOST_APART_BY_ESTIMATE
        } else {
            MOST_APART
        };
        let (severity, verdict, help) = if ratio < 0.5 {
            let help = "The log lacks a part of each prompt, such as its tools, its system text or \
                its earlier turns, or the chat template drops that. Log whole bodies, name what \
                is apart with `--log-field`, or give the model's own tokenizer.";
            (Severity::Error, "text is missing", help.to_owned())
        } else if ratio > 2.0 {
            let help = "The count may leave out cached tokens, or be of something else. Name the \
                right one with `--log-field promptTokens=…`, or give the model's own tokenizer.";
            (
                Severity::Error,
                "these are not the prompts that were counted",
                help.to_owned(),
            )
        } else if self.apart > most {
            (
                Severity::Warning,
                "the result is only an estimate",
                likely_cause(all, ratio, is_estimate),
            )
        } else {
            return None;
        };
        let worst = all
            .iter()
            .min_by_key(|it| std::cmp::Reverse(it.ours.abs_diff(it.logged)))?;
        let refusal = Refusal::new(Code::TokenCount, format!("{}, so {verdict}", self.words()));
        Some((worst.spot, severity, refusal.with_help(help)))
    }
}

/// By whether the difference is in few requests, the same in each, or in step with their lengths.
fn likely_cause(all: &[Counted], ratio: f64, is_estimate: bool) -> String {
    let apart = all.iter().filter(|it| are_apart(it.ours.into(), it.logged));
    let mean = all.iter().map(|it| it.lacking()).sum::<f64>() / all.len() as f64;
    let misfit = |expected: &dyn Fn(&Counted) -> f64| -> f64 {
        all.iter()
            .map(|it| (it.lacking() - expected(it)).abs())
            .sum()
    };
    let is_constant = misfit(&|_| mean) <= misfit(&|it| f64::from(it.logged) * (1.0 - ratio));
    if is_estimate {
        "The estimate is rough on code and outside English, or else the log lacks a part of each \
         prompt. The model's own tokenizer will tell."
            .to_owned()
    } else if 2 * apart.count() < all.len() {
        "Most requests agree. The others, such as this one, have a part that the log lacks, or are \
         for another model."
            .to_owned()
    } else if is_constant {
        format!(
            "The log has about {} {} in each. The likely cause is another chat template, or tools \
             or a system text that only one of the two has seen.",
            counted(mean.abs().round(), "token"),
            if mean > 0.0 { "more" } else { "fewer" },
        )
    } else {
        "The difference grows with the prompt. The likely cause is the tokenizer of another model."
            .to_owned()
    }
}
