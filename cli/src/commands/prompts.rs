use std::collections::BTreeMap;
use std::path::PathBuf;

use cpol_core::report::{Breaker, Prompts, TokenizedPrompt};
use cpol_core::{LogOptions, PromptReader};
use cpol_prompt::history::label_of;
use cpol_syntax::words::{counted, grouped};
use serde::Serialize;

use crate::input::name;
use crate::output::{FAINT, Outcome, Output, PLAIN, STRONG, heading, paint, plain};
use crate::parting::{print_breakers, print_legend, print_parting, rows_of};
use crate::progress::{ALL_CORES, while_reading};
use crate::safe_text::disarmed_json;
use crate::traffic::{check_readable, read_pieces, size_of};

/// More prompts than this are summed up, not shown one by one.
const FEW: usize = 8;
const MOST_BREAKERS: usize = 10;
const MOST_EXAMPLES: usize = 3;

/// Show where real prompts part, why, and what would make them share more
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cpol prompts monday.json tuesday.json\n  cpol prompts \
    --tokenizer HuggingFaceTB/SmolLM2-135M-Instruct gateway.jsonl.gz"
)]
pub(crate) struct Args {
    #[command(flatten)]
    tokenizer: crate::tokenizer::Choice,
    #[command(flatten)]
    blocks: crate::options::Blocks,
    #[command(flatten)]
    log: crate::log::LogFlags,
    /// The JSON body of a request, or a log of them. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        check_readable(&self.files)?;
        let options = self.log.over(LogOptions::default()).texts(out.is_json);
        let reader = PromptReader::new(self.tokenizer.load()?, self.blocks.size(), ALL_CORES);
        let mut reader = reader.with_options(options);
        if out.is_json {
            return self.stream_json(&mut reader, out);
        }
        self.read(&mut reader, |_| {})?;
        let result = reader.finish();
        Ok(
            out.present(result, &[], |out, result| match result.prompts.len() {
                _ if !result.ok => {}
                ..=FEW => print_each(out, &reader, result),
                _ => print_summary(out, &reader, result),
            }),
        )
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
    fn stream_json(&self, reader: &mut PromptReader, out: &mut Output) -> Outcome {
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
        let result = reader.finish();
        print(out, &result.prompts);
        if let Some(line) = last {
            out.data(format_args!("    {line}"));
        }
        out.diagnostics(&result.diagnostics, &[]);
        out.data(format_args!(
            "  ],\n  \"breakers\": {},\n  \"log\": {},\n  \"diagnostics\": {},\n  \"ok\": {}\n}}",
            on_one_line(&result.breakers),
            on_one_line(&result.log),
            on_one_line(&result.diagnostics),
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
        let against = prompt.closest.as_ref().map(|closest| closest.prompt);
        out.line(format_args!(
            "{}{}: {}{}{}",
            if at > 0 { "\n" } else { "" },
            paint(STRONG, title(at)),
            counted(prompt.tokens, "token"),
            estimated(result),
            paint(
                PLAIN,
                against.map_or(String::new(), |it| format!("; closest to {}", title(it)))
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
    let (prompts, breakers) = (&result.prompts, &result.breakers);
    let closest = || prompts.iter().filter_map(|prompt| prompt.closest.as_ref());
    let tokens: u64 = prompts.iter().map(|prompt| prompt.tokens).sum();
    let shared: u64 = closest().map(|it| it.shared_tokens).sum();
    out.line(format_args!(
        "{} with {}{}. {} of those are shared with an earlier prompt.",
        counted(prompts.len(), "request"),
        counted(tokens, "token"),
        estimated(result),
        cpol_fleet::percent(shared as f64 / tokens.max(1) as f64),
    ));
    if let Some(log) = &result.log {
        out.line(paint(FAINT, &log.summary));
    }
    let mut causes = BTreeMap::<_, u64>::new();
    for it in closest() {
        let label = label_of(it.cause, it.path.as_deref());
        *causes.entry((it.cause, label)).or_default() += 1;
    }
    out.line(format_args!(
        "\n{}",
        paint(STRONG, "what parts each from its closest")
    ));
    let row = |((_, label), count): ((_, &str), u64)| plain([label.to_owned(), grouped(count)]);
    let rows = [heading(&["", "requests"])]
        .into_iter()
        .chain(causes.into_iter().map(row));
    out.table(&rows.collect::<Vec<_>>());

    if breakers.is_empty() {
        return out
            .line("\nNo date, id, order, white space or template cuts a shared prefix short.");
    }
    print_breakers(out, &breakers[..breakers.len().min(MOST_BREAKERS)]);
    if breakers.len() > MOST_BREAKERS {
        let more = format!(
            "  and {} more, in --json",
            grouped(breakers.len() - MOST_BREAKERS)
        );
        out.line(paint(FAINT, more));
    }
    for Breaker { example, label, .. } in breakers.iter().take(MOST_EXAMPLES) {
        let (earlier, later) = (example.earlier_prompt, example.later_prompt);
        if let Some(parting) = reader.parting(earlier, later) {
            let title = format!("{label}, as in {}", rows_of(example));
            out.line(format_args!("\n{}", paint(STRONG, title)));
            print_parting(out, &parting);
        }
    }
    print_legend(out);
}

fn on_one_line(value: &impl Serialize) -> String {
    disarmed_json(&serde_json::to_string(value).unwrap_or_default())
}
