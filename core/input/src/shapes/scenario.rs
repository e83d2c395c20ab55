//! The fields of a Scenario.

use cpol_server::lookup::{ReasonCode, Stage};
use cpol_syntax::shape::{Property, Shape, Type, property};

use super::server::SCENARIO_SERVER;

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

pub static REPLICA_ID: Property = property("replicaId", Type::Text, "The replica that sends this.");
pub static TENANT: Property = property(
    "tenantId",
    Type::Text,
    "The tenant. The CachePolicy in the namespace of this name governs it.",
);
pub static MODEL: Property = property("modelId", Type::Text, "The model.");
pub static SCHEME: Property = property(
    "hashScheme",
    Type::Text,
    "How the engine hashes blocks, such as `vllm`.",
);
pub static ADAPTER: Property = property(
    "adapterId",
    Type::Text,
    "The LoRA adapter. Entries match only within one adapter.",
);
pub static TIMESTAMP: Property = property(
    "timestampUs",
    Type::INT64,
    "Microseconds since 1970. Absent or 0: now.",
);
pub static PROMPT: Property = property(
    "prompt",
    Type::List(&Type::Text),
    "Segment names in order, in place of wire hashes.",
);
pub static PREFIX_HASH: Property = property("prefixHash", Type::Base64, "An exact key, in base64.");
pub static TOKEN_COUNT: Property = property(
    "tokenCount",
    Type::INT32,
    "The tokens that `prefixHash` stands for.",
);
pub static HASHES: Property = property(
    "blockHashes",
    Type::List(&Type::Base64),
    "The chain: each block's hash, in base64.",
);
pub static COUNTS: Property = property(
    "blockTokenCounts",
    Type::List(&Type::INT32),
    "The tokens in each block of the chain.",
);
pub static TIER: Property = property(
    "tier",
    Type::WireEnum(TIERS),
    "Where the blocks are kept. It never changes a score.",
);
pub static PRESSURE: Property = property(
    "pressure",
    Type::WireFloat,
    "Request load from 0 to 1, not memory. It scales the score down.",
);
pub static HIT_RATE: Property = property(
    "hitRate",
    Type::WireFloat,
    "The cache hit rate from 0 to 1. Only TENANT_HOT reads it.",
);
const UNUSED: &str = "Accepted and not used.";

pub static TITLE: Property = property("title", Type::Text, "A line that names the problem.");
pub static DESCRIPTION: Property = property("description", Type::Text, "A few sentences about it.");
pub static START: Property =
    property("start", Type::Timestamp, "When the clock starts.").or("2026-01-01T00:00:00Z");
pub static DEFAULTS: Property = property(
    "defaults",
    Type::Object(&DEFAULTS_SHAPE),
    "Keys for every replica and step that leaves them out.",
);
pub static SEGMENTS: Property = property(
    "segments",
    Type::Map(&Type::OrMap(&Type::Int {
        min: 1,
        max: i64::MAX,
    })),
    "Named stretches of prompt: each a length in tokens, or the body of an OpenAI request.",
);
pub static TOKENIZER: Property = property(
    "tokenizer",
    Type::Text,
    "The model, or the folder, whose tokenizer reads the requests. Absent: an estimate.",
);
pub static CHAT_TEMPLATE: Property = property(
    "chatTemplate",
    Type::Text,
    "A Jinja template in place of the tokenizer's.",
);
pub static REPLICAS: Property = property(
    "replicas",
    Type::List(&Type::Object(&REPLICA_SHAPE)),
    "What each replica holds before the first step.",
);
pub static STEPS: Property = property(
    "steps",
    Type::List(&Type::Object(&STEP_SHAPE)),
    "What happens, in order. Each step has one verb.",
);
pub static SCENARIO_SHAPE: Shape = Shape::of(&[
    &property("apiVersion", Type::Text, "Always `cpol/v1`."),
    &property("kind", Type::Text, "Scenario."),
    &TITLE,
    &DESCRIPTION,
    &START,
    &SCENARIO_SERVER,
    &TOKENIZER,
    &CHAT_TEMPLATE,
    &DEFAULTS,
    &SEGMENTS,
    &REPLICAS,
    &STEPS,
]);

pub static DEFAULTS_SHAPE: Shape = Shape::of(&[&TENANT, &MODEL, &SCHEME]);

