//! The whole Mooncake conversation trace in 16-token blocks.

use cpol_tests::{real_trace, source};
use serde_json::json;

use crate::{medians, row, seconds};

pub(crate) fn with_and_without_the_cap() {
    if std::env::var_os("CPOL_TRACES").is_none() {
        return println!("{}", json!({"skipped": "CPOL_TRACES is unset"}));
    }
    let trace = real_trace("mooncake_conversation_trace.jsonl", None);
    let millis = |max_entries: u64| {
        // The default caches hold too few blocks to reach the cap.
        let text = format!(
            "apiVersion: cpol/v2\nkind: Replay\nserver: {{maxEntries: {max_entries}}}\n\
             fleet: {{mode: EventsOnly, cacheTokens: 100000000}}"
        );
        1e3 * seconds(|| {
            let replayed = cpol_core::replay(&source(&text), &trace, &mut |_| {});
            let evicted = replayed.summary.unwrap().index.evictions.cap;
            assert_eq!(evicted > 0, max_entries > 0);
        })
    };
    let what = "EventsOnly with the 1,000,000 cap, against no cap";
    let times = medians(5, || millis(1_000_000), || millis(0));
    row(what, times, "ms", 2.6, 2.0);
}
