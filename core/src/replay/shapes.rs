//! The fields of a Replay.

use crate::lookup::ReasonCode;
use crate::settings::SERVER;
use crate::shape::{Shape, Type, property};

pub static REPLAY: Shape = Shape::of(&[
    property("apiVersion", Type::Text, "Always `cpol/v1`."),
    property("kind", Type::Text, "Replay."),
    property(
        "tenantId",
        Type::Text,
        "The tenant of every request. The CachePolicy in the namespace of this name governs it.",
    )
    .or("serving"),
    property("server", Type::Object(&SERVER), "The server's own settings."),
    property("trace", Type::Object(&TRACE), "How to read the trace."),
    property("fleet", Type::Object(&FLEET), "The engines."),
    property("gateway", Type::Object(&GATEWAY), "How requests are routed."),
]);

pub static TRACE: Shape = Shape::of(&[property(
    "blockSize",
    Type::POSITIVE32,
    "Tokens for each id in the trace; a multiple of `server.blockSize`.",
)
.or("512")]);

pub static FLEET: Shape = Shape::of(&[
    property("replicas", Type::Int { min: 1, max: i64::MAX }, "How many engines there are.").or("8"),
    property("cacheTokens", Type::COUNT64, "Room in each engine's cache. 0 is unlimited.").or("0"),
    property(
        "reportReuse",
        Type::Bool,
        "Whether engines report reused blocks again. vLLM by default does not.",
    )
    .or("false"),
    property("maxConcurrency", Type::POSITIVE32, "The unfinished requests at which pressure is 1.").or("256"),
    property(
        "prefillTokensPerSecond",
        Type::Int { min: 1, max: i64::MAX },
        "How fast an engine reads tokens that it has not cached.",
    )
    .or("10000"),
    property("decodeMsPerToken", Type::COUNT32, "How long an engine takes for each output token.").or("30"),
]);

pub static GATEWAY: Shape = Shape::of(&[
    property(
        "follow",
        Type::List(&Type::Choice(ReasonCode::NAMES)),
        "The reason codes whose top replica is used. Absent: all that offer one.",
    ),
    property(
        "warmup",
        Type::COUNT64,
        "Requests routed round-robin at the start. Absent: one for each replica.",
    ),
]);
