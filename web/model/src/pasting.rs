//! What a paste opens, and what it leaves to the place where it lands.

use cpol_syntax::door::{Declared, FileKind, declared, is_curl};

use crate::Model;
use crate::files::Incoming;
use crate::keeping::Document;
use crate::requests::{MOST_BODIES, bodies_in, is_traffic};

const WHAT: &str = "What was pasted";

#[derive(Clone, Copy)]
pub enum PasteTarget {
    Editor,
    Field,
}

/// A field keeps what could be its value, and the editor all but exports and pairs of requests.
pub fn opens_paste(text: &str, target: PasteTarget) -> bool {
    match (FileKind::of(text), target) {
        (
            FileKind::Export | FileKind::EngineScrape | FileKind::ClusterObjects,
            PasteTarget::Editor,
        ) => !declared(text).contains(&Declared::Policy),
        // One body may be meant as a segment, which shows only once it has landed.
        (FileKind::Requests | FileKind::Log, PasteTarget::Editor) => bodies_in(text)
            .is_ok_and(|bodies| text.lines().any(is_curl) || (is_json(text) && bodies.len() > 1)),
        (FileKind::Requests | FileKind::Log, PasteTarget::Field) => bodies_in(text).is_ok(),
        (
            FileKind::Export
            | FileKind::EngineScrape
            | FileKind::ClusterObjects
            | FileKind::Manifest
            | FileKind::ModelConfig,
            PasteTarget::Field,
        ) => true,
        _ => false,
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

fn is_all_requests(text: &str) -> bool {
    is_json(text)
        && matches!(FileKind::of(text), FileKind::Requests | FileKind::Log)
        && bodies_in(text).is_ok()
}

/// The requests that have just been put into the editor, unless they are there as a segment.
pub(crate) fn requests_among<'a>(old: &str, new: &'a str) -> Option<&'a str> {
    const SHORTEST: usize = r#"{"prompt":""}"#.len();
    if is_all_requests(new) {
        return Some(new);
    }
    let added = new
        .len()
        .checked_sub(old.len())
        .filter(|it| *it >= SHORTEST)?;
    let at = cpol_prompt::common_prefix(old.as_bytes(), new.as_bytes());
    let (before, piece) = (new.get(..at)?, new.get(at..at + added)?);
    let is_segment = before.contains("segments") && before.trim_end().ends_with(':');
    (new.ends_with(old.get(at..)?) && !is_segment && is_all_requests(piece)).then_some(piece)
}

impl Model {
    pub(crate) fn open_pasted(&mut self, text: String) {
        // A few lines of a log are pasted to be compared.
        let kind = match FileKind::of(&text) {
            FileKind::Log if !is_traffic(&text, MOST_BODIES) => FileKind::Requests,
            FileKind::Log | FileKind::Trace => {
                return self.open_files(vec![self.browser.file_of("pasted.jsonl", &text)]);
            }
            kind => kind,
        };
        let pasted = Incoming {
            name: "pasted".to_owned(),
            kind,
            text,
        };
        self.is_opening &= !self.open_texts(
            (&[pasted], false),
            |_| WHAT.to_owned(),
            |_| Document::default(),
        );
    }
}
