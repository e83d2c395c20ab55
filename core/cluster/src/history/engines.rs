//! What vLLM's pods counted of their own caches.

use std::collections::BTreeMap;
use std::ops::Range;

use super::samples::{MINUTE, Moment, Role, Samples};
use super::tally::Tally;

/// All the pods of one model. They are scraped at other moments than the server, so growth is put
/// halfway between two samples, and what came before the first one at the dawn of time.
pub(crate) struct Engines {
    hits: Tally<Moment>,
    queries: Tally<Moment>,
    /// Of pods that appear, or whose counters fall.
    pub starts: Tally<Moment>,
}

impl Engines {
    /// By whether their moments are times, and by model.
    pub(crate) fn all(samples: &Samples) -> BTreeMap<(bool, String), Self> {
        let mut all: BTreeMap<_, [Vec<(Moment, u64)>; 3]> = BTreeMap::new();
        let tracks = || samples.tracks.iter().filter(|it| it.1.role.is_engines());
        let earliest = [false, true].map(|is_timed| {
            tracks()
                .filter(|it| it.0.0 == is_timed)
                .map(|it| it.1.samples[0].0)
                .min()
        });
        for ((is_timed, series), track) in tracks() {
            let [hits, queries, starts] = all
                .entry((*is_timed, series.label("model_name").to_owned()))
                .or_default();
            let (first, is_queries) = (track.samples[0], track.role == Role::EngineQueries);
            let counts = if is_queries { queries } else { hits };
            if earliest[usize::from(*is_timed)].is_some_and(|it| first.0 < it + 2 * MINUTE) {
                counts.push((Moment::MIN / 2, first.1));
            } else {
                starts.push((first.0 - 1, is_queries.into()));
            }
            for pair in track.samples.windows(2) {
                let (middle, grown) = (
                    pair[0].0.midpoint(pair[1].0),
                    pair[1].1.checked_sub(pair[0].1),
                );
                counts.push((middle, grown.unwrap_or(pair[1].1)));
                starts.extend(grown.is_none().then_some((middle, is_queries.into())));
            }
        }
        let engines = |counts: [Vec<_>; 3]| {
            let [hits, queries, starts] = counts.map(Tally::from_iter);
            Self {
                hits,
                queries,
                starts,
            }
        };
        all.into_iter()
            .map(|(key, counts)| (key, engines(counts)))
            .collect()
    }

    /// The tokens that they had cached, and all that they were asked for, if any.
    pub(crate) fn reuse(&self, moments: &Range<Moment>) -> Option<(u64, u64)> {
        let has_hits = self.hits.within(moments).next().is_some();
        Some((self.hits.over(moments), self.queries.over(moments)))
            .filter(|it| has_hits && it.1 > 0)
    }
}
