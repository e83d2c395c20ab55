//! Files and standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cpol_base::limits::FILE_BYTES;
use cpol_core::Source;

pub(crate) const STDIN: &str = "<stdin>";

pub(crate) fn name(path: &Path) -> String {
    if path == "-" {
        STDIN.to_owned()
    } else {
        path.display().to_string()
    }
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", name(path))
}

pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    })
}

/// Reads texts.
pub(crate) struct Input {
    /// For the objects that name none. Empty for none.
    pub namespace: String,
}

impl Input {
    /// Reads no more than it takes to tell that the file is past the limit.
    pub(crate) fn source(&self, path: &Path) -> Result<Source, String> {
        let mut bytes = Vec::new();
        open(path)
            .and_then(|file| file.take(FILE_BYTES as u64 + 2).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, &error))?;
        Ok(Source::from_bytes(name(path), &bytes).in_namespace(&self.namespace))
    }

    pub(crate) fn sources(&self, paths: &[PathBuf]) -> Result<Vec<Source>, String> {
        let (mut sources, mut bytes) = (Vec::new(), 0);
        for path in paths {
            let source = self.source(path)?;
            bytes += source.text().len();
            sources.push(source);
            if bytes > FILE_BYTES {
                break;
            }
        }
        Ok(sources)
    }

    /// With no paths, a Replay that writes nothing.
    pub(crate) fn sources_or_defaults(&self, paths: &[PathBuf]) -> Result<Vec<Source>, String> {
        if paths.is_empty() {
            return Ok(vec![Source::new(
                "<defaults>",
                "{apiVersion: cpol/v3, kind: Replay}",
            )]);
        }
        self.sources(paths)
    }
}
