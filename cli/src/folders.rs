//! The files in folders, and which of them are not for cpol.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use cpol_base::limits::FILE_BYTES;
use cpol_core::{Code, Diagnostic, Severity, Source};
use cpol_syntax::door::{Declared, FileKind, declared};
use walkdir::WalkDir;

use crate::input::unreadable;

/// A file to run, and whether it was found in a folder and not named.
pub(crate) struct Found {
    pub path: PathBuf,
    pub is_from_folder: bool,
}

impl Found {
    /// Whether nobody named it, and it can hide no policy: like a chart's values, a template of
    /// something else, or a kustomization, which only points at objects.
    pub(crate) fn is_foreign(&self, source: &Source) -> bool {
        use FileKind::{Archive, Binary, LfsPointer, Manifest, WebPage, Zstd};
        let text = source.text();
        let may_be_ours = || {
            let kinds = declared(text);
            let has_our_version = ["inferencecache.io/v", "cpol/v"]
                .iter()
                .any(|it| text.contains(it));
            let has_judged_kind = kinds
                .iter()
                .any(|it| !matches!(it, Declared::Backend | Declared::Index));
            match FileKind::of(text) {
                // Any of these may stand where a manifest should be.
                WebPage | LfsPointer | Archive | Zstd | Binary => true,
                _ if text.contains("{{") => {
                    has_judged_kind || (kinds.is_empty() && has_our_version)
                }
                kind => kind == Manifest || text.len() > FILE_BYTES,
            }
        };
        self.is_from_folder
            && (self.path.file_stem() == Some(OsStr::new("kustomization")) || !may_be_ours())
    }

    /// The same, or it has nothing to run. `diagnostics` may be of other files too.
    pub(crate) fn is_unrelated(&self, source: &Source, diagnostics: &[Diagnostic]) -> bool {
        let mut errors = diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error)
            .peekable();
        let is_excused = |error: &Diagnostic| {
            error.file == source.name()
                && (error.code == Code::NothingUsable || self.is_foreign(source))
        };
        self.is_from_folder && errors.peek().is_some() && errors.all(is_excused)
    }
}

/// In name order, through links, and without what is hidden.
pub(crate) fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    let all = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    all.filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."))
}

fn is_yaml_or_json(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
}

/// A folder gives its YAML and JSON files, each once however many links lead to it.
pub(crate) fn expand(paths: &[PathBuf]) -> Result<Vec<Found>, String> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        if !path.is_dir() {
            found.push(Found {
                path: path.clone(),
                is_from_folder: false,
            });
            continue;
        }
        for entry in walk(path) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_yaml_or_json(entry.path()) => {
                    let path = entry.into_path();
                    if seen.insert(path.canonicalize().map_err(|it| unreadable(&path, &it))?) {
                        found.push(Found {
                            path,
                            is_from_folder: true,
                        });
                    }
                }
                Ok(_) => {}
                Err(error) => {
                    let place = error.path().unwrap_or(path);
                    // A loop leads to nothing new, and a dead link to nothing.
                    if let Some(cause) = error
                        .io_error()
                        .filter(|_| place.exists() || is_yaml_or_json(place))
                    {
                        return Err(unreadable(place, cause));
                    }
                }
            }
        }
    }
    Ok(found)
}
