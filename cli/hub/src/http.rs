//! Downloads one file of a model.

use std::cell::OnceCell;
use std::fmt::{Display, Write};
use std::io::Read;
use std::sync::mpsc;

use sha2::{Digest, Sha256};
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use crate::cache::is_plain;
use crate::settings::origin;
use crate::{Error, Hub, Progress};

pub(crate) const LARGEST_FILE: u64 = 128 << 20;
const REDIRECTS: usize = 10;
const PIECE_BYTES: u64 = 64 << 10;

pub(crate) struct Download {
    pub bytes: Vec<u8>,
    pub revision: String,
    pub etag: String,
}

pub(crate) struct Client<'a> {
    hub: &'a Hub,
    model: &'a str,
    revision: &'a str,
    /// Reading the certificates takes longer than reading a cached tokenizer.
    agent: OnceCell<Agent>,
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// A header's value as a file's name.
fn label(response: &Response<Body>, name: &str) -> Option<String> {
    let value = header(response, name)?.trim_start_matches("W/");
    Some(value.trim_matches('"').to_owned()).filter(|value| is_plain(value))
}

fn sha256(bytes: &[u8]) -> String {
    (Sha256::digest(bytes).iter()).fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// The system's certificates, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`; else Mozilla's.
fn roots() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    if found.is_empty() {
        return RootCerts::WebPki;
    }
    let owned = found
        .iter()
        .map(|der| Certificate::from_der(der).to_owned());
    owned.into()
}

impl<'a> Client<'a> {
    pub(crate) fn new(hub: &'a Hub, model: &'a str, revision: &'a str) -> Self {
        Self {
            hub,
            model,
            revision,
            agent: OnceCell::new(),
        }
    }

    fn agent(&self) -> &Agent {
        self.agent.get_or_init(|| {
            let patience = Some(self.hub.patience);
            Agent::config_builder()
                .user_agent(concat!("cpol/", env!("CARGO_PKG_VERSION")))
                .proxy(self.hub.proxy.clone())
                .tls_config(TlsConfig::builder().root_certs(roots()).build())
                .http_status_as_error(false)
                // A redirect's own headers name the revision, and the file that it leads to.
                .max_redirects(0)
                .timeout_resolve(patience)
                .timeout_connect(patience)
                .timeout_recv_response(patience)
                .build()
                .into()
        })
    }

    fn failure(&self, reason: impl Display) -> Error {
        Error::Unreachable {
            host: self.hub.host().to_owned(),
            reason: reason.to_string(),
        }
    }

    fn ask(
        &self,
        mut request: RequestBuilder<WithoutBody>,
        address: &str,
    ) -> Result<Response<Body>, Error> {
        if let Some(token) = &self.hub.token
            && origin(address) == origin(&self.hub.endpoint)
        {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        request.call().map_err(|error| self.failure(error))
    }

    /// `None` if the model has no such file.
    pub(crate) fn get(&self, name: &str, progress: Progress) -> Result<Option<Download>, Error> {
        let (Self { hub, model, .. }, mut revision, mut etag) = (self, None, None);
        let first = format!("{}/{model}/resolve/{}/{name}", hub.endpoint, self.revision);
        let mut address = first.clone();
        for _ in 0..REDIRECTS {
            let response = self.ask(self.agent().get(&address), &address)?;
            revision = revision.or_else(|| label(&response, "x-repo-commit"));
            etag = etag.or_else(|| label(&response, "x-linked-etag"));
            match (response.status().as_u16(), header(&response, "location")) {
                (300..400, Some(path)) if path.starts_with('/') => {
                    address = format!("{}{path}", origin(&address));
                }
                (300..400, Some(other)) => other.clone_into(&mut address),
                (200, _) => {
                    etag = etag.or_else(|| label(&response, "etag"));
                    let bytes = self.read(response.into_body(), name, progress)?;
                    // Some mirrors name them only in answer to HEAD, which other clients send.
                    if revision.is_none()
                        && let Ok(head) = self.ask(self.agent().head(&first), &first)
                    {
                        revision = label(&head, "x-repo-commit");
                        etag = etag.or_else(|| label(&head, "etag"));
                    }
                    // A plain file server that stands in for the hub may name neither.
                    return Ok(Some(Download {
                        revision: revision.unwrap_or_else(|| sha256(&bytes)[..40].to_owned()),
                        etag: etag.unwrap_or_else(|| sha256(&bytes)),
                        bytes,
                    }));
                }
                _ => return self.refusal(&response).map_or(Ok(None), Err),
            }
        }
        Err(self.failure("too many redirects"))
    }

    fn refusal(&self, response: &Response<Body>) -> Option<Error> {
        let (host, has_token) = (self.hub.host().to_owned(), self.hub.token.is_some());
        let status = response.status();
        Some(match (status.as_u16(), header(response, "x-error-code")) {
            (_, Some("GatedRepo")) => Error::Gated {
                page: format!("{host}/{}", self.model),
                has_token,
            },
            (_, Some("RepoNotFound")) | (401 | 403, _) => Error::Missing { host, has_token },
            (404, _) => return None,
            _ => self.failure(format_args!("it answered {status}")),
        })
    }

    /// A thread reads, because the library can limit only a body's whole time, and not a stall.
    fn read(&self, body: Body, name: &str, progress: Progress) -> Result<Vec<u8>, Error> {
        let (total, mut bytes) = (body.content_length(), Vec::new());
        let (sender, pieces) = mpsc::sync_channel(4);
        let mut reader = body.into_reader();
        std::thread::spawn(move || {
            loop {
                let mut piece = vec![0; PIECE_BYTES as usize];
                let read = reader.read(&mut piece);
                let piece = read.map(|length| piece[..length].to_vec());
                if sender.send(piece).is_err() {
                    break;
                }
            }
        });
        while total.unwrap_or(0).max(bytes.len() as u64) <= LARGEST_FILE {
            progress(name, bytes.len() as u64, total);
            match pieces.recv_timeout(self.hub.patience) {
                Ok(Ok(piece)) if piece.is_empty() => return Ok(bytes),
                Ok(Ok(piece)) => bytes.extend(piece),
                Ok(Err(error)) => return Err(self.failure(error)),
                Err(_) => return Err(self.failure("it stalled")),
            }
        }
        Err(Error::TooLarge)
    }
}
