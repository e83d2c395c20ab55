//! What Python's Jinja and vLLM itself gave.

use std::collections::BTreeMap;
use std::path::Path;

use cpol_base::clock::Instant;
use cpol_prompt::{Json, Request, Tokenizer};
use cpol_tokenizer::with_template;

use crate::smollm2;

/// `jinja/record.py` writes each case's `text`, or else what Jinja `raises`. For those that raise,
/// `jinja/faults.tsv` has cpol's words for the same cause.
#[test]
fn templates_give_what_pythons_jinja_gives() {
    let request = Request::parse(include_str!("jinja/request.json")).unwrap();
    let now = Instant::parse_rfc3339("2027-01-03T15:04:05.000678Z").unwrap();
    let faults = include_str!("jinja/faults.tsv").lines();
    let mut faults: BTreeMap<_, _> = faults.map(|it| it.split_once('\t').unwrap()).collect();
    let mut wrong = Vec::new();
    for line in include_str!("jinja/cases.jsonl").lines() {
        let case = Json::parse(line).unwrap();
        let [template, recorded] = ["template", "text"].map(|key| case.get(key).unwrap().as_str());
        let template = template.unwrap();
        let expected = recorded.map(str::to_owned).ok_or_else(|| {
            let cause = faults.remove(template).unwrap_or("(not in faults.tsv)");
            format!("the chat template fails: {cause} at line 1")
        });
        let text = with_template(&Tokenizer::estimate(), template)
            .and_then(|tokenizer| tokenizer.text(&request, now))
            .map_err(|fault| fault.message);
        if text != expected {
            wrong.push(format!("{line}\n  gave {text:?}\n  not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(faults.is_empty(), "no case raises for {faults:?}");
}

/// The recordings repeat the words of templates that are their makers' work, so they are not here.
#[test]
#[ignore = "needs CPOL_PROMPTS, a folder of recordings beside a folder of templates"]
fn public_templates_give_the_tokens_that_vllm_gave() {
    let folder = std::env::var("CPOL_PROMPTS").unwrap();
    let read = |path: &str| std::fs::read_to_string(Path::new(&folder).join(path)).unwrap();
    let (base, recordings) = (smollm2(), read("prompts.jsonl") + &read("bodies.jsonl"));
    assert!(!recordings.is_empty());
    let mut wrong = Vec::new();
    for line in recordings.lines() {
        let case = Json::parse(line).unwrap();
        let field = |key| case.get(key).unwrap();
        let (name, expected) = (field("name").as_str().unwrap(), field("expected"));
        let template = field("template").as_str().unwrap();
        let tokenizer = with_template(&base, &read(&format!("../templates/{template}.jinja")));
        let request = Request::new(field("request").clone()).unwrap();
        let got = tokenizer.and_then(|it| it.tokenize(&request, Instant::DEFAULT_START));
        let agrees = got
            .as_ref()
            .map_or(expected.get("refused").is_some(), |got| {
                let ids = got.ids.iter().map(|&id| Json::Int(id.into())).collect();
                // A truncated prompt has no text.
                expected.text_of("text").is_none_or(|text| text == got.text)
                    && expected.get("tokenIds") == Some(&Json::List(ids))
            });
        if !agrees {
            wrong.push(format!("{name} gave {:?}", got.map(|got| got.text)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
