//! Text to trees: YAML and JSON as kubectl reads them, with positions kept and limits enforced.
//!
//! `serde_yaml`'s own parser gives no positions for semantic errors, cannot tell `"yes"` from
//! `yes`, refuses repeated keys that kubectl accepts, and can spend a minute on a small file of
//! aliases. So one pass of saphyr-parser builds a compact tree that keeps spans and spellings. JSON
//! goes through `serde_json` into the same tree, because the YAML scanner holds a whole `{…}` in
//! memory and refuses surrogate pairs. `serde_yaml` is the writer.

mod build;
mod colon;
mod encoding;
mod json;
mod node;
pub mod paste;
mod reflow;
mod scalar;
mod tree;
mod yaml;

use build::Builder;
use cpol_base::limits;
pub use node::{Entry, Node};
pub use scalar::{Scalar, is_plain_string};
pub use tree::{Document, NodeId, Style, Tree};

use crate::Value;
use crate::diagnostic::{Code, Problem, Problems};
use crate::door::is_engine_scrape;
use crate::source::{Sources, Span, lines};

/// Reads every document. One that is broken becomes an error, and the others are still read.
pub fn read(sources: &Sources, problems: &mut Problems) -> Tree {
    let mut builder = Builder::default();
    if sources.bytes() > limits::TEXT_BYTES {
        problems.error(too_large());
        return builder.finish();
    }
    let mut engine_scrapes = Vec::new();
    for (base, text) in sources.texts() {
        if let Some(problem) = encoding::control_character(text, base) {
            problems.error(problem);
            continue;
        }
        for (offset, chunk) in split(text) {
            if is_engine_scrape(chunk) {
                engine_scrapes.push(Span::new(base + offset, base + offset + chunk.len()));
            } else if let Err(problem) = read_chunk(chunk, base + offset, &mut builder) {
                let is_limit = problem.code == Code::Limit;
                problems.error(paste::cause_of_syntax_error(chunk, base + offset, problem));
                if is_limit || problems.is_full() {
                    return builder.finish();
                }
            }
        }
    }
    Tree {
        engine_scrapes,
        ..builder.finish()
    }
}

pub fn too_large() -> Problem {
    let message = format!(
        "the text is larger than the limit of {} MiB",
        limits::TEXT_BYTES >> 20
    );
    Problem::new(
        Code::Limit,
        Span::default(),
        message,
        "Split it, or leave out the objects that cpol skips.",
    )
}

fn read_chunk(chunk: &str, base: usize, builder: &mut Builder) -> Result<(), Problem> {
    if let Some(values) = json::find_values(chunk) {
        return builder.attempt(|builder| json::read(chunk, base, &values, builder));
    }
    builder
        .attempt(|builder| yaml::read(chunk, base, builder))
        .or_else(|problem| {
            match (problem.code == Code::Syntax)
                .then(|| reflow::join_flow_lines(chunk))
                .flatten()
            {
                Some(joined) => builder
                    .attempt(|builder| yaml::read(&joined, base, builder))
                    .or(Err(problem)),
                None => Err(problem),
            }
        })
}

/// Cuts at `---` lines before parsing, as kubectl does, so that no anchor or fault crosses one.
/// A byte order mark is dropped wherever joining files can leave one. Each chunk comes with its
/// offset, and starts with its `---` if it has one.
pub fn split(text: &str) -> Vec<(usize, &str)> {
    let mut chunks = Vec::new();
    let mut start = 0;
    for (offset, line) in lines(text) {
        let content = line.trim_start_matches('\u{feff}');
        let is_separator = content
            .strip_prefix("---")
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
        let before = &text[start.min(offset)..offset];
        if is_separator && before.starts_with("%YAML") {
            continue;
        }
        if is_separator || content.len() < line.len() {
            if !matches!(before.trim(), "" | "---") {
                chunks.push((start, before));
            }
            start = offset + line.len() - content.len();
        }
    }
    chunks.push((start, &text[start..]));
    chunks
}

/// As one text, with `---` between them.
pub fn joined(texts: impl Iterator<Item = String>) -> String {
    let join = |all: String, next: String| {
        let newline = if all.ends_with('\n') { "" } else { "\n" };
        format!(
            "{all}{newline}{}{next}",
            if next.starts_with("---") { "" } else { "---\n" }
        )
    };
    texts.reduce(join).unwrap_or_default()
}

/// The map `{key: value}`, for holding a value that no text has to the rules for one that does.
pub fn one_entry(key: &str, value: &Value) -> Result<Tree, Problem> {
    let (mut builder, nowhere) = (Builder::default(), Span::default());
    let style = if matches!(value, Value::Text(_)) {
        Style::Quoted
    } else {
        Style::Plain
    };
    builder.open(Style::FlowMap, nowhere, 0)?;
    builder.scalar(key, Style::Quoted, nowhere, 0);
    builder.scalar(&value.to_string(), style, nowhere, 0);
    builder.close(0)?;
    builder.end_document(false);
    Ok(builder.finish())
}
