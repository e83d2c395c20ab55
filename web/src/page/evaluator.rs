//! Keeps a session's view up to date: at once if that is quick, and otherwise in a worker.

use cpol_core::playground::{Job, Reply, quick_view};
use yew::Callback;

use super::remote::Remote;
use crate::host::Host;
use crate::session::Session;

/// Bands take many lookups, so they have a worker of their own and never hold up a view.
pub struct Evaluator {
    views: Remote,
    bands: Remote,
    /// Whether the query has changed since each worker was last asked.
    is_view_outdated: bool,
    are_bands_outdated: bool,
}

#[derive(Clone, Copy)]
pub enum Lane {
    Views,
    Bands,
}

impl Evaluator {
    pub fn new(host: &Host, on_reply: &Callback<(Lane, Reply)>) -> Self {
        let remote = |lane| Remote::new(host, on_reply.reform(move |reply| (lane, reply)));
        Self {
            views: remote(Lane::Views),
            bands: remote(Lane::Bands),
            is_view_outdated: false,
            are_bands_outdated: false,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.views.job.is_some()
    }

    pub fn refresh(&mut self, session: &mut Session) {
        (self.is_view_outdated, self.are_bands_outdated) = (true, true);
        if let Some(view) = quick_view(&session.query) {
            if self.is_busy() {
                self.views.cancel();
            }
            self.is_view_outdated = false;
            session.show(view, &session.query.text.clone());
        }
        self.catch_up(session);
    }

    pub fn receive(&mut self, lane: Lane, reply: Reply, session: &mut Session) {
        let remote = if matches!(lane, Lane::Views) { &mut self.views } else { &mut self.bands };
        match (remote.settle(&reply), reply, lane) {
            (Some(Job::View(query)), Reply::View(view), _) => session.show(*view, &query.text),
            (_, Reply::Bands(bands), _) => session.bands = bands,
            (_, Reply::Failed(reason), Lane::Views) => {
                (session.notice, session.is_stale) = (Some(reason), true)
            }
            _ => {}
        }
        self.catch_up(session);
    }

    /// Only the latest query is ever waiting, however fast the user types.
    fn catch_up(&mut self, session: &mut Session) {
        if self.is_busy() {
            return;
        }
        if std::mem::take(&mut self.is_view_outdated) {
            self.views.start(Job::View(session.query.clone()), None);
        } else if session.query.is_replay {
            session.bands = Default::default();
        } else if !session.is_stale
            && self.bands.job.is_none()
            && std::mem::take(&mut self.are_bands_outdated)
        {
            self.bands.start(Job::Bands(session.query.clone()), None);
        }
    }
}
