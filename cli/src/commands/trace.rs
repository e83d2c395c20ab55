use std::path::PathBuf;

use cpol_base::log::Served;
use cpol_base::time_unit::TimeUnit;
use cpol_core::{LogOptions, Severity};

use crate::output::{Outcome, Output};
use crate::traffic::{check_readable, read_trace};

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
    #[command(flatten)]
    log: crate::log::LogFlags,
    /// The unit of the log's times, if they are numbers; without it, it is worked out
    #[arg(long, value_name = "UNIT", value_parser = TimeUnit::NAMES.to_vec())]
    time_unit: Option<String>,
    /// The files of a request log: JSON Lines or a JSON array, packed or not. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        check_readable(&self.files)?;
        let options = self.log.over(LogOptions::default());
        let trace = read_trace(&self.files, &self.tokenizer.load()?, options)?;
        let unit = self.time_unit.as_deref().and_then(TimeUnit::from_name);
        let (mut result, mut rows) =
            cpol_traffic::export_rows(&trace, self.blocks.size(), unit, &Served::default());
        if out.is_json && result.ok {
            result.trace = Some(rows.by_ref().map(|row| row + "\n").collect());
        }
        Ok(out.present(result, &[], |out, result| {
            rows.for_each(|row| out.data(row));
            if let Some(summary) = &result.summary {
                out.remark(Severity::Note, summary);
            }
        }))
    }
}
