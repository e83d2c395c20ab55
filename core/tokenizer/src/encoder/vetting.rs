//! Finds in `tokenizer.json` what would make the library panic, which in wasm nothing can catch.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

pub(super) fn vet(json: &Value) -> Result<(), String> {
    if !json["model"].is_object() {
        return Err("it has no `model`, so it may be another of the model's files".to_owned());
    }
    if let Some(version) = json["version"].as_str().filter(|it| *it != "1.0") {
        return Err(format!("its version is {version}, and cpol reads 1.0"));
    }
    merges(&json["model"])?;
    let mut frames = 0;
    for key in ["normalizer", "pre_tokenizer", "post_processor", "decoder"] {
        let mut steps = vec![&json[key]];
        while let Some(step) = steps.pop() {
            for list in ["normalizers", "pretokenizers", "processors", "decoders"] {
                steps.extend(step[list].as_array().into_iter().flatten());
            }
            let is_frame = step["single"].is_array() || step["sep"].is_array();
            frames += usize::from(is_frame);
            if frames > 1 || !is_sound(step, key) {
                let kind = step["type"].as_str().unwrap_or("step");
                return Err(format!("in `{key}`, the {kind} is damaged"));
            }
        }
    }
    Ok(())
}

fn is_sound(step: &Value, key: &str) -> bool {
    if let Some(pieces) = step["single"].as_array() {
        return pieces
            .iter()
            .all(|piece| match &piece["SpecialToken"]["id"] {
                Value::String(name) => step["special_tokens"].get(name).is_some(),
                _ => piece["Sequence"]["id"] != "B",
            });
    }
    match (key, step["type"].as_str().unwrap_or_default()) {
        (_, "Precompiled") => is_character_map(&step["precompiled_charsmap"]).unwrap_or(false),
        (_, "FixedLength") => step["length"] != 0,
        (_, "Prepend") => step["prepend"] != "",
        ("normalizer", "Replace") => {
            step["pattern"]["String"] != "" && step["pattern"]["Regex"] != ""
        }
        ("decoder", "Strip") => step["stop"].as_u64().is_none_or(|stop| stop == 0),
        _ => true,
    }
}

/// The library joins each pair in a buffer as long as the longest token.
fn merges(model: &Value) -> Result<(), String> {
    let (Some(vocabulary), Some(merges)) = (model["vocab"].as_object(), model["merges"].as_array())
    else {
        return Ok(());
    };
    let longest = vocabulary.keys().map(String::len).max().unwrap_or(0);
    let prefix = (model["continuing_subword_prefix"].as_str()).map_or(0, str::len);
    for merge in merges {
        let pair = match merge.as_str() {
            Some(line) if line.starts_with("#version") => None,
            Some(line) => line.split_once(' '),
            None => merge[0].as_str().zip(merge[1].as_str()),
        };
        if let Some((left, right)) = pair
            && (right.get(prefix..)).is_none_or(|right| left.len() + right.len() > longest)
        {
            return Err(format!("the merge {merge} makes no token of `vocab`"));
        }
    }
    Ok(())
}

/// `SentencePiece`'s table: its length, a double-array trie, and the strings that its leaves name.
fn is_character_map(encoded: &Value) -> Option<bool> {
    const BLOCK_BYTES: usize = 1024;
    const IS_VALUE: u32 = 1 << 31;
    const HAS_LEAF: u32 = 1 << 8;
    let bytes = BASE64_STANDARD.decode(encoded.as_str()?).ok()?;
    let (length, rest) = bytes.split_first_chunk()?;
    let (trie, strings) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let (units, strings) = (trie.as_chunks().0, str::from_utf8(strings).ok()?);
    let unit = |at: usize| units.get(at).copied().map(u32::from_le_bytes);
    for at in 0..units.len().max(1) {
        let node = unit(at)?;
        if at == 0 || node & IS_VALUE == 0 {
            let offset = (node >> 10) << ((node & (1 << 9)) >> 6);
            let child = unit(at ^ offset as usize)?;
            if node & HAS_LEAF != 0 {
                strings.get((child & !IS_VALUE) as usize..)?;
            }
        }
    }
    Some(trie.len() % BLOCK_BYTES == 0)
}