pub static ID: Property = property(
    "id",
    Type::Text,
    "Give the replica an id, such as `vllm-0`.",
)
.required();
pub static OWN_BLOCK_SIZE: Property = property(
    "blockSize",
    Type::POSITIVE32,
    "Tokens in a block on this engine. Absent: the server's.",
);
pub static STATS_AGE: Property = property(
    "statsAge",
    Type::AGE,
    "How long before the start it reported its stats.",
)
.or("0s");
pub static HOLDS: Property = property(
    "holds",
    Type::List(&Type::Object(&HOLD_SHAPE)),
    "The prompts in its cache.",
);
pub static REPLICA_SHAPE: Shape = Shape::of(&[
    &ID,
    &TENANT,
    &MODEL,
    &SCHEME,
    &OWN_BLOCK_SIZE,
    &PRESSURE,
    &HIT_RATE,
    &STATS_AGE,
    &HOLDS,
]);

pub static AGE: Property = property(
    "age",
    Type::AGE,
    "How long before the start this was reported.",
)
.or("0s");
pub static HOLD_SHAPE: Shape = Shape::wire(&[
    &PROMPT,
    &AGE,
    &TIER,
    &ADAPTER,
    &PREFIX_HASH,
    &TOKEN_COUNT,
    &HASHES,
    &COUNTS,
]);

pub static LOOKUP: Property = property(
    "lookup",
    Type::Object(&LOOKUP_SHAPE),
    "The gateway asks where a prompt is cached.",
);
pub static REPORT: Property = property(
    "report",
    Type::Object(&REPORT_SHAPE),
    "A replica says what it holds. This adds and refreshes; it never removes.",
);
pub static EVENT: Property = property(
    "event",
    Type::Object(&EVENT_SHAPE),
    "A replica says what it dropped, or that it is alive.",
);
pub static ADVANCE: Property = property(
    "advance",
    Type::AGE,
    "Moves the clock, running the sweeps on the way.",
);
pub static APPLY: Property = property(
    "apply",
    Type::Embedded,
    "Adds or replaces a CachePolicy or CacheTenant.",
);
pub static DELETE: Property = property(
    "delete",
    Type::Object(&DELETE_SHAPE),
    "Removes a CachePolicy or CacheTenant.",
);
pub static LATENCY: Property = property(
    "latency",
    Type::AGE,
    "Beside `lookup`: how long the index takes.",
)
.or("0s");
pub static DEADLINE: Property = property(
    "deadline",
    Type::ANY_DURATION,
    "Beside `lookup`: how long the caller waits.",
);
pub static EXPECT: Property = property(
    "expect",
    Type::Object(&EXPECT_SHAPE),
    "Beside `lookup`: what `cpol test` requires of the answer.",
);
pub static STEP_SHAPE: Shape = Shape::of(&[
    &LOOKUP, &REPORT, &EVENT, &ADVANCE, &APPLY, &DELETE, &LATENCY, &DEADLINE, &EXPECT,
]);

pub static PREFIXES: Property = property(
    "prefixes",
    Type::List(&Type::Object(&PREFIX_SHAPE)),
    "What the replica holds.",
);
pub static STATS: Property = property(
    "stats",
    Type::Object(&STATS_SHAPE),
    "The replica's load. It replaces the last one.",
);
pub static REPORT_SHAPE: Shape = Shape::wire(&[
    &REPLICA_ID,
    &TENANT,
    &MODEL,
    &SCHEME,
    &ADAPTER,
    &TIMESTAMP,
    &PREFIXES,
    &STATS,
]);

pub static PREFIX_SHAPE: Shape = Shape::wire(&[
    &PROMPT,
    &PREFIX_HASH,
    &TOKEN_COUNT,
    &HASHES,
    &COUNTS,
    &TIER,
    &ADAPTER,
]);

pub static STATS_SHAPE: Shape = Shape::wire(&[
    &HIT_RATE,
    &PRESSURE,
    &property("replicaId", Type::Text, UNUSED),
    &property("cacheMemoryBytes", Type::INT64, UNUSED),
    &property("clientVersion", Type::Text, UNUSED),
    &property("t2HitTokens", Type::INT64, UNUSED),
    &property("t2QueryTokens", Type::INT64, UNUSED),
]);

pub static EVENT_TYPE: Property = property("type", Type::WireEnum(EVENT_TYPES), "What happened.");
/// Its `prompt` and `adapterId` are read as [`PROMPT`] and [`ADAPTER`]; only their help differs.
pub static EVENT_SHAPE: Shape = Shape::wire(&[
    &EVENT_TYPE,
    &REPLICA_ID,
    &TENANT,
    &MODEL,
    &property(
        "prompt",
        Type::List(&Type::Text),
        "Segment names in order. It stands for the hash of their last block.",
    ),
    &PREFIX_HASH,
    &property(
        "adapterId",
        Type::Text,
        "The adapter to evict from. Absent: every adapter.",
    ),
    &TIMESTAMP,
]);

