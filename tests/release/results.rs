//! Today's results against those that each release gave.

use std::sync::LazyLock;

use cpol_core::report::Objective;
use cpol_core::{Source, Tokenizer, Trace, TuneOptions};
use serde_json::{Value, json};

static SENTENCES: LazyLock<Vec<&str>> =
    LazyLock::new(|| serde_json::from_str(include_str!("sentences.json")).unwrap());

/// Where `now` has lost or changed something that `released` had.
fn difference(released: &Value, now: &Value, path: &str) -> Option<String> {
    let key = path.rsplit('.').next().and_then(|it| it.split('[').next());
    match (released, now) {
        (Value::Object(released), Value::Object(now)) => released.iter().find_map(|(key, old)| {
            let path = format!("{path}.{key}");
            match now.get(key) {
                None => Some(format!("{path} is gone")),
                Some(new) => difference(old, new, &path),
            }
        }),
        (Value::Array(released), Value::Array(now)) if released.len() == now.len() => {
            let mut pairs = released.iter().zip(now).enumerate();
            pairs.find_map(|(at, (old, new))| difference(old, new, &format!("{path}[{at}]")))
        }
        (Value::String(_), Value::String(_)) if SENTENCES.contains(&key.unwrap()) => None,
        (Value::String(old), Value::String(new)) if key == Some("trace") => {
            let rows = |text: &str| {
                text.lines()
                    .map(|it| it.parse::<Value>().unwrap())
                    .collect()
            };
            difference(&rows(old), &rows(new), path)
        }
        (Value::Number(_), Value::Number(_)) if key == Some("replays") => None,
        (Value::Number(_), Value::Number(_))
            if path.starts_with(".breakers") && key == Some("recoverableTokens") =>
        {
            None
        }
        // JavaScript writes 1.0 as 1.
        (Value::Number(old), Value::Number(new)) if old.as_f64() == new.as_f64() => None,
        _ => (released != now).then(|| format!("{path} was {released}, and is {now}")),
    }
}

fn read(release: &str, file: &str) -> String {
    let folder = cpol_tests::repository().join("tests/release").join(release);
    std::fs::read_to_string(folder.join(file)).unwrap()
}

/// One line of a `results.jsonl`.
struct Case {
    release: &'static str,
    line: Value,
}

impl Case {
    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        let items = self.line[key].as_array().into_iter().flatten();
        items.map(|item| item.as_str().unwrap())
    }

    fn content(&self, given: &str) -> String {
        match given.strip_prefix('@') {
            Some(name) => read(self.release, &format!("inputs/{name}")),
            None => given.to_owned(),
        }
    }

    fn text(&self, key: &str) -> String {
        self.content(self.line[key].as_str().unwrap())
    }

    fn source(&self, key: &str) -> Source {
        Source::new(key, self.text(key))
    }

    fn tokenizer(&self) -> Tokenizer {
        let files: Vec<_> = self.list("tokenizer").map(|it| self.content(it)).collect();
        let file = |at: usize| files.get(at).map(String::as_bytes);
        file(0).map_or_else(Tokenizer::estimate, |main| {
            Tokenizer::from_files("tokenizer", main, file(1), file(2)).unwrap()
        })
    }

    fn trace(&self) -> Trace {
        let read = |key: &str| {
            let mut reader = self.tokenizer().trace_reader(key);
            reader.push(self.text(key).as_bytes());
            reader.finish()
        };
        match self.line["neighbour"] {
            Value::Null => read("trace"),
            _ => read("trace").with_tenant("neighbour", read("neighbour")),
        }
    }

    fn aim(&self) -> TuneOptions {
        let objective = Objective::from_name(&self.text("objective")).unwrap();
        let options = TuneOptions::default().objective(objective);
        self.list("keep").fold(options, TuneOptions::keep)
    }

    fn call(&self) -> Value {
        let (text, file) = (|key| self.text(key), |key| self.source(key));
        let sources = || [file("text")];
        let block_size = || self.line["blockSize"].as_u64().unwrap() as usize;
        let as_it_is = || self.trace().with_horizon(std::time::Duration::ZERO);
        let quiet = &mut |_| {};
        match &*text("function") {
            "check" => json!(cpol_core::check(&sources())),
            "resolve" => json!(cpol_core::resolve(&sources())),
            "evaluate" => json!(cpol_core::evaluate(&sources())),
            "test" => json!(cpol_core::test(&file("text"), Some(&file("new")))),
            "diff" => json!(cpol_core::diff(&file("old"), &file("new"), &file("text"))),
            "replay" => json!(cpol_core::replay(&sources(), &self.trace(), quiet)),
            "sweep" => {
                let values: Vec<_> = self.list("values").map(str::to_owned).collect();
                let (trace, field) = (as_it_is(), text("field"));
                json!(cpol_core::sweep(&sources(), &trace, &field, &values, quiet))
            }
            "tune" => json!(cpol_core::tune(&sources(), &as_it_is(), &self.aim(), quiet)),
            "diagnose" => {
                let named = |name| Source::new(name, self.content(name));
                let files: Vec<_> = self.list("files").map(named).collect();
                json!(cpol_core::diagnose(&files))
            }
            "prompts" => {
                let log = text("text");
                json!(
                    self.tokenizer()
                        .prompts(&[("text", log.as_bytes())], block_size())
                )
            }
            "part" => {
                let (old, new) = (text("old"), text("new"));
                json!(
                    self.tokenizer()
                        .part(old.as_bytes(), new.as_bytes(), block_size())
                )
            }
            "shareTrace" => json!(cpol_core::share_trace(&self.trace(), block_size())),
            other => panic!("there is no function {other}"),
        }
    }

    fn difference(&self) -> Option<String> {
        let released = &self.line["result"];
        // The released result was read from text too, which can round a float's last digit.
        let mut now: Value = serde_json::from_str(&self.call().to_string()).unwrap();
        if self.line["trace"].is_string() {
            let known = released["diagnostics"].as_array().unwrap();
            now["diagnostics"].as_array_mut().unwrap().retain(|one| {
                one["severity"] != "note" || known.iter().any(|old| old["code"] == one["code"])
            });
        }
        if let Some(known) = released["breakers"].as_array() {
            let is_known = |one: &Value| known.iter().any(|old| old["cause"] == one["cause"]);
            now["breakers"].as_array_mut().unwrap().retain(is_known);
        }
        difference(released, &now, "").map(|words| format!("{}: {words}", self.line["name"]))
    }
}

#[test]
fn every_released_result_keeps_its_keys_and_values() {
    for (release, count) in [("de15983", 37), ("6335e94", 18)] {
        let lines = read(release, "results.jsonl");
        assert_eq!(lines.lines().count(), count);
        let differences: Vec<_> = (lines.lines())
            .map(|line| serde_json::from_str(line).unwrap())
            .filter_map(|line| Case { release, line }.difference())
            .collect();
        assert!(differences.is_empty(), "{release}: {differences:#?}");
    }
}

#[test]
fn the_comparison_forgives_only_new_keys_and_new_words() {
    let released = json!({"why": "old", "list": [{"score": 1}]});
    let differs = |now: Value| difference(&released, &now, "").is_some();
    assert!(!differs(
        json!({"why": "new", "list": [{"score": 1, "more": 2}]})
    ));
    assert!(differs(json!({"why": null, "list": [{"score": 1}]})));
    assert!(differs(json!({"why": "old", "list": [{"score": 2}]})));
    assert!(differs(json!({"why": "old", "list": [{}]})));
    assert!(differs(json!({"why": "old", "list": []})));
}
