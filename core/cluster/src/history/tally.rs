//! Counts along a line of steps or times, to be summed over any part of it.

use std::ops::Range;

pub(crate) fn sum(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}

/// Each place that has a count, with the total so far.
#[derive(Default)]
pub(crate) struct Tally<Place = usize>(Vec<(Place, u64)>);

impl<Place: Copy + Ord> FromIterator<(Place, u64)> for Tally<Place> {
    fn from_iter<Counts: IntoIterator<Item = (Place, u64)>>(counts: Counts) -> Self {
        let (mut counts, mut total) = (Vec::from_iter(counts), 0);
        counts.sort_by_key(|it| it.0);
        let add = |same: &[(Place, u64)]| {
            total = sum(same.iter().map(|it| it.1).chain([total]));
            (same[0].0, total)
        };
        Self(counts.chunk_by(|a, b| a.0 == b.0).map(add).collect())
    }
}

impl<Place: Copy + Ord> Tally<Place> {
    fn position(&self, place: Place) -> usize {
        self.0.partition_point(|it| it.0 < place)
    }

    fn total_before(&self, position: usize) -> u64 {
        self.0[..position].last().map_or(0, |it| it.1)
    }

    pub(crate) fn over(&self, places: &Range<Place>) -> u64 {
        let until = |place| self.total_before(self.position(place));
        until(places.end).saturating_sub(until(places.start))
    }

    pub(crate) fn within(
        &self,
        places: &Range<Place>,
    ) -> impl DoubleEndedIterator<Item = (Place, u64)> + use<'_, Place> {
        let positions = self.position(places.start)..self.position(places.end);
        positions.map(|at| (self.0[at].0, self.0[at].1 - self.total_before(at)))
    }
}
