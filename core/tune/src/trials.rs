//! The policies that have been tried, read off the replays that have ended.

use cpol_fleet::study::{Experiment, Measured, Routed};
use cpol_fleet::{Detail, reuse};
use cpol_input::policy::{Field, FieldExt};

use crate::report::{Trial, TrialValue};

/// One for each policy that met the fleet as it is. A finer replay takes a rough one's place.
pub fn trials<'a>(finished: impl Iterator<Item = (&'a Experiment, &'a Measured)>) -> Vec<Trial> {
    let mut all: Vec<Trial> = Vec::new();
    for (Experiment { routed, variation }, measured) in finished {
        let (Routed::Policy(changes), 0, [None, _], None, Ok(run)) = (
            routed,
            variation.luck,
            variation.twists,
            variation.drill,
            measured,
        ) else {
            continue;
        };
        let value = |(field, text): &(Field, String)| TrialValue {
            field: *field,
            value: field.value_of(text),
        };
        let trial = Trial {
            changes: changes.iter().map(value).collect(),
            reuse: reuse(&run.own),
            ttft_micros: run.own.ttft_micros,
            rough: variation.detail == Detail::Rough,
        };
        // The trace's own figures come after the settled ones, and so take no one's place.
        match all.iter_mut().find(|it| it.changes == trial.changes) {
            Some(known) if known.rough => *known = trial,
            Some(_) => {}
            None => all.push(trial),
        }
    }
    all
}
