//! Templates and files that must end in a clear error.

use cpol_tokenizer::{Files, load};
use serde_json::json;

use crate::{HELLO, loaded, render, tiny};

#[track_caller]
fn assert_fails(template: &str, words: &str) {
    let outcome = render(template, HELLO).map(|text| text.len());
    let fault = outcome.expect_err(template);
    assert!(fault.message.contains(words), "{template}: {fault}");
    assert!(fault.message.len() < 600 && !fault.help.is_empty());
}

#[test]
fn a_failure_has_its_line_and_a_refusal_its_own_words() {
    assert_fails(
        "\n{% if %}",
        "cannot be read: unexpected end of block at line 2",
    );
    assert_fails("\n\n{{ 'a' + tools }}", "string + none at line 3");
    assert_fails("{% include 'other' %}", "cannot be read");
    assert_fails("", "writes nothing");
    assert_fails("{{ messages.append(1) }}", "sandbox forbids `append`");
    assert_fails(
        "{{ messages|select }}",
        "generator without `| list` at line 1",
    );
    let refusal = "{% macro f() %}{{ raise_exception('No ' * 999) }}{% endmacro %}{{ f() }}";
    assert_fails(refusal, "refuses this: No No");
}

#[test]
fn a_template_without_end_is_stopped() {
    let forever = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}";
    assert_fails(forever, "loops or grows without end");
    let recursion = "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}";
    assert_fails(recursion, "calls itself without end");
    let recursion = "{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}";
    assert_fails(recursion, "calls itself without end");
    assert_fails(&format!("{{{{ 1{} }}}}", "+1".repeat(50_000)), "too deeply");
    let branches = "{% elif 0 %}".repeat(50_000);
    assert_fails(
        &format!("{{% if 0 %}}{branches}{{% endif %}}"),
        "too deeply",
    );
}

#[test]
fn a_value_that_grows_in_a_loop_is_stopped() {
    for (first, next) in [
        ("'x'", "ns.x + ns.x"),
        ("'x'", "ns.x ~ ns.x"),
        ("'xx'", "ns.x.replace('x', ns.x)"),
        ("'x'", "[ns.x, ns.x]|join"),
        ("'x'", "'{0}{0}'.format(ns.x)"),
        ("['x' * 9999]", "ns.x + ns.x"),
        ("['x' * 9999]", "ns.x * 2"),
        ("[]", "[ns.x]"),
        ("[]", "[ns.x, ns.x]"),
        ("{}", "{'a': ns.x, 'b': ns.x}"),
        ("{}", "dict(a=ns.x)"),
        ("1", "(ns.x,)"),
    ] {
        let template = format!(
            "{{% set ns = namespace(x={first}) %}}{{% for _ in range(99999) %}}\
             {{% set ns.x = {next} %}}{{% endfor %}}"
        );
        assert_fails(&template, "was stopped");
    }
    let cycle = "{% set ns = namespace() %}{% set ns.x = ns %}{{ ns }}";
    assert_fails(cycle, "cannot keep a namespace");
}

#[test]
fn a_huge_value_or_output_is_stopped_wherever_it_is_made() {
    let flood = "{% set x = 'x' * 99999 %}{% for _ in range(99999) %}{{ x }}{% endfor %}";
    for template in [
        flood,
        &format!("{{% set all %}}{flood}{{% endset %}}"),
        &format!("{{% macro f() %}}{flood}{{% endmacro %}}{{{{ f()|length }}}}"),
        "{{ 'x' * 99999999 }}",
        "{{ (['x' * 999] * 99999999) ~ '' }}",
        "{{ (['x' * 999999] * 9999)|join }}",
        "{{ '{:>9999999999}'.format(1) }}",
        "{{ '%9999999999d' % 1 }}",
        "{{ 'x'.ljust(9999999999) }}",
        "{{ messages|tojson(indent=9999999999) }}",
        "{{ 'a\nb'|indent(9999999999) }}",
    ] {
        assert_fails(template, "was stopped");
    }
}

#[test]
fn a_long_chat_has_the_fuel_to_look_at_every_pair_of_messages() {
    let body = json!({"messages": vec![json!({"role": "user", "content": ""}); 500]});
    let template = "{% for m in messages %}{% for n in messages %}{% if n.role == 'tool' %}x\
                    {% endif %}{% endfor %}{% endfor %}done";
    assert_eq!(render(template, &body.to_string()).unwrap(), "done");
}

#[test]
fn a_file_that_is_no_tokenizer_is_named() {
    let whole = tiny(&json!({})).to_string();
    for (bytes, words) in [
        ("", "is empty"),
        (&whole[..40], "is not JSON (EOF"),
        ("<!doctype html>", "is a web page"),
        ("[]", "not a JSON object"),
        (r#"{"vocab_size": 5}"#, "has no `model`"),
        ("version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ] {
        let files = Files::main(bytes.as_bytes(), None, None);
        let message = load("", files).unwrap_err().message;
        assert!(message.starts_with("tokenizer.json") && message.contains(words));
    }
    let fault = loaded(&tiny(&json!({})), &json!([]), None).unwrap_err();
    assert!(fault.message.starts_with("tokenizer_config.json"));
}

/// A panic would be caught here, but with other words.
#[test]
fn what_would_make_the_library_panic_is_found_first() {
    let bpe = |more| {
        json!({"model": {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": [["a", "b"]],
            "continuing_subword_prefix": more}})
    };
    let map = |text| json!({"normalizer": {"type": "Precompiled", "precompiled_charsmap": text}});
    let frame = |piece| {
        json!({"post_processor": {"type": "Sequence", "processors": [{
            "type": "TemplateProcessing", "single": [piece], "pair": [], "special_tokens": {}}]}})
    };
    let erased = json!({
        "normalizer": {"type": "Strip", "strip_left": true, "strip_right": true},
        "added_tokens": [{"id": 4, "content": "\n", "normalized": true, "special": false,
            "single_word": false, "lstrip": false, "rstrip": false}],
    });
    for (changes, words) in [
        (bpe(json!(null)), "makes no token"),
        (bpe(json!("##")), "makes no token"),
        (map(json!(null)), "Precompiled is damaged"),
        (map(json!("AAAAAA==")), "Precompiled is damaged"),
        (map(json!("/////w==")), "Precompiled is damaged"),
        (
            frame(json!({"SpecialToken": {"id": "<s>", "type_id": 0}})),
            "is damaged",
        ),
        (
            frame(json!({"Sequence": {"id": "B", "type_id": 0}})),
            "is damaged",
        ),
        (
            json!({"pre_tokenizer": {"type": "FixedLength", "length": 0}}),
            "is damaged",
        ),
        (json!({"decoder": 7}), "in `decoder`"),
        (erased, "erases the token"),
    ] {
        let fault = loaded(&tiny(&changes), &json!({}), None).unwrap_err();
        assert!(fault.message.contains(words), "{changes}: {fault}");
    }
}
