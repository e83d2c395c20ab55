//! Which rows of a log count, what they share, how the log checks cpol, and what stays private.

use cpol_core::report::{PartingCause, Prompts, Replayed};
use cpol_core::{Code, LogOptions, Severity, Tokenizer, TuneOptions, share_trace};
use cpol_tests::logs::{lines, read, replayed, rows, said, saved};
use cpol_tests::{policy, source};
use serde_json::{Value, json};

use crate::layouts::{clean, rewritten};

fn of(name: &str, trace: &str) -> Replayed {
    replayed(&[&saved(name)], trace)
}

fn prompts(bytes: &[u8]) -> Prompts {
    Tokenizer::estimate().prompts(&[("log", bytes)], 16)
}

fn shared(result: &Prompts) -> f64 {
    let closest = result.prompts.iter().filter_map(|it| it.closest.as_ref());
    let all: u64 = result.prompts.iter().map(|it| it.tokens).sum();
    closest.map(|it| it.shared_tokens).sum::<u64>() as f64 / all as f64
}

fn reuse(result: &Replayed) -> f64 {
    let summary = result.summary.as_ref().unwrap();
    summary.reused_tokens as f64 / summary.input_tokens as f64
}

/// The clean log with a change to each row, which is given its place.
fn changed(change: impl Fn(usize, &mut Value)) -> Vec<u8> {
    let mut all = rows("clean.jsonl");
    for (at, row) in all.iter_mut().enumerate() {
        change(at, row);
    }
    lines(all).into_bytes()
}

#[test]
fn rows_that_are_left_out_are_named_and_change_nothing() {
    for (name, reason, count, words) in [
        ("failed-rows.jsonl", "failed", 3, "lines 10, 11, 12"),
        ("one-time-zero.jsonl", "farTime", 1, "line 10"),
        ("one-time-in-1970.jsonl", "farTime", 1, "line 10"),
        ("one-time-null.jsonl", "noTime", 1, "line 10"),
    ] {
        let result = of(name, "");
        assert_eq!(result.summary, clean(), "{name}");
        assert!(
            result
                .diagnostics
                .iter()
                .any(|it| it.message.contains(words)),
            "{name}"
        );
        let log = result.analysis.unwrap().traces.remove(0).log.unwrap();
        assert_eq!(Vec::from_iter(log.left_out), [(reason.to_owned(), count)]);
    }
}

#[test]
fn text_that_was_cut_or_redacted_is_refused_with_the_setting() {
    for (name, cause, setting) in [
        (
            "truncated.jsonl",
            "was cut",
            "MAX_STRING_LENGTH_PROMPT_IN_DB",
        ),
        ("redacted.jsonl", "was redacted", "turn_off_message_logging"),
    ] {
        for diagnostics in [of(name, "").diagnostics, prompts(&saved(name)).diagnostics] {
            let error = said(&diagnostics, Code::LeftOut);
            assert_eq!(error.severity, Severity::Error);
            assert!(
                error.message.contains(cause) && error.help.contains(setting),
                "{error:?}"
            );
        }
    }
}

#[test]
fn over_half_may_fail_but_not_be_lost() {
    let kept = |count, key: &str, value: Value| {
        let log = changed(|at, row| {
            if at < count {
                row["status"] = 200.into();
                *row.pointer_mut(key).unwrap() = value.clone();
            }
        });
        replayed(&[&log], "").summary.map(|it| it.requests)
    };
    assert_eq!(kept(8, "/status", json!(429)), Some(1));
    assert_eq!(kept(4, "/timestamp", Value::Null), Some(5));
    assert_eq!(kept(5, "/timestamp", Value::Null), None);
    let follow_up = json!({"model": "house", "input": "And?", "previous_response_id": "r"});
    assert_eq!(kept(4, "/body", follow_up), Some(5));
}

#[test]
fn the_logs_own_counts_check_cpols() {
    let ours = prompts(&saved("clean.jsonl")).prompts;
    for (factor, severity) in [
        (1.0, None),
        (1.2, None),
        (1.8, Some(Severity::Warning)),
        (2.1, Some(Severity::Error)),
        (0.45, Some(Severity::Error)),
    ] {
        let count = |at: usize| (ours[at].tokens as f64 * factor) as u64;
        let log = changed(|at, row| row["usage"]["prompt_tokens"] = count(at).into());
        let trace = read(&[&log], LogOptions::default());
        let all = [
            prompts(&log).diagnostics,
            replayed(&[&log], "").diagnostics,
            share_trace(&trace, 16).diagnostics,
        ];
        for diagnostics in all {
            let found = diagnostics.iter().find(|it| it.code == Code::TokenCount);
            assert_eq!(found.map(|it| it.severity), severity, "{factor}");
        }
    }
}

