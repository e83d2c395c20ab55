//! Opening the user's files. The door says what each is, and several count as one input.

use cpol_base::limits;
use cpol_session::edit::has_scenario;
use cpol_syntax::document::{joined, too_large};
use cpol_syntax::door::{FileKind, HEAD_BYTES};
use cpol_syntax::words::quoted;

use crate::keeping::{Document, fingerprint};
use crate::requests::{bodies_in, is_traffic};
use crate::tokenizers::{PARTS, among_a_models_files};
use crate::{Contents, File, Model, Traffic};

/// A larger file is no draft until it is edited: it is safe on disk, and would crowd storage.
const KEPT_BYTES: usize = 256 << 10;

/// A file with as much of it as was read.
pub(crate) struct Arrival {
    pub file: File,
    pub kind: FileKind,
    pub bytes: Vec<u8>,
    pub text: String,
}

impl Arrival {
    fn is_traffic(&self) -> bool {
        matches!(self.kind, FileKind::Trace | FileKind::Log | FileKind::Zstd)
    }

    /// The others are read whole only by a worker.
    fn is_text(&self) -> bool {
        !self.is_traffic() && !PARTS.contains(&self.kind)
    }
}

/// A log that was just rotated has few lines, or none and a name like the older files'.
fn among_a_logs_files(all: &mut [Arrival]) {
    let stem = |it: &Arrival| it.file.name.split('.').next().map(str::to_owned);
    let stems: Vec<_> = all.iter().filter(|it| it.is_traffic()).map(stem).collect();
    for it in all.iter_mut().filter(|_| !stems.is_empty()) {
        let has_few = it.kind == FileKind::Requests && is_traffic(&it.text, 0);
        if has_few || (it.file.bytes == 0 && stems.contains(&stem(it))) {
            it.kind = FileKind::Log;
        }
    }
}

/// A file's whole text, or a paste.
pub(crate) struct Incoming {
    pub name: String,
    pub kind: FileKind,
    pub text: String,
}

fn refusal(what: &str, kind: FileKind) -> String {
    let (is, help) = kind.words();
    format!("{what} was not opened: it is {is}. {help}")
}

impl Model {
    pub(crate) fn open_files(&mut self, files: Vec<File>) {
        self.tokenizers.failure = None;
        self.browser.read(
            files
                .into_iter()
                .map(|file| (file, HEAD_BYTES as u64))
                .collect(),
        );
    }

    /// Nothing is opened unless all of them can be.
    pub(crate) fn receive_files(&mut self, read: Vec<(File, Option<Contents>)>) {
        let mut all = Vec::new();
        for (file, contents) in read {
            let Some(Contents { bytes, text }) = contents else {
                return self.session.say(format!(
                    "{} could not be read. Check that it is a file, and try again.",
                    quoted(&file.name)
                ));
            };
            let fits = file.bytes <= limits::FILE_BYTES as u64;
            let kind = match FileKind::of(&text) {
                FileKind::Log if fits && !is_traffic(&text, 1) => FileKind::Requests,
                kind => kind,
            };
            all.push(Arrival {
                file,
                kind,
                bytes,
                text,
            });
        }
        among_a_models_files(&mut all);
        among_a_logs_files(&mut all);
        let texts = || all.iter().filter(|it| it.is_text());
        let names = texts()
            .map(|it| &*it.file.name)
            .collect::<Vec<_>>()
            .join(" + ");
        if texts().map(|it| it.file.bytes).sum::<u64>() > limits::FILE_BYTES as u64 {
            return match texts().find(|it| matches!(it.kind, FileKind::Archive | FileKind::Binary))
            {
                Some(it) => self.session.say(refusal(&quoted(&it.file.name), it.kind)),
                None => self.refuse_as_too_large(&quoted(&names)),
            };
        }
        if texts().any(|it| it.bytes.len() == HEAD_BYTES && it.file.bytes > HEAD_BYTES as u64) {
            let most = |it: &Arrival| {
                if it.is_text() {
                    limits::FILE_BYTES
                } else {
                    HEAD_BYTES
                }
            };
            return self.browser.read(
                all.iter()
                    .map(|it| (it.file.clone(), most(it) as u64))
                    .collect(),
            );
        }
        self.open_arrivals(&all, &names);
    }

