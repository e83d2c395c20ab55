//! One lookup, explained.

use serde::{Deserialize, Serialize, Serializer};

use super::{Form, PolicyRef, State, Tier, Value, float, results};
use crate::named::named_enum;
use crate::{ReasonCode, Stage};

named_enum! {
    /// The part of the lookup that a stage belongs to.
    Phase {
        Request = "request",
        Replica = "replica",
        Response = "response",
        Fallback = "fallback",
    }
}

named_enum! {
    /// Why a replica has no fresh entry for a block.
    #[non_exhaustive]
    MissCause {
        NotReported = "notReported",
        Stale = "stale",
        Sweep = "sweep",
        Cap = "cap",
        Quota = "quota",
        PrefixEvicted = "prefixEvicted",
        AllCleared = "allCleared",
        OtherAdapter = "otherAdapter",
        OtherScheme = "otherScheme",
        OtherModel = "otherModel",
        OtherTenant = "otherTenant",
        OtherBlockSize = "otherBlockSize",
    }
}

named_enum! {
    /// What a replica has for a block of the request.
    #[non_exhaustive]
    BlockState {
        Matched = "matched",
        /// Fresh, but behind a break in the chain, so it does not count.
        Stranded = "stranded",
        Stale = "stale",
        Missing = "missing",
    }
}

/// A value that a stage compared. Durations are text, in Go's syntax.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Compared {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

impl Compared {
    pub(crate) fn score(value: f32) -> Self {
        Self::Float(float::widen(value))
    }
}

fn as_map<S: Serializer>(values: &[(&'static str, Compared)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, value)| (name, value)))
}

results! {
    pub struct Lookup {
        /// Its position in `steps`, from 0.
        pub step: usize,
        /// The time since the start, in Go's syntax.
        pub at: String,
        /// The verdict in plain words.
        pub summary: String,
        pub request: RequestFacts,
        /// `None` for a tenant that cannot be a namespace.
        pub policy: Option<PolicyRef>,
        pub response: Response,
        pub stages: Vec<StageResult>,
        /// By id, survivors included.
        pub candidates: Vec<Candidate>,
        pub affinity: Option<AffinityPick>,
    }

    pub struct RequestFacts {
        pub tenant_id: String,
        pub model_id: String,
        pub hash_scheme: String,
        pub adapter_id: String,
        pub form: Form,
        /// Of the resolved prefix; 0 if the lookup did not get that far.
        pub tokens: i32,
        pub blocks: usize,
        /// Empty unless the request was written as a `prompt`.
        pub segments: Vec<Segment>,
    }

    pub struct Segment {
        pub name: String,
        pub tokens: u32,
    }

    /// The server's response.
    pub struct Response {
        pub reason_code: ReasonCode,
        pub adapter_id: String,
        pub replica_scores: Vec<ReplicaScore>,
    }

    pub struct ReplicaScore {
        pub replica_id: String,
        #[serde(with = "float")]
        pub score: f32,
        pub matched_tokens: i32,
        #[serde(with = "float")]
        pub estimated_cache_hit_prob: f32,
        pub tier: Tier,
    }

    pub struct StageResult {
        pub id: Stage,
        pub phase: Phase,
        /// A few words for a heading. It tells apart two stages that share an id.
        pub label: String,
        pub state: State,
        pub detail: String,
        /// A map in JSON.
        #[serde(serialize_with = "as_map", skip_deserializing)]
        pub values: Vec<(&'static str, Compared)>,
    }

    pub struct Candidate {
        pub replica_id: String,
        /// `None` for a survivor.
        pub dropped_at: Option<Stage>,
        /// A few words for a lane.
        pub brief: String,
        pub why: String,
        /// Why its run ends before the prompt does, or never starts.
        pub cause: Option<MissCause>,
        pub run: Option<MatchedRun>,
        pub factors: Option<ScoreFactors>,
        /// The request's blocks in order, as stretches of one state. Empty if the lookup never reached the index.
        pub strip: Vec<BlockStretch>,
        pub remedy: Option<Remedy>,
    }

    pub struct MatchedRun {
        pub blocks: usize,
        pub matched_tokens: i32,
        pub age: String,
        pub tier: Tier,
        #[serde(with = "float")]
        pub score: f32,
        /// The pressure that `pressureFactor` came from.
        #[serde(with = "float")]
        pub pressure: f32,
        /// `distinguishing` is 1 − matching / serving.
        pub matching: usize,
        pub serving: usize,
    }

    /// Their product is the score.
    pub struct ScoreFactors {
        pub matched_tokens: i32,
        #[serde(with = "float")]
        pub freshness: f32,
        #[serde(with = "float")]
        pub pressure_factor: f32,
        #[serde(with = "float")]
        pub slo_bias: f32,
        #[serde(with = "float")]
        pub distinguishing: f32,
    }

    pub struct BlockStretch {
        pub state: BlockState,
        pub blocks: usize,
    }

    /// The smallest change that takes a candidate past its stage.
    pub struct Remedy {
        pub text: String,
        /// Such as `spec.minimumMatchedTokens`. Present, with `value` and `policy`, when one policy value does it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub field: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub value: Option<Value>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub policy: Option<PolicyRef>,
    }

    /// `digest mod serving = position`, among the serving replicas in order of id.
    pub struct AffinityPick {
        /// The first 8 bytes of the seed's SHA-256, in hexadecimal.
        pub digest: String,
        pub serving: usize,
        pub position: usize,
        pub replica_id: String,
    }
}
