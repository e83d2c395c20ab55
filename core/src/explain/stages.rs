//! Every stage in order, with its state and the values that it compared.

use super::{Case, Record};
use crate::clock::Duration;
use crate::lookup::{Check, InputFault, MAX_TOKEN_IDS, ReasonCode, Stage, State};
use crate::manifest::PROBE_TENANT;
use crate::report::{Compared, Phase, StageResult};
use crate::words::{counted, grouped, quoted, rounded};

pub(super) struct Described {
    pub detail: String,
    values: Vec<(&'static str, Compared)>,
}

pub(super) fn describe(case: &Case, record: &Record) -> Vec<StageResult> {
    let policy = case.server.policy(case.request.keys.tenant);
    let mut gates = vec![
        (Stage::ReservedTenant, "reservedTenant"),
        (Stage::Timeout, "deadline"),
        (Stage::RequireChain, "requireChain"),
        (Stage::Input, "input"),
        (Stage::Timeout, "timeout"),
        (Stage::Scope, "keys"),
    ];
    gates.insert(if policy.affinity { 5 } else { 4 }, (Stage::MinimumPrefixTokens, "minimumPrefixTokens"));
    let from_check = |id: Stage, phase, label: &str, check: Option<&(Check, State)>| {
        let not_reached = || Described { detail: "not reached".to_owned(), values: Vec::new() };
        let Described { detail, values } =
            check.map_or_else(not_reached, |(check, _)| describe_check(case, *check));
        StageResult {
            id,
            phase,
            label: label.to_owned(),
            state: check.map_or(State::NotReached, |(_, state)| *state),
            detail,
            values,
        }
    };
    // The gates report in order until one stops the request.
    let mut stages: Vec<StageResult> = gates
        .iter()
        .enumerate()
        .map(|(at, (id, label))| from_check(*id, Phase::Request, label, record.checks.get(at)))
        .collect();

    let mut left = record.candidates.len();
    let ttl = ("ttl", Compared::Text(policy.ttl.to_string()));
    let filters = [
        (
            Stage::Scope,
            "serves this tenant, model and scheme",
            ("serving", count(record.serving().unwrap_or(0))),
        ),
        (Stage::Match, "holds the start of the prompt", ("blocks", count(record.hashes.len()))),
        (Stage::Freshness, "reported it within the TTL", ttl),
    ];
    for (id, test, value) in filters {
        let mut stage = from_check(id, Phase::Replica, id.as_str(), None);
        if record.gate.is_none() && (left > 0 || id == Stage::Scope) {
            let dropped =
                record.candidates.iter().filter(|replica| record.dropped_at(**replica) == Some(id)).count();
            stage.state = if dropped > 0 { State::Fired } else { State::Passed };
            stage.detail =
                format!("keeps a replica that {test}: {} of {}", grouped(left - dropped), grouped(left));
            stage.values = vec![value, ("dropped", count(dropped))];
            left -= dropped;
        }
        stages.push(stage);
    }

    let floor = |name: &str, floor: String| {
        if floor == "0" { format!("{name}: off") } else { format!("{name} ≥ {floor}") }
    };
    let later = [
        (
            Stage::MinimumMatchedTokens,
            Phase::Replica,
            floor("matched", grouped(policy.minimum_matched_tokens)),
        ),
        (Stage::RoutingFloorScore, Phase::Response, floor("top", policy.routing_floor_score.to_string())),
        (Stage::TenantHot, Phase::Fallback, Stage::TenantHot.to_string()),
        (Stage::Diagnose, Phase::Fallback, Stage::Diagnose.to_string()),
        (Stage::Affinity, Phase::Fallback, Stage::Affinity.to_string()),
    ];
    stages.extend(later.map(|(id, phase, label)| {
        from_check(id, phase, &label, record.checks.iter().find(|(check, _)| check.stage() == id))
    }));
    stages
}

fn count(number: usize) -> Compared {
    Compared::Int(number as i64)
}

pub(super) fn describe_check(case: &Case, check: Check) -> Described {
    let (keys, policy) = (case.request.keys, case.server.policy(case.request.keys.tenant));
    let text = |text: &str| Compared::Text(text.to_owned());
    let durations = |named: &[(&'static str, Option<Duration>)]| -> Vec<_> {
        named
            .iter()
            .filter_map(|(name, duration)| Some((*name, Compared::Text((*duration)?.to_string()))))
            .collect()
    };
    let (detail, values) = match check {
        Check::ReservedTenant => {
            let is = if keys.tenant == PROBE_TENANT { "is" } else { "is not" };
            (format!("the tenant {} {is} the server's own probe", quoted(keys.tenant)), vec![("tenantId", text(keys.tenant))])
        }
        Check::Deadline(deadline) => (
            deadline.map_or("the caller gave no deadline".to_owned(), |left| format!("the caller's deadline had {left} left on arrival")),
            durations(&[("deadline", deadline)]),
        ),
        Check::RequireChain { has_chain } => (
            match (policy.require_chain, has_chain) {
                (false, _) => "the policy does not require a chain",
                (true, true) => "the policy requires a chain, and the request has one",
                (true, false) => "the policy requires block hashes with their counts, and the request lacks them; token ids do not count",
            }
            .to_owned(),
            vec![("requireChain", Compared::Bool(policy.require_chain)), ("hasChain", Compared::Bool(has_chain))],
        ),
        Check::Input(fault) => (describe_input(fault), vec![("enableChainMatching", Compared::Bool(policy.chain_matching))]),
        Check::MinimumPrefixTokens { tokens, gate } => (
            format!("the request has {}; {}", counted(tokens, "token"), if gate > 0 { format!("the gate is {}", grouped(gate)) } else { "there is no gate".to_owned() }),
            vec![("tokens", Compared::Int(tokens.into())), ("minimumPrefixTokens", Compared::Int(gate.into()))],
        ),
        Check::Timeout { latency, limit, deadline } => {
            let limit_text = limit.map_or("the policy sets no limit".to_owned(), |limit| format!("the policy's limit is {limit}"));
            let deadline_text = deadline.map(|deadline| format!(", and the caller's is {deadline}")).unwrap_or_default();
            let values = durations(&[("latency", Some(latency)), ("limit", limit), ("deadline", deadline)]);
            (format!("the index takes {latency}; {limit_text}{deadline_text}"), values)
        }
        Check::Keys | Check::Runs { .. } => {
            let named = [("tenantId", keys.tenant), ("modelId", keys.model), ("hashScheme", keys.scheme)];
            let empty = named.iter().find(|(_, key)| key.is_empty());
            let detail = empty.map_or("the request names a tenant, a model and a scheme".to_owned(), |(name, _)| format!("the request's `{name}` is empty"));
            (detail, named.map(|(name, key)| (name, text(key))).to_vec())
        }
        Check::MinimumMatchedTokens { floor } => (
            if floor > 0 { format!("keeps a replica that matches {} or more", counted(floor, "token")) } else { "the floor is off".to_owned() },
            vec![("minimumMatchedTokens", Compared::Int(floor.into()))],
        ),
        Check::RoutingFloorScore { top, floor } => (
            format!("the top score is {}; the floor is {}", rounded(top), if floor > 0.0 { floor.to_string() } else { "off".to_owned() }),
            vec![("topScore", Compared::score(top)), ("routingFloorScore", Compared::score(floor))],
        ),
        Check::TenantHot { is_chain, warm } => (
            match (is_chain, policy.tenant_hot) {
                (true, _) => "never answers a chain or token request".to_owned(),
                (_, false) => "`enableTenantHot` is false".to_owned(),
                _ => format!("{} with a recent hit rate of {} or more", counted(warm, "replica"), case.server.settings.tenant_hot_min_hit_rate),
            },
            vec![("isChain", Compared::Bool(is_chain)), ("warm", count(warm))],
        ),
        Check::Diagnose(code) => (
            match code {
                Some(ReasonCode::UnknownTenant) => format!("the index has no entry for the tenant {}", quoted(keys.tenant)),
                Some(ReasonCode::UnknownModel) => format!("the tenant has no entry for the model {}", quoted(keys.model)),
                Some(_) => format!("the model has no entry under the scheme {}", quoted(keys.scheme)),
                None if case.server.index.totals().entries == 0 => "the index is empty, so no key is to blame".to_owned(),
                None => "the tenant, model and scheme are all known".to_owned(),
            },
            vec![("entries", Compared::Int(case.server.index.totals().entries as i64))],
        ),
        Check::Affinity(Err(lack)) => (lack.to_owned(), Vec::new()),
        Check::Affinity(Ok(pick)) => (
            format!("0x{:016x} mod {} = {}, which is {}", pick.digest, pick.serving, pick.position, quoted(case.server.index.replica_name(pick.replica))),
            vec![("serving", count(pick.serving)), ("position", count(pick.position))],
        ),
    };
    Described { detail, values }
}

fn describe_input(fault: Option<InputFault>) -> String {
    match fault {
        None => "the request resolves to a prefix".to_owned(),
        Some(InputFault::UnequalArrays { hashes, counts }) => {
            format!("the request has {hashes} `blockHashes` but {counts} `blockTokenCounts`")
        }
        Some(InputFault::TooManyTokens(tokens)) => format!(
            "the request has {}; the server takes {}",
            counted(tokens, "token"),
            grouped(MAX_TOKEN_IDS)
        ),
        Some(InputFault::LessThanABlock { tokens, block_size }) => {
            format!("the request has {}, less than a block of {block_size}", counted(tokens, "token"))
        }
        Some(InputFault::NoTokenizer) => {
            "the request has only text, and the server has no tokenizer".to_owned()
        }
        Some(InputFault::ChainPutAside) => {
            "the request has only a chain, and chain matching is disabled".to_owned()
        }
    }
}
