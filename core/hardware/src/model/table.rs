//! The models that are known by name.

use cpol_syntax::words::{nearest, quoted};

use super::{Experts, Lack, Latent, Model, Weights};

pub(super) const SLIDING: &str = "sliding-window attention";
pub(super) const SPARSE: &str = "sparse attention";
pub(super) const RECURRENT: &str = "state-space or linear-attention layers";

/// Layers, hidden size, heads, KV heads, a dense layer's width and the vocabulary.
const fn dense(shape: [u32; 6]) -> Model {
    Model {
        layers: shape[0] as f64,
        hidden: shape[1] as f64,
        heads: shape[2] as f64,
        kv_heads: shape[3] as f64,
        head_size: 128.0,
        width: shape[4] as f64,
        vocabulary: shape[5] as f64,
        is_tied: false,
        experts: None,
        latent: None,
        weights: Weights::Bits16,
        has_8_bit_cache: false,
        other_caching: None,
    }
}

const fn tied(shape: [u32; 6]) -> Model {
    Model {
        is_tied: true,
        ..dense(shape)
    }
}

/// The width is an expert's.
const fn mixture(shape: [u32; 6], active: f64, count: f64) -> Model {
    let experts = Experts {
        count,
        active,
        width: shape[4] as f64,
        shared_width: 0.0,
        dense_layers: 0.0,
    };
    Model {
        experts: Some(experts),
        ..dense(shape)
    }
}

const DEEPSEEK_V3: Model = Model {
    experts: Some(Experts {
        count: 256.0,
        active: 8.0,
        width: 2048.0,
        shared_width: 2048.0,
        dense_layers: 3.0,
    }),
    latent: Some(Latent {
        query_rank: 1536.0,
        rank: 512.0,
        rotary_size: 64.0,
        value_size: 128.0,
    }),
    weights: Weights::Fp8,
    ..dense([61, 7168, 128, 128, 18_432, 129_280])
};

#[rustfmt::skip]
const MODELS: [(&str, Model); 18] = [
    ("meta-llama/Llama-3.2-3B",     tied([28, 3072, 24, 8, 8192, 128_256])),
    ("meta-llama/Llama-3.1-8B",     dense([32, 4096, 32, 8, 14_336, 128_256])),
    ("meta-llama/Llama-3.1-70B",    dense([80, 8192, 64, 8, 28_672, 128_256])),
    ("meta-llama/Llama-3.1-405B",   dense([126, 16_384, 128, 8, 53_248, 128_256])),
    ("Qwen/Qwen2.5-7B",             dense([28, 3584, 28, 4, 18_944, 152_064])),
    ("Qwen/Qwen2.5-14B",            dense([48, 5120, 40, 8, 13_824, 152_064])),
    ("Qwen/Qwen2.5-32B",            dense([64, 5120, 40, 8, 27_648, 152_064])),
    ("Qwen/Qwen2.5-72B",            dense([80, 8192, 64, 8, 29_568, 152_064])),
    ("Qwen/Qwen3-4B",               tied([36, 2560, 32, 8, 9728, 151_936])),
    ("Qwen/Qwen3-8B",               dense([36, 4096, 32, 8, 12_288, 151_936])),
    ("Qwen/Qwen3-14B",              dense([40, 5120, 40, 8, 17_408, 151_936])),
    ("Qwen/Qwen3-32B",              dense([64, 5120, 64, 8, 25_600, 151_936])),
    ("Qwen/Qwen3-30B-A3B",          mixture([48, 2048, 32, 4, 768, 151_936], 8.0, 128.0)),
    ("Qwen/Qwen3-235B-A22B",        mixture([94, 4096, 64, 4, 1536, 151_936], 8.0, 128.0)),
    ("mistralai/Mistral-7B-v0.3",   dense([32, 4096, 32, 8, 14_336, 32_768])),
    ("mistralai/Mistral-Small-24B", dense([40, 5120, 32, 8, 32_768, 131_072])),
    ("mistralai/Mixtral-8x7B-v0.1", mixture([32, 4096, 32, 8, 14_336, 32_000], 2.0, 8.0)),
    ("deepseek-ai/DeepSeek-V3",     DEEPSEEK_V3),
];

