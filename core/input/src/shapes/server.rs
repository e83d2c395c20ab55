//! The fields under `server`, in a Scenario and in a Replay.

use cpol_syntax::shape::{Property, Shape, Type, property};

pub static BLOCK_SIZE: Property = property(
    "blockSize",
    Type::POSITIVE32,
    "Tokens in a block, as the server and the gateway hash them.",
)
.or("16");
pub static MAX_ENTRIES: Property = property(
    "maxEntries",
    Type::COUNT64,
    "The cap on entries in the whole index, a constant in a real server. 0 is unbounded.",
)
.or("1000000");
pub static SWEEP_INTERVAL: Property = property(
    "sweepInterval",
    Type::POSITIVE_DURATION,
    "How often expired entries are removed.",
)
.or("1m");
pub static RANKER: Property = property(
    "ranker",
    Type::Object(&RANKER_SHAPE),
    "The weights in a score.",
);
pub static SERVER_SHAPE: Shape = Shape::of(&[&BLOCK_SIZE, &MAX_ENTRIES, &SWEEP_INTERVAL, &RANKER]);

pub static PRESSURE_WEIGHT: Property = property(
    "pressureWeight",
    Type::Float,
    "How much of a score full pressure takes away.",
)
.or("1");
pub static SLO_TIGHT_BIAS: Property = property(
    "sloTightBias",
    Type::Float,
    "The bonus for freshness when the request's SLO is tight.",
)
.or("1");
pub static SLO_TIGHT_TTFT_MS: Property = property(
    "sloTightTtftMs",
    Type::INT32,
    "A `ttftMs` below this is tight.",
)
.or("200");
pub static TENANT_HOT_MIN_HIT_RATE: Property = property(
    "tenantHotMinHitRate",
    Type::Float,
    "The hit rate that makes a replica warm.",
)
.or("0.1");
pub static TENANT_HOT_MAX_AGE: Property = property(
    "tenantHotMaxAge",
    Type::ANY_DURATION,
    "How long stats keep a replica warm. 0 turns TENANT_HOT off.",
)
.or("5m");
static RANKER_SHAPE: Shape = Shape::of(&[
    &PRESSURE_WEIGHT,
    &SLO_TIGHT_BIAS,
    &SLO_TIGHT_TTFT_MS,
    &TENANT_HOT_MIN_HIT_RATE,
    &TENANT_HOT_MAX_AGE,
]);

pub static SERVER: Property = property(
    "server",
    Type::Object(&SERVER_SHAPE),
    "The server's own settings. In a real one, all but `blockSize` are constants.",
);

pub static TOKENIZES: Property = property(
    "tokenizes",
    Type::Bool,
    "Whether it was built with a tokenizer, for `promptText`. The stock image is not.",
)
.or("false");
static SCENARIO_SERVER_SHAPE: Shape = Shape::of(&[
    &BLOCK_SIZE,
    &MAX_ENTRIES,
    &SWEEP_INTERVAL,
    &RANKER,
    &TOKENIZES,
]);
/// A replay's gateway never sends text to be tokenized.
pub static SCENARIO_SERVER: Property = Property {
    kind: Type::Object(&SCENARIO_SERVER_SHAPE),
    ..SERVER
};
