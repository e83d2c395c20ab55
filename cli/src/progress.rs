//! A progress bar on standard error, shown only on a terminal.

use cpol_prompt::Spread;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

const STEPS: u64 = 1_000;

pub(crate) const ALL_CORES: Spread = Spread(|count, job| (0..count).into_par_iter().for_each(job));

/// `work` is given a function to tell how many more bytes it has read. A pipe's `total` is 0.
pub(crate) fn while_reading<R>(total: u64, work: impl FnOnce(&dyn Fn(usize)) -> R) -> R {
    let template = match total {
        0 => "reading {spinner} {bytes}",
        _ => "reading {wide_bar} {percent:>3}%  {eta} left",
    };
    with_bar(template, total, |bar| work(&|bytes| bar.inc(bytes as u64)))
}

fn with_bar<R>(template: &str, steps: u64, work: impl FnOnce(&ProgressBar) -> R) -> R {
    let bar = ProgressBar::new(steps);
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    let result = work(&bar);
    bar.finish_and_clear();
    result
}

/// `work` is given a function to tell the share that is done, from any thread.
pub(crate) fn with_progress<R>(work: impl FnOnce(&(dyn Fn(f64) + Sync)) -> R) -> R {
    let template = "replaying {wide_bar} {percent:>3}%  {eta} left";
    with_bar(template, STEPS, |bar| {
        work(&|share| {
            let done = (share * STEPS as f64) as u64;
            if done > bar.position() {
                bar.set_position(done);
            }
        })
    })
}
