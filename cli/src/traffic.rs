//! The arguments that say what a replay sends.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use cpol_core::report::{ResolvedFleet, TraceFacts};
use cpol_core::{LogOptions, Source, Trace};
use cpol_prompt::Tokenizer;
use cpol_traffic::{Workload, for_model_of, trace_reader};

use crate::input::{Input, name, open, unreadable};
use crate::log::LogFlags;
use crate::output::{FAINT, Output, PLAIN, paint};
use crate::progress::{ALL_CORES, while_reading};

/// What a replay sends, and the policy that it is sent under.
#[derive(clap::Args)]
pub(crate) struct Traffic {
    /// A request log, or a Mooncake or Qwen-Bailian trace, packed or not. May be repeated, for the
    /// files of one log
    #[arg(
        long,
        value_name = "FILE",
        required_unless_present = "workload",
        conflicts_with = "workload"
    )]
    trace: Vec<PathBuf>,
    /// A built-in synthetic workload, in place of a trace
    #[arg(long, value_name = "NAME", value_parser = Workload::NAMES.to_vec())]
    workload: Option<String>,
    /// The seed of the workload
    #[arg(long, default_value_t = 1, conflicts_with = "trace")]
    seed: u64,
    /// A neighbour's trace, sent as that tenant to a fleet of its own. May be repeated
    #[arg(long, value_name = "TENANT=FILE", value_parser = tenant_and_file)]
    tenant_trace: Vec<(String, PathBuf)>,
    /// So many times the users, each at the same pace, such as 3 or 0.5
    #[arg(long, value_name = "N", value_parser = scale)]
    scale: Option<f64>,
    /// How long pods and the server live between restarts, while the traffic goes on. Settled
    /// figures are those at its end. Without it `replay` has none, and the others take 168h
    #[arg(long, value_name = "DURATION", value_parser = crate::options::duration)]
    horizon: Option<std::time::Duration>,
    #[command(flatten)]
    tokenizer: crate::tokenizer::Choice,
    #[command(flatten)]
    log: LogFlags,
    /// Let the result quote a log's prompts. Without this, it names rows by file and line
    #[arg(long)]
    excerpts: bool,
    /// Show each setting of the fleet, and where it comes from
    #[arg(long)]
    show_fleet: bool,
    /// Manifests, a Replay, and the fleet's Deployment, CacheBackend, config.json and /metrics;
    /// with none, every default. `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

fn scale(text: &str) -> Result<f64, &'static str> {
    cpol_fleet::scale_in(text).ok_or("write a number above 0, such as 3 or 0.5")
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

    /// How the traffic was read, and what it was sent through.
    pub(crate) fn introduce(
        &self,
        out: &mut Output,
        traces: &[TraceFacts],
        assumptions: &str,
        fleet: Option<&ResolvedFleet>,
    ) {
        for trace in traces {
            out.line(paint(PLAIN, &trace.summary));
        }
        match fleet.filter(|_| self.show_fleet) {
            Some(fleet) => {
                out.line(paint(PLAIN, assumptions));
                crate::commands::fleet::print_values(out, fleet);
            }
            None => out.styled(&[(PLAIN, assumptions), (FAINT, " --show-fleet has the rest.")]),
        }
    }

    pub(crate) fn read(&self, input: &Input) -> Result<(Vec<Source>, Trace), String> {
        let neighbours = self.tenant_trace.iter().map(|(_, path)| path);
        check_readable(neighbours.chain(&self.trace).chain(&self.files))?;
        let sources = input.sources_or_defaults(&self.files)?;
        let tokenizer = self.tokenizer.load()?;
        let options = self.log.over(cpol_core::log_options(&sources));
        let options = options.excerpts(self.excerpts);
        let mut trace = match self.workload() {
            Some(workload) => for_model_of(workload.trace(self.seed), &tokenizer),
            None => read_trace(&self.trace, &tokenizer, options.clone())?,
        };
        for (tenant, path) in &self.tenant_trace {
            let options = options.clone().of_any_model();
            let neighbour = read_trace(std::slice::from_ref(path), &tokenizer, options)?;
            trace = trace.with_tenant(tenant, neighbour);
        }
        let trace = self.scale.into_iter().fold(trace, Trace::with_scale);
        Ok((
            sources,
            self.horizon.into_iter().fold(trace, Trace::with_horizon),
        ))
    }
}

/// Found later, a fault would waste a long read, or leave half a JSON document.
pub(crate) fn check_readable<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), String> {
    let mut has_stdin = false;
    for path in paths {
        if path != "-"
            && path
                .metadata()
                .map_err(|it| unreadable(path, &it))?
                .is_dir()
        {
            return Err(unreadable(path, &ErrorKind::IsADirectory.into()));
        } else if path == "-" && std::mem::replace(&mut has_stdin, true) {
            return Err("standard input can be read only once, but `-` is given twice".to_owned());
        }
    }
    Ok(())
}

pub(crate) fn size_of(paths: &[PathBuf]) -> u64 {
    let known = paths.iter().filter_map(|path| path.metadata().ok());
    known.map(|metadata| metadata.len()).sum()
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

/// The files are those of one log.
pub(crate) fn read_trace(
    paths: &[PathBuf],
    tokenizer: &Tokenizer,
    options: LogOptions,
) -> Result<Trace, String> {
    let places: Vec<_> = paths
        .iter()
        .map(|it| it.canonicalize().unwrap_or(it.clone()))
        .collect();
    if let Some(again) = (0..paths.len()).find(|at| places[..*at].contains(&places[*at])) {
        return Err(format!(
            "{} is given twice, so each request would count twice",
            name(&paths[again])
        ));
    }
    let first = paths.first().map(|path| name(path)).unwrap_or_default();
    let mut reader = trace_reader(first, tokenizer.clone(), ALL_CORES).with_options(options);
    reader.expect_bytes(size_of(paths));
    while_reading(size_of(paths), |tell| {
        for (at, path) in paths.iter().enumerate() {
            if at > 0 {
                reader.next_file(name(path));
            }
            read_pieces(path, |piece| {
                tell(piece.len());
                reader.push(piece)
            })?;
        }
        Ok(reader.finish())
    })
}
