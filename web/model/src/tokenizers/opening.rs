//! A tokenizer's files, among those that the user opens.

use cpol_input::kind::Kind;
use cpol_input::shapes::scenario::CHAT_TEMPLATE;
use cpol_session::Action;
use cpol_session::edit::{Edit, Entry, Place};
use cpol_syntax::door::FileKind;
use cpol_syntax::words::quoted;

use super::Kit;
use crate::Model;
use crate::files::Arrival;
use crate::keeping::fingerprint;

/// In the order of a [`Kit`]'s files.
pub(crate) const PARTS: [FileKind; 3] = [
    FileKind::Tokenizer,
    FileKind::TokenizerConfig,
    FileKind::ChatTemplate,
];

/// Whether it is among what else a model's folder holds.
pub(crate) fn is_beside_a_tokenizer(name: &str) -> bool {
    let ends = [
        "config.json",
        "_map.json",
        "added_tokens.json",
        "vocab.json",
        "merges.txt",
        ".index.json",
        ".safetensors",
        ".model",
        "README.md",
        "LICENSE",
        ".gitattributes",
    ];
    !name.ends_with("tokenizer_config.json") && ends.iter().any(|end| name.ends_with(end))
}

/// As a folder's, since no hub has it. The same files get the same name for anyone, so a link that
/// names them works for whoever opens them too.
fn local_name(base: &str, found: &[Option<&Arrival>; 3]) -> String {
    let described = (found.iter().flatten())
        .map(|it| format!("{} {}", it.file.bytes, String::from_utf8_lossy(&it.bytes)));
    let all = described.fold(base.to_owned(), |all, next| all + &next);
    format!("./tokenizer-{:08x}", fingerprint(&all) as u32)
}

impl Model {
    pub(crate) fn take_tokenizer_files(&mut self, all: &[Arrival]) {
        let logs = all.iter().filter(|it| it.kind == FileKind::Log);
        self.tokenizers.logs.extend(logs.map(|it| it.file.id));
        // A map of special tokens looks like a configuration, and is smaller.
        let found = PARTS.map(|part| {
            let candidates = all.iter().filter(|it| it.kind == part);
            candidates.max_by_key(|it| (it.file.name.starts_with("tokenizer"), it.file.bytes))
        });
        let Some(first) = found.iter().flatten().next() else {
            return;
        };
        let are_alone = all.iter().all(|it| PARTS.contains(&it.kind));
        let in_use = (self.wanted_tokenizer()).and_then(|name| self.tokenizers.kit(name));
        let base = match (found, in_use) {
            ([Some(_), ..], _) => None,
            (
                [
                    None,
                    None,
                    Some(Arrival {
                        file, bytes, text, ..
                    }),
                ],
                _,
            ) if are_alone && self.shows_requests() && bytes.len() as u64 == file.bytes => {
                let place = Place::of(Kind::Scenario).field(&CHAT_TEMPLATE);
                self.act(Action::Edit(Edit::Set(place, Entry::Name(text.clone()))));
                let name = quoted(&file.name);
                return (self.session).say(format!("{name} is now the Scenario's `chatTemplate`."));
            }
            (_, Some(kit)) => Some(kit.clone()),
            (_, None) => {
                self.tokenizers.failure = Some(format!(
                    "{} is only a part of a tokenizer. Open it together with tokenizer.json.",
                    quoted(&first.file.name)
                ));
                return;
            }
        };
        let name = local_name(base.as_ref().map_or("", |kit| &kit.name), &found);
        let mut files = base.map(|kit| kit.files).unwrap_or_default();
        for (slot, found) in files.iter_mut().zip(found) {
            *slot = found.map(|it| it.file.clone()).or(slot.take());
        }
        let document = are_alone.then_some(self.session.document);
        self.try_tokenizer(Kit { name, files }, document);
    }
}
