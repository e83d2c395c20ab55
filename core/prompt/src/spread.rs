//! Work that a host with threads may share out.

use std::sync::OnceLock;

pub type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Runs a job once for each number below a count, in any order, and returns when all are done.
#[derive(Clone, Copy, Debug)]
pub struct Spread(pub fn(usize, Job));

impl Spread {
    pub const IN_TURN: Self = Self(|count, job| (0..count).for_each(job));

    /// The results, in order.
    pub fn map<T: Send + Sync>(self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let results: Vec<OnceLock<T>> = (0..count).map(|_| OnceLock::new()).collect();
        self.0(count, &|at| drop(results[at].set(job(at))));
        results
            .into_iter()
            .filter_map(OnceLock::into_inner)
            .collect()
    }
}
