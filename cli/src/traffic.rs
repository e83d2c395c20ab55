//! The arguments that say what a replay sends.

use std::io::Read;
use std::path::{Path, PathBuf};

use cpol_core::{Source, Trace};
use cpol_prompt::Tokenizer;
use cpol_traffic::{Workload, trace_reader};

use crate::input::{Input, name, open, unreadable};
use crate::progress::{ALL_CORES, while_reading};

/// What a replay sends, and the policy that it is sent under.
#[derive(clap::Args)]
pub(crate) struct Traffic {
    /// A request log, or a Mooncake or Qwen-Bailian trace: JSON Lines or an array, gzipped or not
    #[arg(
        long,
        value_name = "FILE",
        required_unless_present = "workload",
        conflicts_with = "workload"
    )]
    trace: Option<PathBuf>,
    /// A built-in synthetic workload, in place of a trace
    #[arg(long, value_name = "NAME", value_parser = Workload::NAMES.to_vec())]
    workload: Option<String>,
    /// The seed of the workload
    #[arg(long, default_value_t = 1, conflicts_with = "trace")]
    seed: u64,
    /// A neighbour's trace, sent as that tenant to a fleet of its own. May be repeated
    #[arg(long, value_name = "TENANT=FILE", value_parser = tenant_and_file)]
    tenant_trace: Vec<(String, PathBuf)>,
    #[command(flatten)]
    tokenizer: crate::tokenizer::Choice,
    /// Manifests and at most one Replay; with none, every default. `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

fn tenant_and_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let parts = text
        .split_once('=')
        .filter(|(tenant, file)| !tenant.is_empty() && !file.is_empty());
    let (tenant, file) = parts.ok_or("write a tenant and a file, as in batch=batch.jsonl")?;
    Ok((tenant.to_owned(), file.into()))
}

impl Traffic {
    pub(crate) fn workload(&self) -> Option<Workload> {
        self.workload.as_deref().and_then(Workload::from_name)
    }

    pub(crate) fn read(&self, input: &Input) -> Result<(Vec<Source>, Trace), String> {
        let neighbours = self.tenant_trace.iter().map(|(_, path)| path);
        if neighbours
            .chain(&self.trace)
            .chain(&self.files)
            .filter(|path| *path == "-")
            .count()
            > 1
        {
            return Err("standard input can be read only once, but `-` is given twice".to_owned());
        }
        let mut sources = input.sources(&self.files)?;
        if sources.is_empty() {
            sources.push(Source::new(
                "<defaults>",
                "{apiVersion: cpol/v2, kind: Replay}",
            ));
        }
        let tokenizer = self.tokenizer.load()?;
        let read = |path: &Path| read_trace(path, &tokenizer);
        let mut trace = match &self.trace {
            Some(path) => read(path)?,
            None => self
                .workload()
                .map(|workload| workload.trace(self.seed))
                .unwrap_or_default(),
        };
        for (tenant, path) in &self.tenant_trace {
            trace = trace.with_tenant(tenant, read(path)?);
        }
        Ok((sources, trace))
    }
}

pub(crate) fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// Gives a file to `push` in pieces, until it ends or `push` returns `false`.
pub(crate) fn read_pieces(path: &Path, mut push: impl FnMut(&[u8]) -> bool) -> Result<(), String> {
    let fail = |error| unreadable(path, &error);
    let (mut file, mut piece) = (open(path).map_err(fail)?, vec![0; 1 << 16]);
    loop {
        let length = file.read(&mut piece).map_err(fail)?;
        if length == 0 || !push(&piece[..length]) {
            return Ok(());
        }
    }
}

pub(crate) fn read_trace(path: &Path, tokenizer: &Tokenizer) -> Result<Trace, String> {
    let mut reader = trace_reader(name(path), tokenizer.clone(), ALL_CORES);
    reader.expect_bytes(size_of(path));
    while_reading(size_of(path), |tell| {
        read_pieces(path, |piece| {
            tell(piece.len());
            reader.push(piece)
        })?;
        Ok(reader.finish())
    })
}