#[test]
fn anthropics_count_leaves_out_what_was_cached() {
    let log = changed(|_, row| {
        let all = row["usage"]["prompt_tokens"].as_u64().unwrap();
        row["usage"] = json!({"input_tokens": 3, "cache_read_input_tokens": all - 103,
            "cache_creation_input_tokens": 100, "output_tokens": 30});
    });
    assert_eq!(prompts(&log).log, prompts(&changed(|_, _| {})).log);
}

#[test]
fn an_output_is_of_one_choice_and_within_max_tokens() {
    let of_three = changed(|_, row| {
        row["body"]["n"] = 3.into();
        row["usage"]["completion_tokens"] = 90.into();
    });
    let limited = changed(|_, row| {
        row["body"]["max_tokens"] = 30.into();
        row["usage"] = Value::Null;
    });
    for log in [of_three, limited] {
        assert_eq!(replayed(&[&log], "").summary, rewritten());
    }
}

#[test]
fn a_fleet_serves_one_model_with_its_adapters() {
    let requests = |trace| {
        of("three-models.jsonl", trace)
            .summary
            .map(|it| it.requests)
    };
    let busiest = of("three-models.jsonl", "");
    let warning = said(&busiest.diagnostics, Code::OtherModels);
    assert_eq!(warning.severity, Severity::Warning);
    assert!(
        warning.message.contains("`small` (2 requests)"),
        "{warning:?}"
    );
    assert_eq!(requests(""), Some(5));
    assert_eq!(requests("adapters: [house-legal]"), Some(7));
    assert_eq!(requests("models: [small]"), Some(2));
    let misspelt = of("three-models.jsonl", "models: [hose]");
    assert!(
        !misspelt.ok
            && misspelt.diagnostics[0]
                .help
                .contains("Did you mean `house`?")
    );
}

#[test]
fn models_adapters_and_salts_share_no_block_in_any_result() {
    let names: Vec<_> = (0..9).map(|at| format!("m{at}")).collect();
    let apart = changed(|at, row| row["body"]["model"] = json!(names[at]));
    let adapters = format!("models: [m0], adapters: {:?}", &names[1..]);
    for (log, trace) in [(&apart, &*adapters), (&saved("salted.jsonl"), "")] {
        let compared = prompts(log);
        assert_eq!((compared.prompts.len(), shared(&compared)), (9, 0.0));
        let summary = replayed(&[log], trace).summary.unwrap();
        assert_eq!((summary.requests, summary.reused_tokens), (9, 0));
        let written = share_trace(&read(&[log], LogOptions::default()), 16)
            .trace
            .unwrap();
        assert_eq!(written.lines().count(), 9);
        assert_eq!(written.matches("[0, ").count(), 1);
    }
    // Several names of one model do.
    assert_eq!(
        replayed(&[&apart], &format!("models: {names:?}")).summary,
        rewritten()
    );
}

#[test]
fn an_adapters_blocks_are_reused_but_never_reported() {
    let log = changed(|_, row| row["body"]["model"] = "legal".into());
    let result = replayed(&[&log], "models: [house], adapters: [legal]");
    let (summary, plain) = (result.summary.unwrap(), rewritten().unwrap());
    assert_eq!(summary.reused_tokens, plain.reused_tokens);
    let matches = |summary| {
        json!(summary)["reasonCodes"]["PREFIX_MATCH"]
            .as_u64()
            .unwrap_or(0)
    };
    assert!(matches(plain) > 0 && matches(summary) == 0);
}

#[test]
fn messages_and_responses_are_read() {
    let nonce = prompts(&saved("anthropic-system-nonce.jsonl.gz"));
    assert!(shared(&nonce) < 0.02);
    let breaker = &nonce.breakers[0];
    assert_eq!(
        (breaker.cause, breaker.path.as_deref()),
        (PartingCause::Id, Some("system[0]"))
    );
    for (name, lost_to) in [
        ("anthropic-tool-loop.jsonl.gz", None),
        (
            "responses-api.jsonl.gz",
            Some((PartingCause::MergedSystem, Some("input"))),
        ),
    ] {
        let result = prompts(&saved(name));
        let lost = result.account.lost_tokens as f64 / result.account.tokens as f64;
        assert!(result.ok && shared(&result) + lost > 0.7, "{name}");
        assert_eq!(
            result
                .breakers
                .first()
                .map(|it| (it.cause, it.path.as_deref())),
            lost_to
        );
        assert!(
            result
                .diagnostics
                .iter()
                .all(|it| it.code == Code::EstimatedTokens),
            "{name}"
        );
    }
}

