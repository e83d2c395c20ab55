//! One revision of a model in the shared cache.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hf_hub::{CacheRepo, Repo, RepoType};

use crate::vetting::{flaw, is_commit};
use crate::{Found, settings};

pub(crate) struct Cache {
    pub folder: PathBuf,
    /// What the revision stands for, if the cache knows.
    pub commit: Option<String>,
    repo: CacheRepo,
}

impl Cache {
    pub(crate) fn new(model: &str, revision: &str) -> Self {
        let repo = Repo::with_revision(model.to_owned(), RepoType::Model, revision.to_owned());
        let cache = hf_hub::Cache::new(settings::cache());
        let (folder, repo) = (cache.path().join(repo.folder_name()), cache.repo(repo));
        let snapshot = repo.get(".");
        let named = (snapshot.as_ref()).and_then(|path| path.file_name()?.to_str());
        let commit = Some(named.unwrap_or(revision).to_owned()).filter(|it| is_commit(it));
        Self {
            folder,
            commit,
            repo,
        }
    }

    pub(crate) fn snapshot(&self, commit: &str) -> PathBuf {
        self.repo.pointer_path(commit)
    }

    /// How Python's client marks a file that the model lacks.
    fn absence(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join(".no_exist").join(commit).join(file)
    }

    pub(crate) fn pin(&self, commit: &str) -> io::Result<()> {
        match self.commit {
            Some(_) => Ok(()),
            None => self.repo.create_ref(commit),
        }
    }

    /// Removes the file if it is bad.
    pub(crate) fn read(&self, file: &str) -> Found {
        let Some(commit) = &self.commit else {
            return Found::Unknown;
        };
        let path = self.snapshot(commit).join(file);
        match fs::read(&path) {
            Ok(bytes) if flaw(file, &bytes).is_none() => Found::Cached(Some(bytes)),
            Ok(_) => {
                // Other clients would link to the blob again. A read-only cache has to keep both.
                let target = fs::read_link(&path).unwrap_or_default();
                if let Some(blob) = target.file_name() {
                    _ = fs::remove_file(self.folder.join("blobs").join(blob));
                }
                _ = fs::remove_file(path);
                Found::Unknown
            }
            Err(_) if self.absence(commit, file).exists() => Found::Cached(None),
            Err(_) => Found::Unknown,
        }
    }

    /// Writes under another name first, so that no other process reads half of a file.
    pub(crate) fn write(&self, commit: &str, file: &str, bytes: Option<&[u8]>) -> io::Result<()> {
        let path = match bytes {
            Some(_) => self.snapshot(commit).join(file),
            None => self.absence(commit, file),
        };
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        let partial = path.with_added_extension(format!("{}.incomplete", std::process::id()));
        fs::write(&partial, bytes.unwrap_or_default())
            .and_then(|()| fs::rename(&partial, path))
            .inspect_err(|_| drop(fs::remove_file(&partial)))
    }
}
