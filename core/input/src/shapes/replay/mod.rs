//! The fields of a Replay. These are `cpol/v2`'s; [`v1`] has those that differ.

mod log;
pub mod v1;

use cpol_base::time_unit::TimeUnit;
use cpol_server::lookup::ReasonCode;
use cpol_sim::{Fallback, Mode};
use cpol_syntax::shape::{Property, Shape, Type, property};

use super::server::SERVER;
pub use log::{ADAPTERS, FIELDS, MODELS};

pub const VERSION: &str = "cpol/v2";

const POSITIVE64: Type = Type::Int {
    min: 1,
    max: i64::MAX,
};

static API_VERSION: Property = property(
    "apiVersion",
    Type::Text,
    "`cpol/v2`. A `cpol/v1` is read as that, with `mode: EventsOnly`.",
);
static KIND: Property = property("kind", Type::Text, "Replay.");
pub static TENANT_ID: Property = property(
    "tenantId",
    Type::Text,
    "The tenant of each request that names none. Absent: the namespace of the policy if there \
     is just one, else `serving`.",
);
pub static TRACE: Property = property(
    "trace",
    Type::Object(&TRACE_SHAPE),
    "How to read the trace.",
);
pub static FLEET: Property = property(
    "fleet",
    Type::Object(&FLEET_SHAPE),
    "Each tenant's engines.",
);
pub static GATEWAY: Property = property(
    "gateway",
    Type::Object(&GATEWAY_SHAPE),
    "How requests are routed.",
);
pub static EVENTS: Property = property(
    "events",
    Type::List(&Type::Object(&EVENT_SHAPE)),
    "Scale-outs, restarts and rollouts, such as `{at: 20m, scaleTo: 12}`.",
);
pub static REPLAY_SHAPE: Shape = Shape::of(&[
    &API_VERSION,
    &KIND,
    &TENANT_ID,
    &SERVER,
    &TRACE,
    &FLEET,
    &GATEWAY,
    &EVENTS,
]);

pub static TRACE_BLOCK_SIZE: Property = property(
    "blockSize",
    Type::POSITIVE32,
    "Tokens for each id in the trace; a multiple of `server.blockSize`. Absent: worked out from \
     the trace.",
);
pub static TIME_UNIT: Property = property(
    "timeUnit",
    Type::Choice(TimeUnit::NAMES),
    "The unit of the trace's timestamps. Absent: worked out from the trace.",
);
pub static TRACE_SHAPE: Shape =
    Shape::of(&[&TRACE_BLOCK_SIZE, &TIME_UNIT, &MODELS, &ADAPTERS, &FIELDS]);

pub static REPLICAS: Property =
    property("replicas", POSITIVE64, "How many engines there are.").or("8");
pub static MODE: Property = property(
    "mode",
    Type::Choice(Mode::NAMES),
    "The CacheBackend's `spec.integration.mode`. In `Offload`, a block that leaves the GPU \
     stays in the index.",
)
.or("Offload");
pub static CACHE_TOKENS: Property = property(
    "cacheTokens",
    POSITIVE64,
    "Room in each engine's GPU cache.",
)
.or("500000");
pub static OFFLOAD_TOKENS: Property = property(
    "offloadTokens",
    Type::COUNT64,
    "Room in each pod's offload tier. Unused in `EventsOnly`.",
)
.or("1000000");
pub static MAX_SEQS: Property = property(
    "maxSeqs",
    POSITIVE64,
    "The most requests that an engine runs at once: vLLM's `max_num_seqs`.",
)
.or("256");
pub static MAX_BATCH_TOKENS: Property = property(
    "maxBatchTokens",
    POSITIVE64,
    "The most tokens in one step: vLLM's `max_num_batched_tokens`.",
)
.or("8192");
pub static DECODE_MS_PER_TOKEN: Property = property(
    "decodeMsPerToken",
    Type::POSITIVE32,
    "The fixed part of a step, and so the least time for an output token.",
)
.or("30");
pub static PREFILL_TOKENS_PER_SECOND: Property = property(
    "prefillTokensPerSecond",
    POSITIVE64,
    "How fast an engine reads tokens that it has not cached.",
)
.or("10000");
pub static LOAD_TOKENS_PER_SECOND: Property = property(
    "loadTokensPerSecond",
    POSITIVE64,
    "How fast an engine loads tokens from the offload tier.",
)
.or("200000");
pub static MAX_CONCURRENCY: Property = property(
    "maxConcurrency",
    Type::POSITIVE32,
    "The unfinished requests at which pressure is 1.",
)
.or("256");
pub static REPORT_REUSE: Property = property(
    "reportReuse",
    Type::Bool,
    "Whether engines report reused blocks again. vLLM by default does not.",
)
.or("false");
pub static FLEET_SHAPE: Shape = Shape::of(&[
    &REPLICAS,
    &MODE,
    &CACHE_TOKENS,
    &OFFLOAD_TOKENS,
    &MAX_SEQS,
    &MAX_BATCH_TOKENS,
    &DECODE_MS_PER_TOKEN,
    &PREFILL_TOKENS_PER_SECOND,
    &LOAD_TOKENS_PER_SECOND,
    &MAX_CONCURRENCY,
    &REPORT_REUSE,
]);

pub static FOLLOW: Property = property(
    "follow",
    Type::List(&Type::Choice(ReasonCode::NAMES)),
    "The reason codes whose replicas are used. Absent: all that offer one.",
);
pub static WARMUP: Property = property(
    "warmup",
    Type::COUNT64,
    "Requests routed without the server's hint at the start. Absent: one for each replica.",
);
pub static FALLBACK: Property = property(
    "fallback",
    Type::Choice(Fallback::NAMES),
    "Where a request goes when no hint is followed.",
)
.or("roundRobin");
pub static MAX_IN_FLIGHT: Property = property(
    "maxInFlight",
    Type::COUNT64,
    "An offered replica with this many unfinished requests is passed over. 0 is off.",
)
.or("0");
pub static GATEWAY_SHAPE: Shape = Shape::of(&[&FOLLOW, &WARMUP, &FALLBACK, &MAX_IN_FLIGHT]);

pub static AT: Property = property(
    "at",
    Type::AGE,
    "How long after the first request, such as `20m`.",
)
.required();
pub static SCALE_TO: Property = property(
    "scaleTo",
    POSITIVE64,
    "Starts empty replicas, or stops the highest-numbered, until there are this many.",
);
pub static RESTART: Property = property(
    "restart",
    Type::Text,
    "A replica, which comes back empty under its name; or `server`, which loses its index.",
);
pub static REPLACE: Property = property(
    "replace",
    Type::Text,
    "A replica that stops for good, as in a rollout. An empty one takes the next number.",
);
pub static EVENT_TENANT_ID: Property = property(
    "tenantId",
    Type::Text,
    "Whose fleet it is. Absent: the Replay's tenant.",
);
pub static EVENT_SHAPE: Shape = Shape::of(&[&AT, &SCALE_TO, &RESTART, &REPLACE, &EVENT_TENANT_ID]);
