//! The fields of a Replay.

use cpol_server::lookup::ReasonCode;
use cpol_syntax::shape::{Property, Shape, Type, property};

use super::server::SERVER;

pub static TENANT_ID: Property = property(
    "tenantId",
    Type::Text,
    "The tenant of every request. The CachePolicy in the namespace of this name governs it.",
)
.or("serving");
pub static TRACE: Property = property(
    "trace",
    Type::Object(&TRACE_SHAPE),
    "How to read the trace.",
);
pub static FLEET: Property = property("fleet", Type::Object(&FLEET_SHAPE), "The engines.");
pub static GATEWAY: Property = property(
    "gateway",
    Type::Object(&GATEWAY_SHAPE),
    "How requests are routed.",
);
pub static REPLAY_SHAPE: Shape = Shape::of(&[
    &property("apiVersion", Type::Text, "Always `cpol/v1`."),
    &property("kind", Type::Text, "Replay."),
    &TENANT_ID,
    &SERVER,
    &TRACE,
    &FLEET,
    &GATEWAY,
]);

pub static TRACE_BLOCK_SIZE: Property = property(
    "blockSize",
    Type::POSITIVE32,
    "Tokens for each id in the trace; a multiple of `server.blockSize`.",
)
.or("512");
pub static TRACE_SHAPE: Shape = Shape::of(&[&TRACE_BLOCK_SIZE]);

pub static REPLICAS: Property = property(
    "replicas",
    Type::Int {
        min: 1,
        max: i64::MAX,
    },
    "How many engines there are.",
)
.or("8");
pub static CACHE_TOKENS: Property = property(
    "cacheTokens",
    Type::COUNT64,
    "Room in each engine's cache. 0 is unlimited.",
)
.or("0");
pub static REPORT_REUSE: Property = property(
    "reportReuse",
    Type::Bool,
    "Whether engines report reused blocks again. vLLM by default does not.",
)
.or("false");
pub static MAX_CONCURRENCY: Property = property(
    "maxConcurrency",
    Type::POSITIVE32,
    "The unfinished requests at which pressure is 1.",
)
.or("256");
pub static PREFILL_TOKENS_PER_SECOND: Property = property(
    "prefillTokensPerSecond",
    Type::Int {
        min: 1,
        max: i64::MAX,
    },
    "How fast an engine reads tokens that it has not cached.",
)
.or("10000");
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

pub static FOLLOW: Property = property(
    "follow",
    Type::List(&Type::Choice(ReasonCode::NAMES)),
    "The reason codes whose top replica is used. Absent: all that offer one.",
);
pub static WARMUP: Property = property(
    "warmup",
    Type::COUNT64,
    "Requests routed round-robin at the start. Absent: one for each replica.",
);
pub static GATEWAY_SHAPE: Shape = Shape::of(&[&FOLLOW, &WARMUP]);
