//! The verdict in plain words.

use cpol_server::lookup::{Answer, Check, ReasonCode, Stage};
use cpol_syntax::words::{capitalised, counted, grouped, quoted};

use super::{Inquiry, Record, check};

pub(super) fn sentence(inquiry: &Inquiry, record: &Record, answer: &Answer) -> String {
    let top = answer.offers.first();
    let name = top
        .map(|top| quoted(inquiry.server.index.replica_name(top.replica)))
        .unwrap_or_default();
    let offered = answer.offers.len();
    let are = if offered == 1 { "is" } else { "are" };
    match answer.code {
        ReasonCode::PrefixMatch => {
            let first = if offered > 1 {
                "ranks first and holds"
            } else {
                "holds"
            };
            let matched = top.map_or(0, |top| top.matched_tokens);
            let held = if record.is_chain {
                format!(
                    "{} of {}",
                    grouped(matched),
                    counted(record.tokens, "token")
                )
            } else {
                format!("the exact key, {}", counted(matched, "token"))
            };
            format!(
                "{} of {} {are} offered. {name} {first} {held}.",
                grouped(offered),
                counted(record.candidates.len(), "replica")
            )
        }
        ReasonCode::TenantHot => {
            format!(
                "The index lists no replica for this prefix, so {} with a good recent hit rate \
                 {are} offered, led by {name}.",
                counted(offered, "replica")
            )
        }
        ReasonCode::AffinityHint => format!(
            "{}. Affinity picks {name} by hashing the prompt, not by what it holds.",
            no_match(inquiry, record)
        ),
        _ => {
            let diagnosis = record
                .checks
                .iter()
                .find(|(check, _)| matches!(check, Check::Diagnose(Some(_))));
            let reason = diagnosis.map_or_else(
                || no_match(inquiry, record),
                |(check, _)| capitalised(&check::describe(inquiry, *check)),
            );
            format!("{reason}. No replica is offered, so the gateway routes by itself.")
        }
    }
}

fn no_match(inquiry: &Inquiry, record: &Record) -> String {
    if let Some(gate) = record.gate {
        return capitalised(&check::describe(inquiry, gate));
    }
    let policy = inquiry.server.policy(inquiry.request.keys.tenant);
    match record
        .drops
        .iter()
        .flatten()
        .map(cpol_server::lookup::Dropped::stage)
        .max()
    {
        None => "No replica has reported anything".to_owned(),
        Some(Stage::RoutingFloorScore) => {
            format!(
                "The top score is below the floor of {}",
                policy.routing_floor_score
            )
        }
        Some(Stage::MinimumMatchedTokens) => {
            format!(
                "No replica matches {}",
                counted(policy.minimum_matched_tokens, "token")
            )
        }
        Some(Stage::Freshness) => {
            format!(
                "Every entry for the start of this prompt is past the TTL of {}",
                policy.ttl
            )
        }
        Some(Stage::Match) => "The index lists no replica for the start of this prompt".to_owned(),
        Some(_) => "No replica serves this tenant, model and scheme".to_owned(),
    }
}
