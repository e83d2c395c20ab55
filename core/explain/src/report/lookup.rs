//! One lookup, explained.

use cpol_base::{named_enum, results};
use cpol_input::scenario::Form;
use cpol_input::store::PolicyRef;
use cpol_server::lookup::{ReasonCode, Stage, State};
use cpol_server::message::Tier;
use cpol_syntax::Value;
use serde::{Deserialize, Serialize, Serializer};

use super::float;

named_enum! {
    /// The part of the lookup that a stage belongs to.
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Compared {
    /// A switch.
    Bool(bool),
    /// A count.
    Int(i64),
    /// A score.
    Float(f64),
    /// A key or a duration.
    Text(String),
}

impl Compared {
    pub(crate) fn score(value: f32) -> Self {
        Self::Float(float::widen(value))
    }
}

fn as_map<S: Serializer>(
    values: &[(&'static str, Compared)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, value)| (name, value)))
}

results! {
    /// One lookup, with the reason for all that happened in it.
    pub struct Lookup {
        /// Its position in `steps`, from 0.
        pub step: usize,
        /// The time since the start, in Go's syntax.
        pub at: String,
        /// The verdict in plain words.
        pub summary: String,
        /// What was asked.
        pub request: RequestFacts,
        /// Absent for a tenant that cannot be a namespace.
        pub policy: Option<PolicyRef>,
        /// What the server answers.
        pub response: Response,
        /// In order. `timeout` and `scope` each come twice.
        pub stages: Vec<StageResult>,
        /// By id, survivors included.
        pub candidates: Vec<Candidate>,
        /// Present if affinity answered.
        pub affinity: Option<AffinityPick>,
    }

    /// What a lookup asked for.
    pub struct RequestFacts {
        /// The policy in the namespace of this name governs it.
        pub tenant_id: String,
        /// The model.
        pub model_id: String,
        /// How the engine hashes blocks.
        pub hash_scheme: String,
        /// Empty for none.
        pub adapter_id: String,
        /// How it names its prompt.
        pub form: Form,
        /// Of the resolved prefix; 0 if the lookup did not get that far.
        pub tokens: i32,
        /// Of the resolved prefix too.
        pub blocks: usize,
        /// Empty unless the request was written as a `prompt`.
        pub segments: Vec<Segment>,
        /// Present, and true, if the Scenario's requests were read by the built-in estimate.
        #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub estimated: bool,
    }

    /// A named stretch of a prompt.
    pub struct Segment {
        /// As under the Scenario's `segments`.
        pub name: String,
        /// Its length.
        pub tokens: u32,
    }

    /// The server's response.
    #[cfg_attr(feature = "typescript", ts(rename = "LookupResponse"))]
    pub struct Response {
        /// Why these replicas, or none.
        pub reason_code: ReasonCode,
        /// The request's, unless a gate refused it.
        pub adapter_id: String,
        /// Best first.
        pub replica_scores: Vec<ReplicaScore>,
    }

    /// A replica that is offered.
    pub struct ReplicaScore {
        /// Which one.
        pub replica_id: String,
        /// A 32-bit float, as its shortest decimal.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub score: f32,
        /// 0 from a fallback.
        pub matched_tokens: i32,
        /// Freshness for a match, and the hit rate for `TENANT_HOT`.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub estimated_cache_hit_prob: f32,
        /// Of the coldest matched block.
        pub tier: Tier,
    }

    /// What one stage did.
    pub struct StageResult {
        /// Which stage.
        pub id: Stage,
        /// The part of the lookup that it belongs to.
        pub phase: Phase,
        /// A few words for a heading. It tells apart two stages that share an id.
        pub label: String,
        /// Whether it ran, and with what outcome.
        pub state: State,
        /// The same in words.
        pub detail: String,
        /// A map in JSON.
        #[cfg_attr(feature = "typescript", ts(type = "Partial<Record<string, Value>>"))]
        #[serde(serialize_with = "as_map", skip_deserializing)]
        pub values: Vec<(&'static str, Compared)>,
    }

    /// A replica that the index has heard of, and its fate.
    pub struct Candidate {
        /// Which one.
        pub replica_id: String,
        /// Absent for a survivor.
        #[cfg_attr(feature = "typescript", ts(type = "DroppingStage | null"))]
        pub dropped_at: Option<Stage>,
        /// A few words for a lane.
        pub brief: String,
        /// Its fate in words.
        pub why: String,
        /// Why its run ends before the prompt does, or never starts.
        pub cause: Option<MissCause>,
        /// Where a request that it holds parts from this one, and the fix, if that ends its run.
        #[cfg_attr(feature = "typescript", ts(optional))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub parting: Option<String>,
        /// Present if it was scored.
        pub run: Option<MatchedRun>,
        /// Present if it was scored.
        pub factors: Option<ScoreFactors>,
        /// The request's blocks in order, as stretches of one state. Empty if the lookup never
        /// reached the index.
        pub strip: Vec<BlockStretch>,
        /// Present if it was dropped.
        pub remedy: Option<Remedy>,
    }

    /// The leading blocks for which a replica has fresh entries.
    pub struct MatchedRun {
        /// How many.
        pub blocks: usize,
        /// The tokens in them.
        pub matched_tokens: i32,
        /// Of the oldest, in Go's syntax.
        pub age: String,
        /// Of the coldest.
        pub tier: Tier,
        /// The product of the factors.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub score: f32,
        /// The pressure that `pressureFactor` came from.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub pressure: f32,
        /// `distinguishing` is 1 − matching / serving.
        pub matching: usize,
        /// The replicas that serve the tenant, model and scheme.
        pub serving: usize,
    }

    /// Their product is the score.
    pub struct ScoreFactors {
        /// The tokens in the run.
        pub matched_tokens: i32,
        /// Falls from 1 to 0 over the TTL.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub freshness: f32,
        /// Falls from 1 to 0 with the replica's load.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub pressure_factor: f32,
        /// Above 1 for fresh entries when the request's SLO is tight.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub slo_bias: f32,
        /// The share of serving replicas that hold less.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub distinguishing: f32,
    }

    /// Neighbouring blocks of the request that a replica has in one state.
    pub struct BlockStretch {
        /// What it has.
        pub state: BlockState,
        /// How many.
        pub blocks: usize,
    }

    /// The smallest change that takes a candidate past its stage.
    pub struct Remedy {
        /// The change in words.
        pub text: String,
        /// Such as `spec.minimumMatchedTokens`. Present, with `value` and `policy`, when one policy
        /// value does it.
        #[cfg_attr(feature = "typescript", ts(type = "`spec.${Field}`", optional))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub field: Option<String>,
        /// What to set the field to.
        #[cfg_attr(feature = "typescript", ts(optional))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub value: Option<Value>,
        /// The policy to set it in.
        #[cfg_attr(feature = "typescript", ts(optional))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub policy: Option<PolicyRef>,
    }

    /// `digest mod serving = position`, among the serving replicas in order of id.
    pub struct AffinityPick {
        /// The first 8 bytes of the seed's SHA-256, in hexadecimal.
        pub digest: String,
        /// How many replicas it picks among.
        pub serving: usize,
        /// From 0.
        pub position: usize,
        /// The pick.
        pub replica_id: String,
    }
}
