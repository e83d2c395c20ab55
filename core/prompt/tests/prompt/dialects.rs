//! Messages and Responses bodies are the chats that vLLM makes of them, with paths of their own.

use cpol_prompt::report::PartingCause;
use cpol_prompt::{Request, Tokenizer};

use crate::{NOW, RULES, parting, tokens};

fn request(body: &str) -> Request {
    Request::parse(&body.replace('\'', "\"").replace("RULES", RULES)).unwrap()
}

fn text(body: &str) -> String {
    Tokenizer::estimate().text(&request(body), NOW).unwrap()
}

const CHAT: &str = r"{'messages': [{'role': 'system', 'content': 'Be brief.'},
    {'role': 'user', 'content': 'Where?'},
    {'role': 'assistant', 'reasoning': 'Hm.', 'content': 'Looking.', 'tool_calls': [{'id': 'c',
        'type': 'function', 'function': {'name': 'find', 'arguments': '{\'b\': 1, \'a\': 2}'}}]},
    {'role': 'tool', 'tool_call_id': 'c', 'content': 'In\nLyon'},
    {'role': 'user', 'content': 'Thanks.'}]}";

#[test]
fn both_give_the_chat_that_says_the_same() {
    let messages = "{'system': [{'type': 'text', 'text': 'x-anthropic-billing-header: 17'},
        {'type': 'text', 'text': 'Be '}], 'messages': [{'role': 'user', 'content': 'Where?'},
        {'role': 'system', 'content': 'brief.'},
        {'role': 'assistant', 'content': [{'type': 'thinking', 'thinking': 'Hm.'},
            {'type': 'redacted_thinking', 'data': 'x'}, {'type': 'text', 'text': 'Looking.'},
            {'type': 'tool_use', 'id': 'c', 'name': 'find', 'input': {'b': 1, 'a': 2}}]},
        {'role': 'user', 'content': [{'type': 'text', 'text': 'Thanks.'},
            {'type': 'tool_result', 'tool_use_id': 'c', 'content': [
                {'type': 'text', 'text': 'In'}, {'type': 'text', 'text': 'Lyon'}]}]}]}";
    let responses = r"{'instructions': 'Be brief.', 'input': [
        {'role': 'user', 'content': [{'type': 'input_text', 'text': 'Where?'}]},
        {'type': 'reasoning', 'content': [{'type': 'reasoning_text', 'text': 'Hm.'}]},
        {'role': 'assistant', 'content': [{'type': 'output_text', 'text': 'Looking.'},
            {'type': 'output_text', 'text': 'Dropped.'}]},
        {'type': 'function_call', 'call_id': 'c', 'name': 'find',
            'arguments': '{\'b\': 1, \'a\': 2}'},
        {'type': 'function_call_output', 'call_id': 'c', 'output': 'In\nLyon'},
        {'role': 'user', 'content': 'Thanks.'}]}";
    for body in [messages, responses] {
        assert_eq!(
            request(body).chat().unwrap().messages,
            request(CHAT).chat().unwrap().messages
        );
    }
}

#[test]
fn each_has_its_own_form_of_a_tool() {
    let messages = text(
        "{'messages': [{'role': 'user', 'content': 'Hi'}],
        'tools': [{'name': 'f', 'input_schema': {'properties': {}}}]}",
    );
    assert!(
        messages.contains(r#"{"properties": {}, "type": "object"}"#),
        "{messages}"
    );
    let responses =
        "{'input': 'Hi', 'tools': [{'type': 'function', 'description': 'D', 'name': 'f'}]";
    let listed = text(&format!("{responses}}}"));
    assert!(
        listed.contains(r#"{"name": "f", "parameters": null, "strict": null"#),
        "{listed}"
    );
    assert_eq!(
        text(&format!("{responses}, 'tool_choice': 'none'}}")),
        text("{'input': 'Hi'}")
    );
}

#[test]
fn a_path_and_a_fix_are_in_the_users_own_body() {
    let user = "{'role': 'user', 'content': 'Where?'}";
    for (body, path) in [
        (
            format!("{{'system': 'It is DAY. RULES', 'messages': [{user}]}}"),
            "system",
        ),
        (
            format!(
                "{{'system': [{{'type': 'text', 'text': 'Hello. '}},
                {{'type': 'text', 'text': 'It is DAY. RULES'}}], 'messages': [{user}]}}"
            ),
            "system[1]",
        ),
        (
            "{'instructions': 'It is DAY. RULES', 'input': 'Where?'}".to_owned(),
            "instructions",
        ),
        (
            format!(
                "{{'input': [{{'role': 'developer', 'content': 'It is DAY. RULES'}}, {user}]}}"
            ),
            "input[0]",
        ),
    ] {
        let [earlier, later] = ["Monday", "Friday"].map(|it| request(&body.replace("DAY", it)));
        let found = parting(&earlier, &later);
        assert_eq!(found.cause, PartingCause::Date, "{body}");
        assert!(
            found.path.as_ref().unwrap().starts_with(path),
            "{:?}",
            found.path
        );
        let fix = found.fix.unwrap();
        let fixed = [fix.earlier, fix.later].map(|it| Request::parse(&it.unwrap()).unwrap());
        assert!(
            fixed[1]
                .body()
                .get(path.split('[').next().unwrap())
                .is_some()
        );
        assert!(fix.gained_tokens > 20);
        assert_eq!(
            parting(&fixed[0], &fixed[1]).shared_tokens,
            found.shared_tokens + fix.gained_tokens
        );
    }
}

#[test]
fn the_keys_that_shape_a_prompt_take_effect() {
    let chat = |keys: &str| {
        format!("{{'messages': [{{'role': 'assistant', 'content': 'RULES So'}}], {keys}}}")
    };
    let continued = "'continue_final_message': true, 'add_generation_prompt': false";
    assert!(text(&chat(continued)).ends_with(". So"));
    assert_eq!(tokens(&request(&chat("'truncate_prompt_tokens': 9"))), 9);
    for (keys, thinking) in [
        ("'reasoning_effort': 'none'", "false"),
        ("'reasoning_effort': 'low'", "true"),
        ("'output_config': {'effort': 'low'}", "true"),
        (
            "'reasoning_effort': 'none', 'chat_template_kwargs': {'enable_thinking': 7}",
            "7",
        ),
    ] {
        let request = request(&chat(keys));
        let mut variables = request.chat().unwrap().kwargs.iter();
        let given = variables.find(|it| it.0 == "enable_thinking").unwrap();
        assert_eq!(given.1.compact(), thinking, "{keys}");
    }
}

#[test]
fn an_image_is_shared_by_its_address_or_its_bytes() {
    let chat = |address: &str| {
        request(&format!(
            "{{'messages': [{{'role': 'user', 'content': [
            {{'type': 'image_url', 'image_url': {{'url': '{address}'}}}}]}}]}}"
        ))
    };
    let messages = request(
        "{'messages': [{'role': 'user', 'content': [{'type': 'image',
        'source': {'type': 'base64', 'media_type': 'image/png', 'data': 'AAAA'}}]}]}",
    );
    let same = parting(&chat("data:image/png;base64,AAAA"), &messages);
    assert_eq!(same.shared_tokens, tokens(&messages));
    assert!(same.shared_tokens > 1_000);
    assert!(parting(&chat("data:image/png;base64,BBBB"), &messages).shared_tokens < 10);
}
