//! The two floors. `minimumMatchedTokens` judges each replica; `routingFloorScore` judges only the
//! best one left, and then keeps or drops them all.

use super::{Check, Dropped, Observer, Scored, State};
use crate::Policy;

pub(super) fn apply<H: Clone>(
    policy: &Policy,
    ranked: &mut Vec<Scored>,
    observer: &mut impl Observer<H>,
) {
    let (floor, before) = (policy.minimum_matched_tokens, ranked.len());
    ranked.retain(|Scored { run, .. }| {
        let is_too_few = floor > 0 && run.matched_tokens < floor;
        if is_too_few {
            observer.dropped(
                run.replica,
                Dropped::TooFewTokens {
                    matched: run.matched_tokens,
                    floor,
                },
            );
        }
        !is_too_few
    });
    observer.checked(
        Check::MinimumMatchedTokens { floor },
        State::of(floor > 0, ranked.len() < before),
    );

    let Some(&Scored { score: top, .. }) = ranked.first() else {
        return;
    };
    let floor = policy.routing_floor_score;
    let state = State::of(floor > 0.0, top < floor);
    observer.checked(Check::RoutingFloorScore { top, floor }, state);
    if state == State::Fired {
        for scored in ranked.drain(..) {
            observer.dropped(scored.run.replica, Dropped::TopScoreTooLow { top, floor });
        }
    }
}
