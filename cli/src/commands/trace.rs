use std::path::PathBuf;

use cpol_base::time_unit::TimeUnit;
use cpol_core::Severity;

use crate::output::{Outcome, Output};
use crate::traffic::read_trace;

/// Write a request log as a Mooncake trace with no text, which can be shared
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cpol trace --tokenizer ./my-model gateway.jsonl.gz > trace.jsonl"
)]
pub(crate) struct Args {
    #[command(flatten)]
    tokenizer: crate::tokenizer::Choice,
    #[command(flatten)]
    blocks: crate::options::Blocks,
    /// The unit of the log's times, if they are numbers; without it, it is worked out
    #[arg(long, value_name = "UNIT", value_parser = TimeUnit::NAMES.to_vec())]
    time_unit: Option<String>,
    /// A request log: JSON Lines or a JSON array, gzipped or not. `-` is standard input
    #[arg(value_name = "FILE")]
    log: PathBuf,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        let trace = read_trace(&self.log, &self.tokenizer.load()?)?;
        let unit = self.time_unit.as_deref().and_then(TimeUnit::from_name);
        let result = cpol_traffic::export(&trace, self.blocks.size(), unit);
        Ok(out.present(result, &[], |out, result| {
            if let Some((text, summary)) = result.trace.as_ref().zip(result.summary.as_ref()) {
                out.data(text.trim_end());
                out.remark(Severity::Note, summary);
            }
        }))
    }
}
