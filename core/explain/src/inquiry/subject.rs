//! What is explained.

use cpol_input::scenario::Payload;
use cpol_input::store::PolicyRef;
use cpol_server::Server;
use cpol_server::hash::WireHash;
use cpol_server::message::Request;

use crate::History;

/// A lookup that has run, with all that bears on it.
pub struct Inquiry<'a> {
    pub server: &'a Server<WireHash>,
    pub history: &'a History,
    pub request: &'a Request<'a, WireHash>,
    /// The prompt behind the request's hashes, if it is known.
    pub payload: Option<&'a Payload>,
    pub policy: Option<PolicyRef>,
    pub step: usize,
    pub steps: Steps,
}

/// What [`Inquiry::step`] counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Steps {
    OfScenario,
    Requests,
}
