//! What a paste opens, and what it leaves to the place where it lands.

use cpol_syntax::door::{Declared, FileKind, declared};

use crate::Model;
use crate::files::Incoming;
use crate::keeping::Document;
use crate::requests::bodies_in;

const WHAT: &str = "What was pasted";

#[derive(Clone, Copy)]
pub enum PasteTarget {
    Editor,
    Field,
}

/// A field keeps what could be its value, and the editor all but exports and pairs of requests.
pub fn opens_paste(text: &str, target: PasteTarget) -> bool {
    match (FileKind::of(text), target) {
        (FileKind::Export | FileKind::ClusterObjects, PasteTarget::Editor) => {
            !declared(text).contains(&Declared::Policy)
        }
        // One body may be meant as a segment.
        (FileKind::Requests | FileKind::Log, PasteTarget::Editor) => {
            (is_json(text) || text.trim_start().starts_with("curl "))
                && bodies_in(text).is_ok_and(|bodies| bodies.len() > 1)
        }
        (FileKind::Requests | FileKind::Log, PasteTarget::Field) => bodies_in(text).is_ok(),
        (FileKind::Export | FileKind::ClusterObjects | FileKind::Manifest, PasteTarget::Field) => {
            true
        }
        _ => false,
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// Whether the editor's whole text is bodies, and so no YAML to keep.
pub(crate) fn is_all_requests(text: &str) -> bool {
    is_json(text)
        && matches!(FileKind::of(text), FileKind::Requests | FileKind::Log)
        && bodies_in(text).is_ok()
}

impl Model {
    pub(crate) fn open_pasted(&mut self, text: String) {
        // Only a file can be replayed, so a log's lines open as its requests.
        let kind = match FileKind::of(&text) {
            FileKind::Log => FileKind::Requests,
            kind => kind,
        };
        let pasted = Incoming {
            name: "pasted".to_owned(),
            kind,
            text,
        };
        self.open_texts(&[pasted], |_| WHAT.to_owned(), |_| Document::default());
    }
}
