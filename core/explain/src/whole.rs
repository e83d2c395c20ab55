//! Explains every lookup of a scenario, if the result fits within the limits.

use cpol_base::clock::Duration;
use cpol_base::limits::MEMORY_BYTES;
use cpol_input::program::Program;
use cpol_input::scenario::{Scenario, out_of_memory};
use cpol_server::index::IndexTotals;
use cpol_syntax::diagnostic::{Problem, Problems};

use crate::report::Lookup;
use crate::{Explainer, History, Runner, judge};

/// Enough of a result to judge the whole by.
const SAMPLE_BYTES: u64 = 16 << 20;

/// Each failed `expect` becomes a warning.
pub(crate) fn explain_all(
    program: &Program,
    scenario: &Scenario,
    problems: &mut Problems,
) -> Result<(Vec<Lookup>, IndexTotals), Problem> {
    if scenario.cost.bytes + scenario.least_result_bytes > MEMORY_BYTES {
        return Err(out_of_memory(scenario.span));
    }
    let total = scenario.lookups().count() as u64;
    // A result that looks set to pass the limit is only weighed, so that refusing it takes little
    // memory. If it fits after all, it is made again.
    let mut may_only_weigh = true;
    loop {
        let mut runner = Runner::new(scenario, &program.objects, None, History::of(scenario));
        let mut explainer = Explainer::new(program, scenario, Duration::ZERO);
        let (mut judged, mut done, mut is_kept) = (problems.clone(), 0, true);
        while let Some((at, step)) = runner.next_lookup() {
            let lookup = explainer.run(&mut runner, at, step);
            judge(step, lookup).for_each(|failure| judged.warn(failure));
            done += 1;
            let bytes = explainer.bytes();
            is_kept &=
                !(may_only_weigh && bytes > SAMPLE_BYTES && bytes / done * total > MEMORY_BYTES);
            if !is_kept {
                explainer.forget();
            }
        }
        if let Some(refusal) = runner.refusal() {
            return Err(refusal.clone());
        }
        if is_kept {
            *problems = judged;
            return Ok((explainer.finish(), runner.server.index.totals()));
        }
        may_only_weigh = false;
    }
}
