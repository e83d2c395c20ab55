//! Computes the answers of the inference-cache server offline, and says why. Text goes in and
//! explained answers come out: there is no I/O, no clock and no browser here.
//!
//! ```
//! use cpol_core::{ReasonCode, Source, Stage, evaluate};
//!
//! let result = evaluate(&[Source::new("scenario.yaml", "
//! apiVersion: cpol/v1
//! kind: Scenario
//! defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
//! segments: {system: 48}
//! replicas: [{id: vllm-0, holds: [{prompt: [system]}]}]
//! steps: [{lookup: {prompt: [system]}}]
//! ")]);
//! let lookup = &result.lookups[0];
//! assert_eq!(lookup.response.reason_code, ReasonCode::AffinityHint);
//! assert_eq!(lookup.candidates[0].dropped_at, Some(Stage::MinimumMatchedTokens));
//! ```
//!
//! This crate is the stable interface. The crates that it gathers may change in any release.

#![deny(missing_docs)]

mod prompts;
mod scenarios;

pub use cpol_base::log::LogField;
pub use cpol_cluster::diagnose;
pub use cpol_explain::resolve;
pub use cpol_fleet::{fleet, log_options, price_fixes, replay, sweep};
pub use cpol_input::schema;
pub use cpol_server::SERVER_COMMIT;
pub use cpol_server::lookup::{ReasonCode, Stage};
pub use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
pub use cpol_syntax::source::Source;
pub use cpol_traffic::{LogOptions, PromptReader, Trace, TraceReader};
pub use cpol_tune::{TuneOptions, size, tune};
pub use prompts::{Tokenizer, share_trace};
pub use scenarios::{check, diff, evaluate, test};

/// The results. Their JSON form is public too; later releases may add fields.
pub mod report {
    pub use cpol_cluster::report::{
        BackendReplay, Diagnosis, Finding, FindingCode, FindingMark, History, HistoryPeriod,
    };
    pub use cpol_explain::report::{
        AffinityPick, BlockState, BlockStretch, Candidate, Checked, Compared, Diff, Evaluation,
        Fate, FieldChange, Lookup, LookupChange, MatchedRun, MissCause, Phase, Remedy,
        ReplicaChange, ReplicaScore, RequestFacts, Resolved, ResolvedPolicy, ResolvedQuota,
        ResolvedValue, Response, ScoreFactors, Segment, StageResult, Stored, StoredObject, Tested,
    };
    pub use cpol_fleet::report::{
        Analysis, Baseline, BaselineTotals, Cliff, CliffCause, Comparison, Condition, Drilled,
        Effect, EventMark, FleetReport, FleetSource, FleetValue, Measure, Milestone, Period,
        Replayed, ReplicaLoad, ResolvedFleet, Settled, Sizing, Summary, SweepPoint, Swept,
        TenantAnalysis, TenantSummary, TraceFacts, Ttft, Verdict,
    };
    pub use cpol_input::kind::Kind;
    pub use cpol_input::policy::{Field, ValueSource};
    pub use cpol_input::scenario::Form;
    pub use cpol_input::store::PolicyRef;
    pub use cpol_prompt::report::{
        Breaker, Closest, Excerpt, ExcerptPiece, LogRow, Parting, PartingCause, PartingFix,
        PieceKind, PromptGroup, RequestPair, TokenAccount, TokenizedPrompt,
    };
    pub use cpol_server::index::{Evictions, IndexTotals};
    pub use cpol_server::lookup::State;
    pub use cpol_server::message::Tier;
    pub use cpol_syntax::Value;
    pub use cpol_traffic::report::{
        LogChoices, LogFacts, LoggedModel, ModelRole, Parted, PricedFix, Prices, Prompts,
        SharedTrace, TokenCounts, Worth,
    };
    pub use cpol_tune::report::{
        Advice, Confirmation, Cure, CureKind, Cured, Drill, DrillKind, Figures, FleetSize,
        Objective, Recommended, Replicas, SizePoint, SizedRouting, TenantEffect, Trial, TrialValue,
        Tuned, TunedField, TunedPolicy,
    };
}
