//! The score: five factors, multiplied in `f32` from left to right as the server does.

use std::cmp::{Ordering, Reverse};

use cpol_base::clock::Duration;

use super::{Admitted, Context, Observer, Run};
use crate::Settings;
use crate::hash::BlockHash;
use crate::index::{Index, ReplicaId};

/// The four factors beside the matched tokens, and the numbers behind them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Factors {
    pub freshness: f32,
    pub pressure_factor: f32,
    pub slo_bias: f32,
    pub distinguishing: f32,
    pub pressure: f32,
    pub matching: usize,
    pub serving: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    pub run: Run,
    pub factors: Factors,
    pub score: f32,
}

impl Scored {
    pub(super) fn unranked(run: Run) -> Self {
        Self {
            run,
            factors: Factors::default(),
            score: 0.0,
        }
    }
}

/// Fills in the scores and puts the best first.
pub(super) fn rank<H: BlockHash>(
    context: &Context<H>,
    admitted: &Admitted<H>,
    all: &mut [Scored],
    observer: &mut impl Observer<H>,
) {
    let (ttl, settings) = (context.policy.ttl, context.settings);
    let serving = context.index.serving_count(admitted.place);
    let tightness = slo_coefficient(settings, admitted.request.ttft_ms);
    all.sort_unstable_by_key(|it| Reverse(it.run.matched_tokens));
    for at in 0..all.len() {
        let run = all[at].run;
        let matching = if admitted.prefix.is_chain() {
            all.partition_point(|other| other.run.matched_tokens >= run.matched_tokens)
        } else {
            all.len()
        };
        let stats = context
            .index
            .stats(admitted.place, run.replica)
            .filter(|stats| context.now - stats.reported < ttl);
        let pressure = stats.map_or(0.0, |stats| stats.load.pressure);
        let freshness = if run.age <= Duration::ZERO {
            1.0
        } else {
            (1.0 - run.age.0 as f64 / ttl.0 as f64) as f32
        };
        let pressure_factor = pressure_factor(settings, pressure);
        let slo_bias = 1.0 + freshness * tightness;
        let distinguishing = if serving <= 1 {
            1.0
        } else {
            (1.0 - matching as f64 / serving as f64) as f32
        };
        let score =
            run.matched_tokens as f32 * freshness * pressure_factor * slo_bias * distinguishing;
        let factors = Factors {
            freshness,
            pressure_factor,
            slo_bias,
            distinguishing,
            pressure,
            matching,
            serving,
        };
        all[at] = Scored {
            run,
            factors,
            score,
        };
        observer.scored(&all[at]);
    }
    all.sort_unstable_by(|a, b| {
        best_first(
            context.index,
            (a.score, a.run.replica),
            (b.score, b.run.replica),
        )
    });
}

pub(super) fn pressure_factor(settings: &Settings, pressure: f32) -> f32 {
    (1.0 - settings.pressure_weight * pressure).clamp(0.0, 1.0)
}

pub(super) fn slo_coefficient(settings: &Settings, ttft_ms: i64) -> f32 {
    let is_tight = 0 < ttft_ms && ttft_ms < settings.slo_tight_ttft_ms;
    if is_tight && settings.slo_tight_bias > 0.0 {
        settings.slo_tight_bias
    } else {
        0.0
    }
}

pub(super) fn best_first<H: BlockHash>(
    index: &Index<H>,
    a: (f32, ReplicaId),
    b: (f32, ReplicaId),
) -> Ordering {
    // Adding 0 turns -0 into 0, so that the two tie.
    (b.0 + 0.0)
        .total_cmp(&(a.0 + 0.0))
        .then_with(|| index.replica_name(a.1).cmp(index.replica_name(b.1)))
}
