//! The policies that may be tried: a ladder of values for each field, fitted to the trace.

use cpol_fleet::{Plan, Profile};
use cpol_input::policy::{Field, FieldExt};
use cpol_server::Policy;
use cpol_syntax::Value;
use strum::VariantArray;

use Axis::{Affinity, Eviction, Floor, Matched, Prefix, Ttl};

/// A field that a replay can judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(crate) enum Axis {
    Affinity,
    Eviction,
    Ttl,
    Matched,
    Floor,
    Prefix,
}

const AXES: usize = Axis::VARIANTS.len();
pub(crate) const FILTERS: [Axis; 3] = [Matched, Floor, Prefix];

impl Axis {
    pub(crate) fn field(self) -> Field {
        match self {
            Affinity => Field::AffinityRouting,
            Eviction => Field::Eviction,
            Ttl => Field::EvictionTtl,
            Matched => Field::MinimumMatchedTokens,
            Floor => Field::RoutingFloorScore,
            Prefix => Field::MinimumPrefixTokens,
        }
    }
}

/// Those that a tuning may change.
pub fn tuned_fields() -> impl Iterator<Item = Field> {
    Axis::VARIANTS.iter().map(|axis| axis.field())
}

const TTL_MINUTES: [u64; 16] = [
    1, 2, 5, 10, 20, 30, 60, 120, 240, 480, 1_440, 4_320, 10_080, 43_200, 259_200, 1_051_200,
];
const MOST_TOKENS: u64 = 1 << 30;

/// A rung on each field's ladder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point([usize; AXES]);

impl Point {
    pub(crate) fn with(mut self, axis: Axis, rung: usize) -> Self {
        self.0[axis as usize] = rung;
        self
    }

    pub(crate) fn rung(self, axis: Axis) -> usize {
        self.0[axis as usize]
    }
}

struct Rung {
    /// In tokens or seconds; 0 or 1 for a switch.
    size: f64,
    text: String,
}

pub(crate) struct Space {
    /// Each in ascending order. That of a field that is kept has one rung.
    ladders: [Vec<Rung>; AXES],
    pub current: Point,
    pub profile: Profile,
    pub block_size: usize,
    pub has_kept_fields: bool,
}

fn size(policy: &Policy, axis: Axis) -> f64 {
    match axis {
        Affinity => policy.affinity.into(),
        Eviction => (policy.eviction == cpol_server::Eviction::Lfu).into(),
        Ttl => policy.ttl.0 as f64 / 1e9,
        Matched => policy.minimum_matched_tokens.into(),
        Floor => policy.routing_floor_score.into(),
        Prefix => policy.minimum_prefix_tokens.into(),
    }
}

/// From a thirtieth of the trace to the first that outlasts the horizon twice over, since age
/// counts against a score long before it expires an entry.
fn ttls(profile: &Profile) -> Vec<Rung> {
    let minutes = profile.duration_micros as f64 / 60e6;
    let last = TTL_MINUTES
        .partition_point(|ttl| (*ttl as f64) < 2.0 * profile.judged_micros as f64 / 60e6);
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

fn ladder(axis: Axis, profile: &Profile) -> Vec<Rung> {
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
        Affinity => vec![named(0.0, "Disabled"), named(1.0, "Enabled")],
        Eviction => vec![named(0.0, "LRU"), named(1.0, "LFU")],
        Ttl => ttls(profile),
        Matched => {
            let rungs = doubling(low).chain([0, 64, guard(profile).clamp(64, MOST_TOKENS)]);
            rungs.map(tokens).collect()
        }
        Floor => {
            // 125, 250, 500, 1000: a score is no count of blocks.
            let round = |it: u64| if it < 128 { it } else { it / 128 * 125 };
            let rungs = doubling((low / 2).max(16)).map(round).map(tokens);
            let default = named(Policy::default().routing_floor_score.into(), "0.1");
            rungs.chain([tokens(0), default]).collect()
        }
        Prefix => doubling(2 * low).chain([0]).map(tokens).collect(),
    }
}

impl Space {
    pub(crate) fn of(plan: &Plan, kept: &[Field]) -> Self {
        let (profile, policy) = (plan.profile(), plan.spec.resolve());
        let mut current = Point([0; AXES]);
        let ladders = std::array::from_fn(|at| {
            let axis = Axis::VARIANTS[at];
            let (now, value) = (size(&policy, axis), plan.spec.resolved(axis.field()).0);
            let mut rungs = vec![Rung {
                size: now,
                text: value.map_or("0".to_owned(), |value| value.to_string()),
            }];
            if !kept.contains(&axis.field()) {
                rungs.extend(ladder(axis, &profile));
            }
            rungs.sort_by(|a, b| a.size.total_cmp(&b.size));
            rungs.dedup_by(|a, b| a.size.total_cmp(&b.size).is_eq());
            current = current.with(axis, rungs.partition_point(|rung| rung.size < now));
            rungs
        });
        Self {
            ladders,
            current,
            profile,
            block_size: plan.setup.settings.block_size,
            has_kept_fields: tuned_fields().any(|field| kept.contains(&field)),
        }
    }

    pub(crate) fn rungs(&self, axis: Axis) -> usize {
        self.ladders[axis as usize].len()
    }

    pub(crate) fn size(&self, point: Point, axis: Axis) -> f64 {
        self.ladders[axis as usize][point.rung(axis)].size
    }

    pub(crate) fn value(&self, point: Point, axis: Axis) -> Value {
        axis.field()
            .value_of(&self.ladders[axis as usize][point.rung(axis)].text)
    }

    /// The first rung of at least nine tenths of this size, or else the last.
    pub(crate) fn rung_at(&self, axis: Axis, size: f64) -> usize {
        let rung = self.ladders[axis as usize].partition_point(|rung| rung.size < 0.9 * size);
        rung.min(self.rungs(axis) - 1)
    }

    pub(crate) fn default_rung(&self, axis: Axis) -> usize {
        self.rung_at(axis, size(&Policy::default(), axis))
    }

    /// With a filter that a match of only the usual shared prefix does not pass.
    pub(crate) fn guarded(&self, point: Point) -> Point {
        let axis = if self.rungs(Matched) > 1 {
            Matched
        } else {
            Floor
        };
        let usual = self.profile.usual_match as f64;
        let rung = self.ladders[axis as usize].partition_point(|rung| rung.size <= usual);
        point.with(axis, rung.clamp(point.rung(axis), self.rungs(axis) - 1))
    }

    /// The axes on which it differs from the current policy.
    pub(crate) fn changed(&self, point: Point) -> impl Iterator<Item = Axis> {
        (Axis::VARIANTS.iter().copied())
            .filter(move |axis| point.rung(*axis) != self.current.rung(*axis))
    }

    pub(crate) fn put_back(&self, point: Point, axis: Axis) -> Point {
        point.with(axis, self.current.rung(axis))
    }

    pub(crate) fn changes(&self, point: Point) -> Vec<(Field, String)> {
        let change = |axis: Axis| {
            (
                axis.field(),
                self.ladders[axis as usize][point.rung(axis)].text.clone(),
            )
        };
        self.changed(point).map(change).collect()
    }

    /// How large a change it is: in fields, and then in rungs of the TTL, which costs memory.
    pub(crate) fn distance(&self, point: Point) -> (usize, usize) {
        let rungs = point.rung(Ttl).abs_diff(self.current.rung(Ttl));
        (self.changed(point).count(), rungs)
    }
}
