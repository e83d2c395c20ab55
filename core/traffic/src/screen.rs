//! Decides which rows of a recording count, and says all that their reader must know.
//!
//! Reading judges nothing, and only keeps a ledger, since only a Replay can say which model and
//! which unit of time are meant. So the page can change the model without reading again.

use std::sync::Arc;

use cpol_base::log::{LogField, Served};
use cpol_base::time_unit::TimeUnit;
use cpol_prompt::Fault;
use cpol_prompt::history::merged;
use cpol_prompt::report::Breaker;
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity, no_errors};
use cpol_syntax::words::{counted, grouped, quoted};

use crate::left_out::{LeftOut, Reason};
use crate::log::counts::{self, Counted};
use crate::log::{ASSUMED_OUTPUT_TOKENS, Ledger, MOST_BREAKERS};
use crate::models::Selection;
use crate::refusal::{Refusal, Spot};
use crate::report::{LogChoices, LogFacts, LoggedModel, ModelRole};
use crate::trace::{Part, Recording, Row, too_much};
use crate::{Terms, Trace, time};

static NONE_NAMED: Served = Served {
    models: Vec::new(),
    adapters: Vec::new(),
};

/// What its reader was told wins over the Replay. A neighbour may serve another model.
fn served_in<'a>(trace: &'a Trace, part: &Part, of_replay: &'a Served) -> &'a Served {
    let given = trace.parts.first().map(|it| &it.recording.options.served);
    let served = given.filter(|it| !it.is_empty()).unwrap_or(of_replay);
    let has_it = (part.recording.models.iter()).any(|it| served.models.contains(&it.0));
    if part.tenant.is_none() || served.models.is_empty() || has_it {
        served
    } else {
        &NONE_NAMED
    }
}

struct Screen<'a> {
    recording: &'a Recording,
    selection: Selection<'a>,
    /// The places of the rows that count.
    kept: Vec<usize>,
    left_out: LeftOut,
    found: &'a mut Vec<Diagnostic>,
}

/// The part with only the rows that count, each with its ids. `None` after an error.
pub(crate) fn for_replay(
    (trace, part): (&Trace, &Part),
    terms: &Terms,
    found: &mut Vec<Diagnostic>,
) -> Option<(Arc<Recording>, Option<LogFacts>)> {
    let (recording, served) = (&part.recording, served_in(trace, part, terms.served));
    let ledger = recording.log.as_ref().map(|log| &log.ledger);
    let selection = Selection::of(
        recording,
        served,
        terms.keeps_all_models && served.is_empty(),
    );
    let mut screen = Screen::new(recording, selection, ledger, found);
    screen.drop_stray_times(terms, ledger);
    screen.tell_of_left_out(ledger);
    screen.tell_of_assumptions(ledger.is_none());
    if let Some(ledger) = ledger.filter(|_| part.tenant.is_none()) {
        screen.check_fields(ledger, terms.fields);
    }
    let facts = ledger.map(|ledger| screen.review(ledger));
    no_errors(screen.found).then_some(())?;
    if ledger.is_none() && recording.models.is_empty() && screen.kept.len() == recording.rows.len()
    {
        return Some((recording.clone(), None));
    }
    let is_estimated = facts.as_ref().is_some_and(|it| it.estimated);
    Some((
        screen
            .narrowed(terms.server_block_size, is_estimated)?
            .into(),
        facts,
    ))
}

/// For requests that are only compared, which need no times.
pub(crate) fn of_prompts(
    recording: &Recording,
    ledger: &Ledger,
    found: &mut Vec<Diagnostic>,
) -> LogFacts {
    let served = &recording.options.served;
    let selection = Selection::of(recording, served, served.models.is_empty());
    let mut screen = Screen::new(recording, selection, Some(ledger), found);
    screen.tell_of_left_out(Some(ledger));
    screen.check_fields(ledger, &[]);
    screen.review(ledger)
}

impl<'a> Screen<'a> {
    fn new(
        recording: &'a Recording,
        selection: Selection<'a>,
        ledger: Option<&Ledger>,
        found: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let takes = |model| selection.takes(model);
        let all = 0..recording.rows.len();
        let mut screen = Self {
            kept: all.filter(|at| takes(recording.rows[*at].model)).collect(),
            left_out: ledger.map(|it| it.left_out.only(takes)).unwrap_or_default(),
            recording,
            selection,
            found,
        };
        let has_requests = !screen.kept.is_empty() || !screen.left_out.counts().is_empty();
        if let Some((severity, refusal)) = screen.selection.said(has_requests) {
            screen.say(Spot::default(), severity, refusal);
        }
        screen
    }

