//! Real requests in a Scenario.

use cpol_core::report::{Evaluation, Form, Lookup};
use cpol_core::{Code, ReasonCode, Severity, Stage};
use cpol_session::Query;
use cpol_session::edit::Edit;
use cpol_tests::{evaluate, examples, policy, source, view};

/// Some 150 tokens.
pub(super) fn rules() -> String {
    "Ask for the tracking number before you say anything about a parcel. ".repeat(12)
}

fn chat(system: &str, user: &str) -> String {
    format!(
        "{{messages: [{{role: system, content: '{system}'}}, {{role: user, content: '{user}'}}]}}"
    )
}

fn case(segments: &[(&str, &str)], rest: &str) -> String {
    let segments: String = (segments.iter())
        .map(|(name, body)| format!("\n  {name}: {body}"))
        .collect();
    format!(
        "apiVersion: cpol/v1\nkind: Scenario\ndefaults: {{tenantId: t, modelId: m, hashScheme: \
         s}}\nsegments:{segments}\n{rest}\n"
    )
}

const HOLD_A_ASK_B: &str =
    "replicas: [{id: x, holds: [{prompt: [a]}]}]\nsteps: [{lookup: {prompt: [b]}}]";

fn lookup(text: &str) -> Lookup {
    evaluate(text).lookups.pop().unwrap()
}

fn codes(result: &Evaluation) -> Vec<(Severity, Code)> {
    (result.diagnostics.iter())
        .map(|it| (it.severity, it.code))
        .collect()
}

#[test]
fn a_request_has_the_blocks_of_its_tokens_wherever_a_prompt_goes() {
    let ids: Vec<u32> = (1000..1080).collect();
    let body = format!("{{prompt: {ids:?}}}");
    let steps = format!(
        "steps:
  - report: {{replicaId: x, prefixes: [{{prompt: [a, tail]}}]}}
  - lookup: {{tokenIds: {ids:?}}}
  - lookup: {{prompt: [a, tail]}}
  - event: {{type: PREFIX_EVICTED, replicaId: x, prompt: [a]}}
  - lookup: {{prompt: [a, tail]}}"
    );
    let result = evaluate(&case(&[("a", &body), ("tail", "32")], &steps));
    let matched = |it: &Lookup| it.candidates[0].run.as_ref().unwrap().matched_tokens;
    let matched: Vec<i32> = result.lookups.iter().map(matched).collect();
    assert_eq!(matched, [80, 112, 64]);
}

#[test]
fn requests_of_other_names_match_as_far_as_their_texts() {
    let (a, b) = (chat(&rules(), "Where?"), chat(&rules(), "When?"));
    let found = lookup(&case(&[("a", &a), ("b", &b)], HOLD_A_ASK_B));
    assert_eq!(found.response.reason_code, ReasonCode::PrefixMatch);
    assert!(found.request.estimated);
}

#[test]
fn a_lane_blames_the_text_only_if_the_text_is_to_blame() {
    let dated = |day: &str| chat(&format!("Today is {day}. {}", rules()), "Where?");
    let (a, b) = (dated("2026-03-02"), dated("2027-04-03"));
    let words = |rest: &str| {
        let mut found = lookup(&case(&[("a", &a), ("b", &b)], rest));
        found.candidates.remove(0).parting
    };
    assert!(words(HOLD_A_ASK_B).unwrap().contains("messages[0].content"));
    for rest in [
        "replicas: [{id: x, holds: [{prompt: [b], age: 1h}]}]\nsteps: [{lookup: {prompt: [b]}}]",
        "replicas: [{id: x, holds: [{prompt: [a], adapterId: l}]}]\n\
         steps: [{lookup: {prompt: [b]}}]",
        "replicas: [{id: x}]\nsteps: [{lookup: {prompt: [b]}}, \
         {report: {replicaId: x, prefixes: [{prompt: [a]}]}}]",
    ] {
        assert_eq!(words(rest), None, "{rest}");
    }
}

