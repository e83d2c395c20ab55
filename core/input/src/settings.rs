//! Reads the `server` of a Scenario or a Replay.

use cpol_server::Settings;
use cpol_syntax::shape::read::Fields;

use crate::shapes::server as key;

pub(crate) fn read(document: &Fields) -> Settings {
    let server = document.object(&key::SERVER);
    let ranker = server.object(&key::RANKER);
    Settings {
        block_size: server.int(&key::BLOCK_SIZE).clamp(1, i32::MAX.into()) as usize,
        max_entries: server.int(&key::MAX_ENTRIES) as u64,
        sweep_interval: server.duration(&key::SWEEP_INTERVAL),
        pressure_weight: ranker.float(&key::PRESSURE_WEIGHT),
        slo_tight_bias: ranker.float(&key::SLO_TIGHT_BIAS),
        slo_tight_ttft_ms: ranker.int(&key::SLO_TIGHT_TTFT_MS),
        tenant_hot_min_hit_rate: ranker.float(&key::TENANT_HOT_MIN_HIT_RATE),
        tenant_hot_max_age: ranker.duration(&key::TENANT_HOT_MAX_AGE),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_defaults_are_the_servers() {
        assert_eq!(read(&Fields::default()), Settings::default());
    }
}
