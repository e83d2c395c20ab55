//! Time and memory of a diagnosis, for a month at a point a minute.

use cpol_core::Source;
use serde_json::json;

use crate::{medians, peak_mib, row, seconds};

/// Ten series that waver, and a fall two hours before the end.
fn history(days: u64) -> Source {
    let minutes = days * 1_440;
    let series = |at: u64| {
        let (name, label, value) = match at {
            0 => (
                "inferencecache_lookup_route_calls_total",
                "reason_code",
                "PREFIX_MATCH".to_owned(),
            ),
            1 => (
                "inferencecache_lookup_route_calls_total",
                "reason_code",
                "AFFINITY_HINT".to_owned(),
            ),
            2 => (
                "inferencecache_index_evictions_total",
                "reason",
                "ttl".to_owned(),
            ),
            3 => ("inferencecache_index_entries", "model", String::new()),
            4..7 => ("vllm:prefix_cache_hits_total", "engine", at.to_string()),
            _ => ("vllm:prefix_cache_queries_total", "engine", at.to_string()),
        };
        let mut total = 0;
        let point = |minute: u64| {
            let usual = if at == 0 && minute + 120 > minutes {
                10
            } else {
                300
            };
            total = if at == 3 { 0 } else { total }
                + usual
                + cpol_server::hash::hash_pair(at, minute) % 37;
            json!([1_796_000_000 + 60 * minute, total.to_string()])
        };
        let values: Vec<_> = (0..minutes).map(point).collect();
        json!({"metric": {"__name__": name, label: value}, "values": values})
    };
    let result: Vec<_> = (0..10).map(series).collect();
    Source::new(
        "history",
        json!({"data": {"resultType": "matrix", "result": result}}).to_string(),
    )
}

pub(crate) fn of_a_month() {
    let (month, days) = ([history(30)], [history(3)]);
    let diagnose = |it: &[Source]| assert_eq!(cpol_core::diagnose(it).findings.len(), 1);
    let millis = |it: &[Source]| 1e3 * seconds(|| diagnose(it));
    let times = medians(5, || millis(&month), || millis(&days));
    row(
        "time, diagnosing 30 days against 3",
        times,
        "ms",
        20.0,
        15.0,
    );
    let mib = |it: &[Source]| peak_mib(|| diagnose(it));
    row(
        "memory, diagnosing 30 days against 3",
        (mib(&month), mib(&days)),
        "MiB",
        15.0,
        15.0,
    );
}
