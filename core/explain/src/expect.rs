//! Holds lookups to their `expect`s.

use cpol_base::cost::{Cost, work};
use cpol_input::program::Program;
use cpol_input::response::offer;
use cpol_input::scenario::{Expected, LookupStep, Scenario};
use cpol_server::lookup::Stage;
use cpol_syntax::diagnostic::{Code, Problem, Problems};
use cpol_syntax::words::{printable, quoted};

use crate::report::Lookup;
use crate::{History, Runner, weight};

/// One problem for each expectation that fails, saying what differed and why.
pub fn judge(step: &LookupStep, lookup: &Lookup) -> impl Iterator<Item = Problem> {
    step.expect.iter().filter_map(|expectation| {
        let (message, help) = difference(&expectation.expected, lookup)?;
        Some(Problem {
            path: expectation.path.clone(),
            ..Problem::new(Code::ExpectationFailed, expectation.span, message, help)
        })
    })
}

/// Adds an error for each expectation that fails, and returns how many did.
pub(crate) fn judge_all(
    program: &Program,
    scenario: &Scenario,
    problems: &mut Problems,
) -> Result<usize, Problem> {
    let mut runner = Runner::new(scenario, &program.objects, None, History::of(scenario));
    let (mut failed, before) = (0, problems.clone());
    while let Some((at, step)) = runner.next_lookup() {
        if step.expect.is_empty() {
            runner.lookup(step, &mut ());
            continue;
        }
        let mut explained = runner.explain(at, step, None);
        runner.server.deliver(&mut explained.answer);
        // The explanation is not kept, but its names have been copied.
        let copying = weight::of_lookup(&explained.lookup) / work::NAME_BYTES;
        runner.spend(Cost::work(explained.answer.work + copying));
        for failure in judge(step, &explained.lookup) {
            failed += 1;
            problems.error(failure);
        }
    }
    runner.refusal().map_or(Ok(failed), |refusal| {
        *problems = before;
        Err(refusal.clone())
    })
}

fn difference(expected: &Expected, lookup: &Lookup) -> Option<(String, String)> {
    const MOST_LISTED: usize = 10;
    let candidate = |id: &str| {
        lookup
            .candidates
            .binary_search_by(|known| known.replica_id.as_str().cmp(id))
            .ok()
            .map(|at| &lookup.candidates[at])
    };
    let list = |ids: &[&str]| {
        let shown: Vec<String> = ids.iter().take(MOST_LISTED).map(|id| quoted(id)).collect();
        format!(
            "[{}{}]",
            shown.join(", "),
            if ids.len() > MOST_LISTED { ", …" } else { "" }
        )
    };
    match expected {
        Expected::ReasonCode(code) => {
            let actual = lookup.response.reason_code;
            (actual != *code).then(|| {
                (
                    format!("expected {code}, but the answer is {actual}"),
                    lookup.summary.clone(),
                )
            })
        }
        Expected::Replicas(ids) => {
            let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
            let actual: Vec<&str> = lookup
                .response
                .replica_scores
                .iter()
                .map(|offer| &*offer.replica_id)
                .collect();
            (ids != actual).then(|| {
                let lost = ids
                    .iter()
                    .filter_map(|id| candidate(id))
                    .find(|candidate| candidate.dropped_at.is_some());
                let help = lost.map_or_else(
                    || lookup.summary.clone(),
                    |lost| format!("{}: {}.", quoted(&lost.replica_id), lost.why),
                );
                (
                    format!(
                        "expected the replicas {}, but they are {}",
                        list(&ids),
                        list(&actual)
                    ),
                    help,
                )
            })
        }
        Expected::Offers(offers) => Some((other_offer(offers, lookup)?, lookup.summary.clone())),
        Expected::Adapter(adapter) => {
            let actual = &lookup.response.adapter_id;
            (actual != adapter).then(|| (unmet(adapter, actual), lookup.summary.clone()))
        }
        Expected::DroppedAt(id, stage) => {
            let Some(found) = candidate(id) else {
                return Some((
                    format!("{} is not a candidate", quoted(id)),
                    "No report has named it by this step. Check its spelling.".to_owned(),
                ));
            };
            let fate = |stage: Option<Stage>| {
                stage.map_or("offered".to_owned(), |stage| format!("dropped at {stage}"))
            };
            (found.dropped_at != *stage).then(|| {
                (
                    format!(
                        "expected {} to be {}, but it is {}",
                        quoted(id),
                        fate(*stage),
                        fate(found.dropped_at)
                    ),
                    format!("{}: {}.", quoted(id), found.why),
                )
            })
        }
    }
}

/// The first place at which the offers differ.
fn other_offer(expected: &[String], lookup: &Lookup) -> Option<String> {
    const NONE: &str = "no further replica";
    let scores = &lookup.response.replica_scores;
    (0..expected.len().max(scores.len())).find_map(|at| {
        let actual = scores.get(at).map_or(NONE.to_owned(), |it| {
            let (tokens, hit_prob) = (it.matched_tokens.into(), it.estimated_cache_hit_prob);
            offer(&it.replica_id, it.score, tokens, hit_prob, it.tier)
        });
        let expected = expected.get(at).map_or(NONE, String::as_str);
        (expected != actual).then(|| unmet(expected, &actual))
    })
}

fn unmet(expected: &str, actual: &str) -> String {
    let message = format!("expected `{expected}`, but the answer has `{actual}`");
    message.chars().map(printable).collect()
}
