//! What a text's keys say of it.

use super::keys::{Key, Keys};
use super::kind::FileKind;

/// Where logs keep a body. Their reader knows more places, for that and for a time.
const BODY_KEYS: [&str; 3] = ["body", "request", "request_body"];
/// A column of each CSV trace that is refused with a reason, and whose that is.
pub const CSV_COLUMNS: [(&str, &str); 2] = [
    ("ContextTokens", "Azure's inference"),
    ("Request tokens", "BurstGPT's"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Version,
    Kind,
    OurVersion,
    Metadata,
    Spec,
    Steps,
    Lookup,
    /// Any other key at the top.
    Other,
    MatchedPods,
    Snapshot,
    TraceRow,
    OtherDataSet,
    Request,
    Wrapper,
    InnerRequest,
    Time,
    Tokenizer,
    TokenizerConfig,
    ModelConfig,
    Message,
}

fn sign_of(key: &Key) -> Option<Sign> {
    let is_near_top = key.depth <= 1;
    let is_of_row = is_near_top && key.is_quoted;
    let is_named = |name: &str| is_near_top && key.name.eq_ignore_ascii_case(name);
    let is_our_group = |group| key.value.starts_with(group);
    Some(match key.name {
        _ if is_near_top
            && ["inferencecache.io/v", "cpol/v"]
                .into_iter()
                .any(is_our_group) =>
        {
            Sign::OurVersion
        }
        _ if is_named("apiVersion") => Sign::Version,
        _ if is_named("kind") => Sign::Kind,
        "lookup" => Sign::Lookup,
        "matchedEnginePods" => Sign::MatchedPods,
        "totalPrefixes" | "prefixCount" | "exitCode" | "resultType" if key.is_quoted => {
            Sign::Snapshot
        }
        "metadata" if key.is_outer => Sign::Metadata,
        "spec" if key.is_outer => Sign::Spec,
        "steps" if key.is_outer => Sign::Steps,
        "replicaId" | "replica_id" | "tenantId" | "reasonCode" if key.is_outer => Sign::Message,
        "messages" if key.is_quoted && !is_near_top => Sign::InnerRequest,
        _ if !is_of_row => return key.is_outer.then_some(Sign::Other),
        "replicas" | "errorType" => Sign::Snapshot,
        "hash_ids" => Sign::TraceRow,
        "input_length" | "output_length" | "conversations" | "hash_id_scope" => Sign::OtherDataSet,
        "messages" | "prompt" | "input" => Sign::Request,
        name if BODY_KEYS.contains(&name) => Sign::Wrapper,
        "timestamp" | "time" | "ts" | "created" | "created_at" | "startTime" | "@timestamp"
        | "start_time" | "started_at" | "request_created_at" => Sign::Time,
        "tenant_id" => Sign::Message,
        "added_tokens" | "normalizer" | "pre_tokenizer" | "decoder" => Sign::Tokenizer,
        "added_tokens_decoder"
        | "tokenizer_class"
        | "model_max_length"
        | "chat_template"
        | "bos_token"
        | "eos_token" => Sign::TokenizerConfig,
        "model_type" | "architectures" => Sign::ModelConfig,
        _ => Sign::Other,
    })
}

/// A kind of object that cpol reads or diagnoses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declared {
    Policy,
    Tenant,
    Backend,
    Index,
    ScenarioOrReplay,
}

fn declared_by(key: &Key) -> Option<Declared> {
    let value = key.name.eq_ignore_ascii_case("kind").then_some(key.value)?;
    let names = [
        ("CachePolicy", Declared::Policy),
        ("CacheTenant", Declared::Tenant),
        ("CacheBackend", Declared::Backend),
        ("CacheIndex", Declared::Index),
        ("Scenario", Declared::ScenarioOrReplay),
        ("Replay", Declared::ScenarioOrReplay),
    ];
    let value = value.strip_suffix("List").unwrap_or(value);
    let found = names
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(value));
    found.map(|(_, declared)| *declared)
}

/// The kinds of the objects in a text, wherever they are in it.
pub fn declared(text: &str) -> Vec<Declared> {
    Keys::of(text).filter_map(|key| declared_by(&key)).collect()
}

