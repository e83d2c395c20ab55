//! Each candidate's fate, in words.

use std::cell::OnceCell;
use std::sync::Arc;

use cpol_input::scenario::Shorthand;
use cpol_server::lookup::{Answer, Dropped, Scored};
use cpol_syntax::words::{counted, grouped, quoted, rounded};

use super::miss::{Detective, Miss};
use super::reach::Prover;
use super::remedy::{self, Fix};
use super::{Claim, Inquiry, Record, check, strip};
use crate::Patch;
use crate::report::{
    BlockState, BlockStretch, Candidate, MatchedRun, MissCause, Remedy, ScoreFactors,
};

/// A fix in its other forms. Neighbours usually need the same, so the last is kept.
struct Advice {
    fix: Fix,
    remedy: Remedy,
    patch: Option<Arc<Patch>>,
}

impl Advice {
    fn of(inquiry: &Inquiry, fix: Fix) -> Self {
        let patch = (fix.change.as_ref().zip(inquiry.policy.as_ref())).map(|(setting, policy)| {
            Arc::new(Patch {
                policy: policy.clone(),
                settings: vec![setting.clone()],
            })
        });
        let remedy = fix.remedy(inquiry);
        Self { fix, remedy, patch }
    }
}

pub(super) fn describe_all(
    inquiry: &Inquiry,
    record: &Record,
    answer: &Answer,
) -> (Vec<Candidate>, Vec<Claim>) {
    let mut strips = strip::strips(inquiry, record);
    let (place, policy) = (
        inquiry.server.index.locate(inquiry.request.keys),
        inquiry.policy_in_force(),
    );
    let mut detective = Detective::new(inquiry, record, place);
    let prover = Prover::new(inquiry, record, place);
    let segments = Segments {
        shorthand: inquiry
            .payload
            .and_then(|payload| payload.shorthand.as_ref()),
        ends: OnceCell::new(),
    };
    let mut ranks = vec![0; record.candidates.len()];
    for (at, offer) in answer.offers.iter().enumerate() {
        ranks[offer.replica.index()] = at + 1;
    }
    let (mut candidates, mut claims) = (Vec::with_capacity(ranks.len()), Vec::new());
    let mut last_advice: Option<Advice> = None;
    for (position, &replica) in record.candidates.iter().enumerate() {
        let (dropped, scored) = (
            record.drops[replica.index()],
            record.scores[replica.index()].as_ref(),
        );
        let strip = std::mem::take(&mut strips[replica.index()]);
        let first_unmatched = match dropped {
            Some(Dropped::OutOfScope | Dropped::NoEntry | Dropped::Stale { .. }) => Some(0),
            Some(Dropped::Gate(_)) => None,
            _ => scored
                .map(|scored| scored.run.blocks)
                .filter(|blocks| *blocks < record.hashes.len()),
        };
        let mut miss = first_unmatched.map(|block| detective.investigate(replica, block));
        let parting = miss.as_mut().and_then(|miss| miss.parting.take());
        let (brief, why) = match (dropped, scored) {
            (Some(dropped), _) => describe_drop(inquiry, record, dropped, miss.as_ref()),
            (None, scored) => describe_survivor(record, scored, ranks[replica.index()]),
        };
        let further = (miss.as_ref().zip(first_unmatched))
            .map(|(miss, block)| describe_break(&segments, miss, block, &strip));
        let remedy = dropped.map(|dropped| {
            let fix = match miss.as_ref().filter(|_| scored.is_none()) {
                Some(miss) => {
                    let reach = prover.reach(replica, dropped);
                    remedy::for_miss(inquiry, policy, replica, dropped, miss, reach)
                }
                None => remedy::for_drop(inquiry, dropped, scored),
            };
            last_advice.take_if(|last| last.fix != fix);
            let advice = last_advice.get_or_insert_with(|| Advice::of(inquiry, fix));
            claims.extend(advice.patch.clone().map(|patch| Claim {
                patch,
                step: inquiry.step,
                position,
                dropped,
                is_guess: advice.fix.is_guess,
                fallback: advice.fix.fallback,
            }));
            advice.remedy.clone()
        });
        candidates.push(Candidate {
            replica_id: inquiry.server.index.replica_name(replica).to_owned(),
            dropped_at: dropped.map(|dropped| dropped.stage()),
            brief,
            why: [why, further.unwrap_or_default()].concat(),
            cause: miss.map(|miss| miss.cause),
            parting,
            run: scored.map(matched_run),
            factors: scored.map(score_factors),
            strip,
            remedy,
        });
    }
    (candidates, claims)
}

