use std::io::Read;
use std::path::{Path, PathBuf};

use cpol_core::report::{Breaker, Prompts, RequestPair, TokenizedPrompt};
use cpol_core::{LogField, PromptReader, Source};
use cpol_syntax::door::{FileKind, HEAD_BYTES};
use cpol_syntax::words::{counted, grouped};
use cpol_tune::notes;
use serde::Serialize;

use crate::input::{Input, name};
use crate::options::Format;
use crate::output::{FAINT, Outcome, Output, PLAIN, STRONG, paint};
use crate::parting::{print_legend, print_parting};
use crate::progress::{ALL_CORES, while_reading};
use crate::safe_text::disarmed_json;
use crate::traffic::{check_readable, read_pieces, size_of};

/// More prompts than this are summed up, not shown one by one.
const FEW: usize = 8;
const MOST_BREAKERS: usize = 10;
const MOST_EXAMPLES: usize = 3;

/// Show where real prompts part, what to change, and what that is worth
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cpol prompts monday.json tuesday.json\n  cpol prompts \
    --tokenizer HuggingFaceTB/SmolLM2-135M-Instruct gateway.jsonl.gz\n  cpol prompts --by \
    metadata.team --format markdown gateway.jsonl policy.yaml"
)]
pub(crate) struct Args {
    #[command(flatten)]
    tokenizer: crate::tokenizer::Choice,
    #[command(flatten)]
    blocks: crate::options::Blocks,
    #[command(flatten)]
    log: crate::log::LogFlags,
    /// Group requests by this field of their rows, such as metadata.team. Without it, by model and
    /// system prompt
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,
    /// Let --format markdown quote prompts
    #[arg(long)]
    excerpts: bool,
    /// For prices: how long pods and the server live between restarts [default: 168h]
    #[arg(long, value_name = "DURATION", value_parser = crate::options::duration)]
    horizon: Option<std::time::Duration>,
    /// The JSON body of a request, or a log of them; `-` is standard input. Beside a policy, a
    /// Replay or a fleet's files, each fix is priced by replaying it
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

/// Whether it is for the fleet. A pipe cannot be looked into twice, so it is taken for a log.
fn is_of_fleet(path: &Path) -> bool {
    use FileKind::{ClusterObjects, EngineScrape, Manifest, ModelConfig, OtherObjects};
    let mut head = Vec::new();
    let file = path
        .is_file()
        .then(|| std::fs::File::open(path).ok())
        .flatten();
    file.is_some_and(|it| {
        it.take(4 * HEAD_BYTES as u64)
            .read_to_end(&mut head)
            .is_ok()
    }) && matches!(
        FileKind::of(&cpol_syntax::bytes::text_of(&head)),
        Manifest | ClusterObjects | OtherObjects | EngineScrape | ModelConfig
    )
}

impl Args {
    pub(crate) fn run(mut self, input: &Input, out: &mut Output) -> Outcome {
        check_readable(&self.files)?;
        // With no log among them, the reader says what each is.
        let has_log = !self.files.iter().all(|it| is_of_fleet(it));
        let of_fleet: Vec<_> = self
            .files
            .extract_if(.., |it| has_log && is_of_fleet(it))
            .collect();
        let sources = input.sources(&of_fleet)?;
        let options = self
            .log
            .over(cpol_core::log_options(&sources))
            .texts(out.is_json);
        let options = self
            .by
            .iter()
            .fold(options, |all, by| all.field(LogField::Owner, by));
        let reader = PromptReader::new(self.tokenizer.load()?, self.blocks.size(), ALL_CORES);
        let mut reader = reader.with_options(options);
        if !sources.is_empty() {
            reader = reader.for_pricing();
        }
        if out.is_json {
            return self.stream_json(&mut reader, &sources, out);
        }
        self.read(&mut reader, |_| {})?;
        let result = self.finish(&mut reader, &sources);
        let is_few = result.prompts.len() <= FEW && sources.is_empty() && self.by.is_none();
        Ok(
            out.present(result, &sources, |out, result| match out.format {
                Format::Markdown => {
                    let parting = |it: &RequestPair| {
                        self.excerpts
                            .then(|| reader.parting(it.earlier_prompt, it.later_prompt))?
                    };
                    out.markdown(|command| notes::markdown(result, &parting, command));
                }
                _ if !result.ok => {}
                _ if is_few => print_each(out, &reader, result),
                _ => print_summary(out, &reader, result),
            }),
        )
    }

    fn finish(&self, reader: &mut PromptReader, sources: &[Source]) -> Prompts {
        let mut result = reader.finish();
        if !sources.is_empty() {
            cpol_fleet::price_fixes_spread((sources, reader, self.horizon), ALL_CORES, &mut result);
        }
        result
    }

    /// `after_piece` may take the prompts so far.
    fn read(
        &self,
        reader: &mut PromptReader,
        mut after_piece: impl FnMut(&mut PromptReader),
    ) -> Result<(), String> {
        while_reading(size_of(&self.files), |tell| {
            for path in &self.files {
                reader.next_file(name(path));
                read_pieces(path, |piece| {
                    tell(piece.len());
                    let goes_on = reader.push(piece);
                    after_piece(reader);
                    goes_on
                })?;
            }
            Ok(())
        })
    }

