//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

const STEPS: u64 = 1_000;

fn with_bar<R>(steps: u64, work: impl FnOnce(&ProgressBar) -> R) -> R {
    let bar = ProgressBar::new(steps);
    if let Ok(style) =
        ProgressStyle::with_template("replaying {wide_bar} {percent:>3}%  {eta} left")
    {
        bar.set_style(style);
    }
    let result = work(&bar);
    bar.finish_and_clear();
    result
}

/// `work` is given a function to tell the share that is done.
pub(crate) fn with_progress<R>(work: impl FnOnce(&mut dyn FnMut(f64)) -> R) -> R {
    with_bar(STEPS, |bar| work(&mut teller(bar)))
}

/// Runs `count` jobs on all cores, and returns their results in order.
pub(crate) fn in_parallel<R: Send>(
    count: usize,
    job: impl Fn(usize, &mut dyn FnMut(f64)) -> R + Sync,
) -> Vec<R> {
    with_bar(STEPS * count as u64, |bar| {
        (0..count)
            .into_par_iter()
            .map(|at| job(at, &mut teller(bar)))
            .collect()
    })
}

/// Adds one job's progress to the bar.
fn teller(bar: &ProgressBar) -> impl FnMut(f64) {
    let mut told = 0;
    move |share| {
        let done = (share * STEPS as f64) as u64;
        if done > told {
            bar.inc(done - told);
            told = done;
        }
    }
}
