//! The environment variables of Hugging Face's clients.

use std::path::PathBuf;
use std::time::Duration;

const ENDPOINT: &str = "https://huggingface.co";
const PATIENCE_SECONDS: u32 = 10;

/// Where models come from, and where they are kept.
pub struct Hub {
    pub(crate) endpoint: String,
    pub(crate) cache: PathBuf,
    pub(crate) token: Option<String>,
    pub(crate) is_offline: bool,
    /// For a connection, for an answer, and between two pieces of one.
    pub(crate) patience: Duration,
    pub(crate) proxy: Option<ureq::Proxy>,
}

impl Hub {
    pub fn from_env() -> Self {
        let variable = |name: &str| match name {
            "HOME" => Some(std::env::home_dir()?.to_str()?.to_owned()),
            _ => std::env::var(name).ok(),
        };
        Self {
            proxy: ureq::Proxy::try_from_env(),
            ..Self::from_variables(&variable)
        }
    }

    /// With no proxy.
    pub fn from_variables(variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let text = |name: &str| variable(name).and_then(|value| filled(&value));
        let is_on = |name| {
            text(name).is_some_and(|value| {
                ["1", "on", "yes", "true"].contains(&&*value.to_ascii_lowercase())
            })
        };
        let user = PathBuf::from(text("HOME").unwrap_or_default());
        let path = |name| {
            text(name).map(|path| match path.strip_prefix("~/") {
                Some(rest) => user.join(rest),
                None => path.into(),
            })
        };
        let home = path("HF_HOME").unwrap_or_else(|| {
            let caches = path("XDG_CACHE_HOME").unwrap_or_else(|| user.join(".cache"));
            caches.join("huggingface")
        });
        let saved_token = || {
            let file = path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"));
            filled(&std::fs::read_to_string(file).ok()?)
        };
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|value| value.parse().ok());
        let endpoint = text("HF_ENDPOINT").unwrap_or_else(|| ENDPOINT.to_owned());
        Self {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            cache: path("HF_HUB_CACHE")
                .or_else(|| path("HUGGINGFACE_HUB_CACHE"))
                .unwrap_or_else(|| home.join("hub")),
            token: text("HF_TOKEN")
                .or_else(|| text("HUGGING_FACE_HUB_TOKEN"))
                .or_else(saved_token)
                .filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            is_offline: is_on("HF_HUB_OFFLINE") || is_on("TRANSFORMERS_OFFLINE"),
            patience: Duration::from_secs(seconds.unwrap_or(PATIENCE_SECONDS).into()),
            proxy: None,
        }
    }

    /// The endpoint's host, without any password that its address holds.
    pub fn host(&self) -> &str {
        let origin = origin(&self.endpoint);
        origin.rsplit(['/', '@']).next().unwrap_or(origin)
    }
}

fn filled(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// An address up to its path.
pub(crate) fn origin(address: &str) -> &str {
    let host = address.find("://").map_or(0, |at| at + 3);
    let path = address[host..].find(['/', '?', '#']);
    path.map_or(address, |at| &address[..host + at])
}