pub static SENT_AS: Property = property(
    "as",
    Type::Choice(&["chain", "exact", "tokens"]),
    "How `prompt` is sent: as block hashes, as one key, or as token ids.",
)
.or("chain");
pub static PREFIX_TOKEN_COUNT: Property = property(
    "prefixTokenCount",
    Type::INT32,
    "The tokens that `prefixHash` stands for.",
);
pub static TOKEN_IDS: Property = property(
    "tokenIds",
    Type::List(&Type::Int {
        min: 0,
        max: u32::MAX as i64,
    }),
    "Tokens for the server to hash.",
);
pub static PROMPT_TEXT: Property = property(
    "promptText",
    Type::Text,
    "Raw text. Without `server.tokenizes` it gets NO_HINT.",
);
pub static SLO: Property = property(
    "slo",
    Type::Object(&SLO_SHAPE),
    "The request's latency targets.",
);
pub static LOOKUP_SHAPE: Shape = Shape::wire(&[
    &PROMPT,
    &SENT_AS,
    &TENANT,
    &MODEL,
    &SCHEME,
    &ADAPTER,
    &PREFIX_HASH,
    &PREFIX_TOKEN_COUNT,
    &HASHES,
    &COUNTS,
    &TOKEN_IDS,
    &PROMPT_TEXT,
    &SLO,
]);

pub static TTFT_MS: Property = property(
    "ttftMs",
    Type::INT32,
    "The target time to first token. A tight one favours fresh entries.",
);
pub static SLO_SHAPE: Shape = Shape::wire(&[&TTFT_MS, &property("tbtMs", Type::INT32, UNUSED)]);

pub static DELETED_KIND: Property = property(
    "kind",
    Type::Choice(&["CachePolicy", "CacheTenant"]),
    "Say whether it is a CachePolicy or a CacheTenant.",
)
.required();
pub static DELETED_NAMESPACE: Property =
    property("namespace", Type::Text, "The object's namespace.").or("default");
pub static DELETED_NAME: Property =
    property("name", Type::Text, "Give the object's name.").required();
pub static DELETE_SHAPE: Shape = Shape::of(&[&DELETED_KIND, &DELETED_NAMESPACE, &DELETED_NAME]);

/// The stages before the fallbacks.
pub const DROPPING_STAGES: &[&str] = Stage::NAMES.split_at(Stage::TenantHot as usize).0;

pub static REASON_CODE: Property = property(
    "reasonCode",
    Type::Choice(ReasonCode::NAMES),
    "The response's reason code.",
);
pub static EXPECTED_REPLICAS: Property = property(
    "replicas",
    Type::List(&Type::Text),
    "The replicas offered, in order.",
);
pub static DROPPED_AT: Property = property(
    "droppedAt",
    Type::Map(&Type::Choice(DROPPING_STAGES)),
    "The stage that drops each named replica; null for a survivor.",
);
pub static EXPECT_SHAPE: Shape = Shape::wire(&[
    &REASON_CODE,
    &EXPECTED_REPLICAS,
    &DROPPED_AT,
    &REPLICA_SCORES,
    &ADAPTER,
    &property("lookupLatencyUs", Type::INT64, UNUSED),
    &property("tokenIds", TOKEN_IDS.kind, UNUSED),
]);

const AS_ANSWERED: &str = "As in the server's response. Absent: 0.";
pub static SCORE: Property = property("score", Type::WireFloat, AS_ANSWERED);
pub static MATCHED_TOKENS: Property = property("matchedTokens", Type::INT32, AS_ANSWERED);
pub static HIT_PROB: Property = property("estimatedCacheHitProb", Type::WireFloat, AS_ANSWERED);
static OFFER_SHAPE: Shape = Shape::wire(&[&REPLICA_ID, &SCORE, &MATCHED_TOKENS, &HIT_PROB, &TIER]);
pub static REPLICA_SCORES: Property = property(
    "replicaScores",
    Type::List(&Type::Object(&OFFER_SHAPE)),
    "The replicas offered, as grpcurl prints them.",
);

/// The fields that a `prompt` stands for.
pub static WIRE_FIELDS: [&Property; 4] = [&PREFIX_HASH, &HASHES, &COUNTS, &TOKEN_IDS];
