//! The full playground.

mod browser;
mod compare;
mod drafts;
mod evaluator;
mod examples;
mod header;
mod index;
mod listeners;
mod opening;
mod panels;
mod reference;
mod remote;
mod replay;
mod results;

use gloo::events::EventListener;
use yew::prelude::*;

use crate::host::Host;
use crate::session::{Action, Changed, Session};
use crate::widgets::notice;
use evaluator::Evaluator;
use opening::Origin;
use replay::Replay;

const SAVED_AT_ONCE: usize = 32 << 10;

#[derive(Properties, PartialEq)]
pub struct PageProps {
    pub host: Host,
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Lookup,
    Replay,
    Reference,
}

#[derive(Clone)]
pub enum Message {
    Act(Action),
    Evaluated(evaluator::Event),
    /// The page is being closed or hidden.
    Leaving,
    Replay(replay::Message),
    Show(View),
    Tab(&'static str),
    /// An example's name, or `draft:` and an id.
    Pick(String),
    FragmentChanged,
    OpenFile(web_sys::File),
    FileRead(String, Option<Vec<u8>>),
    Share,
    Download,
    CopyManifest,
    /// What was to be copied, its text, and whether the clipboard took it.
    Copied(&'static str, String, bool),
    PinBaseline(bool),
    ShowIndex(bool),
    SwitchTheme,
}

pub struct Page {
    session: Session,
    evaluator: Evaluator,
    replay: Replay,
    view: View,
    tab: &'static str,
    origin: Origin,
    drafts: Vec<drafts::Draft>,
    is_save_due: bool,
    is_unsaved: bool,
    /// Text that the clipboard refused, shown for copying by hand.
    uncopied: Option<String>,
    _listeners: Vec<EventListener>,
}

impl Page {
    fn refresh(&mut self) {
        self.evaluator.refresh(&mut self.session);
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Reveal(..) => self.tab = "YAML",
            Action::Dismiss => self.uncopied = None,
            _ => {}
        }
        let changed = self.session.act(action);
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

    fn show(&mut self, view: View) {
        self.view = view;
        self.session.query.is_replay = view == View::Replay;
        if !panels::tab_names(view).contains(&self.tab) {
            self.tab = "Policy";
        }
        self.refresh();
        if view == View::Replay {
            self.replay.run_if_never_run(&self.session);
        }
    }

    fn copy(context: &Context<Self>, what: &'static str, text: String) {
        context.link().send_future(async move {
            let has_worked = browser::copy(&text).await;
            Message::Copied(what, text, has_worked)
        });
    }
}

impl Component for Page {
    type Message = Message;
    type Properties = PageProps;

    fn create(context: &Context<Self>) -> Self {
        let (host, link) = (&context.props().host, context.link());
        browser::restore_theme();
        let mut page = Self {
            session: Session::default(),
            evaluator: Evaluator::new(host, link.callback(Message::Evaluated)),
            replay: Replay::new(host, link.callback(Message::Replay)),
            view: View::Lookup,
            tab: "Policy",
            origin: Origin::Elsewhere,
            drafts: drafts::list(),
            is_save_due: false,
            is_unsaved: false,
            uncopied: None,
            _listeners: listeners::listen(&link.callback(|message| message)),
        };
        page.open_first();
        page
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Act(action) => {
                // The editor draws its own keystrokes, and nothing else changes until a worker answers.
                let is_silent = matches!(action, Action::Typed(_)) && self.evaluator.is_busy();
                self.act(action);
                return !(is_silent && self.evaluator.is_busy());
            }
            Message::Evaluated(event) => {
                self.save_if_due();
                self.evaluator.receive(event, &mut self.session);
            }
            Message::Leaving => self.save_if_due(),
            Message::Replay(message) => self.replay.update(message, &self.session),
            Message::Show(view) => self.show(view),
            Message::Tab(tab) => (self.tab, self.session.reveal) = (tab, None),
            Message::Pick(choice) => self.open_choice(&choice),
            Message::FragmentChanged => drop(self.open_fragment()),
            Message::OpenFile(file) => self.open_file(file, context),
            Message::FileRead(name, bytes) => self.open_bytes(&name, bytes),
            Message::Share => {
                self.save_if_due();
                Self::copy(context, "link", browser::set_fragment(&self.link().fragment()));
            }
            Message::Download => {
                browser::download(&self.file_name(), "application/yaml", &self.session.query.text)
            }
            Message::CopyManifest if self.session.is_stale => {
                self.session.notice = Some("Fix the errors first; the cluster would refuse this.".to_owned())
            }
            Message::CopyManifest => Self::copy(
                context,
                "manifest",
                self.session.forms.policy.iter().map(|form| &*form.manifest).collect(),
            ),
            Message::Copied(what, text, has_worked) => {
                let words = if has_worked {
                    format!("Copied the {what}.")
                } else {
                    format!("The clipboard is blocked. Copy the {what} from here.")
                };
                (self.session.notice, self.uncopied) = (Some(words), (!has_worked).then_some(text));
            }
            Message::PinBaseline(is_on) => {
                self.session.query.baseline = is_on.then(|| self.session.query.text.clone());
                self.refresh();
            }
            Message::ShowIndex(is_on) => {
                self.session.query.wants_index = is_on;
                self.refresh();
            }
            Message::SwitchTheme => browser::switch_theme(),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (to, act) = (context.link().callback(|message| message), context.link().callback(Message::Act));
        let results = match self.view {
            View::Lookup => results::results(&self.session, &to, &act),
            View::Replay => self.replay.view(&self.session, &to, &act),
            View::Reference => reference::reference(),
        };
        html! {
            <>
                {header::header(self, &to, &act)}
                <main class={classes!((self.view == View::Reference).then_some("single"))}>
                    <div class="toast">
                        {notice(&self.session, &act)}
                        if let Some(text) = self.uncopied.clone().filter(|_| self.session.notice.is_some()) {
                            <textarea readonly=true rows="4" aria-label="Text to copy" value={text} />
                        }
                    </div>
                    if self.view != View::Reference {
                        <section class="inputs" aria-label="Input">{panels::panels(self, &context.props().host, &to, &act)}</section>
                    }
                    // The key gives each view its own scroll position.
                    <section key={self.view as u8} class="results" aria-label="Result" tabindex="0"
                        aria-busy={self.evaluator.is_busy().to_string()}>{results}</section>
                </main>
                {header::footer(self.is_unsaved)}
            </>
        }
    }
}