/// Each has the shape of a model above.
const ALIKE: [(&str, &str); 6] = [
    ("llama-3-8b", "llama-3.1-8b"),
    ("llama-3-70b", "llama-3.1-70b"),
    ("llama-3.3-70b", "llama-3.1-70b"),
    ("mistral-7b-v0.2", "mistral-7b-v0.3"),
    ("deepseek-v3.1", "deepseek-v3"),
    ("deepseek-r1", "deepseek-v3"),
];

/// How the names of some much-served families start.
const OTHER_CACHING: [(&str, &str); 8] = [
    ("deepseek-v3.2", SPARSE),
    ("gpt-oss", SLIDING),
    ("gemma-2", SLIDING),
    ("gemma-3", SLIDING),
    ("llama-4", SLIDING),
    ("qwen3-next", RECURRENT),
    ("qwen3.5", RECURRENT),
    ("falcon-h1", RECURRENT),
];

pub fn model_names() -> impl Iterator<Item = &'static str> {
    MODELS.iter().map(|(name, _)| *name)
}

pub fn is_built_in(name: &str) -> bool {
    find(name).is_ok()
}

/// What a word of a name, or the name of a method, says of the weights.
pub(crate) fn quantized(word: &str) -> Option<Weights> {
    let has = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
    match () {
        () if has(&["fp4", "int4", "w4a", "awq", "gptq", "bitsandbytes"]) => Some(Weights::Bits4),
        () if has(&["fp8"]) => Some(Weights::Fp8),
        () => has(&["int8", "w8a"]).then_some(Weights::Bits8),
    }
}

/// Without its owner or folder, and without the words that change no shape.
fn key(name: &str) -> (String, Option<Weights>) {
    const IDLE: [&str; 9] = [
        "meta",
        "instruct",
        "thinking",
        "chat",
        "base",
        "coder",
        "hf",
        "dynamic",
        "quantized",
    ];
    let last = name
        .rsplit('/')
        .find(|it| !it.is_empty())
        .unwrap_or_default();
    let last = last.to_ascii_lowercase().replace("quantized.", "");
    let is_date = |word: &str| word.len() == 4 && word.bytes().all(|it| it.is_ascii_digit());
    let words = || last.split(['-', '_', ' ']);
    let telling =
        words().filter(|it| !IDLE.contains(it) && !is_date(it) && quantized(it).is_none());
    (
        telling.collect::<Vec<_>>().join("-"),
        words().rev().find_map(quantized),
    )
}

pub(super) fn find(name: &str) -> Result<Model, Lack> {
    let (wanted, weights) = key(name);
    let alike = ALIKE
        .iter()
        .find(|it| it.0 == wanted)
        .map_or(&*wanted, |it| it.1);
    if let Some((_, model)) = MODELS.iter().find(|it| key(it.0).0 == alike) {
        return Ok(Model {
            weights: weights.unwrap_or(model.weights),
            ..*model
        });
    }
    if let Some((_, what)) = OTHER_CACHING.iter().find(|it| wanted.starts_with(it.0)) {
        return Err(Lack::OtherCaching(what));
    }
    let keys: Vec<_> = model_names().map(|it| (key(it).0, it)).collect();
    let near = nearest(&wanted, keys.iter().map(|it| &*it.0));
    let guess = keys.iter().find(|it| Some(&*it.0) == near);
    let help = format!(
        "{}For any other, give its `config.json` as a file, or name it as the tokenizer.",
        guess.map_or(
            "`cpol fleet --list` has those that are built in. ".to_owned(),
            |it| { format!("Did you mean `{}`? ", it.1) }
        )
    );
    Err(Lack::Unknown(
        format!("cpol does not know the model {}", quoted(name)),
        help,
    ))
}
