//! The whole Mooncake conversation trace in 16-token blocks.

use cpol_tests::{real_trace, source};

use crate::{medians, row, seconds};

pub(crate) fn with_and_without_the_cap() {
    if std::env::var_os("CPOL_TRACES").is_none() {
        return println!("skipped: CPOL_TRACES is unset");
    }
    let trace = real_trace("mooncake_conversation_trace.jsonl", None);
    let millis = |max_entries: u64| {
        let text =
            format!("apiVersion: cpol/v1\nkind: Replay\nserver: {{maxEntries: {max_entries}}}");
        1e3 * seconds(|| assert!(cpol_core::replay(&source(&text), &trace, &mut |_| {}).ok))
    };
    row(
        "the trace with the 1,000,000 cap, against no cap",
        medians(5, || millis(1_000_000), || millis(0)),
        "ms",
        Some(2.0),
    );
}
