//! Keeps a session's view up to date: at once if that is quick, and otherwise in a worker.

use std::rc::Rc;

use cpol_session::{Session, quick_view};

use crate::Browser;
use crate::job::{BandsJob, ViewJob};
use crate::remote::Remote;

/// Workers wait for a pause in the typing, so that they take no processor time from it.
const PAUSE_MS: u32 = 150;

/// What no worker has yet been asked to make of the latest query.
#[derive(Clone, Copy, Default, PartialEq)]
enum Due {
    #[default]
    Nothing,
    View,
    Bands,
}

#[derive(Default)]
pub(crate) struct Evaluator {
    views: Remote<ViewJob>,
    bands: Remote<BandsJob>,
    due: Due,
    is_typing: bool,
    pub kits: Vec<crate::tokenizers::Kit>,
}

impl Evaluator {
    /// Whether what is shown lags behind the query.
    pub(crate) fn is_busy(&self) -> bool {
        self.due == Due::View || self.views.is_busy()
    }

    /// Whether the strips lag behind it.
    pub(crate) fn are_bands_outdated(&self) -> bool {
        self.due != Due::Nothing || self.bands.is_busy()
    }

    /// What is under way for one document must not be shown for the next.
    pub(crate) fn forget(&mut self, browser: &dyn Browser) {
        self.views.cancel(browser);
        self.bands.cancel(browser);
    }

    pub(crate) fn refresh(&mut self, session: &mut Session, browser: &dyn Browser) {
        self.due = Due::View;
        if let Some(view) = quick_view(&session.query) {
            if !view.lacks_tokens {
                self.views.cancel(browser);
                self.due = Due::Bands;
            }
            session.show(view, &session.query.text.clone());
        }
        if session.query.viewpoint.is_replay {
            session.bands = Rc::default();
        }
        self.is_typing = true;
        browser.wait_for_pause(PAUSE_MS);
        self.start_what_is_due(session, browser);
    }

    pub(crate) fn pause(&mut self, session: &Session, browser: &dyn Browser) {
        self.is_typing = false;
        self.start_what_is_due(session, browser);
    }

    pub(crate) fn receive_view(
        &mut self,
        reply: Result<String, String>,
        session: &mut Session,
        browser: &dyn Browser,
    ) {
        match self.views.receive(reply, browser) {
            Some(Ok((ViewJob(query, _), view))) => session.show(view, &query.text),
            Some(Err(reason)) => {
                session.say(reason);
                session.is_stale = true;
            }
            None => {}
        }
        self.start_what_is_due(session, browser);
    }

    pub(crate) fn receive_bands(
        &mut self,
        reply: Result<String, String>,
        session: &mut Session,
        browser: &dyn Browser,
    ) {
        if let Some(Ok((_, bands))) = self.bands.receive(reply, browser)
            && !session.query.viewpoint.is_replay
        {
            session.bands = bands.into();
        }
        self.start_what_is_due(session, browser);
    }

    /// Only the latest query is ever waiting, however fast the user types.
    fn start_what_is_due(&mut self, session: &Session, browser: &dyn Browser) {
        let has_bands = !session.is_stale && !session.query.viewpoint.is_replay;
        // Requests need a worker however short they are, and their lanes should follow each key.
        let is_urgent =
            self.due == Due::View && session.wants.is_some() && session.query.is_short();
        match self.due {
            _ if (self.is_typing && !is_urgent) || self.views.is_busy() => {}
            Due::View => {
                self.views
                    .start(ViewJob(session.query.clone(), self.kits.clone()), browser);
                self.due = Due::Bands;
            }
            Due::Bands if has_bands && !self.bands.is_busy() => {
                self.bands
                    .start(BandsJob(session.query.clone(), self.kits.clone()), browser);
                self.due = Due::Nothing;
            }
            Due::Bands | Due::Nothing => {}
        }
    }
}
