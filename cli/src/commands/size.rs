use cpol_tune::{Sizing, markdown, tables};

use crate::input::Input;
use crate::options::{Format, duration};
use crate::output::{Outcome, Output};
use crate::study::on_all_cores;
use crate::traffic::Traffic;

/// Find the fewest replicas that meet a target, with this policy and without a server
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cpol size --max-ttft 4s --trace conversation.jsonl policy.yaml fleet.yaml
  cpol size --max-ttft 2s --scale 3 --workload chat")]
pub(crate) struct Args {
    /// The target for the 90th percentile of the time to first token, such as 2.5s
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_ttft: std::time::Duration,
    #[command(flatten)]
    traffic: Traffic,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let (sources, trace) = self.traffic.read(input)?;
        let sized = on_all_cores(&Sizing::prepare(&sources, &trace, self.max_ttft));
        Ok(out.present(sized, &sources, |out, sized| {
            if out.format == Format::Markdown {
                out.markdown(|command| markdown::of_sizing(sized, command));
            } else if let Some((conclusion, assumptions)) =
                sized.conclusion.as_ref().zip(sized.assumptions.as_ref())
            {
                (self.traffic).introduce(out, &sized.traces, assumptions, sized.fleet.as_ref());
                out.section(conclusion);
                out.rows(&tables::replicas(sized));
                out.remarks(sized.stretch.iter().chain(&sized.time_caveat));
            }
        }))
    }
}
