//! A browser with no screen. Its workers answer only when they are told to.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use cpol_core::report::Field;
use cpol_model::job::{Scope, Worker, WorkerState};
use cpol_model::{Area, Browser, Copied, Example, File, FileId, Message, Model};
use cpol_prompt::{Fault, Tokenizer};
use cpol_session::Action;
use cpol_session::edit::Edit;
use cpol_syntax::bytes::{decoded, unpacked};

type Storage = RefCell<BTreeMap<String, String>>;

/// What its tabs share.
#[derive(Default)]
pub(super) struct Profile {
    pub storage: Storage,
    pub is_full: Cell<bool>,
    pub store: super::tokenizers::TokenizerStore,
    clock: Cell<u32>,
}

#[derive(Default)]
pub(super) struct Window {
    profile: Rc<Profile>,
    pub storage: Storage,
    fragment: RefCell<String>,
    files: RefCell<Vec<Vec<u8>>>,
    pub jobs: RefCell<Vec<(Worker, String)>>,
    inbox: RefCell<VecDeque<Message>>,
    /// The last thing copied or downloaded.
    pub given: RefCell<Option<String>>,
}

impl Window {
    fn area(&self, area: Area) -> &Storage {
        if area == Area::Tab {
            &self.storage
        } else {
            &self.profile.storage
        }
    }

    fn add_file(&self, name: &str, bytes: &[u8]) -> File {
        let mut known = self.files.borrow_mut();
        known.push(bytes.to_vec());
        File {
            id: FileId(known.len() - 1),
            name: name.to_owned(),
            bytes: bytes.len() as u64,
        }
    }

    fn answer(&self, message: Message) {
        self.inbox.borrow_mut().push_back(message);
    }
}

impl Browser for Window {
    fn now(&self) -> f64 {
        self.profile.clock.update(|time| time + 1);
        2e12 + 100.0 * f64::from(self.profile.clock.get())
    }

    fn random(&self) -> u32 {
        4
    }

    fn cores(&self) -> usize {
        3
    }

    fn stored_keys(&self, area: Area) -> Vec<String> {
        self.area(area).borrow().keys().cloned().collect()
    }

    fn stored(&self, area: Area, key: &str) -> Option<String> {
        self.area(area).borrow().get(key).cloned()
    }

    fn store(&self, area: Area, key: &str, value: &str) -> bool {
        let fits = area == Area::Tab || !self.profile.is_full.get();
        if fits {
            self.area(area)
                .borrow_mut()
                .insert(key.to_owned(), value.to_owned());
        }
        fits
    }

    fn unstore(&self, area: Area, key: &str) {
        self.area(area).borrow_mut().remove(key);
    }

    fn fragment(&self) -> String {
        self.fragment.borrow().clone()
    }

    fn set_fragment(&self, fragment: &str) -> String {
        self.fragment.replace(fragment.to_owned());
        self.fragment()
    }

    fn wait_for_pause(&self, _: u32) {}

    fn post(&self, worker: Worker, job: &str, _: Vec<FileId>) {
        self.jobs.borrow_mut().push((worker, job.to_owned()));
    }

    fn stop(&self, worker: Worker) {
        self.jobs
            .borrow_mut()
            .retain(|(theirs, _)| *theirs != worker);
    }

    fn file_of(&self, name: &str, text: &str) -> File {
        self.add_file(name, text.as_bytes())
    }

    fn read(&self, files: Vec<(File, u64)>) {
        let head = |(file, most): (File, u64)| {
            let bytes: Vec<u8> = self.files.borrow()[file.id.0]
                .iter()
                .copied()
                .take(most as usize)
                .collect();
            let text = decoded(&unpacked(&bytes, most >= file.bytes));
            (file, Some(cpol_model::Contents { bytes, text }))
        };
        self.answer(Message::FilesRead(files.into_iter().map(head).collect()));
    }

    fn copy(&self, what: Copied, text: String) {
        self.given.replace(Some(text));
        self.answer(Message::Copied(what, None));
    }

