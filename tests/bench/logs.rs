//! Time and memory of `cpol prompts`'s reader, on one thread with the estimate.

use cpol_prompt::{Spread, Tokenizer};
use cpol_tests::logs::chats;
use cpol_traffic::PromptReader;

use crate::{HEAP, medians, row, seconds};

/// In step is 10×, and anything quadratic would show as 100×.
const IN_STEP: f64 = 15.0;

fn read(log: &str) {
    let mut reader = PromptReader::new(Tokenizer::estimate(), 16, Spread::IN_TURN);
    let mut prompts = 0;
    let mut count = |batch: Vec<_>| prompts += batch.len();
    let mut file = reader.file("log", &mut count);
    assert!(log.as_bytes().chunks(1 << 16).all(|piece| file.push(piece)));
    file.finish();
    assert_eq!(prompts, log.lines().count());
}

pub(crate) fn at_ten_times_the_requests() {
    let (large, small) = (chats(100_000), chats(10_000));
    let millis = |log| 1e3 * seconds(|| read(log));
    let mib = |log| {
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        read(log);
        (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20)
    };
    let times = medians(3, || millis(&large), || millis(&small));
    row(
        "time, prompts of 100,000 requests against 10,000",
        times,
        "ms",
        IN_STEP,
        IN_STEP,
    );
    let peaks = (mib(&large), mib(&small));
    row(
        "memory, prompts of 100,000 requests against 10,000",
        peaks,
        "MiB",
        9.0,
        IN_STEP,
    );
    let size = large.len() as f64 / f64::from(1 << 20);
    row(
        "memory, those 100,000 against their log's size",
        (peaks.0, size),
        "MiB",
        0.8,
        1.0,
    );
}
