//! The fields of a Scenario.

use crate::lookup::{ReasonCode, Stage};
use crate::settings::SERVER;
use crate::shape::{Property, Shape, Type, property};

pub const TIERS: &[(&str, i32)] = &[
    ("T1", 1),
    ("T2", 2),
    ("T3", 3),
    ("CACHE_TIER_UNSPECIFIED", 0),
    ("CACHE_TIER_T1", 1),
    ("CACHE_TIER_T2", 2),
    ("CACHE_TIER_T3", 3),
];

pub const EVENT_TYPES: &[(&str, i32)] = &[
    ("PREFIX_ADDED", 1),
    ("PREFIX_EVICTED", 2),
    ("REPLICA_UPDATED", 3),
    ("ALL_CLEARED", 4),
    ("TYPE_UNSPECIFIED", 0),
];

const REPLICA_ID: Property = property("replicaId", Type::Text, "The replica that sends this.");
const TENANT: Property =
    property("tenantId", Type::Text, "The tenant. The CachePolicy in the namespace of this name governs it.");
const MODEL: Property = property("modelId", Type::Text, "The model.");
const SCHEME: Property = property("hashScheme", Type::Text, "How the engine hashes blocks, such as `vllm`.");
const ADAPTER: Property =
    property("adapterId", Type::Text, "The LoRA adapter. Entries match only within one adapter.");
const TIMESTAMP: Property =
    property("timestampUs", Type::INT64, "Microseconds since 1970. Absent or 0: now.");
const PROMPT: Property =
    property("prompt", Type::List(&Type::Text), "Segment names in order, in place of wire hashes.");
const PREFIX_HASH: Property = property("prefixHash", Type::Base64, "An exact key, in base64.");
const TOKEN_COUNT: Property = property("tokenCount", Type::INT32, "The tokens that `prefixHash` stands for.");
const HASHES: Property =
    property("blockHashes", Type::List(&Type::Base64), "The chain: each block's hash, in base64.");
const COUNTS: Property =
    property("blockTokenCounts", Type::List(&Type::INT32), "The tokens in each block of the chain.");
const TIER: Property =
    property("tier", Type::WireEnum(TIERS), "Where the blocks are kept. It never changes a score.");
const PRESSURE: Property =
    property("pressure", Type::WireFloat, "Request load from 0 to 1, not memory. It scales the score down.");
const HIT_RATE: Property =
    property("hitRate", Type::WireFloat, "The cache hit rate from 0 to 1. Only TENANT_HOT reads it.");
const UNUSED: &str = "Accepted and not used.";

pub static SCENARIO: Shape = Shape::of(&[
    property("apiVersion", Type::Text, "Always `cpol/v1`."),
    property("kind", Type::Text, "Scenario."),
    property("title", Type::Text, "A line that names the problem."),
    property("description", Type::Text, "A few sentences about it."),
    property("start", Type::Timestamp, "When the clock starts.").or("2026-01-01T00:00:00Z"),
    property("server", Type::Object(&SERVER), "The server's own settings."),
    property("defaults", Type::Object(&DEFAULTS), "Keys for every replica and step that leaves them out."),
    property(
        "segments",
        Type::Map(&Type::Int { min: 1, max: i64::MAX }),
        "Named stretches of prompt, each with its length in tokens.",
    ),
    property(
        "replicas",
        Type::List(&Type::Object(&REPLICA)),
        "What each replica holds before the first step.",
    ),
    property("steps", Type::List(&Type::Object(&STEP)), "What happens, in order. Each step has one verb."),
]);

pub static DEFAULTS: Shape = Shape::of(&[TENANT, MODEL, SCHEME]);

pub static REPLICA: Shape = Shape::of(&[
    property("id", Type::Text, "Give the replica an id, such as `vllm-0`.").required(),
    TENANT,
    MODEL,
    SCHEME,
    property("blockSize", Type::POSITIVE32, "Tokens in a block on this engine. Absent: the server's."),
    PRESSURE,
    HIT_RATE,
    property("statsAge", Type::AGE, "How long before the start it reported its stats.").or("0s"),
    property("holds", Type::List(&Type::Object(&HOLD)), "The prompts in its cache."),
]);

pub static HOLD: Shape = Shape::wire(&[
    PROMPT,
    property("age", Type::AGE, "How long before the start this was reported.").or("0s"),
    TIER,
    ADAPTER,
    PREFIX_HASH,
    TOKEN_COUNT,
    HASHES,
    COUNTS,
]);

