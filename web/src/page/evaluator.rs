//! Keeps a session's view up to date: at once if that is quick, and otherwise in a worker.

use cpol_core::playground::{Job, Reply, quick_view};
use gloo::timers::callback::Timeout;
use yew::Callback;

use super::remote::Remote;
use crate::host::Host;
use crate::session::Session;

/// Workers wait for a pause in the typing, so that they take no processor time from it.
const PAUSE_MS: u32 = 150;

#[derive(Clone)]
pub enum Event {
    Paused,
    FromViews(Reply),
    FromBands(Reply),
}

/// Bands take many lookups, so they have a worker of their own and never hold up a view.
pub struct Evaluator {
    views: Remote,
    bands: Remote,
    to: Callback<Event>,
    pause: Option<Timeout>,
    /// Whether the query has changed since each worker was last asked.
    is_view_outdated: bool,
    are_bands_outdated: bool,
}

impl Evaluator {
    pub fn new(host: &Host, to: Callback<Event>) -> Self {
        let (views, bands) =
            (Remote::new(host, to.reform(Event::FromViews)), Remote::new(host, to.reform(Event::FromBands)));
        Self { views, bands, to, pause: None, is_view_outdated: false, are_bands_outdated: false }
    }

    /// Whether what is shown lags behind the query.
    pub fn is_busy(&self) -> bool {
        self.is_view_outdated || self.views.job.is_some()
    }

    pub fn refresh(&mut self, session: &mut Session) {
        let view = quick_view(&session.query);
        (self.is_view_outdated, self.are_bands_outdated) = (view.is_none(), !session.query.is_replay);
        if let Some(view) = view {
            if self.views.job.is_some() {
                self.views.cancel();
            }
            session.show(view, &session.query.text.clone());
        }
        if session.query.is_replay {
            session.bands = Default::default();
        }
        let to = self.to.clone();
        self.pause = Some(Timeout::new(PAUSE_MS, move || to.emit(Event::Paused)));
    }

    pub fn receive(&mut self, event: Event, session: &mut Session) {
        match event {
            Event::Paused => self.pause = None,
            Event::FromViews(reply) => match (self.views.settle(&reply), reply) {
                (Some(Job::View(query)), Reply::View(view)) => session.show(*view, &query.text),
                (_, Reply::Failed(reason)) => (session.notice, session.is_stale) = (Some(reason), true),
                _ => {}
            },
            Event::FromBands(reply) => {
                if let (Some(_), Reply::Bands(bands), false) =
                    (self.bands.settle(&reply), reply, session.query.is_replay)
                {
                    session.bands = bands;
                }
            }
        }
        // Only the latest query is ever waiting, however fast the user types.
        if self.pause.is_some() || self.views.job.is_some() {
            return;
        }
        if std::mem::take(&mut self.is_view_outdated) {
            self.views.start(Job::View(session.query.clone()), None);
        } else if !session.is_stale
            && self.bands.job.is_none()
            && std::mem::take(&mut self.are_bands_outdated)
        {
            self.bands.start(Job::Bands(session.query.clone()), None);
        }
    }
}
