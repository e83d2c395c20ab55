//! The tokenizers that the page has, and how it gets another.
//!
//! Only [`Message::Download`] asks anything of another host. A worker tries each tokenizer before
//! it is used or kept.

mod check;
mod download;
mod keeping;
mod kit;
mod opening;
mod working;

pub(crate) use check::CheckJob;
use cpol_base::model_files::Each;
use cpol_input::kind::Kind;
use cpol_input::shapes::scenario::TOKENIZER;
use cpol_session::edit::{Edit, Entry, Place};
use cpol_session::{Action, DocumentId};
use cpol_syntax::words::quoted;
use cpol_traffic::Format;
pub use download::{HOST, model_name};
pub(crate) use opening::{PARTS, among_a_models_files};
pub(crate) use working::Loaded;
pub use working::{Scope, Toolbox};

use crate::remote::Remote;
use crate::{File, FileId, Model, Screen, replay};
pub use kit::{Errand, Kit};

#[derive(Clone, Debug)]
pub enum Message {
    /// With no name, the estimate.
    Use(Option<String>),
    Forget(String),
    /// A model's name or its page's address, as typed.
    Download(String),
    Cancel,
    Listed(Vec<Kit>),
    /// The tokenizer's name, and whether the browser did it.
    Stored(String, bool),
    /// Bytes so far, and of how many if that is known.
    Received(u64, Option<u64>),
    /// Or the hub's code for the error, or its status.
    Downloaded(Result<Box<Each<File>>, String>),
}

/// A tokenizer on its way.
#[derive(Clone, Debug, PartialEq)]
pub struct Arriving {
    pub name: String,
    /// As in [`Message::Received`]. `None` once the files are here, and are being tried.
    pub received: Option<(u64, Option<u64>)>,
    /// The text that it is for, or else whichever is open by then.
    document: Option<DocumentId>,
}

#[derive(Default)]
pub struct Tokenizers {
    pub kits: Vec<Kit>,
    /// For logs, and for requests that are pasted.
    chosen: Option<String>,
    pub arriving: Option<Arriving>,
    pub failure: Option<String>,
    checks: Remote<CheckJob>,
    /// The names of those that this tab alone has.
    unkept: Vec<String>,
    /// The files that start as a log of requests does.
    logs: Vec<FileId>,
    /// What storage said when they were last listed.
    record: Option<String>,
}

impl Tokenizers {
    pub fn kit(&self, name: &str) -> Option<&Kit> {
        self.kits.iter().find(|kit| kit.name == name)
    }

    pub fn chosen(&self) -> Option<&Kit> {
        self.kit(self.chosen.as_ref()?)
    }
}

impl Model {
    /// The name of the one that the screen asks for, which may not be loaded.
    pub fn wanted_tokenizer(&self) -> Option<&str> {
        match &self.session.wants {
            Some(wants) if self.screen() == Screen::Lookup => {
                Some(&*wants.tokenizer).filter(|name| !name.is_empty())
            }
            _ => self.tokenizers.chosen().map(|kit| &*kit.name),
        }
    }

    /// Whether that one is loaded, while the lanes still show the estimate.
    pub fn is_recounting(&self) -> bool {
        let lanes = (self.session.outcome.as_ref()).and_then(|outcome| outcome.lanes.as_ref());
        let is_loaded = |name| self.tokenizers.kit(name).is_some();
        (self.screen() == Screen::Lookup && self.is_busy())
            && lanes.is_some_and(|lanes| lanes.lookup.request.estimated)
            && self.wanted_tokenizer().is_some_and(is_loaded)
    }

    /// Whether the screen has requests, or a tokenizer to tell of.
    pub fn has_tokenizer_in_play(&self) -> bool {
        let Tokenizers {
            arriving, failure, ..
        } = &self.tokenizers;
        let has_requests = match self.screen() {
            Screen::Replay => self.shows_log(),
            _ => self.session.wants.is_some(),
        };
        has_requests || arriving.is_some() || failure.is_some()
    }

