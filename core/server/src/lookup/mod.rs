//! `LookupRoute`. There is one lookup: it tells an [`Observer`] what each stage decided, and
//! whatever is shown later is built from that.

mod affinity;
mod answer;
mod floors;
mod gates;
mod miss;
mod observer;
mod prefix;
mod runs;
mod score;

pub use affinity::{NoPick, Pick};
pub use answer::{Answer, Offer, ReasonCode};
use cpol_base::clock::Instant;
pub use observer::{Check, Dropped, Observer, Stage, State};
pub use prefix::{InputFault, MAX_TEXT_BYTES, MAX_TOKEN_IDS, Prefix};
pub use runs::Run;
pub use score::{Factors, Scored};

use crate::hash::BlockHash;
use crate::index::{Index, Location};
use crate::message::Request;
use crate::{Policy, Settings};

/// All that a lookup reads.
pub struct Context<'a, H> {
    pub index: &'a Index<H>,
    pub policy: &'a Policy,
    pub settings: &'a Settings,
    pub now: Instant,
}

/// A request that has passed the gates.
struct Admitted<'a, H: Clone> {
    request: &'a Request<'a, H>,
    prefix: Prefix<'a, H>,
    /// Below `minimumPrefixTokens`, and let through only for the sake of affinity.
    is_short: bool,
    place: Location,
}

pub fn lookup<H: BlockHash>(
    context: &Context<H>,
    request: &Request<H>,
    observer: &mut impl Observer<H>,
) -> Answer {
    let admitted = match gates::admit(context, request, observer) {
        Ok(admitted) => admitted,
        Err(refusal) => return refusal,
    };
    let mut work = 0;
    let mut scored = runs::find(context, &admitted, observer, &mut work);
    score::rank(context, &admitted, &mut scored, observer);
    let answer = if scored.is_empty() {
        miss::answer(context, &admitted, observer)
    } else if admitted.is_short {
        None
    } else {
        floors::apply(context.policy, &mut scored, observer);
        (!scored.is_empty()).then(|| Answer::prefix_match(context, &admitted.prefix, &scored))
    };
    let answer = answer.unwrap_or_else(|| affinity::answer(context, &admitted, observer));
    // Under LFU the runs are walked again.
    Answer {
        work: if answer.used.is_empty() {
            work
        } else {
            2 * work
        },
        ..answer
    }
}
