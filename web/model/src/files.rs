//! Opening the user's files. They are told apart by content, and several count as one input.

use cpol_base::limits;
use cpol_session::edit::has_scenario;
use cpol_syntax::document::too_large;
use cpol_syntax::source::decode;
use cpol_syntax::words::quoted;
use cpol_traffic::is_trace;

use crate::drafts::Stored;
use crate::keeping::{Document, fingerprint};
use crate::{DraftId, File, Model, Origin, Traffic};

/// Enough to tell a trace, which only a worker reads whole.
const HEAD_BYTES: u64 = 64 << 10;

impl Model {
    pub(crate) fn open_files(&self, files: Vec<File>) {
        self.browser
            .read(files.into_iter().map(|file| (file, HEAD_BYTES)).collect());
    }

    /// Nothing is opened unless all of them can be.
    pub(crate) fn receive_files(&mut self, read: Vec<(File, Option<Vec<u8>>)>) {
        let (mut traces, mut texts) = (Vec::new(), Vec::new());
        for (file, bytes) in read {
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
        if !texts.is_empty() {
            let text = joined(texts.iter().map(|(_, bytes)| decode(bytes)));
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

fn joined(texts: impl Iterator<Item = String>) -> String {
    let join = |all: String, next: String| {
        let newline = if all.ends_with('\n') { "" } else { "\n" };
        format!(
            "{all}{newline}{}{next}",
            if next.starts_with("---") { "" } else { "---\n" }
        )
    };
    texts.reduce(join).unwrap_or_default()
}
