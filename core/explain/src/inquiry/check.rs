//! What a stage found, in words.

use cpol_server::lookup::{Check, InputFault, MAX_TOKEN_IDS, NoPick, Pick, ReasonCode};
use cpol_server::message::TextFault;
use cpol_server::message::{Keys, PROBE_TENANT};
use cpol_syntax::words::{counted, grouped, quoted, rounded};

use super::Inquiry;

pub(super) fn required_keys(keys: Keys<'_>) -> [(&'static str, &str); 3] {
    [
        ("tenantId", keys.tenant),
        ("modelId", keys.model),
        ("hashScheme", keys.scheme),
    ]
}

pub(super) fn describe(inquiry: &Inquiry, check: Check) -> String {
    let (keys, policy) = (
        inquiry.request.keys,
        inquiry.server.policy(inquiry.request.keys.tenant),
    );
    match check {
        Check::ReservedTenant => {
            let is = if keys.tenant == PROBE_TENANT {
                "is"
            } else {
                "is not"
            };
            format!(
                "the tenant {} {is} the server's own probe",
                quoted(keys.tenant)
            )
        }
        Check::Deadline(None) => "the caller gave no deadline".to_owned(),
        Check::Deadline(Some(left)) => format!("the caller's deadline had {left} left on arrival"),
        Check::RequireChain { has_chain } => match (policy.require_chain, has_chain) {
            (false, _) => "the policy does not require a chain",
            (true, true) => "the policy requires a chain, and the request has one",
            (true, false) => {
                "the policy requires block hashes with their counts, and the \
                 request lacks them; token ids do not count"
            }
        }
        .to_owned(),
        Check::Input(fault) => describe_input(fault),
        Check::MinimumPrefixTokens { tokens, gate } => {
            let gate = if gate > 0 {
                format!("the gate is {}", grouped(gate))
            } else {
                "there is no gate".to_owned()
            };
            format!("the request has {}; {gate}", counted(tokens, "token"))
        }
        Check::Timeout {
            latency,
            limit,
            deadline,
        } => {
            let limit = limit.map_or("the policy sets no limit".to_owned(), |limit| {
                format!("the policy's limit is {limit}")
            });
            let deadline = deadline.map(|deadline| format!(", and the caller's is {deadline}"));
            format!(
                "the index takes {latency}; {limit}{}",
                deadline.unwrap_or_default()
            )
        }
        Check::Keys | Check::Runs { .. } => {
            match required_keys(keys).iter().find(|(_, key)| key.is_empty()) {
                Some((name, _)) => format!("the request's `{name}` is empty"),
                None => "the request names a tenant, a model and a scheme".to_owned(),
            }
        }
        Check::MinimumMatchedTokens { floor: ..=0 } => "the floor is off".to_owned(),
        Check::MinimumMatchedTokens { floor } => format!(
            "keeps a replica that matches {} or more",
            counted(floor, "token")
        ),
        Check::RoutingFloorScore { top, floor } => {
            let floor = if floor > 0.0 {
                floor.to_string()
            } else {
                "off".to_owned()
            };
            format!("the top score is {}; the floor is {floor}", rounded(top))
        }
        Check::TenantHot { is_chain, warm } => match (is_chain, policy.tenant_hot) {
            (true, _) => "never answers a chain or token request".to_owned(),
            (_, false) => "`enableTenantHot` is false".to_owned(),
            _ => format!(
                "{} with a recent hit rate of {} or more",
                counted(warm, "replica"),
                inquiry.server.settings.tenant_hot_min_hit_rate
            ),
        },
        Check::Diagnose(code) => describe_diagnosis(inquiry, code),
        Check::Affinity(pick) => describe_pick(inquiry, pick),
    }
}

fn describe_diagnosis(inquiry: &Inquiry, code: Option<ReasonCode>) -> String {
    let keys = inquiry.request.keys;
    match code {
        Some(ReasonCode::UnknownTenant) => format!(
            "the index has no entry for the tenant {}",
            quoted(keys.tenant)
        ),
        Some(ReasonCode::UnknownModel) => format!(
            "the tenant has no entry for the model {}",
            quoted(keys.model)
        ),
        Some(_) => format!(
            "the model has no entry under the scheme {}",
            quoted(keys.scheme)
        ),
        None if inquiry.server.index.totals().entries == 0 => {
            "the index is empty, so no key is to blame".to_owned()
        }
        None => "the tenant, model and scheme are all known".to_owned(),
    }
}

fn describe_pick(inquiry: &Inquiry, pick: Result<Pick, NoPick>) -> String {
    match pick {
        Ok(Pick {
            digest,
            serving,
            position,
            replica,
        }) => {
            let name = quoted(inquiry.server.index.replica_name(replica));
            format!("0x{digest:016x} mod {serving} = {position}, which is {name}")
        }
        Err(NoPick::Disabled) => "affinityRouting is Disabled".to_owned(),
        Err(NoPick::UnequalArrays) => "the request's chain arrays differ in length".to_owned(),
        Err(NoPick::NoHash) => "the request has no hash to pick by".to_owned(),
        Err(NoPick::NobodyServes) => "no replica serves this scope".to_owned(),
    }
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
            format!(
                "the request has {}, less than a block of {block_size}",
                counted(tokens, "token")
            )
        }
        Some(InputFault::Text(fault)) => {
            let clause = match fault {
                TextFault::NoTokenizer => "the stock server has no tokenizer",
                TextFault::TooLong => "it is over the limit of 2^20 bytes",
                TextFault::Template => "the chat template is missing or refuses it",
            };
            format!("the request has only text, and {clause}")
        }
        Some(InputFault::ChainPutAside) => {
            "the request has only a chain, and chain matching is disabled".to_owned()
        }
    }
}
