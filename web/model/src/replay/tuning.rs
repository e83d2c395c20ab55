//! The search for a better policy: its trials as they come in, and applying any of them.

use std::rc::Rc;

use cpol_fleet::report::{Baseline, Ttft};
use cpol_fleet::reuse;
use cpol_fleet::study::Routed;
use cpol_input::edit::with_values;
use cpol_input::kind::Kind;
use cpol_input::policy::Field;
use cpol_input::store::PolicyRef;
use cpol_session::edit::{Edit, Entry, Place};
use cpol_session::{Action, Session};
use cpol_syntax::Value;
use cpol_tune::report::{CureKind, Objective, Trial, Tuned};

use super::{Replay, Stop};
use crate::Browser;
use crate::job::TuneJob;

const CANNOT_APPLY: &str = "An anchor in the text is in the way of this change. Make it in the \
     YAML instead.";

/// In the order of their fields.
type Changes = Vec<(Field, Value)>;

#[derive(Clone, Debug)]
pub enum TuneMessage {
    Objective(Objective),
    /// Whether to leave this field alone.
    Keep(Field, bool),
    Start,
    /// By its place among the trials.
    Select(usize),
    Apply(usize),
    /// The change outside the policy that lasts, with its policy.
    ApplyCure,
    /// Back to the policy that was tuned, whatever has been applied since.
    Revert,
}

/// A tuning that is running, has ended or was cancelled.
#[derive(Clone, PartialEq)]
pub struct Tuning {
    pub(super) job: Rc<TuneJob>,
    pub trials: Rc<[Trial]>,
    /// Its reuse and its times, once it has been replayed.
    pub round_robin: Option<(f64, Ttft)>,
    pub so_far: Option<String>,
    /// `None` until it has run to its end.
    pub tuned: Option<Rc<Tuned>>,
    /// What the user picked. Trials keep their changes, but not their places, as more come in.
    picked: Option<Changes>,
    /// The texts that applying trials has made.
    applied: Vec<(Changes, Rc<str>)>,
    /// The one that applying the cure has made.
    cured: Option<Rc<str>>,
}

fn changes(trial: &Trial) -> Changes {
    let all = trial.changes.iter().map(|it| (it.field, it.value.clone()));
    sorted(all.collect())
}

fn sorted(mut changes: Changes) -> Changes {
    changes.sort_by_key(|(field, _)| *field);
    changes
}

impl Tuning {
    pub fn objective(&self) -> Objective {
        self.job.objective
    }

    /// For its texts after a change that no replay notices.
    pub(crate) fn rewritten(mut self, change: &dyn Fn(&str) -> String) -> Self {
        Rc::make_mut(&mut self.job).text = change(&self.job.text);
        for text in self
            .applied
            .iter_mut()
            .map(|(_, text)| text)
            .chain(&mut self.cured)
        {
            *text = change(text).into();
        }
        self
    }

    fn place_of(&self, wanted: &[(Field, Value)]) -> Option<usize> {
        self.trials.iter().position(|it| changes(it) == wanted)
    }

    /// The place of the recommended trial, or else of the best so far.
    pub fn best(&self) -> Option<usize> {
        match self.tuned.as_ref().and_then(|it| it.recommended.as_ref()) {
            Some(recommended) => {
                let all = recommended
                    .changes
                    .iter()
                    .map(|it| (it.field, it.to.clone()));
                self.place_of(&sorted(all.collect()))
            }
            None => cpol_tune::best_trial(self.job.objective, &self.trials),
        }
    }

    pub fn selected(&self) -> Option<usize> {
        let picked = self.picked.as_ref().and_then(|it| self.place_of(it));
        picked.or_else(|| self.best())
    }

    /// The place of the trial whose policy this text has. `None` for any text of the user's own.
    pub fn in_use(&self, text: &str) -> Option<usize> {
        self.place_of(self.changes_in(text)?)
    }

    fn changes_in(&self, text: &str) -> Option<&[(Field, Value)]> {
        let applied = self.applied.iter().find(|(_, made)| **made == *text);
        let applied = applied.map(|(changes, _)| &changes[..]);
        applied.or((self.job.text == text).then_some(&[]))
    }

    /// If this is the text that applying it has made.
    pub fn cure_in(&self, text: &str) -> Option<CureKind> {
        let cured = self.tuned.as_ref()?.cured.as_ref()?;
        (self.cured.as_deref() == Some(text)).then_some(cured.setting)
    }

    /// Whether this is the text that was tuned, or one that it has made of that.
    pub(super) fn knows(&self, text: &str) -> bool {
        self.cure_in(text).is_some() || self.changes_in(text).is_some()
    }