/// The request's prompt, if it has one.
struct Segments<'a> {
    shorthand: Option<&'a Shorthand>,
    /// In tokens.
    ends: OnceCell<Vec<usize>>,
}

impl Segments<'_> {
    /// The name of the one in which this block starts.
    fn at(&self, block: usize) -> Option<&str> {
        let Shorthand {
            prompt, block_size, ..
        } = self.shorthand?;
        let ends = self.ends.get_or_init(|| {
            let ends = prompt.0.iter().scan(0, |end, piece| {
                *end += piece.length as usize;
                Some(*end)
            });
            ends.collect()
        });
        let position = ends.partition_point(|end| *end <= block * block_size);
        prompt.0.get(position).map(|piece| &*piece.name)
    }
}

fn describe_survivor(record: &Record, scored: Option<&Scored>, rank: usize) -> (String, String) {
    let (score, matched) =
        scored.map_or((0.0, 0), |scored| (scored.score, scored.run.matched_tokens));
    let of = if record.is_chain {
        format!("{} of ", grouped(matched))
    } else {
        String::new()
    };
    let tokens = counted(
        if record.is_chain {
            record.tokens
        } else {
            matched
        },
        "token",
    );
    let score = rounded(score);
    let why = format!("matched {of}{tokens} and ranks {rank} with a score of {score}");
    (score, why)
}

fn describe_drop(
    inquiry: &Inquiry,
    record: &Record,
    dropped: Dropped,
    miss: Option<&Miss>,
) -> (String, String) {
    let (brief, clause) = miss.map_or(("", ""), |miss| (&miss.brief, &miss.clause));
    let key = if record.is_chain {
        "the first block"
    } else {
        "the exact key"
    };
    match dropped {
        Dropped::Gate(check) => (
            format!("stopped at {}", check.stage()),
            check::describe(inquiry, check),
        ),
        Dropped::OutOfScope => (
            brief.to_owned(),
            format!("has no entry for this tenant, model and scheme: {clause}"),
        ),
        Dropped::NoEntry => (
            brief.to_owned(),
            format!("has no entry for {key}: {clause}"),
        ),
        Dropped::Stale { age, ttl } => (
            format!("{age} old"),
            format!("its entry for {key} is {age} old; the TTL is {ttl}"),
        ),
        Dropped::NoTokens { matched } => (
            counted(matched, "token"),
            format!(
                "the request's counts for its run add up to {}",
                counted(matched, "token")
            ),
        ),
        Dropped::TooFewTokens { matched, floor } => (
            format!("{} < {}", grouped(matched), counted(floor, "token")),
            format!(
                "matched {}; the floor is {}",
                counted(matched, "token"),
                grouped(floor)
            ),
        ),
        Dropped::TopScoreTooLow { top, floor } => (
            format!("top {} < {floor}", rounded(top)),
            format!("the top score is {top}; the floor is {floor}, so every survivor goes"),
        ),
    }
}

/// Only what is news: a run that ends where the replica's knowledge ends needs no comment.
fn describe_break(
    segments: &Segments,
    miss: &Miss,
    block: usize,
    strip: &[BlockStretch],
) -> String {
    let stranded: usize = strip
        .iter()
        .filter(|stretch| stretch.state == BlockState::Stranded)
        .map(|stretch| stretch.blocks)
        .sum();
    let mut text = String::new();
    if block > 0 && (miss.cause != MissCause::NotReported || stranded > 0) {
        let segment = (segments.at(block))
            .map(|name| format!(", in {}", quoted(name)))
            .unwrap_or_default();
        text = format!(
            ". The chain breaks at block {}{segment}: {}",
            grouped(block + 1),
            miss.clause
        );
    }
    if stranded > 0 {
        text = format!(
            "{text}. It holds {} further on, but only a run from the first block counts",
            counted(stranded, "block")
        );
    }
    text
}

fn matched_run(
    &Scored {
        run,
        factors,
        score,
    }: &Scored,
) -> MatchedRun {
    MatchedRun {
        blocks: run.blocks,
        matched_tokens: run.matched_tokens,
        age: run.age.to_string(),
        tier: run.tier,
        score,
        pressure: factors.pressure,
        matching: factors.matching,
        serving: factors.serving,
    }
}

fn score_factors(&Scored { run, factors, .. }: &Scored) -> ScoreFactors {
    ScoreFactors {
        matched_tokens: run.matched_tokens,
        freshness: factors.freshness,
        pressure_factor: factors.pressure_factor,
        slo_bias: factors.slo_bias,
        distinguishing: factors.distinguishing,
    }
}
