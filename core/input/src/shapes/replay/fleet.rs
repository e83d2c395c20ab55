//! The fields of a Replay's fleet. A number with no default is worked out from the hardware.

use cpol_sim::Mode;
use cpol_syntax::shape::{Property, Shape, Type, property};

use super::POSITIVE64;

pub static MODEL: Property = property(
    "model",
    Type::OrMap(&Type::Text),
    "A built-in name, or what its `config.json` says.",
)
.or("Qwen/Qwen3-32B");
pub static GPU: Property = property(
    "gpu",
    Type::OrMap(&Type::Text),
    "A built-in name, or the figures of its data sheet.",
)
.or("H100");
pub static GPUS_PER_REPLICA: Property = property(
    "gpusPerReplica",
    Type::Int { min: 1, max: 1_024 },
    "The GPUs that each engine spreads the model over.",
)
.or("2");
pub static REPLICAS: Property =
    property("replicas", POSITIVE64, "How many engines there are.").or("8");
pub static WORKLOAD: Property = property(
    "workload",
    Type::Text,
    "The name of the Deployment to replay, if the files have several.",
);
pub static MODE: Property = property(
    "mode",
    Type::Choice(Mode::NAMES),
    "The CacheBackend's `spec.integration.mode`. In `Offload`, a block that leaves the GPU \
     stays in the index. `EventsOnly` has no tiers.",
)
.or("Offload");
pub static CACHE_TOKENS: Property = property(
    "cacheTokens",
    POSITIVE64,
    "Room in each engine's GPU cache.",
);
pub static OFFLOAD_TOKENS: Property = property(
    "offloadTokens",
    Type::COUNT64,
    "Room in each pod's own offload tier.",
);
static SHARED_OFFLOAD_TOKENS: Property = property(
    "sharedOffloadTokens",
    Type::COUNT64,
    "Room in a tier that all pods share, such as Redis.",
)
.or("0");
static OFFLOAD_CHUNK_TOKENS: Property = property(
    "offloadChunkTokens",
    POSITIVE64,
    "The tiers hold and load whole chunks of this size.",
)
.or("256");
pub static MAX_SEQS: Property = property(
    "maxSeqs",
    POSITIVE64,
    "The most requests that an engine runs at once: vLLM's `max_num_seqs`.",
);
pub static MAX_BATCH_TOKENS: Property = property(
    "maxBatchTokens",
    POSITIVE64,
    "The most tokens in one step: vLLM's `max_num_batched_tokens`.",
);
static STEP: Property = property("step", Type::Object(&STEP_SHAPE), "How long a step lasts.");
static FRONT_END: Property = property(
    "frontEndMicrosPerToken",
    Type::COUNT32,
    "The time in the gateway, the tokenizer and transport, for each input token.",
)
.or("16");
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
    &MODEL,
    &GPU,
    &GPUS_PER_REPLICA,
    &REPLICAS,
    &MODE,
    &CACHE_TOKENS,
    &OFFLOAD_TOKENS,
    &SHARED_OFFLOAD_TOKENS,
    &OFFLOAD_CHUNK_TOKENS,
    &MAX_SEQS,
    &MAX_BATCH_TOKENS,
    &STEP,
    &FRONT_END,
    &MAX_CONCURRENCY,
    &REPORT_REUSE,
    &WORKLOAD,
]);

pub static LOAD_TOKENS_PER_SECOND: Property = property(
    "loadTokensPerSecond",
    POSITIVE64,
    "How fast an engine loads tokens from a tier.",
);
static STEP_SHAPE: Shape = Shape::of(&[
    &property("fixedMicros", POSITIVE64, "The fixed part of a step."),
    &property(
        "tokensPerSecond",
        POSITIVE64,
        "How fast an engine computes tokens.",
    ),
    &property(
        "contextTokensPerSecond",
        Type::COUNT64,
        "How fast it reads the cache as it decodes. 0 costs nothing.",
    ),
    &property(
        "pairsPerSecond",
        Type::COUNT64,
        "How fast a prompt's tokens attend to those before them. 0 costs nothing.",
    ),
    &LOAD_TOKENS_PER_SECOND,
]);
