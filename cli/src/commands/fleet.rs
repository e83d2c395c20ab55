use std::path::PathBuf;

use cpol_core::Trace;
use cpol_core::report::{FleetSource, FleetValue, ResolvedFleet};

use crate::input::Input;
use crate::output::{FAINT, Outcome, Output, PLAIN, STRONG, paint};
use crate::safe_text::disarmed;

/// Show the fleet that a replay would have, and where each value comes from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cpol fleet deployment.yaml cachebackend.yaml vllm-metrics.txt
  cpol fleet --yaml deployment.yaml > fleet.yaml")]
pub(crate) struct Args {
    /// Print it as a Replay, with every value written
    #[arg(long, conflicts_with = "json")]
    yaml: bool,
    /// Print the built-in GPUs and models
    #[arg(long, conflicts_with_all = ["yaml", "json", "files"])]
    list: bool,
    #[command(flatten)]
    tokenizer: crate::tokenizer::Choice,
    /// A Replay, a Deployment or StatefulSet, a CacheBackend, a model's config.json and a pod's
    /// /metrics, in any mix. `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        if self.list {
            let names = cpol_hardware::gpu_names().chain(cpol_hardware::model_names());
            names.for_each(|name| out.data(name));
            return Ok(true);
        }
        let sources = input.sources_or_defaults(&self.files)?;
        let trace = cpol_traffic::for_model_of(Trace::default(), &self.tokenizer.load()?);
        let report = cpol_core::fleet(&sources, &trace);
        Ok(
            out.present(report, &sources, |out, report| match &report.fleet {
                Some(fleet) if self.yaml => {
                    fleet.replay.lines().for_each(|it| out.data(disarmed(it)));
                }
                Some(fleet) => {
                    out.line(paint(STRONG, &fleet.summary));
                    print_values(out, fleet);
                }
                None => {}
            }),
        )
    }
}

pub(crate) fn print_values(out: &mut Output, fleet: &ResolvedFleet) {
    let row = |it: &FleetValue| {
        let style = if it.source == FleetSource::Default {
            FAINT
        } else {
            PLAIN
        };
        vec![
            (PLAIN, it.field.clone()),
            (style, it.shown()),
            (style, it.from.clone()),
        ]
    };
    out.table(&fleet.values.iter().map(row).collect::<Vec<_>>());
}
