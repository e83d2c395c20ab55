//! Files, folders and standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cpol_base::limits::FILE_BYTES;
use cpol_core::{Source, Trace, TraceReader};
use cpol_traffic::Workload;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

fn name(path: &Path) -> String {
    if path == "-" {
        "<stdin>".to_owned()
    } else {
        path.display().to_string()
    }
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", name(path))
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    })
}

/// Reads no more than it takes to tell that the file is past the limit.
pub(crate) fn source(path: &Path) -> Result<Source, String> {
    let mut bytes = Vec::new();
    open(path)
        .and_then(|file| file.take(FILE_BYTES as u64 + 2).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    Ok(Source::from_bytes(name(path), &bytes))
}

pub(crate) fn sources(paths: &[PathBuf]) -> Result<Vec<Source>, String> {
    let (mut sources, mut bytes) = (Vec::new(), 0);
    for path in paths {
        let source = source(path)?;
        bytes += source.text().len();
        sources.push(source);
        if bytes > FILE_BYTES {
            break;
        }
    }
    Ok(sources)
}

/// A file to run, and whether it was found in a folder and not named.
pub(crate) struct Found {
    pub path: PathBuf,
    pub is_from_folder: bool,
}

/// Folders are searched for YAML and JSON files, in name order, leaving out hidden ones.
pub(crate) fn expand(paths: &[PathBuf]) -> Result<Vec<Found>, String> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            search(path, &mut found).map_err(|error| unreadable(path, &error))?;
        } else {
            found.push(Found {
                path: path.clone(),
                is_from_folder: false,
            });
        }
    }
    Ok(found)
}

fn search(folder: &Path, found: &mut Vec<Found>) -> io::Result<()> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let path = entry.path();
        // A linked folder is not followed, so no loop is.
        if entry.file_type()?.is_dir() {
            search(&path, found)?;
        } else if path.extension().is_some_and(|extension| {
            EXTENSIONS
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        }) {
            found.push(Found {
                path,
                is_from_folder: true,
            });
        }
    }
    Ok(())
}

/// What a replay sends, and the policy that it is sent under.
#[derive(clap::Args)]
pub(crate) struct Traffic {
    /// A trace in Mooncake's JSON Lines format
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
    /// Manifests and at most one Replay; with none, every default. `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Traffic {
    pub(crate) fn workload(&self) -> Option<Workload> {
        self.workload.as_deref().and_then(Workload::from_name)
    }

    pub(crate) fn read(&self) -> Result<(Vec<Source>, Trace), String> {
        let mut sources = sources(&self.files)?;
        if sources.is_empty() {
            sources.push(Source::new("", "{apiVersion: cpol/v1, kind: Replay}"));
        }
        let trace = match &self.trace {
            Some(path) => read_trace(path).map_err(|error| unreadable(path, &error))?,
            None => self
                .workload()
                .map(|workload| workload.trace(self.seed))
                .unwrap_or_default(),
        };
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
