//! A replay's figures beside real ones.

use cpol_base::{named_enum, results};
use cpol_syntax::words::{capitalised, counted};

use crate::{percent, time};

named_enum! {
    /// What a log or a scrape may have measured. Each is a mean: a share from 0 to 1, a number of
    /// tokens, or else microseconds.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Measure {
        PromptTokens = "promptTokens",
        Reuse = "reuse",
        GpuReuse = "gpuReuse",
        BetweenTokens = "betweenTokensMicros",
        Prefill = "prefillMicros",
        Ttft = "ttftMicros",
    }
}

impl Measure {
    pub(crate) fn is_share(self) -> bool {
        matches!(self, Self::Reuse | Self::GpuReuse)
    }

    /// What a sentence calls it.
    pub fn words(self) -> &'static str {
        match self {
            Self::PromptTokens => "a prompt's length",
            Self::Reuse => "reuse",
            Self::GpuReuse => "reuse from the GPU",
            Self::BetweenTokens => "the time between tokens",
            Self::Prefill => "the prefill's time",
            Self::Ttft => "the time to first token",
        }
    }

    /// One of its values, as people read it.
    pub fn shown(self, value: f64) -> String {
        match self {
            Self::PromptTokens => counted(value.round(), "token"),
            _ if self.is_share() => percent(value),
            _ => time(value as u64),
        }
    }
}

results! {
    /// One figure of the Replay's tenant, as measured and as replayed.
    pub struct Comparison {
        /// Which.
        pub measure: Measure,
        /// The log's rows or the scrape, in words.
        pub source: String,
        /// There.
        pub measured: f64,
        /// For the same requests under the policy.
        pub replayed: f64,
        /// And under round-robin.
        pub round_robin: f64,
        /// Which input to doubt. Absent unless the first two are far apart.
        pub doubt: Option<String>,
    }
}

impl Comparison {
    /// The heads of a table of [`Self::cells`].
    pub const HEADINGS: [&str; 6] = [
        "Mean",
        "Measured",
        "Replayed",
        "Round-robin",
        "Agreement",
        "Measured in",
    ];

    /// As people read it.
    pub fn cells(&self) -> [String; 6] {
        [
            capitalised(self.measure.words()),
            self.measure.shown(self.measured),
            self.measure.shown(self.replayed),
            self.measure.shown(self.round_robin),
            if self.doubt.is_some() {
                "far apart"
            } else {
                "near"
            }
            .to_owned(),
            self.source.clone(),
        ]
    }
}
