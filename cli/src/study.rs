//! Runs a study's replays on all cores.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use cpol_fleet::study::Study;
use rayon::prelude::*;

use crate::progress::with_progress;

/// Each thread takes the next replay that nobody has, so no more run at once than memory allows.
pub(crate) fn on_all_cores<S: Study>(study: &S) -> S::Report {
    with_progress(|tell| {
        study.conduct(|plan, batch| {
            let (next, done) = (AtomicUsize::new(0), Mutex::new(0.0));
            let take = || {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let mut told = 0.0;
                let measured = plan.measure(batch.experiments.get(at)?, &mut |share| {
                    if share >= told + 0.02
                        && let Ok(mut done) = done.lock()
                    {
                        *done += share - std::mem::replace(&mut told, share);
                        tell(batch.share_at(*done));
                    }
                });
                Some((at, measured))
            };
            let mut results: Vec<_> = (0..batch.at_once.min(rayon::current_num_threads()))
                .into_par_iter()
                .flat_map_iter(|_| std::iter::from_fn(take))
                .collect();
            results.sort_by_key(|(at, _)| *at);
            results.into_iter().map(|(_, measured)| measured).collect()
        })
    })
}
