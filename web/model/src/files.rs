//! Opening the user's files. They are told apart by content, and several count as one input.

use cpol_base::limits;
use cpol_session::edit::has_scenario;
use cpol_syntax::document::too_large;
use cpol_syntax::source::decode;
use cpol_syntax::words::quoted;
use cpol_traffic::is_trace;

use crate::cluster::Export;
use crate::drafts::Stored;
use crate::keeping::{Document, fingerprint};
use crate::requests::bodies_in;
use crate::{DraftId, File, Model, Origin, Traffic};

/// Enough to tell a trace, which only a worker reads whole.
pub(crate) const HEAD_BYTES: u64 = 64 << 10;

impl Model {
    pub(crate) fn open_files(&mut self, files: Vec<File>) {
        self.tokenizers.failure = None;
        self.browser
            .read(files.into_iter().map(|file| (file, HEAD_BYTES)).collect());
    }

    /// Nothing is opened unless all of them can be.
    pub(crate) fn receive_files(&mut self, read: Vec<(File, Option<Vec<u8>>)>) {
        let (mut traces, mut texts) = (Vec::new(), Vec::new());
        for (file, bytes) in self.take_tokenizer_files(read) {
            let Some(bytes) = bytes else {
                return self.session.say(format!(
                    "{} could not be read. Check that it is a file, and try again.",
                    quoted(&file.name)
                ));
            };
            if is_trace(&bytes[..bytes.len().min(HEAD_BYTES as usize)]) {
                traces.push(file);
            } else {
                texts.push((file, bytes));
            }
        }
        let names = texts
            .iter()
            .map(|(file, _)| &*file.name)
            .collect::<Vec<_>>()
            .join(" + ");
        if texts.iter().map(|(file, _)| file.bytes).sum::<u64>() > limits::FILE_BYTES as u64 {
            return self.refuse_as_too_large(&quoted(&names));
        }
        if traces.len() > 1 {
            return self
                .session
                .say("Nothing was opened: a replay takes one trace. Join them into one file.");
        }
        if texts
            .iter()
            .any(|(file, bytes)| bytes.len() as u64 == HEAD_BYTES && file.bytes > HEAD_BYTES)
        {
            let wholes = texts
                .into_iter()
                .map(|(file, _)| (file, limits::FILE_BYTES as u64));
            return self.browser.read(
                wholes
                    .chain(traces.into_iter().map(|file| (file, HEAD_BYTES)))
                    .collect(),
            );
        }
        let decoded = texts.iter().map(|(file, bytes)| Export {
            name: file.name.clone(),
            text: decode(bytes),
        });
        let decoded: Vec<Export> = decoded.collect();
        let searched: Vec<_> = decoded.iter().map(|it| bodies_in(&it.text)).collect();
        if searched.iter().flatten().all(Vec::is_empty) && self.take_exports(&decoded) {
            if let Some(trace) = traces.pop() {
                self.use_traffic(Traffic::File(trace));
            }
            return;
        }
        let (mut bodies, mut others) = (Vec::new(), Vec::new());
        for (Export { name, text }, found) in decoded.into_iter().zip(searched) {
            match found {
                Ok(found) if found.is_empty() => others.push(text),
                Ok(found) => bodies.extend(found),
                Err(fault) => {
                    let name = quoted(&name);
                    return self.session.say(format!("{name} was not opened: {fault}."));
                }
            }
        }
        let text = joined(others.into_iter());
        if !bodies.is_empty() {
            self.open_bodies(&quoted(&names), bodies, &text);
        } else if !texts.is_empty() {
            let document = Document {
                origin: Origin::Draft(DraftId::opened()),
                fingerprint: Some(fingerprint(&text)),
                is_nudge: false,
                file_name: Some(names.clone()),
            };
            if !self.open_text(&quoted(&names), &text, document) {
                return;
            }
            self.keep_opened_file(names);
        }
        if let Some(trace) = traces.pop() {
            self.use_traffic(Traffic::File(trace));
        }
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
        self.keep();
        self.follow_in_address();
        true
    }

    /// So that the next visit starts with it.
    fn keep_opened_file(&mut self, title: String) {
        let stored = Stored {
            saved_at: self.browser.now(),
            title,
            text: self.session.query.text.clone(),
            name: None,
            viewpoint: self.session.viewpoint_to_keep(),
            is_nudge: false,
        };
        self.drafts.put(DraftId::opened(), stored, &*self.browser);
        self.list_drafts();
    }
}

pub(crate) fn joined(texts: impl Iterator<Item = String>) -> String {
    let join = |all: String, next: String| {
        let newline = if all.ends_with('\n') { "" } else { "\n" };
        format!(
            "{all}{newline}{}{next}",
            if next.starts_with("---") { "" } else { "---\n" }
        )
    };
    texts.reduce(join).unwrap_or_default()
}
