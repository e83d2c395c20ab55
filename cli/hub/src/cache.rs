//! One model's folder in the cache: `blobs/ETAG`, linked from `snapshots/REVISION/FILE`, with
//! `refs/main` naming the revision and `.no_exist/REVISION/FILE` for what the model lacks.

use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) struct Repository(PathBuf);

/// Whether a revision or an etag is safe as a file's name.
pub(crate) fn is_plain(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Repository {
    pub(crate) fn new(cache: &Path, model: &str) -> Self {
        Self(cache.join(format!("models--{}", model.replace('/', "--"))))
    }

    pub(crate) fn revision(&self) -> Option<String> {
        let text = fs::read_to_string(self.0.join("refs/main")).ok()?;
        Some(text.trim().to_owned()).filter(|revision| is_plain(revision))
    }

    pub(crate) fn set_revision_if_none(&self, revision: &str) -> io::Result<()> {
        match self.revision() {
            Some(_) => Ok(()),
            None => write_whole(&self.0.join("refs/main"), revision.as_bytes()),
        }
    }

    pub(crate) fn snapshot(&self, revision: &str) -> PathBuf {
        self.0.join("snapshots").join(revision)
    }

    pub(crate) fn read(&self, revision: &str, name: &str) -> Option<Vec<u8>> {
        fs::read(self.snapshot(revision).join(name)).ok()
    }

    fn absence(&self, revision: &str, name: &str) -> PathBuf {
        self.0.join(".no_exist").join(revision).join(name)
    }

    pub(crate) fn is_absent(&self, revision: &str, name: &str) -> bool {
        self.absence(revision, name).exists()
    }

    pub(crate) fn mark_absent(&self, revision: &str, name: &str) -> io::Result<()> {
        write_whole(&self.absence(revision, name), &[])
    }

    pub(crate) fn write(
        &self,
        revision: &str,
        name: &str,
        etag: &str,
        bytes: &[u8],
    ) -> io::Result<()> {
        let file = self.snapshot(revision).join(name);
        #[cfg(unix)]
        {
            write_whole(&self.0.join("blobs").join(etag), bytes)?;
            let blob = Path::new("../../blobs").join(etag);
            if put(&file, |link| std::os::unix::fs::symlink(blob, link)).is_ok() {
                return Ok(());
            }
        }
        // Without links the snapshot holds the file itself, as it does for other clients.
        write_whole(&file, bytes)
    }
}

fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    put(path, |partial| fs::write(partial, bytes))
}

/// Makes a file under another name first, so that no other process reads half of it.
fn put(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let partial = path.with_added_extension(format!("{}.incomplete", std::process::id()));
    let outcome = make(&partial).and_then(|()| fs::rename(&partial, path));
    outcome.inspect_err(|_| drop(fs::remove_file(&partial)))
}
