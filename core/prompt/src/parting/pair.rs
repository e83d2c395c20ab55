//! Two requests that are compared.

use cpol_base::clock::Instant;

use crate::request::Prompt;
use crate::{Request, Tokenized, Tokenizer};

/// A request, and the time that its template is told.
#[derive(Clone, Copy, Debug)]
pub struct Sent<'a> {
    pub request: &'a Request,
    pub now: Instant,
}

#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub request: &'a Request,
    pub now: Instant,
    pub text: &'a str,
    pub ids: &'a [u32],
}

impl<'a> Side<'a> {
    pub(crate) fn new(sent: Sent<'a>, tokenized: &'a Tokenized) -> Self {
        Self {
            request: sent.request,
            now: sent.now,
            text: &tokenized.text,
            ids: &tokenized.ids,
        }
    }

    pub(super) fn has_text(&self) -> bool {
        !matches!(self.request.prompt(), Prompt::Ids(_))
    }

    pub(crate) fn is_truncated(&self) -> bool {
        self.request.most_tokens == Some(self.ids.len())
    }
}

pub(crate) struct Pair<'a> {
    pub(super) tokenizer: &'a Tokenizer,
    pub(super) earlier: Side<'a>,
    pub(super) later: Side<'a>,
    /// See [`Request::apart_from`].
    pub(super) apart: Option<&'static str>,
    /// In tokens.
    pub(super) shared: usize,
    /// The first byte at which the texts differ.
    pub(super) offset: usize,
}