#[test]
fn a_template_tells_the_time_of_each_step() {
    let rest = "chatTemplate: \"{{ strftime_now('%d %b %Y') }} {{ messages[0].content }}\"
start: 2026-03-02T23:50:00Z
replicas: [{id: x, holds: [{prompt: [a]}]}]
steps: [{advance: 5m}, {lookup: {prompt: [a]}}, {advance: 10m}, {lookup: {prompt: [a]}}]";
    let result = evaluate(&case(&[("a", &chat(&rules(), "Where?"))], rest));
    let fates = result.lookups.iter().map(|it| it.candidates[0].dropped_at);
    assert_eq!(fates.collect::<Vec<_>>(), [None, Some(Stage::Match)]);
}

fn text_lookup(settings: &str, fields: &str) -> Evaluation {
    let held = format!("{{messages: [{{role: user, content: '{}'}}]}}", rules());
    let rest = format!(
        "{settings}\nreplicas: [{{id: x, holds: [{{prompt: [a]}}]}}]\n\
         steps:\n  - lookup: {{{fields}}}"
    );
    evaluate(&case(&[("a", &held), ("other", "64")], &rest))
}

#[test]
fn text_is_looked_up_only_by_a_server_that_tokenizes() {
    const ON: &str = "server: {tokenizes: true}";
    let text = format!("promptText: '{}'", rules());
    let found = &text_lookup(ON, &text).lookups[0];
    assert_eq!(
        (found.response.reason_code, found.request.form),
        (ReasonCode::PrefixMatch, Form::Tokens)
    );
    let refusing = format!(
        "{ON}\nchatTemplate: \"{{{{ raise_exception('Too short') if messages[0].content == 'hi' \
         else messages[0].content }}}}\""
    );
    let long = format!("promptText: {}", "a".repeat((1 << 20) + 1));
    for (settings, fields, words) in [
        ("", &*text, "the stock server has no tokenizer"),
        (ON, &long, "2^20 bytes"),
        (ON, "promptText: hi", "block"),
        (&refusing, "promptText: hi", "refuses"),
    ] {
        let found = &text_lookup(settings, fields).lookups[0];
        assert_eq!(found.response.reason_code, ReasonCode::NoHint);
        let lane = &found.candidates[0];
        assert!(
            lane.dropped_at == Some(Stage::Input) && lane.why.contains(words),
            "{lane:?}"
        );
    }
}

#[test]
fn hashes_and_token_ids_come_before_text() {
    let (on, text) = (
        "server: {tokenizes: true}",
        format!("promptText: '{}'", rules()),
    );
    let blocks = |settings: &str, fields: &str| {
        text_lookup(settings, &format!("{fields}, {text}")).lookups[0]
            .request
            .blocks
    };
    assert_eq!(blocks(on, "prompt: [other]"), 4);
    assert_eq!(blocks(on, &format!("tokenIds: {:?}", [7; 32])), 2);
    let chain = format!("{on}\nsteps: [{{lookup: {{prompt: [other], {text}}}}}]");
    let off =
        policy("{strategy: {enableChainMatching: false}}") + &case(&[("other", "64")], &chain);
    assert!(lookup(&off).request.tokens > 64);
}

#[test]
fn the_estimate_is_always_labelled_and_a_named_tokenizer_is_asked_for() {
    let a = chat(&rules(), "Where?");
    let text = case(&[("a", &a), ("b", &a)], HOLD_A_ASK_B);
    let result = evaluate(&text);
    assert_eq!(codes(&result), [(Severity::Note, Code::EstimatedTokens)]);
    assert_eq!(result.missing_tokenizer, None);
    let named = text + "tokenizer: some/model\n";
    let result = evaluate(&named);
    assert_eq!(
        codes(&result),
        [(Severity::Warning, Code::MissingTokenizer)]
    );
    assert_eq!(result.missing_tokenizer.as_deref(), Some("some/model"));
    assert_eq!(cpol_core::check(&source(&named)).diagnostics, []);
}

