//! The result of a diagnosis.

use std::collections::BTreeMap;

use cpol_base::{named_enum, results};
use cpol_syntax::diagnostic::Diagnostic;

named_enum! {
    /// The stable name of a kind of finding, the worst first. The manual describes each.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    FindingCode {
        TtlCliff = "ttl-cliff",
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
        /// Those numbers, by name.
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

    /// A CacheBackend as a Replay.
    pub struct BackendReplay {
        /// Its namespace and name, with a slash between.
        pub backend: String,
        /// The tenant's policy and the Replay, as YAML.
        pub text: String,
    }
}
