//! The request stages. The first that fires drops every candidate.

use cpol_base::clock::Duration;

use super::{Admitted, Answer, Check, Context, Observer, Prefix, ReasonCode, State};
use crate::hash::BlockHash;
use crate::message::{PROBE_TENANT, Request};

pub(super) fn admit<'a, H: BlockHash>(
    context: &Context<H>,
    request: &'a Request<'a, H>,
    observer: &mut impl Observer<H>,
) -> Result<Admitted<'a, H>, Answer> {
    let Request {
        keys,
        latency,
        deadline,
        ..
    } = *request;
    let policy = context.policy;
    let refuse = |fired: bool, code| {
        if fired {
            Err(Answer::refusal(code))
        } else {
            Ok(())
        }
    };

    refuse(
        gate(
            observer,
            Check::ReservedTenant,
            true,
            keys.tenant == PROBE_TENANT,
        ),
        ReasonCode::NoHint,
    )?;

    let has_expired = deadline.is_some_and(|deadline| deadline <= Duration::ZERO);
    refuse(
        gate(
            observer,
            Check::Deadline(deadline),
            deadline.is_some(),
            has_expired,
        ),
        ReasonCode::Timeout,
    )?;

    let has_chain = request.blocks.has_chain_arrays() && request.blocks.are_arrays_equal();
    let check = Check::RequireChain { has_chain };
    refuse(
        gate(observer, check, policy.require_chain, !has_chain),
        ReasonCode::PolicyRequiresChain,
    )?;

    let prefix = Prefix::resolve(request, policy.chain_matching, context.settings.block_size);
    gate(
        observer,
        Check::Input(prefix.as_ref().err().copied()),
        true,
        prefix.is_err(),
    );
    let prefix = prefix.map_err(|_| Answer::refusal(ReasonCode::NoHint))?;
    observer.resolved(&prefix);

    // With affinity on, a short request may still get a hint, so its gate waits until after the
    // timeout.
    let (tokens, minimum) = (prefix.tokens(), policy.minimum_prefix_tokens);
    let length = Check::MinimumPrefixTokens {
        tokens,
        gate: minimum,
    };
    if !policy.affinity {
        refuse(
            gate(observer, length, minimum > 0, tokens < minimum),
            ReasonCode::NoHint,
        )?;
    }

    let limit = Some(policy.timeout).filter(|limit| *limit > Duration::ZERO);
    let budget = limit.into_iter().chain(deadline).min();
    let is_late = budget.is_some_and(|budget| latency >= budget);
    refuse(
        gate(
            observer,
            Check::Timeout {
                latency,
                limit,
                deadline,
            },
            budget.is_some(),
            is_late,
        ),
        ReasonCode::Timeout,
    )?;

    let is_short = policy.affinity && gate(observer, length, minimum > 0, tokens < minimum);

    if gate(observer, Check::Keys, true, !keys.are_complete()) {
        return Err(Answer::new(ReasonCode::NoHint, Vec::new()));
    }
    Ok(Admitted {
        request,
        prefix,
        is_short,
        place: context.index.locate(keys),
    })
}

/// Says whether the gate fires.
fn gate<H: Clone>(
    observer: &mut impl Observer<H>,
    check: Check,
    is_on: bool,
    condition: bool,
) -> bool {
    let state = State::of(is_on, condition);
    observer.checked(check, state);
    if state == State::Fired {
        observer.dropped_all(check);
    }
    state == State::Fired
}
