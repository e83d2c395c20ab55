//! cpol's speed and memory targets, each as a ratio within this one run. `./dev bench` runs it;
//! an argument picks the groups whose names hold it. It fails if a target is missed.

#![expect(clippy::unwrap_used, reason = "a panic fails the benchmark")]

mod index;
mod logs;
mod replay;
mod scaling;
mod shapes;
mod tokens;

use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

static MISSED: AtomicUsize = AtomicUsize::new(0);

const ROUNDS: usize = 7;

/// Runs `work`, and returns the seconds that it took.
fn seconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = start.elapsed().as_secs_f64();
    drop(result);
    elapsed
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

fn row(what: &str, (measured, against): (f64, f64), unit: &str, target: Option<f64>) {
    let ratio = measured / against;
    let is_met = target.is_none_or(|target| ratio <= target);
    MISSED.fetch_add(usize::from(!is_met), Ordering::Relaxed);
    let verdict = target.map_or(String::new(), |target| {
        format!(
            "target {target}×  {}",
            if is_met { "met" } else { "MISSED" }
        )
    });
    println!("{what:<58} {measured:>9.1} vs {against:>9.1} {unit:<9} {ratio:>5.2}×  {verdict}");
}

fn main() -> ExitCode {
    let filter = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .unwrap_or_default();
    let groups: [(&str, fn()); 8] = [
        ("peer", index::against_the_peer),
        ("tokens", tokens::against_the_library),
        ("eviction", index::at_the_cap_and_at_a_quota),
        ("size", index::at_ten_times_the_size),
        ("replay", replay::with_and_without_the_cap),
        ("scaling", scaling::at_ten_times_the_input),
        ("logs", logs::at_ten_times_the_requests),
        ("shapes", shapes::against_their_plain_forms),
    ];
    let picked: Vec<_> = groups
        .iter()
        .filter(|(name, _)| name.contains(&filter))
        .collect();
    assert!(!picked.is_empty(), "there is no group {filter}");
    for (name, run) in picked {
        println!("\n{name}");
        run();
    }
    let missed = MISSED.load(Ordering::Relaxed);
    println!("\n{missed} missed");
    if missed == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
