//! Time and memory of `evaluate` and `check` at ten times the usual input. In step would be 10×.

use cpol_tests::{scenario, source};

use crate::{HEAP, medians, row, seconds};

/// Caches make a larger input somewhat dearer for each item; anything quadratic would show as 100×.
const IN_STEP: f64 = 20.0;

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn replicas(count: usize) -> String {
    let replicas = repeat(count, |at| {
        format!("- {{id: r{at}, holds: [{{prompt: [a, c], age: {at}ms}}]}}\n")
    });
    scenario(&format!(
        "replicas:\n{replicas}steps:\n- lookup: {{prompt: [a, c, b]}}\n- advance: 876000h\n- \
         lookup: {{prompt: [a]}}"
    ))
}

fn steps(count: usize) -> String {
    let step = |at| {
        let report = format!(
            "- report: {{replicaId: r{}, adapterId: x{}, prefixes: [{{prompt: [a, c]}}]}}\n",
            at % 8,
            at % 50
        );
        format!(
            "{report}- advance: 1m\n- lookup: {{prompt: [a, c, b], adapterId: x{}}}\n",
            at % 50
        )
    };
    scenario(&format!("steps:\n{}", repeat(count, step)))
}

fn blocks(count: usize) -> String {
    let replicas = repeat(4, |at| {
        format!("- {{id: r{at}, holds: [{{prompt: [long]}}]}}\n")
    });
    scenario(&format!(
        "replicas:\n{replicas}steps:\n- lookup: {{prompt: [long]}}"
    ))
    .replace("c: 160", &format!("long: {}", 16 * count))
}

fn manifests(count: usize) -> String {
    repeat(count, |at| {
        cpol_tests::policy("{eviction: LFU}").replace("namespace: t", &format!("namespace: n{at}"))
    })
}

pub(crate) fn at_ten_times_the_input() {
    for (name, text, usual) in [
        ("replicas", replicas as fn(usize) -> String, 500),
        ("steps", steps, 1_000),
        ("blocks in a prompt", blocks, 10_000),
        ("manifests", manifests, 1_000),
    ] {
        let (large, small) = (source(&text(10 * usual)), source(&text(usual)));
        let millis = |sources| 1e3 * seconds(|| assert!(cpol_core::evaluate(sources).ok));
        let mib = |sources| {
            HEAP.reset_peak_usage();
            let before = HEAP.current_usage();
            millis(sources);
            (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20)
        };
        row(
            &format!("time, {} {name} against {usual}", 10 * usual),
            medians(5, || millis(&large), || millis(&small)),
            "ms",
            IN_STEP,
            IN_STEP,
        );
        row(
            &format!("memory, {} {name} against {usual}", 10 * usual),
            (mib(&large), mib(&small)),
            "MiB",
            14.0,
            IN_STEP,
        );
    }
}
