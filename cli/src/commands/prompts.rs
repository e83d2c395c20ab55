use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use cpol_core::report::{Breaker, Closest, PartingCause, Prompts, TokenizedPrompt};
use cpol_prompt::history::label;
use cpol_syntax::words::{counted, grouped};
use cpol_traffic::{PromptReader, PromptSink};
use serde::Serialize;

use crate::input::{name, unreadable};
use crate::output::{FAINT, Outcome, Output, PLAIN, STRONG, heading, paint, plain};
use crate::parting::{print_breakers, print_legend, print_parting};
use crate::progress::{ALL_CORES, while_reading};
use crate::safe_text::disarmed_json;
use crate::traffic::{read_pieces, size_of};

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
    /// The JSON body of an OpenAI request, or a log of them. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

/// What is kept of a prompt for the report.
struct Seen {
    file: usize,
    tokens: usize,
    closest: Option<Closest>,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        if self.files.iter().filter(|path| *path == "-").count() > 1 {
            return Err("standard input can be read only once, but `-` is given twice".to_owned());
        }
        // Found later, this would leave half a JSON document.
        for path in self.files.iter().filter(|path| *path != "-") {
            if path
                .metadata()
                .map_err(|it| unreadable(path, &it))?
                .is_dir()
            {
                return Err(unreadable(path, &io::ErrorKind::IsADirectory.into()));
            }
        }
        let tokenizer = self.tokenizer.load()?;
        let mut reader = PromptReader::new(tokenizer, self.blocks.size(), ALL_CORES);
        if out.is_json {
            return self.stream_json(&mut reader, out);
        }
        let mut seen = Vec::new();
        self.read(&mut reader, &mut |file, batch| {
            seen.extend(batch.into_iter().map(|prompt| Seen {
                file,
                tokens: prompt.token_ids.len(),
                closest: prompt.closest,
            }));
        })?;
        let result = reader.result(Vec::new());
        Ok(out.present(result, &[], |out, result| match seen.len() {
            _ if !result.ok => {}
            ..=FEW => self.print_each(out, &reader, &seen),
            _ => print_summary(out, &reader, &seen, &result.breakers),
        }))
    }

    fn read(
        &self,
        reader: &mut PromptReader,
        hear: &mut dyn FnMut(usize, Vec<TokenizedPrompt>),
    ) -> Result<(), String> {
        while_reading(self.files.iter().map(|path| size_of(path)).sum(), |tell| {
            for (at, path) in self.files.iter().enumerate() {
                let (name, sink): (_, PromptSink) = (name(path), &mut |batch| hear(at, batch));
                let mut file = reader.file(&name, sink);
                read_pieces(path, |piece| {
                    tell(piece.len());
                    file.push(piece)
                })?;
                file.finish();
            }
            Ok(())
        })
    }

    /// The prompts are printed as they come, one to a line: together they outweigh the log.
    fn stream_json(&self, reader: &mut PromptReader, out: &mut Output) -> Outcome {
        // The last one waits to learn whether a comma follows it.
        let mut last = None;
        out.data("{\n  \"prompts\": [");
        self.read(reader, &mut |_, batch| {
            for line in ALL_CORES.map(batch.len(), |at| on_one_line(&batch[at])) {
                if let Some(line) = last.replace(line) {
                    out.data(format_args!("    {line},"));
                }
            }
        })?;
        if let Some(line) = last {
            out.data(format_args!("    {line}"));
        }
        let Prompts {
            ok,
            diagnostics,
            breakers,
            ..
        } = reader.result(Vec::new());
        out.diagnostics(&diagnostics, &[]);
        out.data(format_args!(
            "  ],\n  \"breakers\": {},\n  \"diagnostics\": {},\n  \"ok\": {}\n}}",
            on_one_line(&breakers),
            on_one_line(&diagnostics),
            ok && !out.fails_strictly()
        ));
        Ok(ok)
    }

    fn print_each(&self, out: &mut Output, reader: &PromptReader, seen: &[Seen]) {
        let title = |at: usize| {
            let file = seen[at].file;
            let of_file = |prompts: &[Seen]| prompts.iter().filter(|it| it.file == file).count();
            match of_file(seen) {
                1 => name(&self.files[file]),
                _ => format!(
                    "request {} of {}",
                    of_file(&seen[..=at]),
                    name(&self.files[file])
                ),
            }
        };
        let (estimated, mut has_excerpt) = (estimated(reader), false);
        for (at, prompt) in seen.iter().enumerate() {
            let against = prompt.closest.as_ref().map(|closest| closest.prompt);
            out.line(format_args!(
                "{}{}: {}{estimated}{}",
                if at > 0 { "\n" } else { "" },
                paint(STRONG, title(at)),
                counted(prompt.tokens, "token"),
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
        } else if seen.len() == 1 {
            let hint = "Give a second request to see where they part; --json has the text and ids.";
            out.line(paint(FAINT, hint));
        }
    }
}

fn estimated(reader: &PromptReader) -> &'static str {
    if reader.is_estimate() {
        " (estimated)"
    } else {
        ""
    }
}

fn print_summary(out: &mut Output, reader: &PromptReader, seen: &[Seen], breakers: &[Breaker]) {
    let closest = || seen.iter().filter_map(|prompt| prompt.closest.as_ref());
    let tokens: u64 = seen.iter().map(|prompt| prompt.tokens as u64).sum();
    let shared: u64 = closest().map(|it| it.shared_tokens).sum();
    out.line(format_args!(
        "{} with {}{}. {} of those are shared with an earlier prompt.",
        counted(seen.len(), "request"),
        counted(tokens, "token"),
        estimated(reader),
        cpol_fleet::percent(shared as f64 / tokens.max(1) as f64),
    ));
    let mut causes = BTreeMap::<PartingCause, u64>::new();
    for closest in closest() {
        *causes.entry(closest.cause).or_default() += 1;
    }
    out.line(format_args!(
        "\n{}",
        paint(STRONG, "what parts each from its closest")
    ));
    let row = |(cause, count): (_, u64)| plain([label(cause).to_owned(), grouped(count)]);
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
            let title = format!(
                "{label}, as in requests {} and {}",
                grouped(earlier + 1),
                grouped(later + 1)
            );
            out.line(format_args!("\n{}", paint(STRONG, title)));
            print_parting(out, &parting);
        }
    }
    print_legend(out);
}

fn on_one_line(value: &impl Serialize) -> String {
    disarmed_json(&serde_json::to_string(value).unwrap_or_default())
}
