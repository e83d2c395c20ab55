//! A tokenizer's files, among those that the user opens.

use cpol_input::kind::Kind;
use cpol_input::shapes::scenario::CHAT_TEMPLATE;
use cpol_session::Action;
use cpol_session::edit::{Edit, Entry, Place};
use cpol_syntax::source::decode;
use cpol_syntax::words::quoted;

use super::Kit;
use super::recognise::{Part, is_log, is_of_a_model, part};
use crate::files::HEAD_BYTES;
use crate::keeping::fingerprint;
use crate::{File, Model};

/// A file with its first bytes, if it could be read.
type Read = (File, Option<Vec<u8>>);

/// As a folder's, since no hub has it. The same files get the same name for anyone, so a link that
/// names them works for whoever opens them too.
fn local_name(base: &str, found: &[Option<(File, Vec<u8>)>; 3]) -> String {
    let described = (found.iter().flatten())
        .map(|(file, head)| format!("{} {}", file.bytes, String::from_utf8_lossy(head)));
    let all = described.fold(base.to_owned(), |all, next| all + &next);
    format!("./tokenizer-{:08x}", fingerprint(&all) as u32)
}

impl Model {
    /// Returns the other files.
    pub(crate) fn take_tokenizer_files(&mut self, read: Vec<Read>) -> Vec<Read> {
        let (mut parts, mut others) = (Vec::new(), Vec::new());
        for (file, head) in read {
            let start = head
                .as_ref()
                .map(|it| &it[..it.len().min(HEAD_BYTES as usize)]);
            self.tokenizers
                .logs
                .extend(start.is_some_and(is_log).then_some(file.id));
            match (start.and_then(|start| part(&file.name, start)), head) {
                (Some(part), Some(head)) => parts.push((part, file, head)),
                (_, head) => others.push((file, head)),
            }
        }
        let found = [Part::Tokenizer, Part::Config, Part::Template].map(|wanted| {
            let candidates = parts.iter().filter(|((part, _), ..)| *part == wanted);
            let surest = candidates.max_by_key(|((_, signs), ..)| signs);
            surest.map(|(_, file, head)| (file.clone(), head.clone()))
        });
        if found[0].is_some() {
            others.retain(|(file, _)| !is_of_a_model(&file.name));
        }
        let in_use = (self.wanted_tokenizer()).and_then(|name| self.tokenizers.kit(name));
        let base = match (&found, in_use) {
            ([None, None, None], _) => return others,
            ([Some(_), ..], _) => None,
            ([None, None, Some((file, text))], _)
                if others.is_empty()
                    && self.shows_requests()
                    && text.len() as u64 == file.bytes =>
            {
                let place = Place::of(Kind::Scenario).field(&CHAT_TEMPLATE);
                self.act(Action::Edit(Edit::Set(place, Entry::Name(decode(text)))));
                let name = quoted(&file.name);
                (self.session).say(format!("{name} is now the Scenario's `chatTemplate`."));
                return others;
            }
            (_, Some(kit)) => Some(kit.clone()),
            (_, None) => {
                self.tokenizers.failure = Some(format!(
                    "{} is only a part of a tokenizer. Open it together with tokenizer.json.",
                    quoted(&parts[0].1.name)
                ));
                return others;
            }
        };
        let name = local_name(base.as_ref().map_or("", |kit| &kit.name), &found);
        let mut files = base.map(|kit| kit.files).unwrap_or_default();
        for (slot, found) in files.iter_mut().zip(found) {
            *slot = found.map(|(file, _)| file).or(slot.take());
        }
        let document = others.is_empty().then_some(self.session.document);
        self.try_tokenizer(Kit { name, files }, document);
        others
    }
}
