//! The tokens are the library's own, for any tokenizer and whatever was encoded before.

use cpol_prompt::Tokenizer;
use serde_json::{Value, json};

use crate::{SMOLLM2, loaded, smollm2};

const ADDED: [&str; 9] = [
    "<s>",
    "<s>a",
    "</s>",
    "[ X ]",
    "ab",
    "\n",
    "  ",
    "é.",
    "<|im_end|>",
];
const WORDS: [&str; 22] = [
    "a", "b", "ab", "A", "Ab", " ", " ", " ", " ", "\n", ".", ". ", ", ", "'s", "1", "12", "é",
    "e\u{301}", "▁", "\u{a0}", "語", "_",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = (self.0.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())].clone()
    }

    /// Texts that are made of the same few passages, in any order.
    fn texts(&mut self, count: usize) -> Vec<String> {
        let mut passages = ADDED.map(str::to_owned).to_vec();
        for length in [0, 1, 1, 1, 2, 2, 3, 8, 70, 150] {
            passages.push((0..length).map(|_| self.pick(&WORDS)).collect());
        }
        let mut text = || (0..self.below(9)).map(|_| self.pick(&passages)).collect();
        (0..count).map(|_| text()).collect()
    }
}

/// Every character, and every pair of them: so a cut in the wrong place changes a token.
fn model() -> Value {
    let mut letters: Vec<_> = (WORDS.concat() + &ADDED.concat() + "ĠĊ?").chars().collect();
    letters.sort_unstable();
    letters.dedup();
    let common = "ab .,▁Ġ_1\n";
    let pairs = (common.chars()).flat_map(|a| common.chars().map(move |b| [a, b]));
    let tokens = letters.iter().map(char::to_string);
    let tokens = tokens.chain(pairs.clone().map(String::from_iter));
    let vocabulary: Value = tokens.zip(0..).collect();
    let merges: Vec<_> = pairs.collect();
    json!({"type": "BPE", "vocab": vocabulary, "merges": merges, "unk_token": "?"})
}

fn any_tokenizer(random: &mut Random, model: &Value) -> Value {
    let normalizer = random.pick(&[
        json!(null),
        json!({"type": "NFC"}),
        json!({"type": "Lowercase"}),
        json!({"type": "Strip", "strip_left": true, "strip_right": true}),
        json!({"type": "Sequence", "normalizers": [
            {"type": "Prepend", "prepend": "▁"},
            {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]}),
    ]);
    let step = |random: &mut Random| {
        let [one, other] = [(); 2].map(|()| random.below(2) == 0);
        let scheme = random.pick(&["first", "first", "always", "never"]);
        let metaspace = json!({
            "type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": one});
        random.pick(&[
            metaspace.clone(),
            metaspace,
            json!({"type": "ByteLevel", "add_prefix_space": one, "use_regex": other,
                "trim_offsets": true}),
            json!({"type": "Digits", "individual_digits": one}),
            json!({"type": "WhitespaceSplit"}),
            json!({"type": "BertPreTokenizer"}),
            json!({"type": "Split", "pattern": {"Regex": "^.|\\. "}, "behavior": "Isolated",
                "invert": false}),
        ])
    };
    let steps = (0..random.below(3))
        .map(|_| step(random))
        .collect::<Vec<_>>();
    let mut added = Vec::new();
    for content in ADDED {
        let [is_in, single_word, lstrip, rstrip, normalized] =
            [2, 5, 3, 3, 3].map(|odds| random.below(odds) == 0);
        // The library itself panics on spaces that are stripped, or normalized away.
        let is_word = !content.trim().is_empty();
        added.extend(is_in.then(|| {
            json!({"id": 0, "content": content, "single_word": single_word, "special": true,
                "lstrip": lstrip && is_word, "rstrip": rstrip, "normalized": normalized && is_word})
        }));
    }
    json!({
        "model": model, "normalizer": normalizer, "added_tokens": added,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "post_processor": {"type": "BertProcessing", "cls": ["a", 1], "sep": ["b", 2]},
    })
}

#[track_caller]
fn assert_same(ours: &Tokenizer, json: &[u8], texts: &[String]) {
    let library = tokenizers::Tokenizer::from_bytes(json).unwrap();
    for (text, special) in texts.iter().zip([false, true].into_iter().cycle()) {
        let expected = library.encode_fast(text.as_str(), special).unwrap();
        let ids = ours.encoder().encode(text, special).unwrap();
        assert_eq!(ids, expected.get_ids(), "{text:?} by {:?}", ours.name());
    }
    let located = ours.encoder().locate(&texts[0], true).unwrap();
    let ids = ours.encoder().encode(&texts[0], true).unwrap();
    assert_eq!(
        located.iter().map(|token| token.id).collect::<Vec<_>>(),
        ids
    );
}

#[test]
fn any_tokenizer_gives_the_librarys_tokens() {
    let model = model();
    for seed in 0..200 {
        let mut random = Random(seed);
        let json = any_tokenizer(&mut random, &model);
        let ours = loaded(&json, &json!({}), None).unwrap();
        let named = Tokenizer::new(&format!("seed {seed}"), None, ours.encoder().clone());
        assert_same(&named, json.to_string().as_bytes(), &random.texts(25));
    }
}

#[test]
fn a_real_tokenizer_gives_the_librarys_tokens() {
    let texts = Random(1).texts(200);
    assert_same(&smollm2(), SMOLLM2.files()[0].unwrap(), &texts);
}
