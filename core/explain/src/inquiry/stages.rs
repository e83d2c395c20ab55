//! Every stage in order, with its state and the values that it compared.

use cpol_base::clock::Duration;
use cpol_server::lookup::{Check, Stage, State};
use cpol_syntax::words::grouped;

use super::check::{self, required_keys};
use super::{Inquiry, Record};
use crate::report::{Compared, Phase, StageResult};

pub(super) fn describe(inquiry: &Inquiry, record: &Record) -> Vec<StageResult> {
    let policy = inquiry.server.policy(inquiry.request.keys.tenant);
    let mut gates = vec![
        (Stage::ReservedTenant, "reservedTenant"),
        (Stage::Timeout, "deadline"),
        (Stage::RequireChain, "requireChain"),
        (Stage::Input, "input"),
        (Stage::Timeout, "timeout"),
        (Stage::Scope, "keys"),
    ];
    gates.insert(
        if policy.affinity { 5 } else { 4 },
        (Stage::MinimumPrefixTokens, "minimumPrefixTokens"),
    );
    // The gates report in order until one stops the request.
    let mut stages: Vec<StageResult> = gates
        .iter()
        .enumerate()
        .map(|(at, (id, label))| result(inquiry, *id, Phase::Request, label, record.checks.get(at)))
        .collect();

    stages.extend(filters(inquiry, record));

    let floor = |name: &str, floor: String| {
        if floor == "0" {
            format!("{name}: off")
        } else {
            format!("{name} ≥ {floor}")
        }
    };
    let later = [
        (
            Stage::MinimumMatchedTokens,
            Phase::Replica,
            floor("matched", grouped(policy.minimum_matched_tokens)),
        ),
        (
            Stage::RoutingFloorScore,
            Phase::Response,
            floor("top", policy.routing_floor_score.to_string()),
        ),
        (
            Stage::TenantHot,
            Phase::Fallback,
            Stage::TenantHot.to_string(),
        ),
        (
            Stage::Diagnose,
            Phase::Fallback,
            Stage::Diagnose.to_string(),
        ),
        (
            Stage::Affinity,
            Phase::Fallback,
            Stage::Affinity.to_string(),
        ),
    ];
    stages.extend(later.map(|(id, phase, label)| {
        result(
            inquiry,
            id,
            phase,
            &label,
            record.checks.iter().find(|(check, _)| check.stage() == id),
        )
    }));
    stages.shrink_to_fit();
    stages
}

/// `check` is `None` for a stage that was not reached.
fn result(
    inquiry: &Inquiry,
    id: Stage,
    phase: Phase,
    label: &str,
    check: Option<&(Check, State)>,
) -> StageResult {
    let (detail, values) = match check {
        Some((check, _)) => (check::describe(inquiry, *check), values(inquiry, *check)),
        None => ("not reached".to_owned(), Vec::new()),
    };
    StageResult {
        id,
        phase,
        label: label.to_owned(),
        state: check.map_or(State::NotReached, |(_, state)| *state),
        detail,
        values,
    }
}

/// The three replica stages that one check stands for.
fn filters(inquiry: &Inquiry, record: &Record) -> Vec<StageResult> {
    let (policy, mut stages) = (
        inquiry.server.policy(inquiry.request.keys.tenant),
        Vec::new(),
    );
    let mut left = record.candidates.len();
    let ttl = ("ttl", Compared::Text(policy.ttl.to_string()));
    let filters = [
        (
            Stage::Scope,
            "serves this tenant, model and scheme",
            ("serving", count(record.serving().unwrap_or(0))),
        ),
        (
            Stage::Match,
            "holds the start of the prompt",
            ("blocks", count(record.hashes.len())),
        ),
        (Stage::Freshness, "reported it within the TTL", ttl),
    ];
    for (id, test, value) in filters {
        let mut stage = result(inquiry, id, Phase::Replica, id.as_str(), None);
        if record.gate.is_none() && (left > 0 || id == Stage::Scope) {
            let dropped = record
                .candidates
                .iter()
                .filter(|replica| record.dropped_at(**replica) == Some(id))
                .count();
            stage.state = if dropped > 0 {
                State::Fired
            } else {
                State::Passed
            };
            stage.detail = format!(
                "keeps a replica that {test}: {} of {}",
                grouped(left - dropped),
                grouped(left)
            );
            stage.values = vec![value, ("dropped", count(dropped))];
            left -= dropped;
        }
        stages.push(stage);
    }

    stages
}

fn count(number: usize) -> Compared {
    Compared::Int(number as i64)
}

fn values(inquiry: &Inquiry, check: Check) -> Vec<(&'static str, Compared)> {
    let (keys, policy) = (
        inquiry.request.keys,
        inquiry.server.policy(inquiry.request.keys.tenant),
    );
    let text = |text: &str| Compared::Text(text.to_owned());
    let durations = |named: &[(&'static str, Option<Duration>)]| -> Vec<_> {
        named
            .iter()
            .filter_map(|(name, duration)| Some((*name, Compared::Text((*duration)?.to_string()))))
            .collect()
    };
    match check {
        Check::ReservedTenant => vec![("tenantId", text(keys.tenant))],
        Check::Deadline(deadline) => durations(&[("deadline", deadline)]),
        Check::RequireChain { has_chain } => vec![
            ("requireChain", Compared::Bool(policy.require_chain)),
            ("hasChain", Compared::Bool(has_chain)),
        ],
        Check::Input(_) => vec![("enableChainMatching", Compared::Bool(policy.chain_matching))],
        Check::MinimumPrefixTokens { tokens, gate } => vec![
            ("tokens", Compared::Int(tokens.into())),
            ("minimumPrefixTokens", Compared::Int(gate.into())),
        ],
        Check::Timeout {
            latency,
            limit,
            deadline,
        } => durations(&[
            ("latency", Some(latency)),
            ("limit", limit),
            ("deadline", deadline),
        ]),
        Check::Keys | Check::Runs { .. } => required_keys(keys)
            .map(|(name, key)| (name, text(key)))
            .to_vec(),
        Check::MinimumMatchedTokens { floor } => {
            vec![("minimumMatchedTokens", Compared::Int(floor.into()))]
        }
        Check::RoutingFloorScore { top, floor } => vec![
            ("topScore", Compared::score(top)),
            ("routingFloorScore", Compared::score(floor)),
        ],
        Check::TenantHot { is_chain, warm } => {
            vec![("isChain", Compared::Bool(is_chain)), ("warm", count(warm))]
        }
        Check::Diagnose(_) => vec![(
            "entries",
            Compared::Int(inquiry.server.index.totals().entries as i64),
        )],
        Check::Affinity(Err(_)) => Vec::new(),
        Check::Affinity(Ok(pick)) => vec![
            ("serving", count(pick.serving)),
            ("position", count(pick.position)),
        ],
    }
}
