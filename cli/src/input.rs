//! Files, folders and standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cpol_base::limits::FILE_BYTES;
use cpol_core::{Code, Diagnostic, Severity, Source};
use cpol_syntax::door::FileKind;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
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

/// A file to run, and whether it was found in a folder and not named.
pub(crate) struct Found {
    pub path: PathBuf,
    pub is_from_folder: bool,
}

impl Found {
    /// Whether its only fault is that it is not for cpol, like a chart's values, and nobody named
    /// it. `diagnostics` may be of other files too.
    pub(crate) fn is_unrelated(&self, source: &Source, diagnostics: &[Diagnostic]) -> bool {
        use FileKind::{Archive, Binary, LfsPointer, Manifest, WebPage, Zstd};
        let mut errors = diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error)
            .peekable();
        // Any of these may stand where a manifest should be.
        let is_suspect = || {
            matches!(
                FileKind::of(source.text()),
                Manifest | WebPage | LfsPointer | Archive | Zstd | Binary
            )
        };
        let is_excused = |error: &Diagnostic| {
            error.file == source.name() && (error.code == Code::NothingUsable || !is_suspect())
        };
        self.is_from_folder && errors.peek().is_some() && errors.all(is_excused)
    }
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