    fn say(&mut self, spot: Spot, severity: Severity, refusal: Refusal) {
        (self.found).push(self.recording.said_at(spot, severity, refusal));
    }

    fn rows(&self) -> impl Iterator<Item = &'a Row> + Clone {
        self.kept.iter().map(|at| &self.recording.rows[*at])
    }

    fn drop_stray_times(&mut self, terms: &Terms, ledger: Option<&Ledger>) {
        let ((unit, _), is_dated) = self.recording.time_unit(self.rows(), terms);
        if ledger.is_none() && !is_dated {
            return;
        }
        let numbers: Vec<f64> = self.rows().filter_map(|row| row.time.number()).collect();
        if let Some(ledger) = ledger.filter(|it| !it.has_named_times && !is_dated)
            && !ledger.found_fields.contains(&LogField::Time)
            && time::are_like_durations(&numbers)
        {
            let message = "`time` does not move on from row to row, so it is a duration and not \
                the time of arrival";
            let refusal =
                Refusal::new(Code::UnknownLayout, message).with_help(ledger.survey.advice());
            return self.say(Spot::default(), Severity::Error, refusal);
        }
        let unit = unit.unwrap_or(TimeUnit::Micros);
        let micros: Vec<i64> = self.rows().map(|row| row.time.micros(unit)).collect();
        let strays = time::strays(&micros, is_dated);
        for at in &strays {
            let help = "Correct its time, or take the row out.";
            let fault = Fault::new("its time is far from all the others", help);
            let spot = self.recording.rows[self.kept[*at]].spot;
            self.left_out.add((Reason::FarTime, fault), None, spot);
        }
        let mut places = 0..;
        (self.kept).retain(|_| {
            places
                .next()
                .is_some_and(|at| strays.binary_search(&at).is_err())
        });
    }

    fn tell_of_left_out(&mut self, ledger: Option<&Ledger>) {
        let advice = ledger.map(|it| it.survey.advice()).unwrap_or_default();
        for (spot, severity, refusal) in self.left_out.said(self.kept.len(), &advice) {
            self.say(spot, severity, refusal);
        }
    }

    fn tell_of_assumptions(&mut self, is_trace: bool) {
        let assumed = self.rows().filter(|row| row.is_output_assumed);
        let (first, count) = (assumed.clone().next(), assumed.count());
        if let Some(first) = first {
            let message = format!(
                "the output is taken as {ASSUMED_OUTPUT_TOKENS} tokens for {} of {}, or as \
                 `max_tokens` if that is less, since the log does not give its length",
                grouped(count),
                counted(self.kept.len(), "request"),
            );
            let help = "Log `usage`, or name the count with `--log-field outputTokens=…`.";
            let note = Refusal::new(Code::AssumedOutput, message).with_help(help);
            self.say(first.spot, Severity::Note, note);
        }
        let estimated = self.rows().find(|row| is_trace && row.are_tokens_estimated);
        if let Some(first) = estimated {
            let note = Refusal::new(
                Code::EstimatedTokens,
                "this trace was written from estimated tokens",
            );
            let help = "Write it again from its log, with the model's own tokenizer.";
            self.say(first.spot, Severity::Note, note.with_help(help));
        }
    }

    /// A field that no row has is a mistake, and one that the reader was not told of has no effect.
    fn check_fields(&mut self, ledger: &Ledger, of_replay: &[(LogField, String)]) {
        let given = &self.recording.options.fields;
        if of_replay.iter().any(|it| !given.contains(it)) {
            let refusal = Refusal::new(
                Code::Conflict,
                "the log was read without these `trace.fields`",
            );
            let help = "Hand `log_options(sources)` to the reader's `with_options`.";
            self.say(Spot::default(), Severity::Error, refusal.with_help(help));
        }
        for field in LogField::ALL
            .iter()
            .filter(|it| !ledger.found_fields.contains(it))
        {
            let Some((_, path)) = given.iter().rfind(|it| it.0 == *field) else {
                continue;
            };
            let message = format!(
                "no request has {}, which is given as its `{field}`",
                quoted(path)
            );
            let refusal =
                Refusal::new(Code::UnknownLayout, message).with_help(ledger.survey.advice());
            let is_needed = matches!(field, LogField::Request | LogField::Time | LogField::Owner);
            self.say(
                Spot::default(),
                if is_needed {
                    Severity::Error
                } else {
                    Severity::Warning
                },
                refusal,
            );
        }
    }

    fn review(&mut self, ledger: &Ledger) -> LogFacts {
        let counted_at = |at: &usize| {
            let row = &self.recording.rows[*at];
            Some(Counted {
                ours: row.input_tokens,
                logged: ledger.counts[*at]?,
                spot: row.spot,
            })
        };
        let all: Vec<Counted> = self.kept.iter().filter_map(counted_at).collect();
        let token_counts = counts::compare(&all);
        let objection =
            (token_counts.as_ref()).and_then(|it| it.objection(&all, ledger.tokenizer.is_none()));
        let estimated = objection.is_some() || self.rows().any(|row| row.are_tokens_estimated);
        for (spot, severity, refusal) in objection.into_iter().chain(ledger.notes(&self.selection))
        {
            self.say(spot, severity, refusal);
        }
        let commonest = ledger.layouts.iter().max_by_key(|(_, requests)| **requests);
        let is_own = ledger.found_fields.contains(&LogField::Request);
        let layout = commonest
            .filter(|_| !is_own)
            .map_or("own", |(name, _)| name);
        let left_out = self.left_out.counts();
        let clauses = [
            Some(format!("Layout: {layout}")),
            (!is_own && !ledger.found_fields.is_empty())
                .then(|| ", with fields of your own".to_owned()),
            (!left_out.is_empty()).then(|| {
                format!(
                    "; {} left out",
                    counted(left_out.values().sum::<u64>(), "request")
                )
            }),
            Some(match &token_counts {
                Some(counts) => format!("; {}.", counts.words()),
                None => "; it has no counts of prompt tokens to check cpol's against.".to_owned(),
            }),
        ];
        LogFacts {
            summary: clauses.into_iter().flatten().collect(),
            layout: layout.to_owned(),
            left_out,
            token_counts,
            estimated,
        }
    }

    /// The rows of the fleet's own model then name none.
    fn narrowed(&mut self, block_size: usize, is_estimated: bool) -> Option<Recording> {
        let recording = self.recording;
        let cut = recording
            .log
            .as_ref()
            .map(|log| log.blocks.cut(&recording.rows, block_size));
        if matches!(cut, Some(None)) {
            let help = "Use a larger `server.blockSize`, or a shorter stretch of the log.";
            self.say(Spot::default(), Severity::Error, too_much().with_help(help));
            return None;
        }
        let cut = cut.flatten();
        let row = |at: &usize| {
            let mut row = recording.rows[*at];
            let role = self.selection.role(row.model);
            if let Some((_, stored)) = &cut {
                (row.ids, row.answer_ids) = stored[*at];
            }
            row.model.take_if(|_| role == ModelRole::Model);
            row.is_for_adapter |= role == ModelRole::Adapter;
            row.are_tokens_estimated |= is_estimated;
            row
        };
        Some(Recording {
            rows: self.kept.iter().map(row).collect(),
            ids: cut.map_or_else(|| recording.ids.clone(), |(ids, _)| ids),
            ..recording.clone()
        })
    }
}

