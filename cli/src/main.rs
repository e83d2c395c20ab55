//! The `cpol` command. It reads files and prints; `cpol-core` decides.

mod commands;
mod diagnostics;
mod input;
mod json;
mod output;
mod progress;
mod traffic;

use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Parser, Subcommand};
use commands::{check, diff, eval, replay, resolve, sweep, test};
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
  cpol replay --trace trace.jsonl policy.yaml  does routing help real traffic?

Exit status: 0 fine, 1 an error in the input or a failed test, \
2 wrong usage or an unreadable file.";

/// Evaluates inference-cache CachePolicy manifests offline, and says why.
#[derive(Parser)]
#[command(name = "cpol", version = VERSION.as_str())]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
struct Cli {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Resolve(resolve::Args),
    Eval(eval::Args),
    Test(test::Args),
    Diff(diff::Args),
    Replay(replay::Args),
    Sweep(sweep::Args),
    /// Print a JSON Schema of all four kinds, for editors
    #[command(after_help = "Example:\n  cpol schema > cpol.schema.json")]
    Schema,
}

/// Whether the input was fine, or why the command could not run at all.
type Outcome = Result<bool, String>;

/// A complaint repeats the argument, which may be a file's name, so it is made of disarmed ones.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let disarmed =
            std::env::args_os().map(|it| output::disarmed(&it.to_string_lossy()).into_owned());
        Cli::try_parse_from(disarmed).err().unwrap_or(error).exit()
    })
}

fn main() -> ExitCode {
    let Cli { json, command } = parse_arguments();
    let mut out = Output::new(json);
    let outcome = match command {
        Command::Check(args) => args.run(&mut out),
        Command::Resolve(args) => args.run(&mut out),
        Command::Eval(args) => args.run(&mut out),
        Command::Test(args) => args.run(&mut out),
        Command::Diff(args) => args.run(&mut out),
        Command::Replay(args) => args.run(&mut out),
        Command::Sweep(args) => args.run(&mut out),
        Command::Schema => {
            out.line(cpol_core::schema());
            Ok(true)
        }
    };
    match out.finish().and(outcome) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(message) => {
            output::to_stderr(format_args!(
                "{}: {}",
                output::paint(output::BAD, "error"),
                output::disarmed(&message)
            ));
            ExitCode::from(2)
        }
    }
}
