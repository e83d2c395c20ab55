//! A tokenizer's files, among those that the user opens.

use cpol_base::model_files::{self, Each};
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

/// A [`Kit`]'s first files, which are told by their content. The others are told by their names.
pub(crate) const PARTS: [FileKind; 3] = [
    FileKind::Tokenizer,
    FileKind::TokenizerConfig,
    FileKind::ChatTemplate,
];

fn further_place(file: &Arrival) -> Option<usize> {
    model_files::place(&file.file.name).filter(|place| *place >= PARTS.len())
}

/// Whether it is a model's vocabulary, even one that cpol cannot read.
fn is_vocabulary(it: &Arrival) -> bool {
    it.kind == FileKind::Tokenizer || ["tekken.json", "tiktoken.model"].contains(&&*it.file.name)
}

/// If they are a model's folder, what decides no token goes, and the rest is the tokenizer's.
pub(crate) fn among_a_models_files(all: &mut Vec<Arrival>) {
    let ends = [
        "_config.json",
        "added_tokens.json",
        "vocab.json",
        "merges.txt",
        ".index.json",
        ".safetensors",
        ".model",
        ".py",
        "README.md",
        "LICENSE",
        ".gitattributes",
    ];
    if !all.iter().any(is_vocabulary) {
        return;
    }
    all.retain_mut(|it| {
        let name = &it.file.name;
        if further_place(it).is_some() || (is_vocabulary(it) && it.kind != FileKind::Tokenizer) {
            it.kind = FileKind::TokenizerConfig;
            return true;
        }
        let is_idle = ends.iter().any(|end| name.ends_with(end)) || name.contains(".model.v");
        name.ends_with(model_files::CONFIG) || !is_idle
    });
}

/// As a folder's, since no hub has it. The same files get the same name for anyone, so a link that
/// names them works for whoever opens them too.
fn local_name(base: &str, found: &Each<&Arrival>) -> String {
    let described = (found.iter().flatten())
        .map(|it| format!("{} {}", it.file.bytes, String::from_utf8_lossy(&it.bytes)));
    let all = described.fold(base.to_owned(), |all, next| all + &next);
    format!("./tokenizer-{:08x}", fingerprint(&all) as u32)
}

impl Model {
    pub(crate) fn take_tokenizer_files(&mut self, all: &[Arrival]) {
        let logs = all.iter().filter(|it| it.kind == FileKind::Log);
        self.tokenizers.logs.extend(logs.map(|it| it.file.id));
        let found: Each<&Arrival> = std::array::from_fn(|place| {
            let candidates = all.iter().filter(|it| match further_place(it) {
                Some(further) => further == place && PARTS.contains(&it.kind),
                None => PARTS.get(place) == Some(&it.kind) && (place == 0 || !is_vocabulary(it)),
            });
            candidates.max_by_key(|it| (it.file.name.starts_with("tokenizer"), it.file.bytes))
        });
        let Some(first) = found.iter().flatten().next() else {
            return;
        };
        let are_alone = all.iter().all(|it| PARTS.contains(&it.kind));
        let in_use = (self.wanted_tokenizer()).and_then(|name| self.tokenizers.kit(name));
        let base = match (found, in_use) {
            _ if all.iter().any(is_vocabulary) => None,
            (
                [
                    None,
                    None,
                    Some(Arrival {
                        file, bytes, text, ..
                    }),
                    ..,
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
