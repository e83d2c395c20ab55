//! The whole state of the page, and what each message does to it.

use std::rc::Rc;

use cpol_base::named_enum;
use cpol_session::{Action, Changed, Session, Tab};

use crate::evaluator::Evaluator;
use crate::job::Worker;
use crate::replay::{self, Replay};
use crate::{Browser, Copied, Draft, DraftId, Example, File, Origin, drafts};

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
    Replay(replay::Message),
    Show(Screen),
    Tab(Tab),
    PickExample(&'static Example),
    PickDraft(DraftId),
    OpenFile(File),
    Pasted(String),
    Share,
    Download,
    CopyManifest,
    PinBaseline(bool),
    ShowIndex(bool),
    FragmentChanged,
    /// The page is being closed or hidden.
    Leaving,
    Paused,
    /// What a worker posted, or why it could not.
    Replied(Worker, Result<String, String>),
    FileRead(File, Option<Vec<u8>>),
    /// With its text, if the clipboard refused that.
    Copied(Copied, Option<String>),
}

pub struct Model {
    pub(crate) browser: Rc<dyn Browser>,
    pub session: Session,
    evaluator: Evaluator,
    pub replay: Replay,
    pub screen: Screen,
    pub tab: Tab,
    pub origin: Origin,
    pub drafts: Rc<[Draft]>,
    pub(crate) is_save_due: bool,
    pub is_unsaved: bool,
    /// Text that the clipboard refused, shown for copying by hand.
    pub uncopied: Option<String>,
}

impl Model {
    pub fn new(browser: Rc<dyn Browser>) -> Self {
        let mut model = Self {
            session: Session::default(),
            evaluator: Evaluator::default(),
            replay: Replay::default(),
            screen: Screen::Lookup,
            tab: Tab::Policy,
            origin: Origin::Elsewhere,
            drafts: drafts::list(&*browser).into(),
            is_save_due: false,
            is_unsaved: false,
            uncopied: None,
            browser,
        };
        model.open_first();
        model
    }

    /// Whether what is shown lags behind the text.
    pub fn is_busy(&self) -> bool {
        self.evaluator.is_busy()
    }

    /// Says whether there is anything new to draw.
    pub fn update(&mut self, message: Message) -> bool {
        let browser = &*self.browser.clone();
        match message {
            Message::Act(action) => {
                // The editor draws its own keystrokes, and nothing else changes until a worker
                // answers.
                let is_silent = matches!(action, Action::Typed(_)) && self.is_busy();
                self.act(action);
                return !(is_silent && self.is_busy());
            }
            Message::Replay(message) => self.replay.update(message, &self.session, browser),
            Message::Show(screen) => self.show(screen),
            Message::Tab(tab) => (self.tab, self.session.reveal) = (tab, None),
            Message::PickExample(example) => self.pick_example(example),
            Message::PickDraft(id) => self.pick_draft(id),
            Message::OpenFile(file) => self.open_file(file),
            Message::Pasted(text) => self.open_bytes("", Some(text.as_bytes())),
            Message::FileRead(file, bytes) => self.open_bytes(&file.name, bytes.as_deref()),
            Message::FragmentChanged => drop(self.open_fragment()),
            Message::Share => {
                self.save_if_due();
                browser.copy(Copied::Link, browser.set_fragment(&self.link().fragment()));
            }
            Message::Download => browser.download(
                &self.file_name(),
                "application/yaml",
                &self.session.query.text,
            ),
            Message::CopyManifest => self.copy_manifest(),
            Message::Copied(what, refused) => self.tell_of_copy(what, refused),
            Message::PinBaseline(is_on) => {
                self.session.query.baseline = is_on.then(|| self.session.query.text.clone());
                self.refresh();
            }
            Message::ShowIndex(is_on) => {
                self.session.query.wants_index = is_on;
                self.refresh();
            }
            Message::Leaving => self.save_if_due(),
            Message::Paused => {
                self.save_if_due();
                self.evaluator.pause(&self.session, browser);
            }
            Message::Replied(worker, reply) => match worker {
                Worker::Views => self
                    .evaluator
                    .receive_view(reply, &mut self.session, browser),
                Worker::Bands => self
                    .evaluator
                    .receive_bands(reply, &mut self.session, browser),
                Worker::Replays => self.replay.receive_run(reply, browser),
                Worker::Sweeps => self.replay.receive_sweep(reply, browser),
                Worker::Requests => self.replay.receive_request(reply, browser),
            },
        }
        true
    }

    fn refresh(&mut self) {
        self.evaluator.refresh(&mut self.session, &*self.browser);
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Reveal(..) => self.tab = Tab::Yaml,
            Action::Dismiss => self.uncopied = None,
            _ => {}
        }
        let changed = self.session.act(action, self.browser.now());
        if changed == Changed::Text {
            self.is_save_due = true;
            // Before it is evaluated, so that the text is safe whatever that does. A large one
            // is evaluated after a pause, and saved then.
            if self.session.query.text.len() <= SAVED_AT_ONCE {
                self.save_if_due();
            }
        }
        if changed != Changed::OnlyTheLook {
            self.refresh();
        }
    }

    pub(crate) fn show(&mut self, screen: Screen) {
        self.screen = screen;
        self.session.query.is_replay = screen == Screen::Replay;
        if !screen.tabs().contains(&self.tab) {
            self.tab = Tab::Policy;
        }
        self.refresh();
        if screen == Screen::Replay {
            self.replay.run_if_never_run(&self.session, &*self.browser);
        }
    }

    fn copy_manifest(&mut self) {
        match &self.session.forms.policy {
            Some(form) if !self.session.is_stale => {
                self.browser.copy(Copied::Manifest, form.manifest.clone());
            }
            _ => {
                self.session.notice =
                    Some("Fix the errors first; the cluster would refuse this.".to_owned());
            }
        }
    }

    fn tell_of_copy(&mut self, what: Copied, refused: Option<String>) {
        let what = if what == Copied::Link {
            "link"
        } else {
            "manifest"
        };
        self.session.notice = Some(match refused {
            None => format!("Copied the {what}."),
            Some(_) => format!("The clipboard is blocked. Copy the {what} from here."),
        });
        self.uncopied = refused;
    }
}
