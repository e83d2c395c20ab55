//! What the tests and the benchmark share.

#![expect(
    clippy::expect_used,
    clippy::missing_panics_doc,
    reason = "a panic fails the test"
)]

pub mod fleets;
pub mod fuzzing;
pub mod logs;
pub mod shapes;

use std::path::{Path, PathBuf};

use cpol_core::report::Evaluation;
use cpol_core::{Source, Trace, TraceReader};
use cpol_input::scenario::Tokenizers;
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::document::{self, Node, Scalar};
use cpol_syntax::source::Sources;
use serde_json::Value;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The cases of one file in `tests/conformance`.
pub fn recordings(file: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(repository().join("tests/conformance").join(file))
        .expect("the recordings");
    text.lines()
        .map(|line| serde_json::from_str(line).expect("a recorded case"))
        .collect()
}

/// A recorded case's `documents` as one text.
pub fn joined(case: &Value) -> String {
    let documents: Vec<String> = case["documents"]
        .as_array()
        .expect("documents")
        .iter()
        .map(Value::to_string)
        .collect();
    documents.join("\n---\n")
}

/// The files in `scenarios/`, by name.
pub fn examples() -> Vec<Source> {
    let entries = std::fs::read_dir(repository().join("scenarios")).expect("the examples");
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.expect("an example").path())
        .collect();
    paths.sort();
    let read = |path: &PathBuf| {
        Source::from_bytes(
            path.file_stem().expect("a name").to_string_lossy(),
            &std::fs::read(path).expect("an example"),
        )
    };
    paths.iter().map(read).collect()
}

pub fn source(text: &str) -> [Source; 1] {
    [Source::new("", text)]
}

/// Evaluates a text that must be free of errors.
pub fn evaluate(text: &str) -> Evaluation {
    let result = cpol_core::evaluate(&source(text));
    assert!(result.ok, "{:#?}\nin:\n{text}", result.diagnostics);
    result
}

/// A CachePolicy for the tenant `t`, with a separator after it.
pub fn policy(spec: &str) -> String {
    format!(
        "apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\nmetadata: {{name: p, \
         namespace: t}}\nspec: {spec}\n---\n"
    )
}

/// A Scenario for the tenant `t`, with the segments `a` (64 tokens), `b` (64) and `c` (160).
pub fn scenario(rest: &str) -> String {
    format!(
        "apiVersion: cpol/v1\nkind: Scenario\ndefaults: {{tenantId: t, modelId: m, hashScheme: \
         s}}\nsegments: {{a: 64, b: 64, c: 160}}\n{rest}\n"
    )
}

/// One line of a trace.
pub fn row(time: impl std::fmt::Display, input: u64, output: u64, ids: &[u64]) -> String {
    let lengths = format!(r#""input_length": {input}, "output_length": {output}"#);
    format!("{{\"timestamp\": {time}, {lengths}, \"hash_ids\": {ids:?}}}\n")
}

pub fn trace(bytes: &[u8]) -> Trace {
    let mut reader = TraceReader::new("trace");
    reader.push(bytes);
    reader.finish()
}

/// The first `limit` lines of a Mooncake trace in the folder `CPOL_TRACES`.
pub fn real_trace(file: &str, limit: Option<usize>) -> Trace {
    trace(real_rows(file, limit).join("\n").as_bytes())
}

/// The lines of that trace.
pub fn real_rows(file: &str, limit: Option<usize>) -> Vec<String> {
    let folder = std::env::var_os("CPOL_TRACES").expect("CPOL_TRACES names the traces' folder");
    let text =
        std::fs::read_to_string(Path::new(&folder).join(file)).expect("a trace in CPOL_TRACES");
    let lines = text.lines().take(limit.unwrap_or(usize::MAX));
    lines.map(str::to_owned).collect()
}

/// Each document as plain data, for holding the reader to other parsers. `None` if one is broken.
pub fn to_json(text: &str) -> Option<Vec<Value>> {
    fn convert(node: &Node) -> Value {
        match node.scalar() {
            None if node.is_list() => node.items().map(|item| convert(&item)).collect(),
            None => node
                .entries()
                .map(|entry| (entry.key, convert(&entry.value)))
                .collect(),
            Some(Scalar::Null) => ().into(),
            Some(Scalar::Bool(flag)) => flag.into(),
            Some(Scalar::Int(number)) => number.into(),
            Some(Scalar::Float(number)) => number.into(),
            Some(Scalar::Text(text)) => text.into(),
        }
    }
    let mut problems = Problems::new(Layer::Admission);
    let tree = document::read(&Sources::text(text), &mut problems);
    (problems.errors() == 0).then(|| tree.documents().map(|(_, root)| convert(&root)).collect())
}

/// The estimate, with chat templates.
pub fn estimate() -> Tokenizers<'static> {
    Tokenizers::new(&|_| Ok(None), &cpol_tokenizer::with_template)
}

/// What the page shows with no tokenizer loaded.
pub fn view(query: &cpol_session::Query) -> cpol_session::View {
    cpol_session::view(query, estimate())
}
