//! Why a model's files could not be had, each with a way out.

use std::path::PathBuf;

use crate::http::LARGEST_FILE;

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    NotAName,
    /// With the cache that lacks the model.
    Offline(PathBuf),
    Gated {
        page: String,
        has_token: bool,
    },
    /// The hub answers for a private model as for one that does not exist.
    Missing {
        host: String,
        has_token: bool,
    },
    NoTokenizer,
    TooLarge,
    Unreachable {
        host: String,
        reason: String,
    },
}

const A_FOLDER: &str = "give a folder that holds its tokenizer.json";

impl Error {
    /// A clause, to follow one that has named the model.
    pub fn reason(&self) -> String {
        match self {
            Self::NotAName => "there is no such folder".to_owned(),
            Self::Offline(cache) => {
                format!("it is not in {}, and offline mode is on", cache.display())
            }
            Self::Gated { .. } => "the model is gated".to_owned(),
            Self::Missing { host, .. } => {
                format!("there is no such folder, and {host} shows no such model")
            }
            Self::NoTokenizer => {
                "there is no such folder, and no such model with a tokenizer.json".to_owned()
            }
            Self::TooLarge => format!("one of its files is over {} MiB", LARGEST_FILE >> 20),
            Self::Unreachable { host, reason } => {
                format!("the download from {host} failed ({reason})")
            }
        }
    }

    pub fn help(&self) -> String {
        let access = |has_token| {
            if has_token {
                "check that the token in HF_TOKEN, or from `hf auth login`, may read it"
            } else {
                "set HF_TOKEN to an access token that may read it"
            }
        };
        match self {
            Self::NotAName => "Check the path, or give a model's name as owner/name.".to_owned(),
            Self::Offline(_) => format!(
                "Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download it, or {A_FOLDER}."
            ),
            Self::Gated { page, has_token } => {
                let access = access(*has_token);
                format!("Ask for access at {page} and {access}, or {A_FOLDER}.")
            }
            Self::Missing { has_token, .. } => {
                let access = access(*has_token);
                format!("Check the spelling. If the model is private or gated, {access}.")
            }
            Self::NoTokenizer => {
                "Check the spelling. For a GGUF or other conversion, name the original.".to_owned()
            }
            Self::TooLarge => "No tokenizer needs that. Check the name and HF_ENDPOINT.".to_owned(),
            Self::Unreachable { .. } => format!(
                "Try again; check HF_ENDPOINT, HTTPS_PROXY and SSL_CERT_FILE; or {A_FOLDER}."
            ),
        }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}. {}", self.reason(), self.help())
    }
}

impl std::error::Error for Error {}
