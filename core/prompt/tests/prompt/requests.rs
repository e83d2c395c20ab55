use cpol_prompt::json::Style;
use cpol_prompt::{Json, Request, Tokenizer};

use crate::{NOW, RULES, with_system};

#[test]
fn json_keeps_order_and_prints_as_python_does() {
    let text = r#"{"z": 1, "a": [1.0, 1e16, 0.00001, -2], "z": "é\n\u0001<", "e": {}}"#;
    assert_eq!(
        Json::parse(text).unwrap().print(Style::SPACED),
        r#"{"z": "é\n\u0001<", "a": [1.0, 1e+16, 1e-05, -2], "e": {}}"#
    );
    let error = Json::parse("{\n \"é\": ]}").unwrap_err();
    assert_eq!((error.line, error.column), (2, 7));
}

#[test]
fn a_fault_names_its_place() {
    let user =
        |content: &str| format!(r#"{{"messages": [{{"role": "user", "content": {content}}}]}}"#);
    let call = r#"{"messages": [{"role": "assistant", "tool_calls":
        [{"function": {"name": "f", "arguments": "{"}}]}]}"#;
    for (body, path, word) in [
        (
            &*user(r#"[{"type": "image_url"}]"#),
            "messages[0].content[0]",
            "`image_url` is missing",
        ),
        (
            &user(r#"["a", {"type": "file"}]"#),
            "messages[0].content[1]",
            "no part of type `file`",
        ),
        (&user("7"), "messages[0].content", "found a number"),
        (
            call,
            "messages[0].tool_calls[0].function.arguments",
            "not JSON",
        ),
        (r#"{"messages": []}"#, "messages", "no messages"),
        (r#"{"prompt": [1, -1]}"#, "prompt[1]", "token id"),
        (r#"{"prompt": ["a", "b"]}"#, "prompt", "batch"),
        (r#"{"model": "m"}"#, "", "neither"),
    ] {
        let fault = Request::parse(body).unwrap_err();
        assert_eq!(fault.path, path);
        assert!(fault.message.contains(word), "{fault}");
    }
}

#[test]
fn tools_are_rewritten_and_their_parameters_are_not() {
    let body = r#"{"messages": [{"role": "user"}], "tools": [{"function":
        {"strict": true, "parameters": {"b": 1, "a": 2}, "name": "f"}}]}"#;
    let request = Request::parse(body).unwrap();
    assert_eq!(
        request.chat().unwrap().tools.as_ref().unwrap()[0].compact(),
        concat!(
            r#"{"type":"function","function":{"name":"f","description":null,"#,
            r#""parameters":{"b":1,"a":2},"strict":true}}"#
        )
    );
}

#[test]
fn the_estimate_leaves_the_words_before_a_change_alone() {
    let estimate = Tokenizer::estimate();
    let encode = |text: &str| estimate.encoder().encode(text, false).unwrap();
    let text = format!("{RULES} Größe: 12 × 7, internationalisation <|im_end|> 请把 done");
    for (at, _) in text.match_indices(' ') {
        assert!(encode(&text).starts_with(&encode(&text[..at])), "{at}");
    }
    assert_eq!(encode("a.<|eot_id|><|x|>b").len(), 5);
    let framed = estimate.tokenize(&with_system("Hi"), NOW).unwrap().text;
    assert!(framed.starts_with("<|im_start|>system\nHi<|im_end|>\n<|im_start|>user\n"));
}

#[test]
fn arguments_that_say_nothing_are_an_empty_object() {
    for written in ["null", r#""""#, r#""null""#] {
        let body = format!(
            r#"{{"messages": [{{"role": "assistant", "tool_calls":
                [{{"function": {{"name": "f", "arguments": {written}}}}}]}}]}}"#
        );
        let request = Request::parse(&body).unwrap();
        let calls = request.chat().unwrap().messages[0].calls.clone();
        assert!(calls[0].compact().contains(r#""arguments":{}"#));
    }
}
