//! A program written against what this release added. Most of it is checked by compiling.

use std::collections::BTreeMap;
use std::fmt::Debug;

use cpol_core::report::{
    Advice, Analysis, BackendReplay, Breaker, Candidate, Closest, Condition, Confirmation, Cure,
    CureKind, Diagnosis, Drill, DrillKind, Effect, Evaluation, EventMark, Excerpt, ExcerptPiece,
    Field, Figures, Finding, FindingCode, Objective, Parted, Parting, PartingCause, PartingFix,
    Period, PieceKind, Prompts, Recommended, Replayed, ReplicaLoad, RequestFacts, RequestPair,
    SharedTrace, Summary, SweepPoint, Swept, TenantAnalysis, TenantEffect, TenantSummary,
    TokenizedPrompt, TraceFacts, Trial, TrialValue, Ttft, Tuned, TunedField, TunedPolicy, Value,
    Verdict,
};
use cpol_core::{Code, Diagnostic, Source, Tokenizer, Trace, TraceReader, TuneOptions};

use crate::shapes::{is_data, is_name, is_plain, names, structs};

const _: fn() = || {
    structs! {
        BackendReplay { backend: String, text: String }
        Diagnosis {
            ok: bool, diagnostics: Vec<Diagnostic>, findings: Vec<Finding>, exports: Vec<String>,
            gaps: Vec<String>, replicas: Option<String>, replays: Vec<BackendReplay>,
        }
        Finding {
            code: FindingCode, message: String, evidence: BTreeMap<String, u64>, help: String,
            caveat: String, tenant: Option<String>, replicas: Vec<String>, reconstruction: String,
        }
        Candidate { parting: Option<String> }
        Evaluation { missing_tokenizer: Option<String> }
        RequestFacts { estimated: bool }
        Analysis {
            verdict: Verdict, assumptions: String, time_caveat: Option<String>,
            traces: Vec<TraceFacts>, round_robin_loaded_tokens: u64,
            round_robin_ttft_micros: Option<Ttft>, gone_hints: u64, replicas: Vec<ReplicaLoad>,
            balance: String, events: Vec<EventMark>, tenants: Vec<TenantAnalysis>,
        }
        EventMark { at_seconds: f64, label: String }
        Period {
            loaded_tokens: u64, mean_ttft_micros: Option<u64>,
            round_robin_mean_ttft_micros: Option<u64>, gone_hints: u64,
            slowest_request: Option<usize>,
        }
        Replayed { breakers: Vec<Breaker> }
        ReplicaLoad {
            tenant: String, replica_id: String, label: String, condition: Condition, requests: u64,
            mean_wait_micros: Option<u64>, routed: Vec<u32>, peak_unfinished: Vec<Option<u32>>,
        }
        Summary {
            refused: Option<u64>, loaded_tokens: Option<u64>, ttft_micros: Option<Ttft>,
            preemptions: Option<u64>, tenants: Option<BTreeMap<String, TenantSummary>>,
        }
        SweepPoint {
            loaded: f64, ttft_micros: Option<Ttft>, verdict: Verdict, idle: Vec<String>,
            overloaded: Vec<String>, gone_hints: u64, tenants: Vec<TenantAnalysis>,
        }
        Swept {
            verdict: Option<Verdict>, round_robin_reuse: Option<f64>,
            round_robin_ttft_micros: Option<Ttft>, assumptions: Option<String>,
            time_caveat: Option<String>, traces: Vec<TraceFacts>,
        }
        TenantAnalysis {
            tenant: String, verdict: Verdict, routed: TenantSummary, round_robin: TenantSummary,
            ideal_reused_tokens: u64,
        }
        TenantSummary {
            requests: u64, input_tokens: u64, reused_tokens: u64, loaded_tokens: u64,
            ttft_micros: Ttft,
        }
        TraceFacts {
            name: String, tenant: Option<String>, format: String, estimated: bool, requests: u64,
            start_seconds: f64, duration_seconds: f64, requests_per_second: Option<f64>,
            block_size: u64, block_size_worked_out: bool, time_unit: Option<String>,
            time_unit_worked_out: bool, summary: String,
        }
        Ttft { mean: u64, p50: u64, p90: u64, p99: u64, max: u64 }
        Verdict { effect: Effect, summary: String }
        Breaker {
            cause: PartingCause, path: Option<String>, requests: u64, recoverable_tokens: u64,
            label: String, example: RequestPair,
        }
        Closest {
            prompt: usize, shared_tokens: u64, shared_blocks: u64, path: Option<String>,
            cause: PartingCause, recoverable_tokens: u64,
        }
        Excerpt { tokens: u64, tokens_before: u64, tokens_after: u64, pieces: Vec<ExcerptPiece> }
        ExcerptPiece { text: String, kind: PieceKind, starts_block: Option<u64> }
        Parting {
            shared_tokens: u64, shared_blocks: u64, path: Option<String>, cause: PartingCause,
            recoverable_tokens: u64, lost_tokens: u64, estimated: bool, summary: String,
            fix: Option<PartingFix>, earlier: Excerpt, later: Excerpt,
        }
        PartingFix {
            summary: String, gained_tokens: u64, earlier: Option<String>, later: Option<String>,
        }
        RequestPair {
            earlier: String, later: String, earlier_prompt: usize, later_prompt: usize,
            earlier_time: Option<String>, later_time: Option<String>,
        }
        TokenizedPrompt {
            text: String, token_ids: Vec<u32>, estimated: bool, closest: Option<Closest>,
        }
        Parted { ok: bool, diagnostics: Vec<Diagnostic>, parting: Option<Parting> }
        Prompts {
            ok: bool, diagnostics: Vec<Diagnostic>, prompts: Vec<TokenizedPrompt>,
            breakers: Vec<Breaker>,
        }
        SharedTrace {
            ok: bool, diagnostics: Vec<Diagnostic>, trace: Option<String>, summary: Option<String>,
        }
        Confirmation { runs: u64, gain: f64, noise: f64, beats_round_robin: bool, summary: String }
        Cure {
            setting: CureKind, value: Value, label: String, current: Figures, recommended: Figures,
            helps: bool,
        }
        Drill {
            kind: DrillKind, label: String, current: Figures, recommended: Figures,
            round_robin: Figures, failed: bool,
        }
        Figures { reuse: f64, ttft_micros: Ttft }
        Recommended {
            manifest: String, changes: Vec<TunedField>, reuse: f64, ttft_micros: Ttft,
            summary: Summary,
        }
        TenantEffect { tenant: String, current: Figures, recommended: Figures }
        Trial { changes: Vec<TrialValue>, reuse: f64, ttft_micros: Ttft, rough: bool }
        TrialValue { field: Field, value: Value }
        Tuned {
            ok: bool, diagnostics: Vec<Diagnostic>, objective: Objective, advice: Option<Advice>,
            conclusion: Option<String>, current: Option<TunedPolicy>,
            round_robin: Option<TunedPolicy>, recommended: Option<Recommended>,
            confirmation: Option<Confirmation>, trials: Vec<Trial>, drills: Vec<Drill>,
            cures: Vec<Cure>, tenants: Vec<TenantEffect>, replays: u64, assumptions: Option<String>,
            time_caveat: Option<String>, traces: Vec<TraceFacts>,
        }
        TunedField {
            field: Field, from: Value, to: Value, without: Option<Figures>, share: f64,
            drill: Option<DrillKind>, why: String,
        }
        TunedPolicy { reuse: f64, ttft_micros: Ttft, summary: Summary }
    }
};

