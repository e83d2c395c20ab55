//! When no replica was scored: offer warm replicas, or say which key is unknown.

use cpol_base::clock::Duration;

use super::score::{best_first, pressure_factor, slo_coefficient};
use super::{Admitted, Answer, Check, Context, Observer, Offer, ReasonCode, State};
use crate::hash::BlockHash;
use crate::index::{Index, Location};

/// `None` leaves the request to affinity.
pub(super) fn answer<H: BlockHash>(
    context: &Context<H>,
    admitted: &Admitted<H>,
    observer: &mut impl Observer<H>,
) -> Option<Answer> {
    let is_chain = admitted.prefix.is_chain();
    let is_tried = !is_chain && context.settings.tenant_hot_max_age > Duration::ZERO;
    let warm = if is_tried {
        warm_replicas(context, admitted)
    } else {
        Vec::new()
    };
    let state = State::of(
        is_tried && context.policy.tenant_hot && !admitted.is_short,
        !warm.is_empty(),
    );
    observer.checked(
        Check::TenantHot {
            is_chain,
            warm: warm.len(),
        },
        state,
    );
    if !warm.is_empty() {
        return (state == State::Fired).then(|| Answer::new(ReasonCode::TenantHot, warm));
    }
    let unknown = diagnose(context.index, admitted.place);
    observer.checked(Check::Diagnose(unknown), State::of(true, unknown.is_some()));
    unknown.map(|code| Answer::new(code, Vec::new()))
}

fn warm_replicas<H: BlockHash>(context: &Context<H>, admitted: &Admitted<H>) -> Vec<Offer> {
    let Context {
        index,
        settings,
        now,
        ..
    } = *context;
    let max_age = settings.tenant_hot_max_age;
    let tightness = slo_coefficient(settings, admitted.request.ttft_ms);
    let offer = |name: &str| {
        let replica = index.replica_id(name)?;
        let stats = index.stats(admitted.place, replica)?;
        let (age, load) = (now - stats.reported, stats.load);
        (age < max_age && load.hit_rate >= settings.tenant_hot_min_hit_rate).then(|| {
            let recency = if age <= Duration::ZERO {
                1.0
            } else {
                1.0 - age.0 as f32 / max_age.0 as f32
            };
            let score = load.hit_rate
                * recency
                * pressure_factor(settings, load.pressure)
                * (1.0 + recency * tightness);
            Offer::unmatched(replica, score, load.hit_rate)
        })
    };
    let mut warm: Vec<Offer> = index.serving(admitted.place).filter_map(offer).collect();
    warm.sort_unstable_by(|a, b| best_first(index, (a.score, a.replica), (b.score, b.replica)));
    warm
}

/// An empty index is a cold start, not a misconfigured client, so it blames no key.
fn diagnose<H: BlockHash>(index: &Index<H>, place: Location) -> Option<ReasonCode> {
    if index.totals().entries == 0 {
        None
    } else if index.tenant_prefixes(place) == 0 {
        Some(ReasonCode::UnknownTenant)
    } else if !index.has_model(place) {
        Some(ReasonCode::UnknownModel)
    } else {
        (index.serving_count(place) == 0).then_some(ReasonCode::UnknownHashScheme)
    }
}
