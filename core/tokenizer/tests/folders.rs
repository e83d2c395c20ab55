//! The further files of a model, and the models whose tokens cpol cannot be sure of.

use cpol_base::clock::Instant;
use cpol_base::model_files;
use cpol_prompt::{Fault, Request, Tokenizer};
use cpol_tokenizer::{Files, load};
use serde_json::{Value, json};

use crate::{HELLO, text, tiny};

fn folder(name: &str, files: &[(&str, Value)]) -> Result<Tokenizer, Fault> {
    let written = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let texts = model_files::ALL.map(|known| {
        let found = files.iter().find(|(name, _)| *name == known);
        found.map(|(_, value)| written(value))
    });
    let listing: Vec<_> = files.iter().map(|(name, _)| (*name).to_owned()).collect();
    let contents = texts.each_ref().map(|it| it.as_deref().map(str::as_bytes));
    load(
        name,
        Files {
            contents,
            listing: &listing,
        },
    )
}

fn plain() -> (&'static str, Value) {
    ("tokenizer.json", tiny(&json!({})))
}

#[test]
fn templates_and_special_tokens_may_be_in_files_of_their_own() {
    let files = [
        plain(),
        (
            "special_tokens_map.json",
            json!({"bos_token": {"content": "<s>"}}),
        ),
        (
            "chat_template.json",
            json!({"chat_template": "{{ bos_token }}a"}),
        ),
        ("additional_chat_templates/tool_use.jinja", json!("b")),
    ];
    let tokenizer = folder("m", &files).unwrap();
    let with_tools = HELLO.replacen('{', r#"{"tools": [{"function": {"name": "f"}}], "#, 1);
    assert_eq!(text(&tokenizer, HELLO).unwrap(), "<s>a");
    assert_eq!(text(&tokenizer, &with_tools).unwrap(), "b");
}

#[test]
fn a_token_that_only_the_config_adds_is_one_token() {
    let config = json!({"added_tokens_decoder": {"4": {"content": "<ab>", "special": true}}});
    let tokenizer = folder("m", &[plain(), ("tokenizer_config.json", config)]).unwrap();
    let request = Request::parse(r#"{"prompt": "a<ab>b"}"#).unwrap();
    let tokenized = tokenizer
        .tokenize(&request, Instant::DEFAULT_START)
        .unwrap();
    assert_eq!((tokenized.ids, tokenizer.doubt()), (vec![0, 4, 1], None));
}

#[test]
fn a_model_that_vllm_treats_in_its_own_way_is_named_and_still_read() {
    let config = |value| ("config.json", value);
    let class = |name| ("tokenizer_config.json", json!({"tokenizer_class": name}));
    let named = |name| (name, json!(""));
    let prepending = tiny(&json!({"normalizer": {"type": "Prepend", "prepend": "a"}}));
    for (files, words) in [
        (
            vec![plain(), config(json!({"model_type": "gpt_oss"}))],
            "harmony",
        ),
        (
            vec![
                plain(),
                named("tekken.json"),
                named("consolidated.safetensors"),
            ],
            "Mistral",
        ),
        (vec![named("tokenizer.model.v3")], "Mistral"),
        (
            vec![
                plain(),
                config(json!({"architectures": ["DeepseekV32ForCausalLM"]})),
            ],
            "V3.2",
        ),
        (vec![class("TikTokenTokenizer")], "Kimi"),
        (
            vec![("tokenizer.json", prepending), class("LlamaTokenizer")],
            "normalizer",
        ),
    ] {
        let tokenizer = folder("m", &files).unwrap();
        let doubt = tokenizer.doubt().unwrap();
        assert!(doubt.message.contains(words), "{doubt:?}");
        assert!(
            text(&tokenizer, HELLO).unwrap().contains("Hello"),
            "{words}"
        );
    }
    let converted = folder(
        "m",
        &[plain(), named("tekken.json"), named("model.safetensors")],
    );
    assert_eq!(converted.unwrap().doubt(), None);
    assert!(folder("m", &[class("Qwen2Tokenizer")]).is_err());
}