/// The signatures. `results.rs` calls these functions.
const _: fn(&[Source], Trace, &[u8]) = |sources, trace, bytes| {
    fn is_shared<T: Clone + Debug + Send + Sync>() {}
    let _ = (is_shared::<Tokenizer>, is_shared::<TuneOptions>);

    let file = Some(bytes);
    let _: Result<Tokenizer, Box<Diagnostic>> = Tokenizer::from_files("name", bytes, file, file);
    let tokenizer: Tokenizer = Tokenizer::estimate();
    let _: Prompts = tokenizer.prompts(&[("name", bytes)], 16_usize);
    let _: Parted = tokenizer.part(bytes, bytes, 16_usize);
    let _: [TraceReader; 2] = [
        tokenizer.trace_reader("name"),
        tokenizer.trace_reader(String::new()),
    ];

    let trace: Trace = trace.with_tenant("tenant", Trace::default());
    let options: TuneOptions = TuneOptions::default()
        .objective(Objective::default())
        .keep("eviction");
    let _: Tuned = cpol_core::tune(sources, &trace, &options, &mut |_: f64| {});
    let _: SharedTrace = cpol_core::share_trace(&trace, 16_usize);
    let _: Diagnosis = cpol_core::diagnose(sources);
};

#[test]
fn the_names_stay() {
    names! {
        FindingCode {
            TtlCliff = "ttl-cliff", AtCap = "at-cap", AtQuota = "at-quota",
            WrongKeys = "wrong-keys", Timeouts = "timeouts", ServerRestarted = "server-restarted",
            StarvedReplica = "starved-replica", DeadReplica = "dead-replica",
            PolicyUnused = "policy-unused",
        }
        Condition { Normal = "normal", Idle = "idle", Overloaded = "overloaded" }
        Effect {
            Helped = "helped", Hurt = "hurt", Mixed = "mixed", Negligible = "negligible",
            Unknown = "unknown",
        }
        PartingCause {
            None = "none", Date = "date", Id = "id", ToolOrder = "toolOrder", KeyOrder = "keyOrder",
            Whitespace = "whitespace", Template = "template", Content = "content",
        }
        PieceKind { Shared = "shared", Differing = "differing", EqualAgain = "equalAgain" }
        Advice { Change = "change", Safeguard = "safeguard", Keep = "keep" }
        CureKind {
            ReportReuse = "fleet.reportReuse", MaxInFlight = "gateway.maxInFlight",
            Fallback = "gateway.fallback", BlockSize = "server.blockSize",
        }
        DrillKind {
            ColdStart = "coldStart", ScaleOut = "scaleOut", ReplacedPod = "replacedPod",
            ServerRestart = "serverRestart", MoreTraffic = "moreTraffic",
        }
        Objective { Mean = "mean", P90 = "p90", Reuse = "reuse" }
        Code {
            LongTtl = "long-ttl", UnreachableFloor = "unreachable-floor",
            TightTimeout = "tight-timeout", OtherNamespace = "other-namespace",
            TargetMissed = "target-missed", CutOff = "cut-off", WrongScrape = "wrong-scrape",
            InvalidExport = "invalid-export", ThinEvidence = "thin-evidence",
            TraceBlockSize = "trace-block-size", TraceTimeUnit = "trace-time-unit",
            OlderModel = "older-model", RefusedRequests = "refused-requests",
            OverloadedFleet = "overloaded-fleet", IdleReplicas = "idle-replicas",
            IndexAtCap = "index-at-cap", UntestedTtl = "untested-ttl", LateEvent = "late-event",
            FailedDrill = "failed-drill", HurtTenant = "hurt-tenant", LargerIndex = "larger-index",
            FutureTimestamp = "future-timestamp", InvalidRequest = "invalid-request",
            InvalidTokenizer = "invalid-tokenizer", MissingTokenizer = "missing-tokenizer",
            EstimatedTokens = "estimated-tokens", SkippedLines = "skipped-lines",
            AssumedOutput = "assumed-output", IgnoredKey = "ignored-key",
        }
    }
}
