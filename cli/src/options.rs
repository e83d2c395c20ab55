//! The flags that subcommands share.

use clap::{ArgMatches, ValueEnum};
use cpol_base::clock::Duration;
use cpol_base::limits::PROMPT_TOKENS;
use cpol_core::Code;
use cpol_core::report::FindingCode;
use cpol_syntax::words::nearest;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    /// For a terminal
    Text,
    /// The same as --json
    Json,
    /// Workflow annotations on standard output, and the report on standard error
    Github,
    /// For a pull request or a colleague; in `diff`, `prompts`, `replay`, `tune`, `size` and
    /// `diagnose`
    Markdown,
    /// A picture of one lookup, with no script; only `eval` has it
    Html,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Options {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// How to print the result
    #[arg(long, global = true, value_enum)]
    format: Option<Format>,
    /// Fail on a warning too
    #[arg(long, global = true)]
    pub strict: bool,
    /// A warning's code that --strict lets pass, such as index-at-cap. May be repeated
    #[arg(long, global = true, value_name = "CODE", value_delimiter = ',', value_parser = code)]
    pub allow: Vec<&'static str>,
    /// The namespace of the objects that name none
    #[arg(short, long, global = true, value_parser = namespace)]
    pub namespace: Option<String>,
}

fn code(text: &str) -> Result<&'static str, String> {
    let known = || Code::NAMES.iter().chain(FindingCode::NAMES).copied();
    known()
        .find(|it| *it == text)
        .ok_or_else(|| match nearest(text, known()) {
            Some(known) => format!("did you mean {known}?"),
            None => {
                "write the code that a warning shows in brackets, such as index-at-cap".to_owned()
            }
        })
}

pub(crate) fn duration(text: &str) -> Result<std::time::Duration, &'static str> {
    Duration::length(text).ok_or("write a duration with its unit, such as 800ms, 2.5s or 168h")
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let help =
        "use up to 63 lower-case letters, digits and `-`, with a letter or digit at each end";
    (cpol_input::manifest::is_namespace(text).then(|| text.to_owned())).ok_or(help)
}

impl Options {
    /// clap finds no conflict between a flag before the subcommand and one after it.
    pub(crate) fn format(&self, arguments: &ArgMatches) -> Result<Format, &'static str> {
        let format = match (self.json, self.format) {
            (true, None | Some(Format::Json)) => Format::Json,
            (true, Some(_)) => return Err("--json and --format exclude each other"),
            (false, format) => format.unwrap_or(Format::Text),
        };
        let Some((command, own)) = arguments.subcommand() else {
            return Ok(format);
        };
        let is_csv = matches!(own.try_get_one("csv"), Ok(Some(true)));
        if format == Format::Markdown
            && !["diff", "prompts", "replay", "tune", "size", "diagnose"].contains(&command)
        {
            Err(
                "only `cpol diff`, `prompts`, `replay`, `tune`, `size` and `diagnose` have \
                 --format markdown",
            )
        } else if format == Format::Markdown
            && matches!(own.try_get_one("manifest"), Ok(Some(true)))
        {
            Err("--manifest excludes --format markdown, as each takes standard output")
        } else if format == Format::Html && command != "eval" {
            Err("only `cpol eval` has --format html")
        } else if format != Format::Html
            && matches!(own.try_get_one::<usize>("lookup"), Ok(Some(_)))
        {
            Err("--lookup needs --format html")
        } else if format != Format::Text && is_csv {
            Err("--csv excludes --json and --format, as each takes standard output")
        } else {
            Ok(format)
        }
    }
}

/// The flag of the subcommands that cut real tokens into blocks.
#[derive(clap::Args)]
pub(crate) struct Blocks {
    /// The tokens in one of the engine's blocks
    #[arg(long, value_name = "N", default_value_t = 16)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=PROMPT_TOKENS.cast_signed()))]
    block_size: u32,
}

impl Blocks {
    pub(crate) fn size(&self) -> usize {
        self.block_size as usize
    }
}
