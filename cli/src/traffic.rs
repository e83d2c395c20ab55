//! The arguments that say what a replay sends.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cpol_core::{Source, Trace, TraceReader};
use cpol_traffic::Workload;

use crate::input::{name, open, sources, unreadable};

/// What a replay sends, and the policy that it is sent under.
#[derive(clap::Args)]
pub(crate) struct Traffic {
    /// A Mooncake or Qwen-Bailian trace: JSON Lines or a JSON array, gzipped or not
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

    pub(crate) fn read(&self) -> Result<(Vec<Source>, Trace), String> {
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
        let mut sources = sources(&self.files)?;
        if sources.is_empty() {
            sources.push(Source::new(
                "<defaults>",
                "{apiVersion: cpol/v2, kind: Replay}",
            ));
        }
        let read = |path: &Path| read_trace(path).map_err(|error| unreadable(path, &error));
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

fn read_trace(path: &Path) -> io::Result<Trace> {
    let (mut file, mut reader, mut piece) =
        (open(path)?, TraceReader::new(name(path)), vec![0; 1 << 16]);
    reader.expect_bytes(path.metadata().map_or(0, |metadata| metadata.len()));
    loop {
        let length = file.read(&mut piece)?;
        if length == 0 || !reader.push(&piece[..length]) {
            return Ok(reader.finish());
        }
    }
}
