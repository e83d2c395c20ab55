//! cpol's encoder against the `tokenizers` crate's fastest call, with the tests' tokenizer.

use std::path::Path;

use cpol_base::clock::Instant;
use cpol_prompt::{Request, Tokenizer};
use cpol_server::hash::hash_pair;
use serde_json::json;

use crate::{HEAP, medians, row, seconds};

const CHATS: u64 = 100;
const TURNS: u64 = 8;
/// Three times as fast.
const GOAL: f64 = 0.333;
/// What the encoder may remember.
const MEMO_MIB: f64 = 128.0;

fn file(name: &str) -> Vec<u8> {
    let folder = std::env::var("CPOL_TOKENIZER").unwrap();
    std::fs::read(Path::new(&folder).join(name)).unwrap()
}

fn ours() -> Tokenizer {
    let (tokenizer, config) = (file("tokenizer.json"), file("tokenizer_config.json"));
    let files = cpol_tokenizer::Files::main(&tokenizer, Some(&config), None);
    cpol_tokenizer::load("SmolLM2", files).unwrap()
}

/// The licence's words, in an order that no other seed gives.
fn prose(seed: u64, count: u64) -> String {
    let words: Vec<_> = include_str!("../../LICENSE").split_whitespace().collect();
    let word = |at| words[hash_pair(seed, at) as usize % words.len()];
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}

/// The chats go on side by side, under one system prompt.
fn log() -> Vec<Request> {
    let request = |at: u64| {
        let message = |number: u64| {
            let (role, words) = [("user", 40), ("assistant", 120)][number as usize % 2];
            let seed = 1 + at % CHATS * 2 * TURNS + number;
            json!({"role": role, "content": prose(seed, words)})
        };
        let mut messages = vec![json!({"role": "system", "content": prose(0, 200)})];
        messages.extend((0..=at / CHATS * 2).map(message));
        Request::parse(&json!({"messages": messages}).to_string()).unwrap()
    };
    (0..CHATS * TURNS).map(request).collect()
}

/// Each thread takes every so-manyth request.
fn millis(threads: usize, count: usize, encode: impl Fn(usize) -> Vec<u32> + Sync) -> f64 {
    let work = |first| {
        (first..count)
            .step_by(threads)
            .for_each(|at| drop(encode(at)));
    };
    1e3 * seconds(|| {
        std::thread::scope(|scope| {
            for first in 0..threads {
                scope.spawn(move || work(first));
            }
        });
    })
}

pub(crate) fn against_the_library() {
    let (log, now, first) = (log(), Instant::DEFAULT_START, ours());
    let library = tokenizers::Tokenizer::from_bytes(file("tokenizer.json")).unwrap();
    let texts: Vec<_> = log.iter().map(|it| first.text(it, now).unwrap()).collect();
    let theirs = |at: usize| {
        let encoding = library.encode_fast(texts[at].as_str(), false).unwrap();
        encoding.get_ids().to_vec()
    };
    for (at, request) in log.iter().enumerate() {
        assert_eq!(first.tokenize(request, now).unwrap().ids, theirs(at));
    }
    for (threads, words) in [(1, "one thread"), (2, "two threads")] {
        // It starts with nothing remembered, and unlike the library it also runs the template.
        let afresh = || {
            let ours = ours();
            millis(threads, log.len(), |at| {
                ours.tokenize(&log[at], now).unwrap().ids
            })
        };
        let times = medians(3, afresh, || millis(threads, log.len(), theirs));
        let what = format!("time, 800 chat requests against tokenizers, {words}");
        row(&what, times, "ms", 0.1, GOAL);
    }

    let before = HEAP.current_usage();
    for number in 0..3_000_000 {
        drop(first.encoder().encode(&number.to_string(), false));
    }
    let kept = HEAP.current_usage().saturating_sub(before) as f64 / f64::from(1 << 20);
    let what = "memory, after 3,000,000 different texts against its bound";
    row(what, (kept, MEMO_MIB), "MiB", 1.0, 1.0);
}
