//! Counts a replay's work before any of it is done.

use cpol_base::limits;
use cpol_sim::{STATS_MICROS, Traffic};
use cpol_syntax::diagnostic::Code;
use cpol_syntax::words::grouped;

use crate::{Plan, Stopped};

const SHORTEN: &str = "Replay a shorter stretch of the trace, or raise `server.blockSize`.";
/// What a replica's stats cost, in steps.
const STEPS_FOR_STATS: u64 = 8;

fn within(plan: &Plan, count: u64, (limit, what): (u64, &str), help: &str) -> Result<(), Stopped> {
    if count <= limit {
        return Ok(());
    }
    let message = format!(
        "this replay has {} {what}, which passes the limit of {}",
        grouped(count),
        grouped(limit)
    );
    Err(Box::new(plan.schedule.error_at(
        0,
        Code::Limit,
        &message,
        help,
    )))
}

pub(crate) fn admit(plan: &Plan) -> Result<(), Stopped> {
    let (fleet, schedule) = (&plan.setup.fleet, &plan.schedule);
    let (mut blocks, mut steps, mut requests) = (0, 0, 0);
    for (_, request) in plan.sim().served() {
        let (input, output) = (
            u64::from(request.input_tokens),
            u64::from(request.output_tokens),
        );
        blocks += plan.sim().blocks_in(input + output);
        steps += output + input.div_ceil(fleet.max_batch_tokens);
        requests += 1;
    }
    let replicas = plan.roster.replicas as u64;
    let pairs = requests * plan.roster.names.len() as u64;
    let fewer = "Replay a shorter stretch of the trace, or a part of the fleet.";
    let room = |tokens| plan.sim().blocks_in(tokens).saturating_mul(replicas);
    let (on_gpus, offloaded) = (room(fleet.cache_tokens), room(fleet.offload_tokens));
    let shared = (plan.sim().blocks_in(fleet.shared_offload_tokens))
        .saturating_mul(schedule.tenants.len() as u64);
    let per_id = (0..schedule.tenants.len())
        .map(|tenant| schedule.blocks_per_id(tenant))
        .min()
        .unwrap_or(1) as u64;
    let cached = (limits::CACHED_BLOCKS, "blocks to keep in its caches");
    let smaller = "Make the caches smaller, or replay a shorter stretch of the trace.";
    let rounds = (requests + plan.roster.changes.len() as u64)
        .min((plan.sim().duration_micros() / STATS_MICROS) as u64);
    within(plan, blocks, (limits::REPLAY_BLOCKS, "blocks"), SHORTEN)?;
    let steps = steps + pairs + STEPS_FOR_STATS * rounds * replicas;
    within(plan, steps, (limits::REPLAY_STEPS, "steps"), fewer)?;
    within(
        plan,
        blocks.min(on_gpus) + (blocks.min(offloaded) + blocks.min(shared)) / per_id,
        cached,
        smaller,
    )
}
