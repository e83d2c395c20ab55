//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};

const STEPS: u64 = 1_000;

/// `work` is given a function to tell the share that is done.
pub(crate) fn with_progress<R>(work: impl FnOnce(&mut dyn FnMut(f64)) -> R) -> R {
    let bar = ProgressBar::new(STEPS);
    if let Ok(style) =
        ProgressStyle::with_template("replaying {wide_bar} {percent:>3}%  {eta} left")
    {
        bar.set_style(style);
    }
    let result = work(&mut |share| bar.set_position((share * STEPS as f64) as u64));
    bar.finish_and_clear();
    result
}
