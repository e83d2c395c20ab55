//! Where a `cpol/v1` Replay's fields differ.

use cpol_syntax::shape::{Property, Shape, Type, property};

use super::{
    API_VERSION, FOLLOW, KIND, MAX_CONCURRENCY, PREFILL_TOKENS_PER_SECOND, REPLICAS, REPORT_REUSE,
    SERVER, TENANT_ID, TRACE, WARMUP,
};

pub const VERSION: &str = "cpol/v1";

static FLEET: Property = property("fleet", Type::Object(&FLEET_SHAPE), "The engines.");
static GATEWAY: Property = property(
    "gateway",
    Type::Object(&GATEWAY_SHAPE),
    "How requests are routed.",
);
pub static REPLAY_SHAPE: Shape = Shape::of(&[
    &API_VERSION,
    &KIND,
    &TENANT_ID,
    &SERVER,
    &TRACE,
    &FLEET,
    &GATEWAY,
]);

static CACHE_TOKENS: Property = property(
    "cacheTokens",
    Type::COUNT64,
    "Room in each engine's GPU cache. 0 is as if it were absent.",
)
.or("500000");
static DECODE_MS_PER_TOKEN: Property = property(
    "decodeMsPerToken",
    Type::COUNT32,
    "How long an engine takes for each output token.",
)
.or("30");
static FLEET_SHAPE: Shape = Shape::of(&[
    &REPLICAS,
    &CACHE_TOKENS,
    &REPORT_REUSE,
    &MAX_CONCURRENCY,
    &PREFILL_TOKENS_PER_SECOND,
    &DECODE_MS_PER_TOKEN,
]);
static GATEWAY_SHAPE: Shape = Shape::of(&[&FOLLOW, &WARMUP]);
