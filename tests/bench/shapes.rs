//! Steps that could each cost as much as the whole index, against the same scenario with few.

use cpol_tests::{shapes, source};

use crate::{medians, row, seconds};

pub(crate) fn against_their_plain_forms() {
    let flips = |shape: fn(usize) -> String| (shape(1_000), shape(1));
    for (name, (dear, plain), guard, goal) in [
        (
            "1,000 quota flips against 1",
            flips(shapes::quota_flips),
            3.0,
            2.0,
        ),
        (
            "1,000 flips of LFU against 1",
            flips(shapes::eviction_flips),
            3.0,
            2.0,
        ),
        (
            "1,000 cleared caches against 1",
            flips(shapes::cleared_caches),
            3.0,
            2.0,
        ),
        (
            "3,000 lookups of a huge block against 300",
            (shapes::huge_blocks(3_000), shapes::huge_blocks(300)),
            6.0,
            4.0,
        ),
        (
            "2,000,000 tied entries with a cap against none",
            (shapes::ties(250_000), shapes::ties(0)),
            5.5,
            3.0,
        ),
    ] {
        let millis = |text| 1e3 * seconds(|| assert!(cpol_core::evaluate(&source(text)).ok));
        let times = medians(5, || millis(&dear), || millis(&plain));
        row(name, times, "ms", guard, goal);
    }
}