#[test]
fn a_bad_request_or_template_is_one_error_at_its_place() {
    let odd = "{messages: [{role: user, content: [{type: hologram}]}]}";
    let fine = chat("s", "u");
    for (body, template, path, words) in [
        (odd, "", "segments.a.messages[0].content[0]", "part"),
        ("{model: m}", "", "segments.a", "messages"),
        (&fine, "{% for %}", "chatTemplate", "template"),
        (
            &fine,
            "{{ raise_exception('No system role') }}",
            "segments.a",
            "No system role",
        ),
    ] {
        let template = (!template.is_empty()).then(|| format!("\nchatTemplate: {template:?}"));
        let rest = HOLD_A_ASK_B.to_owned() + &template.unwrap_or_default();
        let result = cpol_core::evaluate(&source(&case(&[("a", body), ("b", &fine)], &rest)));
        let errors = result
            .diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error);
        let [error] = errors.collect::<Vec<_>>()[..] else {
            panic!("{:#?}", result.diagnostics)
        };
        assert!(
            error.path.starts_with(path) && error.message.contains(words),
            "{error:?}"
        );
    }
}

#[test]
fn a_bare_word_in_a_request_is_text() {
    let tokens = |content: &str| {
        let body = format!("{{messages: [{{role: user, content: {content}}}]}}");
        let found = lookup(&case(&[("b", &body)], "steps: [{lookup: {prompt: [b]}}]"));
        found.request.segments[0].tokens
    };
    for word in ["no", "2026-03-02", "1_000", "0x1F"] {
        assert_eq!(tokens(word), tokens(&format!("'{word}'")));
    }
}

#[test]
fn applying_an_examples_fix_makes_it_match() {
    for name in ["date-in-system-prompt", "reordered-tools"] {
        let example = examples().into_iter().find(|it| it.name() == name).unwrap();
        let text = example.text().to_owned();
        let outcome = view(&Query {
            text,
            ..Query::default()
        })
        .outcome
        .unwrap();
        let fix = outcome.partings.unwrap().pairs[0].fix.clone();
        let fixed = Edit::Replace(fix).apply(example.text()).unwrap();
        assert_eq!(
            lookup(&fixed).response.reason_code,
            ReasonCode::PrefixMatch,
            "{fixed}"
        );
    }
}

#[test]
fn a_bodys_own_template_is_warned_of() {
    let body = "{messages: [{role: user, content: Hi}], chat_template: x, temperature: 0}";
    let result = evaluate(&case(&[("a", body)], "steps: [{lookup: {prompt: [a]}}]"));
    let warnings = (result.diagnostics.iter()).filter(|it| it.code == Code::IgnoredKey);
    let paths: Vec<_> = warnings.map(|it| &*it.path).collect();
    assert_eq!(paths, ["segments.a.chat_template"]);
}

#[test]
fn the_lanes_keep_models_and_salts_apart_and_say_so() {
    let body = |key: &str| chat(&rules(), "Where?").replacen('{', &format!("{{{key}, "), 1);
    let pair = |held, sought| case(&[("a", &body(held)), ("b", &body(sought))], HOLD_A_ASK_B);
    for same in ["model: one", "cache_salt: one"] {
        let code = lookup(&pair(same, same)).response.reason_code;
        assert_eq!(code, ReasonCode::PrefixMatch, "{same}");
    }
    for (held, sought, words) in [
        ("model: one", "model: two", "model"),
        ("cache_salt: one", "cache_salt: two", "cache_salt"),
        ("seed: 1", "cache_salt: two", "cache_salt"),
    ] {
        let text = pair(held, sought);
        assert_ne!(lookup(&text).response.reason_code, ReasonCode::PrefixMatch);
        let query = Query {
            text,
            ..Query::default()
        };
        let partings = view(&query).outcome.unwrap().partings.unwrap();
        let parting = &partings.pairs[0].parting;
        assert_eq!(
            (parting.shared_tokens, parting.path.as_deref()),
            (0, Some(words))
        );
        assert!(parting.summary.contains(words), "{parting:?}");
    }
}
