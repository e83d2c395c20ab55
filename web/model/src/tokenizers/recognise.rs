//! Tells a tokenizer's files by how they start.

use cpol_syntax::source::decode;

use crate::requests::has_requests;

/// In the order of a [`super::Kit`]'s files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Tokenizer,
    Config,
    Template,
}

const OF_A_TOKENIZER: [&str; 4] = ["added_tokens", "normalizer", "pre_tokenizer", "decoder"];
const OF_A_CONFIG: [&str; 6] = [
    "added_tokens_decoder",
    "tokenizer_class",
    "model_max_length",
    "chat_template",
    "bos_token",
    "eos_token",
];
/// A model's `config.json`, requests and manifests.
const OF_OTHERS: [&str; 4] = ["model_type", "messages", "prompt", "apiVersion"];

/// The keys of a JSON object that may be cut short, each with the first character of its value.
fn keys(text: &str) -> Vec<(&str, Option<char>)> {
    let (mut keys, mut depth, mut opened) = (Vec::new(), 0, None);
    let mut characters = text.char_indices();
    while let Some((at, c)) = characters.next() {
        match (opened, c) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(start), '"') => {
                opened = None;
                let value = text[at + 1..].trim_start().strip_prefix(':');
                let first = value.map(|value| value.trim_start().chars().next());
                keys.extend((first.filter(|_| depth == 1)).map(|first| (&text[start..at], first)));
            }
            (None, '"') => opened = Some(at + 1),
            (None, '{' | '[') => depth += 1,
            (None, '}' | ']') if depth == 1 => break,
            (None, '}' | ']') => depth -= 1,
            _ => {}
        }
    }
    keys
}

/// With how sure that is. A damaged file has only its name to go by.
pub(super) fn part(name: &str, head: &[u8]) -> Option<(Part, usize)> {
    let text = decode(head);
    let opening = text.trim_start().strip_prefix('{').map(str::trim_start);
    if opening.is_some_and(|rest| rest.starts_with('"')) {
        let keys = keys(&text);
        let count = |names: &[&str]| keys.iter().filter(|(key, _)| names.contains(key)).count();
        match (count(&OF_A_TOKENIZER), count(&OF_A_CONFIG)) {
            _ if count(&OF_OTHERS) > 0 => return None,
            (signs @ 1.., _) => return Some((Part::Tokenizer, signs)),
            (_, signs @ 1..) => return Some((Part::Config, signs)),
            _ if keys == [("model", Some('{'))] => return Some((Part::Tokenizer, 1)),
            _ => {}
        }
    } else if text.contains("{%")
        && text.contains("messages")
        && !text.contains("apiVersion")
        && !cpol_traffic::is_trace(head)
        && !has_requests(&text)
    {
        return Some((Part::Template, 1));
    }
    match name {
        "tokenizer.json" => Some((Part::Tokenizer, 0)),
        "tokenizer_config.json" => Some((Part::Config, 0)),
        "chat_template.jinja" => Some((Part::Template, 0)),
        _ => None,
    }
}

/// Whether it is among what else a model's folder holds.
pub(super) fn is_of_a_model(name: &str) -> bool {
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
    ];
    ends.iter().any(|end| name.ends_with(end))
}

/// Whether it is a trace that needs a tokenizer.
pub(super) fn is_log(head: &[u8]) -> bool {
    let text = decode(head);
    let has_requests = text.contains("messages") || text.contains("\"prompt\"");
    has_requests && !text.contains("hash_ids") && cpol_traffic::is_trace(head)
}
