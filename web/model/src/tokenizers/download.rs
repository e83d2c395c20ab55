//! A model's tokenizer, from the hub.

use cpol_base::model_files::{ALL as FILES, Each};
use cpol_syntax::words::quoted;

use super::{Arriving, Errand, Kit};
use crate::{File, Model};

pub const HOST: &str = "huggingface.co";

/// The `name` or `owner/name` of a model, which may be given as the address of one of its pages.
/// `@` and a revision may follow.
pub fn model_name(typed: &str) -> Option<String> {
    let (typed, revision) = typed
        .trim()
        .split_once('@')
        .map_or((typed, None), |(name, revision)| (name, Some(revision)));
    let typed = typed.trim().trim_end_matches('/');
    let parts: Vec<_> = match typed.trim_start_matches("https://").split_once('/') {
        Some((HOST | "hf.co", path)) => path.split(['/', '?', '#']).take(2).collect(),
        _ => typed.splitn(2, '/').collect(),
    };
    let is_part = |part: &&str| {
        (1..=96).contains(&part.len())
            && !part.starts_with(['.', '-'])
            && (part.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    let name = [Some(&*parts.join("/")), revision]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("@");
    let of_revision = revision.into_iter().flat_map(|it| it.split('/'));
    (parts.into_iter().chain(of_revision).all(|it| is_part(&it))).then_some(name)
}

fn failure(name: &str, code: &str) -> String {
    const BY_HAND: &str = "get its tokenizer.json, tokenizer_config.json and any \
                           chat_template.jinja yourself, and open them here";
    let name = quoted(name);
    match code {
        "GatedRepo" => format!(
            "{name} is gated, and the page holds no access token. Sign in at {HOST}, {BY_HAND}."
        ),
        "RepoNotFound" | "401" | "403" => format!(
            "{HOST} shows no model {name}. Check the spelling. If it is private or gated, \
             {BY_HAND}."
        ),
        "404" => format!(
            "{HOST} has no tokenizer.json for {name}. Check the spelling. For a GGUF or other \
             conversion, name the original."
        ),
        _ => format!("The download of {name} failed ({code}). Try again, or {BY_HAND}."),
    }
}

impl Model {
    pub(super) fn download_tokenizer(&mut self, typed: &str) {
        self.cancel_tokenizer();
        let Some(name) = model_name(typed) else {
            self.tokenizers.failure = Some(format!(
                "Type a model's name as {HOST} has it, such as `Qwen/Qwen3-8B`, or open its files."
            ));
            return;
        };
        if self.tokenizers.kit(&name).is_some() {
            return self.choose_tokenizer(Some(name), true);
        }
        let (model, revision) = name.split_once('@').unwrap_or((&name, "main"));
        let revision = revision.replace('/', "%2F");
        let addresses =
            FILES.map(|file| format!("https://{HOST}/{model}/resolve/{revision}/{file}"));
        self.tokenizers.arriving = Some(Arriving {
            name,
            received: Some((0, None)),
            document: Some(self.session.document),
        });
        self.browser.run_errand(Errand::Download(addresses.into()));
    }

    pub(super) fn receive_download(&mut self, files: Result<Box<Each<File>>, String>) {
        let Some(Arriving { name, document, .. }) = self.tokenizers.arriving.take() else {
            return;
        };
        match files {
            Ok(files) => self.try_tokenizer(
                Kit {
                    name,
                    files: *files,
                },
                document,
            ),
            Err(code) => self.tokenizers.failure = Some(failure(&name, &code)),
        }
    }
}
