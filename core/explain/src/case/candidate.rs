//! Each candidate's fate, in words.

use cpol_server::lookup::{Answer, Dropped, Scored};
use cpol_syntax::words::{counted, grouped, rounded};

use super::miss::{Detective, Miss};
use super::reach::Prover;
use super::remedy::{self, Fix};
use super::{Case, Claim, Record, check, strip};
use crate::Patch;
use crate::report::{BlockState, BlockStretch, Candidate, MatchedRun, MissCause, ScoreFactors};

pub(super) fn describe_all(
    case: &Case,
    record: &Record,
    answer: &Answer,
) -> (Vec<Candidate>, Vec<Claim>) {
    let mut strips = strip::strips(case, record);
    let place = case.server.index.locate(case.request.keys);
    let mut detective = Detective::new(case, record, place);
    let prover = Prover::new(case, record, place);
    let mut ranks = vec![0; record.candidates.len()];
    answer
        .offers
        .iter()
        .enumerate()
        .for_each(|(at, offer)| ranks[offer.replica.index()] = at + 1);
    let (mut candidates, mut claims) = (Vec::with_capacity(ranks.len()), Vec::new());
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
        let miss = first_unmatched.map(|block| detective.investigate(replica, block));
        let (brief, mut why) = match (dropped, scored) {
            (Some(dropped), _) => describe_drop(case, record, dropped, miss.as_ref()),
            (None, scored) => describe_survivor(record, scored, ranks[replica.index()]),
        };
        if let Some((miss, block)) = miss.as_ref().zip(first_unmatched) {
            why += &describe_break(case, miss, block, &strip);
        }
        let fix = dropped.map(|dropped| match miss.as_ref().filter(|_| scored.is_none()) {
            Some(miss) if !matches!(dropped, Dropped::NoTokens { .. }) => {
                remedy::for_miss(case, replica, dropped, miss, prover.reach(replica, dropped))
            }
            _ => remedy::for_drop(case, dropped, scored),
        });
        if let (
            Some(Fix {
                change: Some(setting),
                fallback,
                is_guess,
                ..
            }),
            Some(dropped),
            Some(policy),
        ) = (&fix, dropped, &case.policy)
        {
            claims.push(Claim {
                patch: Patch {
                    policy: policy.clone(),
                    settings: vec![setting.clone()],
                },
                step: case.step,
                position,
                dropped,
                is_guess: *is_guess,
                fallback: fallback.clone(),
            });
        }
        candidates.push(Candidate {
            replica_id: case.server.index.replica_name(replica).to_owned(),
            dropped_at: dropped.map(|dropped| dropped.stage()),
            brief,
            why,
            cause: miss.map(|miss| miss.cause),
            run: scored.map(matched_run),
            factors: scored.map(score_factors),
            strip,
            remedy: fix.map(|fix| fix.into_remedy(case)),
        });
    }
    (candidates, claims)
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
    (
        rounded(score),
        format!(
            "matched {of}{tokens} and ranks {rank} with a score of {}",
            rounded(score)
        ),
    )
}

fn describe_drop(
    case: &Case,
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
            check::describe(case, check),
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
fn describe_break(case: &Case, miss: &Miss, block: usize, strip: &[BlockStretch]) -> String {
    let stranded: usize = strip
        .iter()
        .filter(|stretch| stretch.state == BlockState::Stranded)
        .map(|stretch| stretch.blocks)
        .sum();
    let mut text = String::new();
    if block > 0 && (miss.cause != MissCause::NotReported || stranded > 0) {
        let shorthand = case.payload.and_then(|payload| payload.shorthand.as_ref());
        let segment = shorthand.and_then(|shorthand| {
            shorthand
                .prompt
                .segment_at((block * shorthand.block_size) as u64)
        });
        let segment = segment
            .map(|name| format!(", in {}", cpol_syntax::words::quoted(name)))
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
