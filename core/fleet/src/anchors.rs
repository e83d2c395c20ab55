//! Where in the text a run's faults are shown.

use cpol_base::limits;
use cpol_sim::Overrun;
use cpol_syntax::diagnostic::{Code, Diagnostic};
use cpol_syntax::words::grouped;

/// The error of a run that passed a limit which could not be counted beforehand.
pub type Stopped = Box<Diagnostic>;

/// The places of what only a run can show, as diagnostics that still lack their words.
#[derive(Clone, Debug)]
pub(crate) struct Anchors {
    pub replicas: Diagnostic,
    pub max_entries: Diagnostic,
    /// If there is one.
    pub scrape: Option<Diagnostic>,
    /// For each tenant.
    pub policies: Vec<Diagnostic>,
    /// For each of the roster's changes.
    pub events: Vec<Diagnostic>,
}

/// Gives an anchor its words.
pub(crate) fn said_at(anchor: &Diagnostic, code: Code, message: String, help: &str) -> Diagnostic {
    let mut diagnostic = anchor.clone();
    (diagnostic.code, diagnostic.message, diagnostic.help) = (code, message, help.to_owned());
    diagnostic
}

impl Anchors {
    pub(crate) fn error(&self, overrun: Overrun) -> Diagnostic {
        let (anchor, message, help) = match overrun {
            Overrun::Clock => (
                &self.replicas,
                format!(
                    "the requests would not end before the clock's limit, the year {}",
                    limits::LAST_YEAR
                ),
                "Give the fleet faster engines, or more of them.",
            ),
            Overrun::Entries => (
                &self.max_entries,
                format!(
                    "the index passes the limit of {} entries",
                    grouped(limits::REPLAY_ENTRIES)
                ),
                "Give `server.maxEntries` a lower cap, or raise `server.blockSize`.",
            ),
            Overrun::Work => (
                &self.replicas,
                format!(
                    "with preemptions and restarts, this replay passes the limit of {} blocks \
                     handled",
                    grouped(limits::REPLAY_WORK)
                ),
                "Raise `fleet.cacheTokens`, or replay a shorter stretch of the trace.",
            ),
        };
        said_at(anchor, Code::Limit, message, help)
    }
}