    fn open_arrivals(&mut self, all: &[Arrival], names: &str) {
        let text = |it: &Arrival| Incoming {
            name: it.file.name.clone(),
            kind: it.kind,
            text: it.text.clone(),
        };
        let texts: Vec<Incoming> = all.iter().filter(|it| it.is_text()).map(text).collect();
        let document = |text: &str| Document {
            fingerprint: (text.len() > KEPT_BYTES).then(|| fingerprint(text)),
            file_name: Some(names.to_owned()),
            ..Document::default()
        };
        let has_traffic = all.iter().any(Arrival::is_traffic);
        if !texts.is_empty() && !self.open_texts((&texts, has_traffic), quoted, document) {
            return;
        }
        self.is_opening = false;
        self.take_tokenizer_files(all);
        let files = all
            .iter()
            .filter(|it| it.is_traffic())
            .map(|it| it.file.clone());
        if let Some(traffic) = Traffic::of(files.collect()) {
            self.use_traffic(traffic);
        }
    }

    /// Says whether it did. `call` gives a name its words, and `document` is for manifests.
    pub(crate) fn open_texts(
        &mut self,
        (texts, is_beside_traffic): (&[Incoming], bool),
        call: impl Fn(&str) -> String,
        document: impl Fn(&str) -> Document,
    ) -> bool {
        use FileKind::{
            ClusterObjects, Empty, EngineScrape, Export, Manifest, Message, ModelConfig,
            OtherObjects, Requests,
        };
        let has = |kinds: &[FileKind]| texts.iter().any(|it| kinds.contains(&it.kind));
        let is_fleet = self.are_for_the_fleet(texts, is_beside_traffic);
        let are_exports =
            has(&[Export, EngineScrape, ClusterObjects]) && !has(&[Requests]) && !is_fleet;
        let belongs = |it: &&Incoming| match it.kind {
            Manifest | Requests => true,
            Export | Message => are_exports,
            EngineScrape | ClusterObjects => are_exports || is_fleet,
            ModelConfig => is_fleet,
            OtherObjects | Empty => are_exports || is_fleet || has(&[Manifest]),
            _ => false,
        };
        if let Some(stranger) = texts.iter().find(|it| !belongs(it)) {
            self.session
                .say(refusal(&call(&stranger.name), stranger.kind));
            return false;
        }
        let what = call(
            &texts
                .iter()
                .map(|it| &*it.name)
                .collect::<Vec<_>>()
                .join(" + "),
        );
        if is_fleet {
            return self.open_fleet(texts, &what, document);
        }
        if are_exports || (!has(&[Requests]) && self.are_for_the_findings(texts)) {
            return self.take_exports(texts);
        }
        let mut bodies = Vec::new();
        for Incoming { name, text, .. } in texts.iter().filter(|it| it.kind == Requests) {
            match bodies_in(text) {
                Ok(found) => bodies.extend(found),
                Err(fault) => {
                    self.session
                        .say(format!("{} was not opened: {fault}.", call(name)));
                    return false;
                }
            }
        }
        let manifests = texts.iter().filter(|it| it.kind != Requests);
        let text = joined(manifests.map(|it| it.text.clone()));
        if !bodies.is_empty() {
            return self.open_bodies(&what, bodies, &text);
        }
        self.open_text(&what, &text, document(&text))
    }

    fn refuse_as_too_large(&mut self, what: &str) {
        self.session
            .say(format!("{what} was not opened: {}.", too_large().message));
    }

    /// Says whether it did.
    pub(crate) fn open_text(&mut self, what: &str, text: &str, document: Document) -> bool {
        if text.len() > limits::TEXT_BYTES {
            self.refuse_as_too_large(what);
            return false;
        }
        let mut viewpoint = self.carried_over();
        viewpoint.is_replay = viewpoint.is_replay && !has_scenario(text);
        self.open(text, viewpoint, document);
        self.keep_once();
        self.follow_in_address();
        true
    }
}