    fn run_errand(&self, errand: cpol_model::tokenizers::Errand) {
        let answer = self.profile.store.run(errand, &mut self.files.borrow_mut());
        self.inbox
            .borrow_mut()
            .extend(answer.map(Message::Tokenizer));
    }

    fn download(&self, _: &str, _: &str, content: &str) {
        self.given.replace(Some(content.to_owned()));
    }
}

struct WorkerScope<'a>(Worker, &'a Window);

impl Scope for WorkerScope<'_> {
    fn read(&self, file: &File, push: &mut dyn FnMut(&[u8], bool) -> bool) -> Option<()> {
        push(self.1.files.borrow().get(file.id.0)?, false);
        Some(())
    }

    fn tokenizer(&self, kit: &cpol_model::tokenizers::Kit) -> Result<Tokenizer, Fault> {
        super::tokenizers::load(kit, &self.1.files.borrow())
    }

    fn with_template(&self, tokenizer: &Tokenizer, text: &str) -> Result<Tokenizer, Fault> {
        cpol_tokenizer::with_template(tokenizer, text)
    }

    fn post(&self, reply: &str) {
        self.1
            .answer(Message::Replied(self.0, Ok(reply.to_owned())));
    }
}

pub(super) struct Tab {
    pub window: Rc<Window>,
    pub model: Model,
}

impl Tab {
    pub(super) fn new() -> Self {
        Self::at(&Rc::default(), "")
    }

    pub(super) fn at(profile: &Rc<Profile>, fragment: &str) -> Self {
        let window = Rc::new(Window {
            profile: profile.clone(),
            ..Window::default()
        });
        window.set_fragment(fragment.trim_start_matches('#'));
        Self {
            model: Model::new(window.clone()),
            window,
        }
    }

    pub(super) fn send(&mut self, message: Message) -> &mut Self {
        self.model.update(message);
        self.deliver()
    }

    fn deliver(&mut self) -> &mut Self {
        let next = self.window.inbox.borrow_mut().pop_front();
        match next {
            Some(message) => self.send(message),
            None => self,
        }
    }

    pub(super) fn act(&mut self, action: Action) -> &mut Self {
        self.send(Message::Act(action))
    }

    pub(super) fn add(&mut self, words: &str) -> &mut Self {
        self.act(Action::Typed(format!("{}{words}\n", self.text())))
    }

    pub(super) fn turn(&mut self, field: Field, value: &str) -> &mut Self {
        let policy = self
            .model
            .session
            .forms
            .policy
            .as_ref()
            .unwrap()
            .policy
            .clone();
        self.act(Action::Edit(Edit::Policy(policy, field, value.to_owned())))
    }

    pub(super) fn pick(&mut self, example: &str) -> &mut Self {
        self.send(Message::PickExample(Example::named(example).unwrap()))
    }

    pub(super) fn open(&mut self, files: &[(&str, &[u8])]) -> &mut Self {
        let add = |(name, bytes): &(&str, &[u8])| self.window.add_file(name, bytes);
        self.send(Message::OpenFiles(files.iter().map(add).collect()))
    }

    pub(super) fn reload(&mut self) -> &mut Self {
        self.send(Message::Leaving).window.jobs.take();
        self.model = Model::new(self.window.clone());
        self
    }

    pub(super) fn serve(&mut self, (worker, job): &(Worker, String)) -> &mut Self {
        WorkerState::default()
            .serve(*worker, job, &WorkerScope(*worker, &self.window))
            .unwrap();
        self.deliver()
    }

    /// Lets every worker finish.
    pub(super) fn wait(&mut self) -> &mut Self {
        let job = self.send(Message::Paused).window.jobs.borrow_mut().pop();
        match job {
            Some(job) => self.serve(&job).wait(),
            None => self,
        }
    }

    pub(super) fn text(&self) -> String {
        self.model.session.query.text.clone()
    }

    pub(super) fn notice(&self) -> &str {
        &self.model.session.notice.as_ref().unwrap().0
    }

    pub(super) fn draft_names(&mut self) -> Vec<String> {
        self.send(Message::Paused)
            .model
            .draft_list
            .iter()
            .map(|draft| draft.name.clone())
            .collect()
    }
}