#[test]
fn an_image_is_kept_and_shared() {
    let (a, b) = (saved("images-a.json"), saved("images-b.json"));
    let parting = Tokenizer::estimate().part(&a, &b, 16).parting.unwrap();
    assert!(
        parting.shared_tokens > 1_000 && parting.estimated,
        "{parting:?}"
    );
}

#[test]
fn an_answer_is_cached_unless_the_next_prompt_has_less_of_it() {
    let log = saved("long-answers.jsonl.gz");
    assert!(reuse(&replayed(&[&log], "")) > 0.97);
    let text = cpol_syntax::bytes::text_of(&log);
    let with_reasoning = text.lines().map(|line| {
        let mut row: Value = line.parse().unwrap();
        row["usage"]["completion_tokens"] = 9_000.into();
        row
    });
    assert!(reuse(&replayed(&[lines(with_reasoning).as_bytes()], "")) < 0.85);
}

#[test]
fn a_shared_trace_replays_as_its_log_and_names_nothing() {
    let sessions = changed(|at, row| row["body"]["user"] = format!("house-{}", at % 2).into());
    for (log, adapters) in [
        (saved("long-answers.jsonl.gz"), &[][..]),
        (saved("three-models.jsonl"), &[]),
        (saved("three-models.jsonl"), &["house-legal"]),
        (sessions, &[]),
    ] {
        let options = LogOptions::default().adapters(adapters.iter().copied());
        let written = share_trace(&read(&[&log], options), 16).trace.unwrap();
        assert!(!written.contains("house") && !written.contains("small"));
        let of_log = replayed(&[&log], &format!("adapters: {adapters:?}"));
        let of_trace = replayed(&[written.as_bytes()], "");
        assert_eq!(
            reuse(&of_trace).to_bits(),
            reuse(&of_log).to_bits(),
            "{adapters:?}"
        );
        said(&of_trace.diagnostics, Code::EstimatedTokens);
    }
}

#[test]
fn only_excerpts_quote_a_prompt_and_nothing_quotes_the_rest_of_a_row() {
    const PROMPTS_WORDS: &str = "near the";
    let (log, setup) = (saved("private-fields.jsonl"), source(&policy("{}")));
    let results = |has_excerpts| {
        let trace = read(&[&log], LogOptions::default().excerpts(has_excerpts));
        let (quiet, values) = (&mut |_| {}, ["1h".to_owned()]);
        json!([
            cpol_core::replay(&setup, &trace, quiet),
            cpol_core::sweep(&setup, &trace, "evictionTTL", &values, quiet),
            cpol_core::tune(&setup, &trace, &TuneOptions::default(), quiet),
            share_trace(&trace, 16),
        ])
    };
    let [plain, quoting, compared] = [results(false), results(true), json!(prompts(&log))];
    assert!(plain.as_array().unwrap().iter().all(|it| it["ok"] == true));
    assert_eq!(plain[0]["breakers"][0]["example"]["laterRow"]["file"], "0");
    for (result, has_prompts) in [(plain, false), (quoting, true), (compared, true)] {
        let text = result.to_string();
        assert!(!text.contains("not-for-output"));
        assert_eq!(text.contains(PROMPTS_WORDS), has_prompts);
    }
}

#[test]
fn prompts_may_be_read_in_pieces_and_without_their_texts() {
    let log = saved("clean.jsonl");
    let options = LogOptions::default().texts(false);
    let mut reader = Tokenizer::estimate()
        .prompt_reader(16)
        .with_options(options);
    reader.next_file("log");
    let mut taken = Vec::new();
    for piece in log.chunks(777) {
        assert!(reader.push(piece));
        taken.extend(reader.take());
    }
    assert!(!taken.is_empty());
    taken.extend(reader.finish().prompts);
    let mut whole = prompts(&log).prompts;
    for prompt in &mut whole {
        (prompt.text, prompt.token_ids) = Default::default();
    }
    assert_eq!(taken, whole);
}