#[derive(Default)]
pub(super) struct Signs {
    seen: Vec<Sign>,
    declared: Vec<Declared>,
    /// A log's row may have a `kind` too, but in quotes; and a kustomization, but further in.
    is_declared_in_yaml: bool,
    /// The rows that are or wrap a request.
    request_rows: Vec<u32>,
    /// Whether a second JSON object follows the first.
    has_rows: bool,
    is_cut_short: bool,
}

impl Signs {
    pub(super) fn of(text: &str) -> Self {
        let (mut signs, mut keys) = (Self::default(), Keys::of(text));
        for key in &mut keys {
            let (sign, declared) = (sign_of(&key), declared_by(&key));
            signs.seen.extend(sign.filter(|it| !signs.has(*it)));
            signs.declared.extend(declared);
            signs.is_declared_in_yaml |= declared.is_some() && key.is_outer && !key.is_quoted;
            signs.has_rows |= key.row > 1 && key.depth == 1 && key.is_quoted;
            if matches!(sign, Some(Sign::Request | Sign::Wrapper)) {
                signs.request_rows.push(key.row);
            }
        }
        signs.request_rows.dedup();
        signs.is_cut_short = keys.depth > 0;
        signs
    }

    fn has(&self, sign: Sign) -> bool {
        self.seen.contains(&sign)
    }

    /// If it has objects with a header, or with half of one of ours.
    pub(super) fn of_objects(&self) -> Option<FileKind> {
        let has = |declared| self.declared.contains(&declared);
        let is_ours = self.has(Sign::OurVersion) || self.is_declared_in_yaml;
        // A chart renders a CacheBackend beside its policy, but only a cluster gives it a status.
        let is_exported = has(Declared::Index)
            || (has(Declared::Backend) && (self.has(Sign::MatchedPods) || !has(Declared::Policy)));
        if !(is_ours || (self.has(Sign::Version) && self.has(Sign::Kind))) {
            None
        } else if is_exported && !has(Declared::ScenarioOrReplay) {
            Some(FileKind::ClusterObjects)
        } else if is_ours || !self.declared.is_empty() {
            Some(FileKind::Manifest)
        } else {
            Some(FileKind::OtherObjects)
        }
    }

    pub(super) fn has_scenario_or_replay(&self) -> bool {
        self.declared.contains(&Declared::ScenarioOrReplay)
    }

    /// If it has rows of traffic.
    pub(super) fn of_rows(&self) -> Option<FileKind> {
        // The time may follow a long body.
        let may_have_time = self.has(Sign::Time) || (self.has(Sign::Wrapper) && self.is_cut_short);
        match self.request_rows.len() {
            _ if self.has(Sign::TraceRow) => Some(FileKind::Trace),
            0 => self.has(Sign::OtherDataSet).then_some(FileKind::Trace),
            1 | 2 if !may_have_time => Some(FileKind::Requests),
            _ => Some(FileKind::Log),
        }
    }

    /// What is left to go by, the surest first.
    pub(super) fn of_the_rest(&self) -> Option<FileKind> {
        let is_headless = (self.has(Sign::Spec)
            && (self.has(Sign::Metadata) || !self.has(Sign::Other)))
            || (self.has(Sign::Steps) && self.has(Sign::Lookup));
        let kinds = [
            (Sign::ModelConfig, FileKind::ModelConfig),
            (Sign::Tokenizer, FileKind::Tokenizer),
            (Sign::TokenizerConfig, FileKind::TokenizerConfig),
            (Sign::InnerRequest, FileKind::Log),
            (Sign::Snapshot, FileKind::Export),
            (Sign::Message, FileKind::Message),
            // A log's first requests may come after all that was read.
            (Sign::Time, FileKind::Log),
        ];
        let found = kinds.into_iter().find(|(sign, _)| self.has(*sign));
        (is_headless.then_some(FileKind::Manifest))
            .or(found.map(|(_, kind)| kind))
            .or(self.has_rows.then_some(FileKind::Log))
    }
}
