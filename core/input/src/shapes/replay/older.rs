//! Where the fields of a `cpol/v2` and a `cpol/v1` Replay differ.

use cpol_syntax::shape::{Property, Shape, Type, property};

use super::{
    API_VERSION, CACHE_TOKENS, EVENTS, FLEET, FOLLOW, GATEWAY, KIND, LOAD_TOKENS_PER_SECOND,
    MAX_BATCH_TOKENS, MAX_CONCURRENCY, MAX_SEQS, MODE, OFFLOAD_TOKENS, POSITIVE64, REPLICAS,
    REPORT_REUSE, SERVER, TENANT_ID, TRACE, WARMUP,
};

pub const V2: &str = "cpol/v2";
pub const V1: &str = "cpol/v1";

const fn retyped(newer: &Property, kind: Type) -> Property {
    Property { kind, ..*newer }
}

const fn defaulted(newer: &Property, default: &'static str) -> Property {
    retyped(newer, newer.kind).or(default)
}

pub static ROOM: Property = defaulted(&CACHE_TOKENS, "500000");
pub static OFFLOAD_ROOM: Property = defaulted(&OFFLOAD_TOKENS, "1000000");
pub static SEQS: Property = defaulted(&MAX_SEQS, "256");
pub static BATCH_TOKENS: Property = defaulted(&MAX_BATCH_TOKENS, "8192");
pub static LOAD_RATE: Property = defaulted(&LOAD_TOKENS_PER_SECOND, "200000");
pub static DECODE_MS: Property = property(
    "decodeMsPerToken",
    Type::POSITIVE32,
    "The fixed part of a step, and so the least time for an output token.",
)
.or("30");
pub static PREFILL_RATE: Property = property(
    "prefillTokensPerSecond",
    POSITIVE64,
    "How fast an engine reads tokens that it has not cached.",
)
.or("10000");

pub static V2_SHAPE: Shape = Shape::of(&[
    &API_VERSION,
    &KIND,
    &TENANT_ID,
    &SERVER,
    &TRACE,
    &retyped(&FLEET, Type::Object(&V2_FLEET)),
    &GATEWAY,
    &EVENTS,
]);
static V2_FLEET: Shape = Shape::of(&[
    &REPLICAS,
    &MODE,
    &ROOM,
    &OFFLOAD_ROOM,
    &SEQS,
    &BATCH_TOKENS,
    &DECODE_MS,
    &PREFILL_RATE,
    &LOAD_RATE,
    &MAX_CONCURRENCY,
    &REPORT_REUSE,
]);

pub static V1_SHAPE: Shape = Shape::of(&[
    &API_VERSION,
    &KIND,
    &TENANT_ID,
    &SERVER,
    &TRACE,
    &retyped(&FLEET, Type::Object(&V1_FLEET)),
    &retyped(&GATEWAY, Type::Object(&V1_GATEWAY)),
]);
static V1_FLEET: Shape = Shape::of(&[
    &REPLICAS,
    &retyped(&ROOM, Type::COUNT64),
    &REPORT_REUSE,
    &MAX_CONCURRENCY,
    &PREFILL_RATE,
    &retyped(&DECODE_MS, Type::COUNT32),
]);
static V1_GATEWAY: Shape = Shape::of(&[&FOLLOW, &WARMUP]);
