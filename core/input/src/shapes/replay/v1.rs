//! Where a `cpol/v1` Replay's fields differ.

use cpol_syntax::shape::{Property, Shape, Type, property};

use super::{
    FOLLOW, KIND, MAX_CONCURRENCY, PREFILL_TOKENS_PER_SECOND, REPLICAS, REPORT_REUSE, SERVER,
    TRACE, VERSION, WARMUP,
};

pub static TENANT_ID: Property = property(
    "tenantId",
    Type::Text,
    "The tenant of every request. The CachePolicy in the namespace of this name governs it.",
)
.or("serving");
pub static FLEET: Property = property("fleet", Type::Object(&FLEET_SHAPE), "The engines.");
pub static GATEWAY: Property = property(
    "gateway",
    Type::Object(&GATEWAY_SHAPE),
    "How requests are routed.",
);
pub static REPLAY_SHAPE: Shape = Shape::of(&[
    &VERSION, &KIND, &TENANT_ID, &SERVER, &TRACE, &FLEET, &GATEWAY,
]);

pub static CACHE_TOKENS: Property = property(
    "cacheTokens",
    Type::COUNT64,
    "Room in each engine's cache. 0 is unlimited.",
)
.or("0");
pub static DECODE_MS_PER_TOKEN: Property = property(
    "decodeMsPerToken",
    Type::COUNT32,
    "How long an engine takes for each output token.",
)
.or("30");
pub static FLEET_SHAPE: Shape = Shape::of(&[
    &REPLICAS,
    &CACHE_TOKENS,
    &REPORT_REUSE,
    &MAX_CONCURRENCY,
    &PREFILL_TOKENS_PER_SECOND,
    &DECODE_MS_PER_TOKEN,
]);
pub static GATEWAY_SHAPE: Shape = Shape::of(&[&FOLLOW, &WARMUP]);
