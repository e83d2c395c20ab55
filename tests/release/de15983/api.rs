//! A program written against the release. Most of it is checked by compiling.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hash;

use cpol_core::report::{
    AffinityPick, Analysis, BlockState, BlockStretch, Candidate, Checked, Compared, Diff,
    Evaluation, Evictions, Fate, Field, FieldChange, Form, IndexTotals, Kind, Lookup, LookupChange,
    MatchedRun, MissCause, Period, Phase, PolicyRef, Remedy, Replayed, ReplicaChange, ReplicaScore,
    RequestFacts, Resolved, ResolvedPolicy, ResolvedQuota, ResolvedValue, Response, ScoreFactors,
    Segment, Sizing, StageResult, State, Stored, StoredObject, Summary, SweepPoint, Swept, Tested,
    Tier, Value, ValueSource,
};
use cpol_core::{Code, Diagnostic, ReasonCode, Severity, Source, Stage, Trace, TraceReader};

use crate::shapes::{is_data, is_name, is_plain, names, structs};

const _: fn() = || {
    structs! {
        Diagnostic {
            severity: Severity, code: Code, path: String, message: String, help: String,
            file: String, line: u32, column: u32, end_line: u32, end_column: u32,
        }
        Checked { ok: bool, diagnostics: Vec<Diagnostic>, objects: Vec<StoredObject> }
        Resolved {
            ok: bool, diagnostics: Vec<Diagnostic>, policies: Vec<ResolvedPolicy>,
            quotas: Vec<ResolvedQuota>,
        }
        Evaluation {
            ok: bool, diagnostics: Vec<Diagnostic>, objects: Vec<StoredObject>,
            policies: Vec<ResolvedPolicy>, quotas: Vec<ResolvedQuota>, lookups: Vec<Lookup>,
            index: IndexTotals,
        }
        Tested { ok: bool, diagnostics: Vec<Diagnostic>, passed: usize, failed: usize }
        StoredObject { kind: Kind, namespace: String, name: String, spec: Stored }
        ResolvedPolicy {
            namespace: String, name: String, values: Vec<ResolvedValue>, shadowed: Vec<String>,
        }
        ResolvedValue { field: Field, value: Option<Value>, source: ValueSource }
        ResolvedQuota {
            tenant_id: String, max_index_entries: Value, namespace: String, name: String,
            shadowed: Vec<String>,
        }
        PolicyRef { namespace: String, name: String, step: Option<usize>, exists: bool }
        Evictions { ttl: u64, cap: u64, quota: u64 }
        IndexTotals { entries: u64, prefixes: u64, evictions: Evictions }
        Lookup {
            step: usize, at: String, summary: String, request: RequestFacts,
            policy: Option<PolicyRef>, response: Response, stages: Vec<StageResult>,
            candidates: Vec<Candidate>, affinity: Option<AffinityPick>,
        }
        RequestFacts {
            tenant_id: String, model_id: String, hash_scheme: String, adapter_id: String,
            form: Form, tokens: i32, blocks: usize, segments: Vec<Segment>,
        }
        Segment { name: String, tokens: u32 }
        Response { reason_code: ReasonCode, adapter_id: String, replica_scores: Vec<ReplicaScore> }
        ReplicaScore {
            replica_id: String, score: f32, matched_tokens: i32, estimated_cache_hit_prob: f32,
            tier: Tier,
        }
        StageResult {
            id: Stage, phase: Phase, label: String, state: State, detail: String,
            values: Vec<(&'static str, Compared)>,
        }
        Candidate {
            replica_id: String, dropped_at: Option<Stage>, brief: String, why: String,
            cause: Option<MissCause>, run: Option<MatchedRun>, factors: Option<ScoreFactors>,
            strip: Vec<BlockStretch>, remedy: Option<Remedy>,
        }
        MatchedRun {
            blocks: usize, matched_tokens: i32, age: String, tier: Tier, score: f32, pressure: f32,
            matching: usize, serving: usize,
        }
        ScoreFactors {
            matched_tokens: i32, freshness: f32, pressure_factor: f32, slo_bias: f32,
            distinguishing: f32,
        }
        BlockStretch { state: BlockState, blocks: usize }
        Remedy {
            text: String, field: Option<String>, value: Option<Value>, policy: Option<PolicyRef>,
        }
        AffinityPick { digest: String, serving: usize, position: usize, replica_id: String }
        Diff {
            ok: bool, diagnostics: Vec<Diagnostic>, fields: Vec<FieldChange>, compared: usize,
            lookups: Vec<LookupChange>,
        }
        FieldChange { namespace: String, field: Field, old: Option<Value>, new: Option<Value> }
        LookupChange {
            lookup: usize, step: usize, old: Response, new: Response, replicas: Vec<ReplicaChange>,
        }
        ReplicaChange { replica_id: String, old: Fate, new: Fate }
        Fate { dropped_at: Option<Stage>, score: f32 }
        Replayed {
            ok: bool, diagnostics: Vec<Diagnostic>, summary: Option<Summary>,
            analysis: Option<Analysis>,
        }
        Summary {
            requests: u64, input_tokens: u64, reused_tokens: u64,
            reason_codes: BTreeMap<String, u64>, requests_by_replica: BTreeMap<String, u64>,
            peak_entries: u64, index: IndexTotals,
        }
        Analysis {
            round_robin_reused_tokens: u64, ideal_reused_tokens: u64, imbalance: f64,
            best_replica_lost_at: BTreeMap<String, u64>, timeline: Vec<Period>, sizing: Sizing,
        }
        Period {
            end_seconds: f64, requests: u64, input_tokens: u64, reused_tokens: u64,
            round_robin_reused_tokens: u64, ideal_reused_tokens: u64,
            reason_codes: BTreeMap<String, u64>, entries: u64, evictions: Evictions,
            telling_request: Option<usize>,
        }
        Sizing { heap_mib: u64, pod_mib: u64, max_entries: u64, cap_reached_seconds: Option<f64> }
        Swept {
            ok: bool, diagnostics: Vec<Diagnostic>, field: Option<Field>, points: Vec<SweepPoint>,
        }
        SweepPoint { value: Value, reuse: f64, imbalance: f64, peak_entries: u64 }
    }
};

const _: fn() = || {
    fn is_key<T: Eq + Hash>() {}
    fn is_count<T: Copy + Default + Eq>() {}
    fn is_input<T: Clone + Debug + Default>() {}
    fn is_eq<T: Eq>() {}

    let _ = (
        is_plain::<Source>,
        is_plain::<Trace>,
        is_plain::<TraceReader>,
    );
    let _ = (is_plain::<Value>, is_plain::<Stored>, is_plain::<Compared>);
    let _ = (is_data::<Value>, is_data::<Stored>, is_data::<Compared>);
    let _ = (is_key::<Value>, is_key::<PolicyRef>, is_eq::<Source>);
    let _ = (is_count::<Evictions>, is_count::<IndexTotals>);
    let _ = (is_input::<Source>, is_input::<Trace>, is_input::<Period>);
    let _ = (
        Compared::Bool(true),
        Compared::Int(1_i64),
        Compared::Float(1_f64),
    );
    let _ = Compared::Text(String::new());

    // These enums are exhaustive, so a new variant would break a program that matches on them.
    let _ = |(Severity::Error | Severity::Warning | Severity::Note)| ();
    let _ = |(Tier::T1 | Tier::T2 | Tier::T3 | Tier::Unspecified)| ();
    let _ = |(State::Passed | State::Fired | State::Off | State::NotReached)| ();
    let _ = |(Phase::Request | Phase::Replica | Phase::Response | Phase::Fallback)| ();
    let _ = |(Value::Bool(_) | Value::Int(_) | Value::Text(_))| ();
    let _ = |(Stored::Value(_) | Stored::Map(_))| ();
};

#[test]
fn the_names_of_inputs_and_diagnostics_stay() {
    names! {
        Severity { Error = "error", Warning = "warning", Note = "note" }
        Code {
            Syntax = "syntax", Encoding = "encoding", Limit = "limit", TabIndent = "tab-indent",
            NoBreakSpace = "no-break-space", SmartQuotes = "smart-quotes",
            MarkdownFence = "markdown-fence", HelmTemplate = "helm-template",
            LostIndentation = "lost-indentation", NothingUsable = "nothing-usable",
            NotAnObject = "not-an-object", WrongKind = "wrong-kind",
            WrongApiVersion = "wrong-api-version", SkippedKind = "skipped-kind",
            RepeatedKind = "repeated-kind", UnknownField = "unknown-field",
            MissingField = "missing-field", WrongType = "wrong-type", NeedsQuotes = "needs-quotes",
            InvalidValue = "invalid-value", InvalidDuration = "invalid-duration",
            InvalidName = "invalid-name", OutOfRange = "out-of-range", Conflict = "conflict",
            SecondPolicy = "second-policy", RepeatedTenantId = "repeated-tenant-id",
            RepeatedReplica = "repeated-replica", UnknownSegment = "unknown-segment",
            RepeatedKey = "repeated-key", MissingSeparator = "missing-separator",
            RepeatedObject = "repeated-object", OctalNumber = "octal-number",
            StatusIgnored = "status-ignored", UnboundedTimeout = "unbounded-timeout",
            UnreachableTenantHot = "unreachable-tenant-hot", FloorIsNoMargin = "floor-is-no-margin",
            ShortTtl = "short-ttl", ZeroQuota = "zero-quota", ShadowedQuota = "shadowed-quota",
            UnusedPolicy = "unused-policy", MixedEviction = "mixed-eviction",
            BlockSizeMismatch = "block-size-mismatch", ShortPrompt = "short-prompt",
            AbsentObject = "absent-object", ChainMatchingOff = "chain-matching-off",
            ExpectationFailed = "expectation-failed", InvalidTrace = "invalid-trace",
            MoreDiagnostics = "more-diagnostics",
        }
        Kind {
            CachePolicy = "CachePolicy", CacheTenant = "CacheTenant", Scenario = "Scenario",
            Replay = "Replay",
        }
        Field {
            MinimumPrefixTokens = "minimumPrefixTokens",
            MinimumMatchedTokens = "minimumMatchedTokens", RoutingFloorScore = "routingFloorScore",
            EvictionTtl = "evictionTTL", Eviction = "eviction", LookupTimeoutMs = "lookupTimeoutMs",
            AffinityRouting = "affinityRouting",
            EnableChainMatching = "strategy.enableChainMatching",
            RequireChain = "strategy.requireChain", EnableTenantHot = "strategy.enableTenantHot",
        }
        ValueSource { Written = "written", Default = "default", Clamped = "clamped" }
    }
}

#[test]
fn the_names_in_a_lookup_stay() {
    names! {
        ReasonCode {
            PrefixMatch = "PREFIX_MATCH", TenantHot = "TENANT_HOT", AffinityHint = "AFFINITY_HINT",
            NoHint = "NO_HINT", PolicyRequiresChain = "POLICY_REQUIRES_CHAIN", Timeout = "TIMEOUT",
            UnknownTenant = "UNKNOWN_TENANT", UnknownModel = "UNKNOWN_MODEL",
            UnknownHashScheme = "UNKNOWN_HASH_SCHEME",
        }
        Stage {
            ReservedTenant = "reservedTenant", Timeout = "timeout", RequireChain = "requireChain",
            Input = "input", MinimumPrefixTokens = "minimumPrefixTokens", Scope = "scope",
            Match = "match", Freshness = "freshness", MinimumMatchedTokens = "minimumMatchedTokens",
            RoutingFloorScore = "routingFloorScore", TenantHot = "tenantHot", Diagnose = "diagnose",
            Affinity = "affinity",
        }
        State { Passed = "passed", Fired = "fired", Off = "off", NotReached = "notReached" }
        Phase {
            Request = "request", Replica = "replica", Response = "response", Fallback = "fallback",
        }
        Tier {
            T1 = "CACHE_TIER_T1", T2 = "CACHE_TIER_T2", T3 = "CACHE_TIER_T3",
            Unspecified = "CACHE_TIER_UNSPECIFIED",
        }
        Form { Chain = "chain", Exact = "exact", Tokens = "tokens" }
        BlockState {
            Matched = "matched", Stranded = "stranded", Stale = "stale", Missing = "missing",
        }
        MissCause {
            NotReported = "notReported", Stale = "stale", Sweep = "sweep", Cap = "cap",
            Quota = "quota", PrefixEvicted = "prefixEvicted", AllCleared = "allCleared",
            OtherAdapter = "otherAdapter", OtherScheme = "otherScheme", OtherModel = "otherModel",
            OtherTenant = "otherTenant", OtherBlockSize = "otherBlockSize",
        }
    }
}

const SCENARIO: &str = "apiVersion: cpol/v1
kind: Scenario
defaults: {tenantId: t, modelId: m, hashScheme: s}
segments: {a: 64}
replicas: [{id: x, holds: [{prompt: [a]}]}]
steps: [{lookup: {prompt: [a]}, expect: {replicas: [x], reasonCode: PREFIX_MATCH}}]";

#[test]
fn the_functions_on_manifests_and_scenarios_answer() {
    let old = Source::new("old", cpol_tests::policy("{}"));
    let new = Source::new(
        String::from("new"),
        cpol_tests::policy("{minimumMatchedTokens: 65}"),
    );
    let scenario = Source::from_bytes("scenario", SCENARIO.as_bytes());
    assert_eq!((scenario.name(), scenario.text()), ("scenario", SCENARIO));
    let both = [new.clone(), scenario.clone()];

    let checked: Checked = cpol_core::check(&both);
    let Stored::Map(spec) = &checked.objects[0].spec else {
        panic!("a spec is a map")
    };
    let spec: &BTreeMap<String, Stored> = spec;
    assert_eq!(spec["minimumMatchedTokens"], Stored::Value(Value::Int(65)));

    let resolved: Resolved = cpol_core::resolve(&both);
    assert_eq!(resolved.policies[0].values[1].source, ValueSource::Written);

    let evaluation: Evaluation = cpol_core::evaluate(&both);
    assert_eq!(
        evaluation.lookups[0].response.to_string(),
        "AFFINITY_HINT → x"
    );

    let tested: Tested = cpol_core::test(&scenario, Some(&new));
    assert_eq!((tested.passed, tested.failed), (1, 1));

    let diff: Diff = cpol_core::diff(&old, &new, &scenario);
    assert_eq!(diff.lookups[0].replicas[0].old.to_string(), "offered at 64");

    let schema: String = cpol_core::schema();
    assert!(schema.contains("minimumMatchedTokens"));
    assert_eq!(cpol_core::SERVER_COMMIT, "77e7298");

    let value = Value::Text("2h".to_owned());
    assert_eq!(
        (value.to_string(), serde_yaml::Value::from(&value)),
        ("2h".into(), "2h".into())
    );
}

#[test]
fn the_functions_on_traces_answer() {
    let line = br#"{"timestamp": 0, "input_length": 512, "output_length": 1, "hash_ids": [1]}"#;
    let mut reader: TraceReader = TraceReader::new("trace");
    reader.expect_bytes(200_u64);
    assert!(reader.push(line) && reader.push(b"\n") && reader.push(line));
    let trace: Trace = reader.finish();
    assert_eq!(trace.requests(), 2_usize);

    let sources = [Source::new(
        "",
        "{apiVersion: cpol/v1, kind: Replay, fleet: {replicas: 1}}",
    )];
    let mut done = 0.0;
    let replayed: Replayed = cpol_core::replay(&sources, &trace, &mut |share: f64| done = share);
    let summary = replayed.summary.unwrap();
    assert_eq!(
        format!("{} {done}", summary.share(summary.reused_tokens)),
        "0.484375 1"
    );

    let values = ["1h".to_owned()];
    let swept: Swept = cpol_core::sweep(&sources, &trace, "evictionTTL", &values, &mut |_| {});
    assert_eq!(swept.points[0].value, Value::Text("1h".to_owned()));
}
