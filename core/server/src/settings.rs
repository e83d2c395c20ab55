//! The server's own settings, which no policy changes.

use cpol_base::clock::Duration;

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

impl Default for Settings {
    fn default() -> Self {
        Self {
            block_size: 16,
            max_entries: 1_000_000,
            sweep_interval: Duration::seconds(60),
            pressure_weight: 1.0,
            slo_tight_bias: 1.0,
            slo_tight_ttft_ms: 200,
            tenant_hot_min_hit_rate: 0.1,
            tenant_hot_max_age: Duration::seconds(5 * 60),
        }
    }
}