/// The costliest of its logs' breakers, among the requests that a fleet would get.
pub fn breakers(trace: &Trace, of_replay: &Served) -> Vec<Breaker> {
    let of_part = |part: &Part| {
        let selection = Selection::of(&part.recording, served_in(trace, part, of_replay), false);
        let mut others = selection.in_order();
        others.retain(|it| it.2 == ModelRole::Other);
        let all = part.recording.log.iter().flat_map(|log| &log.breakers);
        let taken = all.filter(|(model, _)| others.iter().all(|it| Some(it.0) != model.as_deref()));
        taken
            .map(|(_, breaker)| breaker.clone())
            .collect::<Vec<_>>()
    };
    let mut all = merged(trace.parts.iter().flat_map(of_part));
    all.truncate(MOST_BREAKERS);
    all
}

/// What can be chosen of the main trace. It has keys only if a field may mend what was `found`.
pub fn choices(trace: &Trace, of_replay: &Served, found: &[Diagnostic]) -> Option<LogChoices> {
    let mut errors = found.iter().filter(|it| it.severity == Severity::Error);
    let is_refused = errors.any(|it| matches!(it.code, Code::UnknownLayout | Code::TokenCount));
    let part = trace.parts.first()?;
    let selection = Selection::of(&part.recording, served_in(trace, part, of_replay), false);
    let log = part.recording.log.as_ref().filter(|_| is_refused);
    let survey = log.map(|log| log.ledger.survey.clone()).unwrap_or_default();
    let model = |(name, requests, role): (&str, _, _)| LoggedModel {
        name: name.to_owned(),
        requests,
        role,
    };
    let suggested = survey.suggested.into_iter();
    let choices = LogChoices {
        models: selection.in_order().into_iter().map(model).collect(),
        keys: survey.keys,
        suggested_fields: suggested
            .map(|(field, path)| (field.to_string(), path))
            .collect(),
    };
    (!choices.models.is_empty() || !choices.keys.is_empty()).then_some(choices)
}
