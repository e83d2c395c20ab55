//! Fetches a model's tokenizer, and keeps it in the cache that Hugging Face's own clients use.
//!
//! - What the cache has is never asked for again, and a revision that it holds is never moved.
//! - A file is absent only if the hub has said "not found". Any other failure is an error.
//! - The access token goes to the endpoint alone, and not to where that redirects.
//! - Nothing is cached until the caller has found it usable, and a bad file there is removed.

mod cache;
mod download;
mod settings;
mod vetting;

use std::path::PathBuf;
use std::{fmt, io};

use cache::Cache;
use cpol_base::model_files::{ALL as FILES, Each};
use download::Hub;

/// Hears the host, a file's name, the bytes that have come, and how many will.
pub type Progress<'a> = &'a mut dyn FnMut(&str, &str, u64, Option<u64>);

#[derive(Debug)]
pub struct Error {
    /// A clause, to follow one that has named the model.
    pub reason: String,
    pub help: String,
}

impl Error {
    fn new(reason: impl Into<String>, way_out: &str) -> Self {
        Self {
            reason: reason.into(),
            help: format!("{way_out}, or give a folder that holds its tokenizer.json."),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.reason, self.help)
    }
}

/// A file's bytes, or `None` if the model has no such file.
type Content = Option<Vec<u8>>;

enum Found {
    Cached(Content),
    Downloaded(Content),
    Unknown,
}

/// A model's files, each if it has it.
pub struct Fetched {
    cache: Cache,
    commit: String,
    files: [Found; FILES.len()],
}

impl Fetched {
    pub fn files(&self) -> Each<&[u8]> {
        self.files.each_ref().map(|found| match found {
            Found::Cached(content) | Found::Downloaded(content) => content.as_deref(),
            Found::Unknown => None,
        })
    }

    /// The files that the model may have, but that offline mode forbids asking for.
    pub fn unknown(&self) -> impl Iterator<Item = &'static str> {
        let files = FILES.into_iter().zip(&self.files);
        files.filter_map(|(file, found)| matches!(found, Found::Unknown).then_some(file))
    }

    /// Where the files are, or will be once they are kept.
    pub fn folder(&self) -> PathBuf {
        self.cache.snapshot(&self.commit)
    }

    /// Adds what was downloaded to the cache.
    pub fn keep(&self) -> io::Result<()> {
        // The tokenizer goes last, so that an interrupted run leaves nothing that looks whole.
        for (file, found) in FILES.iter().zip(&self.files).rev() {
            if let Found::Downloaded(content) = found {
                self.cache.write(&self.commit, file, content.as_deref())?;
            }
        }
        self.cache.pin(&self.commit)
    }
}

/// The files of `NAME` or `NAME@REVISION`: from the cache where it can be, or else from the hub.
pub fn fetch(name: &str, progress: Progress) -> Result<Fetched, Error> {
    let (model, revision) = name.split_once('@').unwrap_or((name, "main"));
    if !vetting::is_name(model, revision) {
        let way_out = "Name a model as owner/name or owner/name@revision";
        return Err(Error::new("there is no such folder", way_out));
    }
    let cache = Cache::new(model, revision);
    let mut files = FILES.map(|file| cache.read(file));
    let is_usable = matches!(files[0], Found::Cached(_));
    let is_whole = files.iter().all(|found| matches!(found, Found::Cached(_)));
    let commit = match (cache.commit.clone(), settings::is_offline()) {
        (Some(commit), is_offline) if is_whole || (is_offline && is_usable) => commit,
        (_, true) => {
            let folder = cache.folder.display();
            return Err(Error::new(
                format!("it is not in {folder}, and offline mode is on"),
                "Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download it",
            ));
        }
        (known, false) => {
            let hub = Hub::new(model);
            let commit = known.map_or_else(|| hub.commit(revision), Ok)?;
            for (file, found) in FILES.into_iter().zip(&mut files) {
                if matches!(found, Found::Unknown) {
                    *found = Found::Downloaded(hub.download(&commit, file, progress)?);
                }
            }
            commit
        }
    };
    Ok(Fetched {
        cache,
        commit,
        files,
    })
}
