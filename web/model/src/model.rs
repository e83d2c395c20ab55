//! The whole state of the page, and what each message does to it.

use std::collections::HashMap;
use std::rc::Rc;

use cpol_base::named_enum;
use cpol_session::edit::Edit;
use cpol_session::{Action, Changed, DocumentId, Session, Tab, Viewpoint};
use cpol_syntax::words::quoted;

use crate::cluster::{self, Cluster};
use crate::drafts::Drafts;
use crate::evaluator::Evaluator;
use crate::job::Worker;
use crate::keeping::Document;
use crate::pasting::requests_among;
use crate::replay::{self, NeighbourChange, OutlookChange, Replay};
use crate::requests::holds_prompts;
use crate::tokenizers::Tokenizers;
use crate::{Browser, Contents, Copied, Draft, DraftId, Example, File, Origin, Sample, Traffic};

const SAVED_AT_ONCE: usize = 32 << 10;

named_enum! {
    Screen {
        Lookup = "Lookup",
        Replay = "Replay",
        Reference = "Reference",
    }
}

impl Screen {
    pub fn tabs(self) -> &'static [Tab] {
        match self {
            Self::Replay => &[Tab::Policy, Tab::Fleet, Tab::Yaml],
            Self::Lookup | Self::Reference => {
                &[Tab::Policy, Tab::Replicas, Tab::Request, Tab::Yaml]
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum Message {
    Act(Action),
    /// As [`Action::Undo`], but never back to another document.
    UndoHere,
    Replay(replay::Message),
    Tokenizer(crate::tokenizers::Message),
    Cluster(cluster::Message),
    Show(Screen),
    Tab(Tab),
    PickExample(&'static Example),
    PickDraft(DraftId),
    RenameDraft(DraftId, String),
    DeleteDraft(DraftId),
    /// Shows or hides the Open panel.
    ShowOpen(bool),
    OpenFiles(Vec<File>),
    OpenSample(&'static Sample),
    /// By its file's name.
    RemoveTrace(String),
    UseTraffic(Traffic),
    ReadLog(replay::LogChoice),
    Neighbour(NeighbourChange),
    Outlook(OutlookChange),
    Pasted(String),
    /// Two request bodies of the replayed log, as JSON, with their times in RFC 3339 if the
    /// template writes those.
    OpenPair {
        bodies: [String; 2],
        times: Option<[String; 2]>,
    },
    Share,
    Download,
    CopyManifest,
    PinBaseline(bool),
    ShowIndex(bool),
    /// The text for copying by hand is no longer needed.
    DoneCopying,
    FragmentChanged,
    /// By another tab.
    StorageChanged,
    /// The page is being closed or hidden.
    Leaving,
    Paused,
    /// What a worker posted, or why it could not.
    Replied(Worker, Result<String, String>),
    FilesRead(Vec<(File, Option<Contents>)>),
    /// With its text, if the clipboard refused that.
    Copied(Copied, Option<String>),
}

pub struct Model {
    pub(crate) browser: Rc<dyn Browser>,
    pub session: Session,
    pub(crate) evaluator: Evaluator,
    pub replay: Replay,
    pub tokenizers: Tokenizers,
    pub cluster: Cluster,
    pub(crate) is_reference: bool,
    /// Whether the Open panel is shown. It stays while what is given to it is refused.
    pub is_opening: bool,
    pub tab: Tab,
    pub(crate) documents: HashMap<DocumentId, Document>,
    pub(crate) drafts: Drafts,
    /// Newest first. Names and times catch up at the next pause in the typing.
    pub draft_list: Rc<[Draft]>,
    pub(crate) is_list_outdated: bool,
    /// Text that the clipboard refused, shown for copying by hand.
    pub uncopied: Option<(Copied, String)>,
}

impl Model {
    pub fn new(browser: Rc<dyn Browser>) -> Self {
        let mut model = Self {
            browser,
            session: Session::default(),
            evaluator: Evaluator::default(),
            replay: Replay::default(),
            tokenizers: Tokenizers::default(),
            cluster: Cluster::default(),
            is_reference: false,
            is_opening: false,
            tab: Tab::Policy,
            documents: HashMap::new(),
            drafts: Drafts::default(),
            draft_list: Rc::default(),
            is_list_outdated: false,
            uncopied: None,
        };
        model.list_tokenizers();
        model.open_first();
        model
    }

    pub fn screen(&self) -> Screen {
        match (self.is_reference, self.session.query.viewpoint.is_replay) {
            (true, _) => Screen::Reference,
            (_, true) => Screen::Replay,
            _ => Screen::Lookup,
        }
    }

    /// Whether what is shown lags behind the text.
    pub fn is_busy(&self) -> bool {
        self.evaluator.is_busy()
    }

    pub fn are_bands_outdated(&self) -> bool {
        self.evaluator.are_bands_outdated()
    }

    /// Says whether there is anything new to draw.
    pub fn update(&mut self, message: Message) -> bool {
        let browser = &*self.browser.clone();
        match message {
            Message::Act(action) => {
                if let Action::Typed(text) = &action
                    && let Some(requests) = requests_among(&self.session.query.text, text)
                {
                    self.open_pasted(requests.to_owned());
                    return true;
                }
                // The editor draws its own keystrokes, and nothing else changes until a worker
                // answers.
                let is_silent = matches!(action, Action::Typed(_)) && self.is_busy();
                self.act(action);
                return !(is_silent && self.is_busy());
            }
            Message::UndoHere => {
                if self.session.undo.next_document(true) == Some(self.session.document) {
                    self.act(Action::Undo);
                }
            }
            Message::Replay(message) => {
                if let Some(action) = self.replay.update(message, &self.session, browser) {
                    self.act(action);
                }
            }
            Message::Tokenizer(message) => self.update_tokenizers(message),
            Message::UseTraffic(traffic) => self.use_traffic(traffic),
            Message::ReadLog(choice) => self.read_log(choice),
            Message::Neighbour(change) => {
                self.replay
                    .change_neighbour(change, &mut self.session.query.viewpoint.neighbours);
                self.settle();
            }
            Message::Outlook(change) => {
                if self
                    .replay
                    .change_outlook(&change, &mut self.session.query.viewpoint.outlook)
                {
                    self.settle();
                    self.replay
                        .update(replay::Message::Run, &self.session, browser);
                }
            }
            Message::Cluster(message) => self.update_cluster(message),
            Message::Show(screen) => self.show(screen),
            Message::Tab(tab) => {
                (self.tab, self.session.reveal) = (tab, None);
                self.session.catch_up_forms();
            }
            Message::ShowOpen(is_on) => (self.is_opening, self.session.notice) = (is_on, None),
            Message::OpenSample(sample) => {
                let files = (sample.files)().into_iter();
                self.open_files(
                    files
                        .map(|(name, text)| browser.file_of(name, &text))
                        .collect(),
                );
            }
            Message::RemoveTrace(name) => {
                (self.replay).remove_file(&name, &mut self.session.query.viewpoint, browser);
                self.show_screen();
            }
            Message::PickExample(example) => self.pick_example(example),
            Message::PickDraft(id) => self.pick_draft(id),
            Message::RenameDraft(id, name) => self.rename_draft(&id, &name),
            Message::DeleteDraft(id) => self.delete_draft(&id),
            Message::OpenFiles(files) => self.open_files(files),
            Message::FilesRead(files) => self.receive_files(files),
            Message::Pasted(text) => self.open_pasted(text),
            Message::OpenPair { bodies, times } => self.open_pair(&bodies, times.as_ref()),
            Message::FragmentChanged => self.open_fragment(),
            Message::StorageChanged => {
                self.list_tokenizers();
                self.drafts.flush(browser);
                self.list_drafts();
            }
            Message::Share => self.share(),
            Message::Download => browser.download(
                &self.file_name(),
                "application/yaml",
                &self.session.query.text,
            ),
            Message::CopyManifest => self.copy_manifest(),
            Message::Copied(what, refused) => self.tell_of_copy(what, refused),
            Message::DoneCopying => self.uncopied = None,
            Message::PinBaseline(is_on) => {
                self.session.query.viewpoint.baseline =
                    is_on.then(|| self.session.whole_text().into());
                self.refresh();
            }
            Message::ShowIndex(is_on) => {
                self.session.query.wants_index = is_on;
                self.refresh();
            }
            Message::Leaving => self.settle(),
            Message::Paused => {
                self.settle();
                self.evaluator.pause(&self.session, browser);
            }
            Message::Replied(worker, reply) => self.receive(worker, reply),
        }
        true
    }

    fn receive(&mut self, worker: Worker, reply: Result<String, String>) {
        let browser = &*self.browser.clone();
        match worker {
            Worker::Views => {
                let title = self.session.title.clone();
                self.evaluator
                    .receive_view(reply, &mut self.session, browser);
                if self.session.title != title {
                    self.settle();
                }
            }
            Worker::Diagnoses => self.receive_diagnosis(reply),
            Worker::Bands => self
                .evaluator
                .receive_bands(reply, &mut self.session, browser),
            Worker::Replays => self.replay.receive_run(reply, browser),
            Worker::Sweeps(number) => self.replay.receive_sweep(number, reply, browser),
            Worker::Tunings(number) => self.replay.receive_tuning(number, reply, browser),
            Worker::Sizings(number) => self.replay.receive_sizing(number, reply, browser),
            Worker::Tokenizers => self.receive_check(reply),
            Worker::Requests => self.replay.receive_request(reply, browser),
            Worker::Shares => self.replay.receive_share(reply, browser),
        }
    }

    /// Brings storage up to date with the screen.
    fn settle(&mut self) {
        self.keep_once();
        self.remember_tab();
        if self.is_list_outdated {
            self.list_drafts();
        }
    }

    pub(crate) fn refresh(&mut self) {
        self.evaluator.refresh(&mut self.session, &*self.browser);
    }

    pub(crate) fn act(&mut self, action: Action) {
        let now = self.browser.now();
        match action {
            Action::Reveal(..) => self.tab = Tab::Yaml,
            Action::Undo | Action::Redo => {
                let next = self.session.undo.next_document(action == Action::Undo);
                if next.is_some_and(|next| next != self.session.document) {
                    self.switch(|session| {
                        session.act(action, now);
                    });
                    return self.follow_in_address();
                }
            }
            _ => {}
        }
        let is_nudge = matches!(
            action,
            Action::Edit(Edit::Policy(..) | Edit::BlankPolicy(..)) | Action::Undo | Action::Redo
        );
        let is_in_place = match &action {
            Action::Edit(edit) => edit.is_in_place(),
            other => matches!(other, Action::Typed(_)),
        };
        let changed = self.session.act(action, now);
        if changed == Changed::Text {
            self.document().is_nudge &= is_nudge;
            // A reload must bring back the draft, not the link that it started from.
            self.browser.set_fragment("");
            // Before it is evaluated, so that the text is safe whatever that does. A large one
            // is evaluated after a pause, and saved then.
            if self.session.query.text.len() <= SAVED_AT_ONCE {
                self.keep();
                self.remember_tab();
            }
        }
        if changed != Changed::OnlyTheLook {
            self.refresh();
        }
        if changed == Changed::Text && !is_in_place {
            self.session.catch_up_forms();
        }
    }

    fn show(&mut self, screen: Screen) {
        self.is_reference = screen == Screen::Reference;
        if !self.is_reference {
            self.session.query.viewpoint.is_replay = screen == Screen::Replay;
            self.show_screen();
        }
    }

    /// Makes the rest follow the viewpoint's screen.
    pub(crate) fn show_screen(&mut self) {
        if !self.screen().tabs().contains(&self.tab) {
            self.tab = Tab::Policy;
        }
        self.refresh();
        if self.screen() == Screen::Replay {
            self.replay.run_if_never_run(&self.session, &*self.browser);
        }
    }

    pub(crate) fn use_traffic(&mut self, traffic: Traffic) {
        self.replay
            .choose(traffic, &mut self.session.query.viewpoint, &*self.browser);
        self.show(Screen::Replay);
    }

    fn copy_manifest(&mut self) {
        let Some(form) = &self.session.forms.policy else {
            return;
        };
        match cpol_session::manifest(&self.session.whole_text(), &form.policy) {
            Ok(manifest) => self.browser.copy(Copied::Manifest, manifest),
            Err(reason) => self.session.say(reason),
        }
    }

    fn link_holds_prompts(&self) -> bool {
        let Viewpoint {
            donor, baseline, ..
        } = self.session.viewpoint_to_keep();
        let is_named = matches!(self.origin(), Origin::Example(_));
        let own = (!is_named).then_some(&*self.session.query.text);
        [own, Some(&donor), baseline.as_deref()]
            .into_iter()
            .flatten()
            .any(holds_prompts)
    }

    fn tell_of_copy(&mut self, what: Copied, refused: Option<String>) {
        let viewpoint = &self.session.query.viewpoint;
        let trace = viewpoint
            .trace()
            .filter(|_| what == Copied::Link && viewpoint.is_replay);
        let is_telling = what == Copied::Link && self.link_holds_prompts();
        match (&refused, trace) {
            _ if is_telling => self.session.say(format!(
                "{}The link holds the prompts' text: anyone who has it can read them.",
                if refused.is_none() { "Copied. " } else { "" }
            )),
            (_, Some(trace)) => self.session.say(format!(
                "The link holds no trace, so it replays a synthetic workload. Send {} with it.",
                quoted(trace)
            )),
            (None, _) => self.session.say(format!("Copied the {}.", what.noun())),
            _ => {}
        }
        self.uncopied = refused.map(|text| (what, text));
    }
}
