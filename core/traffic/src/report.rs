//! What becomes of requests and logs.

use std::collections::BTreeMap;

use cpol_base::{named_enum, results};
use cpol_prompt::report::{
    Breaker, Parting, PartingCause, PromptGroup, TokenAccount, TokenizedPrompt,
};
use cpol_syntax::diagnostic::Diagnostic;

results! {
    /// Requests' tokens, and where each parts from those before it.
    pub struct Prompts {
        /// False if any diagnostic is an error. The rest is then incomplete.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// In the order of files and rows.
        pub prompts: Vec<TokenizedPrompt>,
        /// The costliest first. Their tokens add up to the account's lost ones.
        pub breakers: Vec<Breaker>,
        /// Every token, as an unlimited cache would have it.
        #[serde(default)]
        pub account: TokenAccount,
        /// The hundred that lose the most. Their examples name rows, and have no bodies.
        #[serde(default)]
        pub groups: Vec<PromptGroup>,
        /// Only if they were asked for.
        #[serde(default)]
        pub prices: Option<Prices>,
        /// How the files were read. Absent if that failed.
        #[serde(default)]
        pub log: Option<LogFacts>,
    }

    /// What the costliest fixes do to a fleet, each made on the whole log and replayed.
    #[derive(Default)]
    pub struct Prices {
        /// The log as it is.
        pub before: Worth,
        /// In the order of the breakers, and last all together if there are several.
        pub fixes: Vec<PricedFix>,
        /// Which stretch of the traffic the figures are of, in words.
        pub stretch: String,
        /// The fleet, in one short line.
        pub assumptions: String,
        /// How far the times can be trusted. Say it wherever one is shown.
        pub time_caveat: String,
    }

    /// What the Replay's tenant settles to.
    #[derive(Copy, Default)]
    pub struct Worth {
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// The mean time to first token.
        pub mean_ttft_micros: u64,
        /// Its 90th percentile.
        pub p90_ttft_micros: u64,
    }

    /// One breaker's fix, or all of them.
    #[derive(Default)]
    pub struct PricedFix {
        /// Absent for all together.
        pub cause: Option<PartingCause>,
        /// The breaker's.
        pub path: Option<String>,
        /// What is mended, in a few words.
        pub label: String,
        /// The fleet as it is, with the mended log.
        pub after: Worth,
        /// Whether that is worse than before.
        pub hurts: bool,
        /// If it hurts: the changes that must come with it, each as `field: value`.
        pub needs: Vec<String>,
        /// With those too.
        pub with_those: Option<Worth>,
        /// All of this in words.
        pub summary: String,
    }

    /// Two requests, compared.
    pub struct Parted {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// Absent if there was an error.
        pub parting: Option<Parting>,
    }

    /// A trace that can be shared.
    pub struct SharedTrace {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// JSON Lines in Mooncake's format. Absent if there was an error.
        pub trace: Option<String>,
        /// How the log was read, and what the trace keeps of it. Present with `trace`.
        pub summary: Option<String>,
    }
}

named_enum! {
    /// What a name in a log's `model` is to a fleet.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    ModelRole {
        Model = "model",
        Adapter = "adapter",
        Other = "other",
    }
}

results! {
    /// How a request log was read.
    pub struct LogFacts {
        /// The built-in one that most rows have, or `own` if a field places the request.
        pub layout: String,
        /// How many requests take no part, by reason.
        pub left_out: BTreeMap<String, u64>,
        /// Absent if no row has a count of its prompt's tokens.
        pub token_counts: Option<TokenCounts>,
        /// Whether the tokens may differ from vLLM's, for any reason.
        pub estimated: bool,
        /// All of this in one line.
        pub summary: String,
    }

    /// cpol's counts of prompt tokens against a log's own.
    pub struct TokenCounts {
        /// Those that have a count, and no image or sound.
        pub requests: u64,
        /// The sum of the log's counts.
        pub logged_tokens: u64,
        /// The sum of cpol's.
        pub counted_tokens: u64,
        /// The sum of each request's difference, up or down, over the logged tokens.
        pub apart: f64,
    }

    /// What there is to choose from in a log.
    pub struct LogChoices {
        /// The busiest first.
        pub models: Vec<LoggedModel>,
        /// The paths in its rows. Empty unless it was refused for its layout or its counts.
        pub keys: Vec<String>,
        /// For each field, the one of those that looks like it.
        pub suggested_fields: BTreeMap<String, String>,
    }

    /// One name in a log's `model`.
    pub struct LoggedModel {
        /// As the log has it.
        pub name: String,
        /// Those left out too.
        pub requests: u64,
        /// What it was taken as.
        pub role: ModelRole,
    }
}
