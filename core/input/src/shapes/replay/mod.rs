//! The fields of a Replay. These are `cpol/v3`'s; [`older`] has those that differ.

mod fleet;
mod log;
pub mod older;

use cpol_base::time_unit::TimeUnit;
use cpol_server::lookup::ReasonCode;
use cpol_sim::Fallback;
use cpol_syntax::shape::{Property, Shape, Type, property};

use super::server::SERVER;
pub use fleet::*;
pub use log::{ADAPTERS, FIELDS, MODELS};

pub const VERSION: &str = "cpol/v3";

const POSITIVE64: Type = Type::Int {
    min: 1,
    max: i64::MAX,
};

static API_VERSION: Property = property(
    "apiVersion",
    Type::Text,
    "`cpol/v3`. Older ones are converted.",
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
