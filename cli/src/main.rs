//! The `cpol` command. It reads files and prints; `cpol-core` decides.

mod commands;
mod diagnostics;
mod folders;
mod github;
mod input;
mod log;
mod markdown;
mod options;
mod output;
mod parting;
mod progress;
mod report;
mod safe_text;
mod scenario_tokenizers;
mod skipped;
mod study;
mod targets;
mod tokenizer;
mod traffic;
mod words;

use std::process::ExitCode;
use std::sync::LazyLock;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::{check, completions, diagnose, diff, eval, replay, resolve, sweep, test, tune};
use options::{Format, Options};
use output::Output;

static VERSION: LazyLock<String> = LazyLock::new(|| {
    format!(
        "{} (models inference-cache {})",
        env!("CARGO_PKG_VERSION"),
        cpol_core::SERVER_COMMIT
    )
});

const EXAMPLES: &str = "\
Examples:
  cpol check policy.yaml                       would kubectl apply take it?
  helm template chart | cpol resolve -         what will the server enforce?
  cpol eval policy.yaml scenario.yaml          which stage drops each replica?
  cpol test --policy policy.yaml scenarios/    hold a manifest to expectations, in CI
  cpol diff old.yaml new.yaml scenarios/       what does this edit change?
  cpol prompts monday.json tuesday.json        where do two requests part, and why?
  cpol fleet deployment.yaml metrics.txt       which fleet would a replay have?
  cpol replay --trace trace.jsonl policy.yaml  does routing help real traffic?
  cpol tune --trace trace.jsonl policy.yaml    which policy would be faster?
  cpol size --max-ttft 4s --trace trace.jsonl  how many replicas does it take?
  cpol diagnose a.prom b.prom cacheindex.yaml  why did the hit rate fall?

Exit status: 0 fine, 1 an error in the input, a failed test or a missed target, \
2 wrong usage or an unreadable file.";

/// Evaluates inference-cache CachePolicy manifests offline, and says why.
#[derive(Parser)]
#[command(name = "cpol", version = VERSION.as_str())]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Resolve(resolve::Args),
    Eval(eval::Args),
    Test(test::Args),
    Diff(diff::Args),
    Prompts(commands::prompts::Args),
    Trace(commands::trace::Args),
    Fleet(commands::fleet::Args),
    Replay(replay::Args),
    Sweep(sweep::Args),
    Tune(tune::Args),
    Size(commands::size::Args),
    Diagnose(diagnose::Args),
    /// Print a JSON Schema of all four kinds, for editors
    #[command(after_help = "Example:\n  cpol schema > cpol.schema.json")]
    Schema,
    Completions(completions::Args),
}

/// A complaint repeats the argument, which may be a file's name, so it is made of disarmed ones.
fn parse_arguments() -> (Cli, Format) {
    let arguments = Cli::command().try_get_matches().unwrap_or_else(|error| {
        let disarmed = std::env::args_os().map(|it| safe_text::disarmed(&it.to_string_lossy()));
        Cli::try_parse_from(disarmed).err().unwrap_or(error).exit()
    });
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    let refuse = |conflict| Cli::command().error(ErrorKind::ArgumentConflict, conflict);
    let format = (cli.options.format(&arguments)).unwrap_or_else(|it| refuse(it).exit());
    (cli, format)
}

fn main() -> ExitCode {
    let (Cli { command, options }, format) = parse_arguments();
    let input = input::Input {
        namespace: options.namespace.unwrap_or_default(),
    };
    let mut out = Output::new(format, options.strict, options.allow);
    let outcome = match command {
        Command::Check(args) => args.run(&input, &mut out),
        Command::Resolve(args) => args.run(&input, &mut out),
        Command::Eval(args) => args.run(&input, &mut out),
        Command::Test(args) => args.run(&input, &mut out),
        Command::Diff(args) => args.run(&input, &mut out),
        Command::Prompts(args) => args.run(&input, &mut out),
        Command::Trace(args) => args.run(&mut out),
        Command::Fleet(args) => args.run(&input, &mut out),
        Command::Replay(args) => args.run(&input, &mut out),
        Command::Sweep(args) => args.run(&input, &mut out),
        Command::Tune(args) => args.run(&input, &mut out),
        Command::Size(args) => args.run(&input, &mut out),
        Command::Diagnose(args) => args.run(&input, &mut out),
        Command::Schema => {
            out.data(cpol_core::schema());
            Ok(true)
        }
        Command::Completions(args) => args.run(Cli::command(), &mut out),
    };
    out.finish(outcome).into()
}
