//! What vLLM does around a template, and which template a model's files mean.

use cpol_base::clock::Instant;
use cpol_prompt::Request;
use cpol_tokenizer::with_template;
use serde_json::json;

use crate::{HELLO, loaded, render, smollm2, text, tiny};

const LOOP: &str = "{% for m in messages %}{% for p in m.content %}{% endfor %}{% endfor %}";
const LISTING: &str = "{% for m in messages %}{{ m.role }}={{ m.content|tojson }};{% endfor %}";

fn chat(messages: &[(&str, serde_json::Value)]) -> String {
    let one = |(role, content): &(&str, _)| json!({"role": role, "content": content});
    json!({"messages": messages.iter().map(one).collect::<Vec<_>>()}).to_string()
}

#[test]
fn content_is_a_list_only_if_the_syntax_loops_over_it() {
    let each = |list, items| format!("for m in {list} %}}{{% for p in {items} %}}{{% endfor");
    let set = |target| format!("set {target} = messages[1:]|list %}}{{% ");
    for (inner, takes_parts) in [
        (each("messages", "m.content"), true),
        (each("messages|reverse", "m['content'][1:]|list"), true),
        (set("rest") + &each("rest", "m.content"), true),
        (set("a") + "set b = a %}{% " + &each("b", "m.content"), true),
        (each("anything", "content"), true),
        (each("messages", "content|list"), false),
        (each("messages", "m.tool_calls"), false),
        (each("messages", "messages[0].content"), false),
        (each("others", "m.content"), false),
        (each("(messages if x else [])", "m.content"), false),
        (set("ns.rest") + &each("messages", "m.content"), false),
    ] {
        let unused = format!("{{% macro f() %}}{{% {inner} %}}{{% endfor %}}{{% endmacro %}}");
        let is_text = render(&(unused + "{{ messages[0].content is string }}"), HELLO);
        assert_eq!(is_text.unwrap() == "False", takes_parts, "{inner}");
    }
}

#[test]
fn parts_are_joined_unless_the_template_takes_them() {
    let parts = json!(["a", "", "b"].map(|text| json!({"type": "text", "text": text})));
    let body = chat(&[
        ("user", json!("u")),
        ("assistant", json!(null)),
        ("tool", parts),
    ]);
    assert_eq!(
        render(LISTING, &body).unwrap(),
        r#"user="u";assistant="";tool="a\nb";"#
    );
    assert_eq!(
        render(&format!("{LOOP}{LISTING}"), &body).unwrap(),
        r#"user=[{"type": "text", "text": "u"}];assistant=[];tool="a\n\nb";"#
    );
}

#[test]
fn a_developer_becomes_the_system_unless_the_template_knows_one() {
    let body = |roles: &[&str]| {
        chat(
            &roles
                .iter()
                .map(|r| (*r, json!(r[..1])))
                .collect::<Vec<_>>(),
        )
    };
    let knowing = format!("{{# 'developer' #}}{LISTING}");
    for (template, roles, expected) in [
        (LISTING, &["developer", "user"][..], "system=d;user=u;"),
        (LISTING, &["user", "developer"], "system=d;user=u;"),
        (LISTING, &["system", "developer"], r"system=s\n\nd;"),
        (LISTING, &["user", "system"], "user=u;system=s;"),
        (&knowing, &["user", "developer"], "user=u;developer=d;"),
    ] {
        let got = render(template, &body(roles)).unwrap();
        assert_eq!(got.replace('"', ""), expected);
    }
}

#[test]
fn the_body_gives_the_variables() {
    let template = "{{ tools }} {{ documents }} {{ add_generation_prompt }} {{ mode }}{{ model }}";
    assert_eq!(render(template, HELLO).unwrap(), "None None True ");
    let body = r#"{"messages": [{"role": "user"}], "model": "m", "documents": [{"b": "", "a": ""}],
        "add_generation_prompt": false, "chat_template_kwargs": {"mode": "fast"}}"#;
    assert_eq!(
        render(template, body).unwrap(),
        "None [{'b': '', 'a': ''}] False fast"
    );
}

#[test]
fn generation_tags_leave_their_text_and_trim_as_blocks() {
    let template = "a\n  {% generation %}\n b {%- endgeneration %}\n{{ '{% generation %}' }}";
    assert_eq!(render(template, HELLO).unwrap(), "a\n b{% generation %}");
}

#[test]
fn the_file_wins_over_the_config_whose_list_has_one_for_tools() {
    let tools = r#"{"messages": [{"role": "user"}], "tools": [{"function": {"name": "f"}}]}"#;
    let named = |names: &[&str]| {
        let entries = names.iter().map(|it| json!({"name": it, "template": it}));
        json!({"chat_template": entries.collect::<Vec<_>>()})
    };
    let both = |config, file| {
        let tokenizer = loaded(&tiny(&json!({})), &config, file).unwrap();
        [HELLO, tools].map(|body| text(&tokenizer, body).unwrap_or_else(|fault| fault.message))
    };
    let all = named(&["rag", "tool_use", "default"]);
    assert_eq!(both(all.clone(), None), ["default", "tool_use"]);
    assert_eq!(both(all, Some("file")), ["file", "file"]);
    assert_eq!(both(named(&["default"]), None), ["default", "default"]);
    assert!(both(named(&["rag"]), None)[0].contains("no template named `default`"));
    assert!(both(json!({}), None)[0].contains("has no chat template"));
}

#[test]
fn another_template_keeps_the_named_tokens_even_of_a_broken_one() {
    let config = json!({"bos_token": "<s>", "eos_token": {"content": "</s>"}, "pad_token": null});
    let tokenizer = loaded(&tiny(&json!({})), &config, Some("{% if %}")).unwrap();
    assert!(text(&tokenizer, HELLO).is_err());
    let other = with_template(&tokenizer, "{{ bos_token + eos_token }}{{ pad_token }}").unwrap();
    assert_eq!(text(&other, HELLO).unwrap(), "<s></s>");
}

#[test]
fn a_real_tokenizer_encodes_locates_and_decodes() {
    let (tokenizer, request) = (smollm2(), Request::parse(HELLO).unwrap());
    let got = tokenizer
        .tokenize(&request, Instant::DEFAULT_START)
        .unwrap();
    assert!(
        got.text
            .ends_with("Hello<|im_end|>\n<|im_start|>assistant\n")
    );
    assert!(got.ids.ends_with(&[19556, 2, 198, 1, 520, 9531, 198]));
    let encoder = tokenizer.encoder();
    assert_eq!(encoder.decode(&got.ids).unwrap(), got.text);
    assert_eq!(encoder.decode(&[1, 999_999]).unwrap(), "");
    let tokens = encoder.locate(&got.text, false).unwrap();
    let pieces = tokens.iter().map(|it| &got.text[it.start..it.end]);
    assert_eq!(pieces.collect::<String>(), got.text);
}

#[test]
fn settings_for_training_leave_a_prompt_alone() {
    let mut json = tiny(&json!({
        "truncation": {"max_length": 2, "strategy": "LongestFirst", "stride": 0},
        "padding": {"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0,
            "pad_type_id": 0, "pad_token": "a"},
    }));
    json["model"]["dropout"] = json!(1.0);
    let tokenizer = loaded(&json, &json!({}), None).unwrap();
    let ids = tokenizer.encoder().encode("ab ab", true).unwrap();
    assert_eq!(ids, [2, 3, 2]);
}
