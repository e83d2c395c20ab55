//! Fetches a model's tokenizer, and keeps it in the cache that Hugging Face's own clients use.
//!
//! - What the cache has is never asked for again, and a revision that it holds is never moved.
//! - The access token goes to the endpoint alone, and not to where that redirects.
//! - Nothing is cached until the caller has found it usable.

mod cache;
mod error;
mod http;
mod settings;

use std::io;

use cache::Repository;
pub use error::Error;
use http::{Client, Download};
pub use settings::Hub;

/// The first is required, and the others are not.
pub const FILES: [&str; 3] = [
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
];

/// Hears a file's name, the bytes that have come, and how many will.
pub type Progress<'a> = &'a mut dyn FnMut(&str, u64, Option<u64>);

/// Whether the hub could have a model of this name: `name` or `owner/name`.
pub fn is_model_name(name: &str) -> bool {
    let is_part = |part: &str| {
        (1..=96).contains(&part.len())
            && !part.starts_with(['.', '-'])
            && !part.ends_with(['.', '-'])
            && (part.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    name.splitn(2, '/').all(is_part) && !name.contains("--") && !name.contains("..")
}

enum Found {
    Cached(Vec<u8>),
    Downloaded(Download),
    /// The hub has just said that the model has no such file.
    NewlyAbsent,
    Absent,
}

/// A model's files, in the order of [`FILES`].
pub struct Fetched {
    repository: Repository,
    revision: String,
    files: [Found; 3],
}

impl Fetched {
    pub fn files(&self) -> [Option<&[u8]>; 3] {
        self.files.each_ref().map(|found| match found {
            Found::Cached(bytes) | Found::Downloaded(Download { bytes, .. }) => Some(&bytes[..]),
            Found::NewlyAbsent | Found::Absent => None,
        })
    }

    /// Where the files are, or will be once they are kept.
    pub fn folder(&self) -> std::path::PathBuf {
        self.repository.snapshot(&self.revision)
    }

    /// Adds what was downloaded to the cache.
    pub fn keep(&self) -> io::Result<()> {
        let Self {
            repository,
            revision,
            files,
        } = self;
        // The required file goes last, so that an interrupted run leaves nothing that looks whole.
        for (name, found) in FILES.iter().zip(files).rev() {
            match found {
                Found::Downloaded(file) => {
                    repository.write(revision, name, &file.etag, &file.bytes)?;
                }
                Found::NewlyAbsent => repository.mark_absent(revision, name)?,
                Found::Cached(_) | Found::Absent => {}
            }
        }
        repository.set_revision_if_none(revision)
    }
}

impl Hub {
    /// From the cache where it can be, and otherwise from the hub.
    pub fn fetch(&self, model: &str, progress: Progress) -> Result<Fetched, Error> {
        if !is_model_name(model) {
            return Err(Error::NotAName);
        }
        let repository = Repository::new(&self.cache, model);
        let known = repository.revision();
        let cached = FILES.map(|name| {
            let revision = known.as_ref()?;
            let bytes = repository.read(revision, name).map(Found::Cached);
            bytes.or_else(|| (repository.is_absent(revision, name)).then_some(Found::Absent))
        });
        let [tokenizer, config, template] = cached;
        let client = Client::new(self, model, known.as_deref().unwrap_or("main"));
        let tokenizer = match tokenizer {
            Some(cached @ Found::Cached(_)) => cached,
            _ if self.is_offline => return Err(Error::Offline(self.cache.clone())),
            _ => Found::Downloaded(client.get(FILES[0], progress)?.ok_or(Error::NoTokenizer)?),
        };
        let mut may_ask = !self.is_offline;
        let mut optional = |cached, name| match cached {
            Some(found) => Ok(found),
            None if !may_ask => Ok(Found::Absent),
            None => match client.get(name, progress) {
                Ok(file) => Ok(file.map_or(Found::NewlyAbsent, Found::Downloaded)),
                // Another client filled the cache, and took the files that it needed.
                Err(_) if matches!(tokenizer, Found::Cached(_)) => {
                    may_ask = false;
                    Ok(Found::Absent)
                }
                Err(error) => Err(error),
            },
        };
        let (config, template) = (optional(config, FILES[1])?, optional(template, FILES[2])?);
        let revision = match &tokenizer {
            Found::Downloaded(file) if known.is_none() => file.revision.clone(),
            _ => known.clone().unwrap_or_default(),
        };
        Ok(Fetched {
            repository,
            revision,
            files: [tokenizer, config, template],
        })
    }
}
