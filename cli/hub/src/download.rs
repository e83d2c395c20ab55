//! Asks the hub for a model's files.

use std::fmt::Display;
use std::io::Read;

use cpol_base::model_files::{CONFIG, MISTRAL_CONFIG, TOKENIZER};
use ureq::http::{Method, Request, Response};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::vetting::{flaw, is_commit};
use crate::{Content, Error, Progress, settings};

const LARGEST_FILE: u64 = 128 << 20;
const PIECE_BYTES: u64 = 64 << 10;
const REDIRECTS: usize = 10;

pub(crate) struct Hub<'a> {
    agent: Agent,
    endpoint: String,
    model: &'a str,
}

impl<'a> Hub<'a> {
    pub(crate) fn new(model: &'a str) -> Self {
        let patience = Some(settings::patience());
        let config = Agent::config_builder()
            .user_agent(concat!("cpol/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(roots()).build())
            .http_status_as_error(false)
            // Of a large file, only the redirect names the commit.
            .max_redirects(0)
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_per_read(patience);
        Self {
            agent: config.build().into(),
            endpoint: settings::endpoint(),
            model,
        }
    }

    /// All files are then asked for at this commit, so that they belong together.
    pub(crate) fn commit(&self, revision: &str) -> Result<String, Error> {
        for file in [TOKENIZER, CONFIG, MISTRAL_CONFIG] {
            let answers = self.ask(&Method::HEAD, revision, file)?;
            let mut named = answers.iter().filter_map(|it| header(it, "x-repo-commit"));
            if !answers.is_empty() {
                let commit = named.find(|commit| is_commit(commit)).map(str::to_owned);
                let why = "the answer names no commit, and may be a page to sign in";
                return commit.ok_or_else(|| self.failure(file, why));
            }
        }
        Err(Error::new(
            "there is no such folder, and no such model with a tokenizer.json",
            "Check the spelling, name the original of a GGUF or other conversion",
        ))
    }

    pub(crate) fn download(
        &self,
        commit: &str,
        file: &str,
        progress: Progress,
    ) -> Result<Content, Error> {
        let Some(answer) = self.ask(&Method::GET, commit, file)?.pop() else {
            return Ok(None);
        };
        let (total, mut bytes) = (answer.body().content_length(), Vec::new());
        if total.is_none() && header(&answer, "transfer-encoding").is_none() {
            return Err(self.failure(file, "the answer has no length, and may be cut short"));
        }
        let mut body = answer.into_body().into_reader();
        while total.unwrap_or(0).max(bytes.len() as u64) <= LARGEST_FILE {
            progress(self.host(), file, bytes.len() as u64, total);
            let read = body.by_ref().take(PIECE_BYTES).read_to_end(&mut bytes);
            if read.map_err(|error| self.broken(file, error.into()))? == 0 {
                return flaw(file, &bytes)
                    .map_or(Ok(Some(bytes)), |it| Err(self.failure(file, it)));
            }
        }
        Err(self.failure(file, format!("it is over {} MiB", LARGEST_FILE >> 20)))
    }

    /// The redirects and then the file, or nothing if the model lacks it.
    fn ask(&self, verb: &Method, revision: &str, file: &str) -> Result<Vec<Response<Body>>, Error> {
        let (endpoint, revision) = (&self.endpoint, revision.replace('/', "%2F"));
        let mut address = format!("{endpoint}/{}/resolve/{revision}/{file}", self.model);
        let mut answers = Vec::new();
        while answers.len() <= REDIRECTS {
            let mut request = Request::builder().method(verb).uri(&address);
            if let Some(token) = settings::token().filter(|_| origin(&address) == origin(endpoint))
            {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let request = request.body(()).map_err(ureq::Error::from);
            let answer = request.and_then(|request| self.agent.run(request));
            let answer = answer.map_err(|error| self.broken(file, error))?;
            address = match (answer.status().as_u16(), header(&answer, "location")) {
                (300..400, Some(path)) if path.starts_with('/') => {
                    [origin(&address), path].concat()
                }
                (300..400, Some(elsewhere)) => elsewhere.to_owned(),
                (200, _) => return Ok(answers.into_iter().chain([answer]).collect()),
                _ => return self.refusal(file, &answer).map_or(Ok(Vec::new()), Err),
            };
            answers.push(answer);
        }
        Err(self.failure(file, "too many redirects"))
    }

    fn refusal(&self, file: &str, answer: &Response<Body>) -> Option<Error> {
        let (host, status) = (self.host(), answer.status());
        Some(match (status.as_u16(), header(answer, "x-error-code")) {
            (_, Some("GatedRepo")) => Error::new(
                "the model is gated",
                &format!("Ask for access on {host} and set HF_TOKEN to a token that may read it"),
            ),
            (_, Some("RevisionNotFound")) => Error::new(
                format!("{host} has no such revision of it"),
                "Put a branch, a tag or a commit after the @",
            ),
            // The hub answers for a private model as for one that does not exist.
            (_, Some("RepoNotFound")) | (401 | 403, _) => Error::new(
                format!("there is no such folder, and {host} shows no such model ({status})"),
                "Check the spelling, set HF_TOKEN to a token that may read it",
            ),
            (404, _) => return None,
            _ => self.failure(file, format!("it answered {status}")),
        })
    }

    fn broken(&self, file: &str, error: ureq::Error) -> Error {
        match error {
            ureq::Error::Timeout(_) => self.failure(file, "it stalled"),
            other => self.failure(file, other),
        }
    }

    fn failure(&self, file: &str, why: impl Display) -> Error {
        Error::new(
            format!("the download of {file} from {} failed ({why})", self.host()),
            "Try again, check HF_ENDPOINT, HTTPS_PROXY and SSL_CERT_FILE",
        )
    }

    /// Without any password that the endpoint's address holds.
    fn host(&self) -> &str {
        let mut parts = origin(&self.endpoint).rsplit(['/', '@']);
        parts.next().unwrap_or_default()
    }
}

fn header<'a>(answer: &'a Response<Body>, name: &str) -> Option<&'a str> {
    answer.headers().get(name)?.to_str().ok()
}

/// An address up to its path.
fn origin(address: &str) -> &str {
    let path = address.match_indices('/').nth(2);
    path.map_or(address, |(at, _)| &address[..at])
}

/// The system's certificates, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`; else Mozilla's.
fn roots() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    if found.is_empty() {
        return RootCerts::WebPki;
    }
    RootCerts::from(found.iter().map(|it| Certificate::from_der(it).to_owned()))
}
