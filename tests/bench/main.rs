//! Measures cpol's speed and memory, each as a ratio within this one run, and prints lines for
//! `judge.js`. An argument picks the groups whose names hold it.

#![expect(clippy::unwrap_used, reason = "a panic fails the benchmark")]

mod history;
mod index;
mod logs;
mod replay;
mod scaling;
mod shapes;
mod tokens;

use std::time::Instant;

use serde_json::json;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const ROUNDS: usize = 7;

/// Runs `work`, and returns the seconds that it took.
fn seconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = start.elapsed().as_secs_f64();
    drop(result);
    elapsed
}

/// Runs `work`, and returns the most that it took of the heap.
fn peak_mib(work: impl FnOnce()) -> f64 {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    work();
    (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20)
}

/// The median of each side's measurements. The sides take turns, so that both meet the same noise.
fn medians(
    rounds: usize,
    mut ours: impl FnMut() -> f64,
    mut theirs: impl FnMut() -> f64,
) -> (f64, f64) {
    let (ours, theirs): (Vec<f64>, Vec<f64>) = (0..rounds).map(|_| (ours(), theirs())).unzip();
    let median = |mut all: Vec<f64>| {
        all.sort_by(f64::total_cmp);
        all[all.len() / 2]
    };
    (median(ours), median(theirs))
}

/// A ratio over `guard` is a regression. `goal` is the ratio that is wished for.
fn row(what: &str, (measured, against): (f64, f64), unit: &str, guard: f64, goal: f64) {
    let line = json!({
        "what": what, "measured": measured, "against": against, "unit": unit,
        "guard": guard, "goal": goal,
    });
    println!("{line}");
}

fn main() {
    let filter = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .unwrap_or_default();
    let groups: [(&str, fn()); 10] = [
        ("peer", index::against_the_peer),
        ("tokens", tokens::against_the_library),
        ("eviction", index::at_the_cap_and_at_a_quota),
        ("size", index::at_ten_times_the_size),
        ("replay", replay::with_and_without_the_cap),
        ("scaling", scaling::at_ten_times_the_input),
        ("logs", logs::at_ten_times_the_requests),
        ("history", history::of_a_month),
        ("agents", logs::of_agents),
        ("shapes", shapes::against_their_plain_forms),
    ];
    let picked: Vec<_> = groups
        .iter()
        .filter(|(name, _)| name.contains(&filter))
        .collect();
    assert!(!picked.is_empty(), "there is no group {filter}");
    for (name, run) in picked {
        println!("{}", json!({"group": name}));
        run();
    }
}