    pub(crate) fn update_tokenizers(&mut self, message: Message) {
        match message {
            Message::Use(name) => {
                self.cancel_tokenizer();
                self.choose_tokenizer(name, true);
            }
            Message::Forget(name) => self.forget_tokenizer(name),
            Message::Download(typed) => self.download_tokenizer(&typed),
            Message::Cancel => self.cancel_tokenizer(),
            Message::Listed(kits) => self.receive_kits(kits),
            Message::Stored(name, has_worked) => self.tell_of_storing(&name, has_worked),
            Message::Received(bytes, total) => {
                if let Some(arriving) = &mut self.tokenizers.arriving {
                    arriving.received = Some((bytes, total));
                }
            }
            Message::Downloaded(files) => self.receive_download(files),
        }
    }

    fn cancel_tokenizer(&mut self) {
        self.browser.run_errand(Errand::Cancel);
        self.tokenizers.checks.cancel(&*self.browser);
        (self.tokenizers.arriving, self.tokenizers.failure) = (None, None);
    }

    fn try_tokenizer(&mut self, kit: Kit, document: Option<DocumentId>) {
        self.cancel_tokenizer();
        self.tokenizers.arriving = Some(Arriving {
            name: kit.name.clone(),
            received: None,
            document,
        });
        self.tokenizers.checks.start(CheckJob(kit), &*self.browser);
    }

    pub(crate) fn receive_check(&mut self, reply: Result<String, String>) {
        let (browser, crash) = (&*self.browser.clone(), reply.clone().err());
        let Some(ended) = self.tokenizers.checks.receive(reply, browser) else {
            return;
        };
        self.tokenizers.checks.dismiss(browser);
        let document = self.tokenizers.arriving.take().and_then(|it| it.document);
        let reason = match ended {
            Ok((CheckJob(kit), None)) => return self.adopt_tokenizer(kit, document),
            Ok((_, Some(fault))) => format!("{fault}. {}", fault.help),
            Err(words) => format!("{}. Check them, and try again.", crash.unwrap_or(words)),
        };
        self.tokenizers.failure = Some(format!("The tokenizer's files were not loaded: {reason}"));
    }

    fn adopt_tokenizer(&mut self, kit: Kit, document: Option<DocumentId>) {
        let name = kit.name.clone();
        self.keep_tokenizer(kit);
        let is_for_this = document.is_none_or(|it| it == self.session.document);
        self.choose_tokenizer(Some(name.clone()), is_for_this);
        if !self.has_tokenizer_in_play() && !self.is_busy() {
            self.session.say(format!(
                "Loaded the tokenizer {}. Paste two requests, or open a log, to use it.",
                quoted(&name)
            ));
        }
    }

    fn choose_tokenizer(&mut self, name: Option<String>, may_edit: bool) {
        self.tokenizers.chosen.clone_from(&name);
        self.record_tokenizers();
        if may_edit && self.shows_requests() {
            let place = Place::of(Kind::Scenario).field(&TOKENIZER);
            self.act(Action::Edit(match name {
                Some(name) => Edit::Set(place, Entry::Name(name)),
                None => Edit::Remove(place),
            }));
        }
        self.follow_tokenizers();
        if self.shows_log() {
            self.update(crate::Message::Replay(replay::Message::Run));
        }
    }

    /// A text that has only just been opened has no view yet.
    fn shows_requests(&self) -> bool {
        let is_coming =
            || self.is_busy() && crate::requests::holds_prompts(&self.session.query.text);
        self.screen() == Screen::Lookup && (self.session.wants.is_some() || is_coming())
    }

    /// Where a file's start does not tell, as in gzip, its replay does.
    fn shows_log(&self) -> bool {
        let Ok(mix) = self.replay.traffic(&self.session.query.viewpoint) else {
            return false;
        };
        let logs = &self.tokenizers.logs;
        let was_log = self.replay.run.as_ref().is_some_and(|run| {
            (run.current.analysis.as_ref()).map_or(mix.tokenizer.is_some(), |analysis| {
                let mut formats = analysis.traces.iter().map(|trace| &trace.format);
                formats.any(|format| format == Format::Log.as_str())
            })
        });
        self.screen() == Screen::Replay && (was_log || mix.files().any(|it| logs.contains(&it.id)))
    }

    /// Hands them to what starts jobs.
    fn follow_tokenizers(&mut self) {
        self.replay.tokenizer = self.tokenizers.chosen().cloned();
        self.evaluator.kits.clone_from(&self.tokenizers.kits);
        self.refresh();
    }
}