    /// The prompts are printed as they come, one to a line: together they outweigh the log.
    fn stream_json(
        &self,
        reader: &mut PromptReader,
        sources: &[Source],
        out: &mut Output,
    ) -> Outcome {
        // The last one waits to learn whether a comma follows it.
        let mut last = None;
        let mut print = |out: &mut Output, batch: &[TokenizedPrompt]| {
            for line in ALL_CORES.map(batch.len(), |at| on_one_line(&batch[at])) {
                if let Some(line) = last.replace(line) {
                    out.data(format_args!("    {line},"));
                }
            }
        };
        out.data("{\n  \"prompts\": [");
        self.read(reader, |reader| print(out, &reader.take()))?;
        let result = self.finish(reader, sources);
        print(out, &result.prompts);
        if let Some(line) = last {
            out.data(format_args!("    {line}"));
        }
        out.diagnostics(&result.diagnostics, &sources.iter().collect::<Vec<_>>());
        out.data("  ],");
        for (key, value) in [
            ("breakers", on_one_line(&result.breakers)),
            ("account", on_one_line(&result.account)),
            ("groups", on_one_line(&result.groups)),
            ("prices", on_one_line(&result.prices)),
            ("log", on_one_line(&result.log)),
            ("diagnostics", on_one_line(&result.diagnostics)),
        ] {
            out.data(format_args!("  \"{key}\": {value},"));
        }
        out.data(format_args!(
            "  \"ok\": {}\n}}",
            result.ok && !out.fails_strictly()
        ));
        Ok(result.ok)
    }
}

fn print_each(out: &mut Output, reader: &PromptReader, result: &Prompts) {
    let prompts = &result.prompts;
    let title = |at: usize| {
        let row = &prompts[at].row;
        match prompts.iter().filter(|it| it.row.file == row.file).count() {
            1 => row.file.clone(),
            _ => format!("{}:{}", row.file, row.line),
        }
    };
    let mut has_excerpt = false;
    for (at, prompt) in prompts.iter().enumerate() {
        // Its own last turn says more than another's that happens to start alike.
        let closest = prompt.closest.as_ref().map(|closest| closest.prompt);
        let against = prompt
            .predecessor
            .filter(|_| prompt.lost_tokens > 0)
            .or(closest);
        let relation = if against == closest {
            "closest to"
        } else {
            "follows"
        };
        out.line(format_args!(
            "{}{}: {}{}{}",
            if at > 0 { "\n" } else { "" },
            paint(STRONG, title(at)),
            counted(prompt.tokens, "token"),
            estimated(result),
            paint(
                PLAIN,
                against.map_or(String::new(), |it| format!("; {relation} {}", title(it)))
            ),
        ));
        if let Some(parting) = against.and_then(|earlier| reader.parting(earlier, at)) {
            print_parting(out, &parting);
            has_excerpt |= parting.lost_tokens > 0;
        }
    }
    if has_excerpt {
        print_legend(out);
    } else if prompts.len() == 1 {
        let hint = "Give a second request to see where they part; --json has the text and ids.";
        out.line(paint(FAINT, hint));
    }
    // Bare bodies have no layout to speak of.
    let log = result.log.as_ref();
    if let Some(log) = log.filter(|it| it.token_counts.is_some() || it.layout != "plain") {
        out.line(paint(FAINT, &log.summary));
    }
}

fn estimated(result: &Prompts) -> &'static str {
    if result.log.as_ref().is_some_and(|log| log.estimated) {
        " (estimated)"
    } else {
        ""
    }
}

fn print_summary(out: &mut Output, reader: &PromptReader, result: &Prompts) {
    let breakers = &result.breakers;
    out.line(notes::account(
        &result.account,
        !estimated(result).is_empty(),
    ));
    if let Some(log) = &result.log {
        out.line(paint(FAINT, &log.summary));
    }
    if breakers.is_empty() {
        out.line("\nNo tokens are lost, so there is nothing to mend.");
    }
    out.titled(&notes::breakers(
        &breakers[..breakers.len().min(MOST_BREAKERS)],
    ));
    let more = breakers.len().saturating_sub(MOST_BREAKERS);
    out.remarks((more > 0).then(|| format!("and {} more, in --json", grouped(more))));
    out.titled(&notes::groups(&result.groups));
    if let Some(prices) = &result.prices {
        out.titled(&notes::prices(prices));
        for fix in prices.fixes.iter().filter(|it| it.hurts) {
            out.line(format_args!(
                "  {}: {}",
                paint(STRONG, &fix.label),
                paint(PLAIN, &fix.summary)
            ));
        }
        out.remarks([&prices.stretch, &prices.assumptions, &prices.time_caveat]);
    } else {
        out.remarks([notes::UNLIMITED]);
    }
    for Breaker {
        example,
        label,
        fix,
        ..
    } in breakers.iter().take(MOST_EXAMPLES)
    {
        if let Some(parting) = reader.parting(example.earlier_prompt, example.later_prompt) {
            out.section(&format!("{label}, as in {}", notes::rows_of(example)));
            print_parting(out, &parting);
            out.remarks(parting.fix.is_none().then_some(fix));
        }
    }
    if !breakers.is_empty() {
        print_legend(out);
    }
}

fn on_one_line(value: &impl Serialize) -> String {
    disarmed_json(&serde_json::to_string(value).unwrap_or_default())
}
