//! The refusals of a scenario that takes too much work or memory.

use cpol_base::cost::Cost;
use cpol_base::limits;
use cpol_syntax::diagnostic::{Code, Problem};
use cpol_syntax::source::Span;
use cpol_syntax::words::grouped;

/// `None` while `cost` is within the limits.
pub fn refusal(cost: Cost, span: Span) -> Option<Problem> {
    if cost.bytes > limits::MEMORY_BYTES {
        return Some(out_of_memory(span));
    }
    (cost.all_work() > limits::WORK).then(|| {
        let message = format!(
            "this passes the limit of {} units of work in a scenario",
            grouped(limits::WORK)
        );
        let help = "Split the scenario, or use fewer replicas, shorter prompts and shorter names.";
        Problem::new(Code::Limit, span, message, help)
    })
}

pub fn out_of_memory(span: Span) -> Problem {
    let message = format!(
        "this passes the limit of {} MiB of memory for a scenario and its result",
        grouped(limits::MEMORY_BYTES >> 20)
    );
    let help = "Split the scenario, or use fewer lookups, replicas and blocks, and shorter names.";
    Problem::new(Code::Limit, span, message, help)
}