pub const VERBS: [&str; 6] = ["lookup", "report", "event", "advance", "apply", "delete"];

pub static STEP: Shape = Shape::of(&[
    property("lookup", Type::Object(&LOOKUP), "The gateway asks where a prompt is cached."),
    property(
        "report",
        Type::Object(&REPORT),
        "A replica says what it holds. This adds and refreshes; it never removes.",
    ),
    property("event", Type::Object(&EVENT), "A replica says what it dropped, or that it is alive."),
    property("advance", Type::AGE, "Moves the clock, running the sweeps on the way."),
    property("apply", Type::Manifest, "Adds or replaces a CachePolicy or CacheTenant."),
    property("delete", Type::Object(&DELETE), "Removes a CachePolicy or CacheTenant."),
    property("latency", Type::AGE, "Beside `lookup`: how long the index takes.").or("0s"),
    property("deadline", Type::ANY_DURATION, "Beside `lookup`: how long the caller waits."),
    property("expect", Type::Object(&EXPECT), "Beside `lookup`: what `cpol test` requires of the answer."),
]);

pub static REPORT: Shape = Shape::wire(&[
    REPLICA_ID,
    TENANT,
    MODEL,
    SCHEME,
    ADAPTER,
    TIMESTAMP,
    property("prefixes", Type::List(&Type::Object(&PREFIX)), "What the replica holds."),
    property("stats", Type::Object(&STATS), "The replica's load. It replaces the last one."),
]);

pub static PREFIX: Shape = Shape::wire(&[PROMPT, PREFIX_HASH, TOKEN_COUNT, HASHES, COUNTS, TIER, ADAPTER]);

pub static STATS: Shape = Shape::wire(&[
    HIT_RATE,
    PRESSURE,
    property("replicaId", Type::Text, UNUSED),
    property("cacheMemoryBytes", Type::INT64, UNUSED),
    property("clientVersion", Type::Text, UNUSED),
    property("t2HitTokens", Type::INT64, UNUSED),
    property("t2QueryTokens", Type::INT64, UNUSED),
]);

pub static EVENT: Shape = Shape::wire(&[
    property("type", Type::WireEnum(EVENT_TYPES), "What happened."),
    REPLICA_ID,
    TENANT,
    MODEL,
    property(
        "prompt",
        Type::List(&Type::Text),
        "Segment names in order. It stands for the hash of their last block.",
    ),
    PREFIX_HASH,
    property("adapterId", Type::Text, "The adapter to evict from. Absent: every adapter."),
    TIMESTAMP,
]);

pub static LOOKUP: Shape = Shape::wire(&[
    PROMPT,
    property(
        "as",
        Type::Choice(&["chain", "exact", "tokens"]),
        "How `prompt` is sent: as block hashes, as one key, or as token ids.",
    )
    .or("chain"),
    TENANT,
    MODEL,
    SCHEME,
    ADAPTER,
    PREFIX_HASH,
    property("prefixTokenCount", Type::INT32, "The tokens that `prefixHash` stands for."),
    HASHES,
    COUNTS,
    property(
        "tokenIds",
        Type::List(&Type::Int { min: 0, max: u32::MAX as i64 }),
        "Tokens for the server to hash.",
    ),
    property("promptText", Type::Text, "Raw text. The default server has no tokenizer, and answers NO_HINT."),
    property("slo", Type::Object(&SLO), "The request's latency targets."),
]);

pub static SLO: Shape = Shape::wire(&[
    property("ttftMs", Type::INT32, "The target time to first token. A tight one favours fresh entries."),
    property("tbtMs", Type::INT32, UNUSED),
]);

pub static DELETE: Shape = Shape::of(&[
    property(
        "kind",
        Type::Choice(&["CachePolicy", "CacheTenant"]),
        "Say whether it is a CachePolicy or a CacheTenant.",
    )
    .required(),
    property("namespace", Type::Text, "The object's namespace.").or("default"),
    property("name", Type::Text, "Give the object's name.").required(),
]);

/// The stages before the fallbacks.
const DROPPING_STAGES: &[&str] = Stage::NAMES.split_at(Stage::TenantHot as usize).0;

pub static EXPECT: Shape = Shape::of(&[
    property("reasonCode", Type::Choice(ReasonCode::NAMES), "The response's reason code."),
    property("replicas", Type::List(&Type::Text), "The replicas offered, in order."),
    property(
        "droppedAt",
        Type::Map(&Type::Choice(DROPPING_STAGES)),
        "The stage that drops each named replica; null for a survivor.",
    ),
]);
