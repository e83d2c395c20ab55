//! The policies that may be tried: a ladder of values for each field, fitted to the trace.

use cpol_fleet::{Plan, Profile};
use cpol_input::policy::{Field, FieldExt};
use cpol_server::{Eviction, Policy};
use cpol_syntax::Value;

/// Those that a replay can judge.
pub const FIELDS: [Field; 6] = [
    Field::AffinityRouting,
    Field::Eviction,
    Field::EvictionTtl,
    Field::MinimumMatchedTokens,
    Field::RoutingFloorScore,
    Field::MinimumPrefixTokens,
];
pub(crate) const AFFINITY: usize = 0;
pub(crate) const EVICTION: usize = 1;
pub(crate) const TTL: usize = 2;
pub(crate) const MATCHED: usize = 3;
pub(crate) const FLOOR: usize = 4;
pub(crate) const PREFIX: usize = 5;
pub(crate) const FILTERS: [usize; 3] = [MATCHED, FLOOR, PREFIX];

const TTL_MINUTES: [u64; 13] = [1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 1_440, 4_320, 10_080];
const MOST_TOKENS: u64 = 1 << 30;

/// A rung on each field's ladder, in the order of [`FIELDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point(pub [usize; FIELDS.len()]);

impl Point {
    pub(crate) fn with(mut self, axis: usize, rung: usize) -> Self {
        self.0[axis] = rung;
        self
    }
}

struct Rung {
    /// In tokens or seconds; 0 or 1 for a switch.
    size: f64,
    text: String,
}

pub(crate) struct Space {
    /// Each in ascending order. That of a field that is kept has one rung.
    ladders: [Vec<Rung>; FIELDS.len()],
    pub current: Point,
    pub profile: Profile,
    pub block_size: usize,
    pub has_kept_fields: bool,
}

fn size(policy: &Policy, axis: usize) -> f64 {
    match axis {
        AFFINITY => policy.affinity.into(),
        EVICTION => (policy.eviction == Eviction::Lfu).into(),
        TTL => policy.ttl.0 as f64 / 1e9,
        MATCHED => policy.minimum_matched_tokens.into(),
        FLOOR => policy.routing_floor_score.into(),
        _ => policy.minimum_prefix_tokens.into(),
    }
}

/// From a thirtieth of the trace to the first that outlasts it twice over, since age counts
/// against a score long before it expires an entry.
fn ttls(profile: &Profile) -> Vec<Rung> {
    let minutes = profile.duration_micros as f64 / 60e6;
    let last = TTL_MINUTES.partition_point(|ttl| (*ttl as f64) < 2.0 * minutes);
    let rung = |ttl: &u64| Rung {
        size: 60.0 * *ttl as f64,
        text: match ttl {
            ..60 => format!("{ttl}m"),
            _ => format!("{}h", ttl / 60),
        },
    };
    let fitting = TTL_MINUTES.iter().take(last + 1);
    let fitting = fitting.filter(|ttl| **ttl as f64 >= (minutes / 30.0).min(60.0));
    fitting.map(rung).collect()
}

/// The least round number of tokens that the usual shared prefix does not reach.
fn guard(profile: &Profile) -> u64 {
    let power = (profile.usual_match + 1).next_power_of_two();
    if profile.usual_match >= 2_048 && power / 4 * 3 > profile.usual_match {
        power / 4 * 3
    } else {
        power
    }
}

fn tokens(count: u64) -> Rung {
    Rung {
        size: count as f64,
        text: count.to_string(),
    }
}

