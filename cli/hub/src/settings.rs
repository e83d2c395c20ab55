//! The environment variables of Hugging Face's clients, of which hf-hub reads only `HF_HOME`.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

pub(crate) fn endpoint() -> String {
    let endpoint = text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    endpoint.trim_end_matches('/').to_owned()
}

pub(crate) fn cache() -> PathBuf {
    let named = path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE"));
    named.unwrap_or_else(|| home().join("hub"))
}

pub(crate) fn token() -> Option<String> {
    let file = path("HF_TOKEN_PATH").unwrap_or_else(|| home().join("token"));
    text("HF_TOKEN")
        .or_else(|| text("HUGGING_FACE_HUB_TOKEN"))
        .or_else(|| filled(&fs::read_to_string(file).ok()?))
        .filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
}

pub(crate) fn is_offline() -> bool {
    is_on("HF_HUB_OFFLINE") || is_on("TRANSFORMERS_OFFLINE")
}

/// How long a silence may last.
pub(crate) fn patience() -> Duration {
    let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
    Duration::from_secs(seconds.unwrap_or(10).into())
}

fn home() -> PathBuf {
    let caches = path("XDG_CACHE_HOME").unwrap_or_else(|| expanded("~/.cache"));
    path("HF_HOME").unwrap_or_else(|| caches.join("huggingface"))
}

fn path(name: &str) -> Option<PathBuf> {
    text(name).as_deref().map(expanded)
}

fn expanded(path: &str) -> PathBuf {
    match path.strip_prefix("~/") {
        Some(rest) => env::home_dir().unwrap_or_default().join(rest),
        None => path.into(),
    }
}

fn is_on(name: &str) -> bool {
    text(name).is_some_and(|text| ["1", "on", "yes", "true"].contains(&&*text.to_lowercase()))
}

fn text(name: &str) -> Option<String> {
    filled(&env::var(name).ok()?)
}

fn filled(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
