//! The files of a model that decide its tokens. Lists of them are in this order, which is stored.

pub const TOKENIZER: &str = "tokenizer.json";
pub const CONFIG: &str = "tokenizer_config.json";
pub const TEMPLATE: &str = "chat_template.jinja";
pub const SPECIAL_TOKENS: &str = "special_tokens_map.json";
pub const TOOL_TEMPLATE: &str = "additional_chat_templates/tool_use.jinja";
pub const PROCESSOR_TEMPLATE: &str = "chat_template.json";
pub const MODEL_CONFIG: &str = "config.json";
/// Only a repository in Mistral's own format has it.
pub const MISTRAL_CONFIG: &str = "params.json";

pub const ALL: [&str; 8] = [
    TOKENIZER,
    CONFIG,
    TEMPLATE,
    SPECIAL_TOKENS,
    TOOL_TEMPLATE,
    PROCESSOR_TEMPLATE,
    MODEL_CONFIG,
    MISTRAL_CONFIG,
];

/// Something for each of [`ALL`] that a model has.
pub type Each<T> = [Option<T>; ALL.len()];

/// The place in [`ALL`] of the file at this path, which may lack its folder.
pub fn place(path: &str) -> Option<usize> {
    let name = path.rsplit(['/', '\\']).next();
    ALL.iter()
        .position(|known| known.rsplit('/').next() == name)
}
