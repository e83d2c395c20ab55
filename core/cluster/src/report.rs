//! The result of a diagnosis.

use std::collections::BTreeMap;

use cpol_base::{named_enum, results};
use cpol_syntax::diagnostic::Diagnostic;

named_enum! {
    /// The stable name of a kind of finding, the worst first. The manual describes each.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    FindingCode {
        IndexEmpty = "index-empty",
        NoHints = "no-hints",
        TtlCliff = "ttl-cliff",
        HitRateFell = "hit-rate-fell",
        AtCap = "at-cap",
        AtQuota = "at-quota",
        WrongKeys = "wrong-keys",
        Timeouts = "timeouts",
        ServerRestarted = "server-restarted",
        StarvedReplica = "starved-replica",
        DeadReplica = "dead-replica",
        PolicyUnused = "policy-unused",
    }
}

results! {
    /// What a cluster's exports show.
    pub struct Diagnosis {
        /// False if any diagnostic is an error. Findings leave it true.
        pub ok: bool,
        /// Of the files themselves. Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// The worst first. None for a healthy cluster, or after an error.
        pub findings: Vec<Finding>,
        /// The shares that were seen, for up to 20 models of any server, those with findings first.
        #[serde(default)]
        pub histories: Vec<History>,
        /// What was read, a line for each.
        pub exports: Vec<String>,
        /// What could not be judged, and the export that it would take.
        pub gaps: Vec<String>,
        /// The policies and a Scenario with the index's replicas, as YAML.
        pub replicas: Option<String>,
        /// One for each CacheBackend.
        pub replays: Vec<BackendReplay>,
    }

    /// Something that costs a cluster its hits.
    pub struct Finding {
        /// What kind it is.
        pub code: FindingCode,
        /// What is wrong, with the numbers that show it.
        pub message: String,
        /// When it began, in RFC 3339, if the files tell.
        #[serde(default)]
        pub at: Option<String>,
        /// Its server's labels, if the files have several servers.
        #[serde(default)]
        pub server: Option<String>,
        /// Absent where it is not of one model.
        #[serde(default)]
        pub model: Option<String>,
        /// What else changed when the share fell, a sentence each.
        #[serde(default)]
        pub changes: Vec<String>,
        /// For `hit-rate-fell`: each cause that it could have, and what would tell.
        #[serde(default)]
        pub candidates: Vec<String>,
        /// The message's numbers, by name.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
        pub evidence: BTreeMap<String, u64>,
        /// What to do about it.
        pub help: String,
        /// What these exports cannot tell.
        pub caveat: String,
        /// Whose it is. Absent where the evidence is of the whole server.
        pub tenant: Option<String>,
        /// The replicas that it is about.
        pub replicas: Vec<String>,
        /// A small case with the user's policy, pods and load, and made-up prompts, as YAML. Its
        /// last lookup shows the effect.
        pub reconstruction: String,
    }

    /// One model's lookups on one server.
    pub struct History {
        /// Its labels, if the files have several servers.
        pub server: Option<String>,
        /// As lookups name it.
        pub model: String,
        /// The shares and the server's start, in words.
        pub summary: String,
        /// The lookups after the first point; or, if it is the only one, until then.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
        pub reason_codes: BTreeMap<String, u64>,
        /// Up to 72, of as many points each.
        pub periods: Vec<HistoryPeriod>,
        /// The findings that began in it.
        pub marks: Vec<FindingMark>,
    }

    /// A part of a history. Its prefixes and evictions are those of all the server's models.
    pub struct HistoryPeriod {
        /// When it starts: a time in UTC, or a scrape.
        pub label: String,
        /// How many of its lookups got each.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
        pub reason_codes: BTreeMap<String, u64>,
        /// At its end.
        pub prefixes: Option<u64>,
        /// Entries that expired.
        pub ttl_evictions: u64,
        /// Entries that the cap evicted.
        pub cap_evictions: u64,
        /// Prefixes that quotas evicted.
        pub quota_evictions: u64,
        /// vLLM's `prefix_cache_hits` over its `prefix_cache_queries`.
        pub engine_hit_rate: Option<f64>,
    }

    /// Where a finding began.
    pub struct FindingMark {
        /// Its position in `findings`, from 0.
        pub finding: usize,
        /// Counted in periods.
        pub position: f64,
    }

    /// A CacheBackend as a Replay.
    pub struct BackendReplay {
        /// Its namespace and name, with a slash between.
        pub backend: String,
        /// The tenant's policy and the Replay, as YAML.
        pub text: String,
    }
}
