//! The server's own settings, which no policy changes.

use crate::clock::Duration;
use crate::shape::read::Fields;
use crate::shape::{Shape, Type, property};

pub static SERVER: Shape = Shape::of(&[
    property("blockSize", Type::POSITIVE32, "Tokens in a block, as the server and the gateway hash them.")
        .or("16"),
    property("maxEntries", Type::COUNT64, "The cap on entries in the whole index. 0 is unbounded.")
        .or("1000000"),
    property("sweepInterval", Type::POSITIVE_DURATION, "How often expired entries are removed.").or("1m"),
    property("ranker", Type::Object(&RANKER), "The weights in a score."),
]);

static RANKER: Shape = Shape::of(&[
    property("pressureWeight", Type::Float, "How much of a score full pressure takes away.").or("1"),
    property("sloTightBias", Type::Float, "The bonus for freshness when the request's SLO is tight.").or("1"),
    property("sloTightTtftMs", Type::INT32, "A `ttftMs` below this is tight.").or("200"),
    property("tenantHotMinHitRate", Type::Float, "The hit rate that makes a replica warm.").or("0.1"),
    property(
        "tenantHotMaxAge",
        Type::ANY_DURATION,
        "How long stats keep a replica warm. 0 turns TENANT_HOT off.",
    )
    .or("5m"),
]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub block_size: usize,
    /// 0 is unbounded.
    pub max_entries: u64,
    pub sweep_interval: Duration,
    pub pressure_weight: f32,
    pub slo_tight_bias: f32,
    pub slo_tight_ttft_ms: i64,
    pub tenant_hot_min_hit_rate: f32,
    pub tenant_hot_max_age: Duration,
}

impl Settings {
    pub fn read(server: &Fields) -> Self {
        let ranker = server.object("ranker", &RANKER);
        Self {
            block_size: server.int("blockSize").clamp(1, i32::MAX.into()) as usize,
            max_entries: server.int("maxEntries") as u64,
            sweep_interval: server.duration("sweepInterval"),
            pressure_weight: ranker.float("pressureWeight"),
            slo_tight_bias: ranker.float("sloTightBias"),
            slo_tight_ttft_ms: ranker.int("sloTightTtftMs"),
            tenant_hot_min_hit_rate: ranker.float("tenantHotMinHitRate"),
            tenant_hot_max_age: ranker.duration("tenantHotMaxAge"),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::read(&Fields::new(None, &SERVER))
    }
}