    fn apply_cure(&mut self, policy: &PolicyRef) -> Option<String> {
        let cured = self.tuned.as_ref()?.cured.as_ref()?;
        let changes = cured
            .recommended
            .changes
            .iter()
            .map(|it| (it.field, it.to.clone()));
        let text = with_values(&self.job.text, policy, &sorted(changes.collect()))?;
        let place = (cured.setting.as_str().split('.'))
            .fold(Place::of(Kind::Replay), |it, key| it.key(key));
        let text = Edit::Set(place, Entry::Text(cured.value.to_string()))
            .apply(&text)
            .ok()?;
        self.cured = Some(text.as_str().into());
        Some(text)
    }

    /// Always to the text that was tuned, so that nothing of an earlier trial stays.
    fn apply(&mut self, at: usize, policy: &PolicyRef) -> Option<String> {
        let changes = changes(self.trials.get(at)?);
        let text = with_values(&self.job.text, policy, &changes)?;
        if self.changes_in(&text).is_none() {
            self.applied.push((changes, text.as_str().into()));
        }
        Some(text)
    }
}

impl Replay {
    /// Applying one of its own trials leaves it true.
    pub fn is_tuning_stale(&self, session: &Session) -> bool {
        self.tuning.as_ref().is_some_and(|tuning| {
            !tuning.knows(&session.query.text)
                || (tuning.job.objective, &tuning.job.kept) != (self.objective, &self.kept)
                || self.traffic(&session.query.viewpoint).as_ref() != Ok(&tuning.job.traffic)
        })
    }

    pub(super) fn tune(
        &mut self,
        message: &TuneMessage,
        session: &Session,
        browser: &dyn Browser,
    ) -> Option<Action> {
        match *message {
            TuneMessage::Objective(objective) => self.objective = objective,
            TuneMessage::Keep(field, is_kept) => {
                self.kept.retain(|it| *it != field);
                self.kept.extend(is_kept.then_some(field));
                self.kept.sort_by_key(|it| *it);
            }
            TuneMessage::Start => {
                let job = TuneJob {
                    text: session.query.text.clone(),
                    traffic: self.traffic(&session.query.viewpoint).ok()?,
                    objective: self.objective,
                    kept: self.kept.clone(),
                };
                self.stop = None;
                self.tunings.start(job.clone(), browser);
                self.tuning = Some(Tuning {
                    job: job.into(),
                    trials: Rc::default(),
                    round_robin: None,
                    tuned: None,
                    picked: None,
                    applied: Vec::new(),
                    cured: None,
                    so_far: None,
                });
            }
            TuneMessage::Select(at) => {
                let tuning = self.tuning.as_mut()?;
                tuning.picked = tuning.trials.get(at).map(changes);
            }
            TuneMessage::Apply(_) | TuneMessage::ApplyCure if self.is_tuning_stale(session) => {}
            TuneMessage::Apply(_) | TuneMessage::ApplyCure => {
                let (policy, tuning) = (
                    &session.forms.policy.as_ref()?.policy,
                    self.tuning.as_mut()?,
                );
                let text = match *message {
                    TuneMessage::Apply(at) => tuning.apply(at, policy),
                    _ => tuning.apply_cure(policy),
                };
                self.stop = text
                    .is_none()
                    .then(|| Stop::Failed(CANNOT_APPLY.to_owned()));
                return text.map(Action::Replace);
            }
            TuneMessage::Revert => {
                let tuning = self
                    .tuning
                    .as_ref()
                    .filter(|it| it.knows(&session.query.text))?;
                return Some(Action::Replace(tuning.job.text.clone()));
            }
        }
        None
    }

    pub(crate) fn receive_tuning(
        &mut self,
        number: usize,
        reply: Result<String, String>,
        browser: &dyn Browser,
    ) {
        let before = self.tunings.finished().count();
        let ended = self.tunings.receive(number, reply, browser);
        let ended = self.output(ended);
        let Some(tuning) = &mut self.tuning else {
            return;
        };
        if let Some((_, tuned)) = ended {
            tuning.round_robin = tuned
                .round_robin
                .as_ref()
                .map(|it| (it.reuse, it.ttft_micros));
            (tuning.trials, tuning.tuned) = (tuned.trials[..].into(), Some(tuned.into()));
        } else if self.tunings.finished().count() > before {
            tuning.trials = cpol_tune::trials(self.tunings.finished()).into();
            let mut finished = self.tunings.finished();
            let run = finished.find(|(it, _)| it.routed == Routed::Baseline(Baseline::RoundRobin));
            tuning.so_far = self.tunings.so_far();
            let own = run.and_then(|(_, run)| Some(run.as_ref().ok()?.own));
            tuning.round_robin = own.map(|own| (reuse(&own), own.ttft_micros));
        }
    }
}