fn ladder(axis: usize, profile: &Profile) -> Vec<Rung> {
    let named = |size: f64, text: &str| Rung {
        size,
        text: text.to_owned(),
    };
    // Up to one that no prompt reaches, which turns hints off.
    let doubling = |first: u64| {
        let next = |it: &u64| (*it <= profile.longest_prompt && *it < MOST_TOKENS).then(|| it * 2);
        std::iter::successors(Some(first), next)
    };
    let median = profile.median_prompt.next_power_of_two();
    let low = (median / 16).max(16);
    match axis {
        AFFINITY => vec![named(0.0, "Disabled"), named(1.0, "Enabled")],
        EVICTION => vec![named(0.0, "LRU"), named(1.0, "LFU")],
        TTL => ttls(profile),
        MATCHED => {
            let rungs = doubling(low).chain([0, 64, guard(profile).clamp(64, MOST_TOKENS)]);
            rungs.map(tokens).collect()
        }
        FLOOR => {
            // 125, 250, 500, 1000: a score is no count of blocks.
            let round = |it: u64| if it < 128 { it } else { it / 128 * 125 };
            let rungs = doubling((low / 2).max(16)).map(round).map(tokens);
            let default = named(Policy::default().routing_floor_score.into(), "0.1");
            rungs.chain([tokens(0), default]).collect()
        }
        _ => doubling(2 * low).chain([0]).map(tokens).collect(),
    }
}

impl Space {
    pub(crate) fn of(plan: &Plan, kept: &[Field]) -> Self {
        let (profile, policy) = (plan.profile(), plan.spec.resolve());
        let mut current = Point([0; FIELDS.len()]);
        let ladders = std::array::from_fn(|axis| {
            let (now, value) = (size(&policy, axis), plan.spec.resolved(FIELDS[axis]).0);
            let mut rungs = vec![Rung {
                size: now,
                text: value.map_or("0".to_owned(), |value| value.to_string()),
            }];
            if !kept.contains(&FIELDS[axis]) {
                rungs.extend(ladder(axis, &profile));
            }
            rungs.sort_by(|a, b| a.size.total_cmp(&b.size));
            rungs.dedup_by(|a, b| a.size.total_cmp(&b.size).is_eq());
            current.0[axis] = rungs.partition_point(|rung| rung.size < now);
            rungs
        });
        Self {
            ladders,
            current,
            profile,
            block_size: plan.setup.settings.block_size,
            has_kept_fields: FIELDS.iter().any(|field| kept.contains(field)),
        }
    }

    pub(crate) fn rungs(&self, axis: usize) -> usize {
        self.ladders[axis].len()
    }

    pub(crate) fn size(&self, point: Point, axis: usize) -> f64 {
        self.ladders[axis][point.0[axis]].size
    }

    pub(crate) fn value(&self, point: Point, axis: usize) -> Value {
        FIELDS[axis].value_of(&self.ladders[axis][point.0[axis]].text)
    }

    /// The first rung of at least nine tenths of this size, or else the last.
    pub(crate) fn rung_at(&self, axis: usize, size: f64) -> usize {
        let rung = self.ladders[axis].partition_point(|rung| rung.size < 0.9 * size);
        rung.min(self.rungs(axis) - 1)
    }

    pub(crate) fn default_rung(&self, axis: usize) -> usize {
        self.rung_at(axis, size(&Policy::default(), axis))
    }

    /// With a filter that a match of only the usual shared prefix does not pass.
    pub(crate) fn guarded(&self, point: Point) -> Point {
        let axis = if self.rungs(MATCHED) > 1 {
            MATCHED
        } else {
            FLOOR
        };
        let usual = self.profile.usual_match as f64;
        let rung = self.ladders[axis].partition_point(|rung| rung.size <= usual);
        point.with(axis, rung.clamp(point.0[axis], self.rungs(axis) - 1))
    }

    /// The axes on which it differs from the current policy.
    pub(crate) fn changed(&self, point: Point) -> impl Iterator<Item = usize> {
        (0..FIELDS.len()).filter(move |axis| point.0[*axis] != self.current.0[*axis])
    }

    pub(crate) fn put_back(&self, point: Point, axis: usize) -> Point {
        point.with(axis, self.current.0[axis])
    }

    pub(crate) fn changes(&self, point: Point) -> Vec<(Field, String)> {
        let change = |axis: usize| (FIELDS[axis], self.ladders[axis][point.0[axis]].text.clone());
        self.changed(point).map(change).collect()
    }

    /// How large a change it is: in fields, and then in rungs of the TTL, which costs memory.
    pub(crate) fn distance(&self, point: Point) -> (usize, usize) {
        let rungs = point.0[TTL].abs_diff(self.current.0[TTL]);
        (self.changed(point).count(), rungs)
    }
}
