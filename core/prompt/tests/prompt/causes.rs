use cpol_prompt::Request;
use cpol_prompt::report::PartingCause as Cause;

use crate::{RULES, chat, parting, tokens, with_system};

/// Each case is a sentence in which `[earlier|later]` differs.
#[track_caller]
fn assert_cause(cause: Cause, cases: &[&str]) {
    let mut wrong = Vec::new();
    for case in cases {
        let parts: Vec<&str> = case.split(['[', '|', ']']).collect();
        let [earlier, later] =
            [1, 2].map(|at| with_system(&format!("{}{}{} {RULES}", parts[0], parts[at], parts[3])));
        let found = parting(&earlier, &later);
        let shared_if_gone = found.shared_tokens + found.recoverable_tokens;
        if (found.cause, found.path.as_deref()) != (cause, Some("messages[0].content"))
            || (cause != Cause::Content && shared_if_gone != tokens(&earlier))
        {
            wrong.push((case, found.cause, found.recoverable_tokens));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn dates_and_times_in_any_usual_spelling_are_one_difference() {
    assert_cause(
        Cause::Date,
        &[
            "Today is 2026-01-0[5|6].",
            "Today is [2025-12-31|2026-01-01].",
            "Now: 2026-01-05T[09:14:03.120|10:02:59.007]Z.",
            "Now: 2026-01-05 [09:14:03|10:02:59]+01:00.",
            "Today is [Monday|Tuesday].",
            "Today is T[uesday|hursday] and the depot is open.",
            "It is [Monday, May 4th, 2026 at 9:14 AM|Friday, June 12th, 2026 at 1:02 PM] UTC.",
            "Date: [31 Mar|01 Apr] 2026.",
            "Date: [Mon Jan  5 09:14:03|Thu Jan 15 10:00:00] 2026.",
            "Date: Jan. [5|6], 2026.",
            "It is [March|May] 2026.",
            "Date: [1/5|12/25]/2026.",
            "Heute ist [Montag, 5|Dienstag, 6]. Januar 2026.",
            "The time is 09:[14|15].",
            "It is [9 am|3 pm] here.",
            "Unix time 17672[25600|31234].",
            "now=17672256[00123|99456];",
            "Build 2026010[5T091400|6T101500]Z.",
            "今天是2026年1月[5日 星期一|6日 星期二]。",
        ],
    );
}

#[test]
fn ids_are_told_by_their_look_or_their_label() {
    assert_cause(
        Cause::Id,
        &[
            "Session [3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d|b71e04aa-12c3-4f00-9e55-0a1b2c3d4e5f].",
            "Ref 3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0[d|e].",
            "Ref [9f86d081884c7d65|60303ae22b998861].",
            "Ref [deadbeef|4ead12ef].",
            "Ref req_[8Kx2mQ9z|Lp0aT3vv].",
            "Ticket ORD-[48213|50977].",
            "user_id=[42|1337];",
            "Your customer ID is [48213|48214].",
            "{\"traceId\": \"[1767225600|1767225999]\"}",
            "Session: [48213|77120].",
            "Session: [1767225600|1893456000].",
            "Session: [qWxZrTbNmKpL|aB3dEfGhIjKl].",
            "Order #[1234567|7654321].",
            "You are helping customer [48213|50977].",
            "cch=[a1b2c|9f8e7];",
            "Ref 01[ARZ3NDEKTSV4RRFFQ69G5FAV|BX5ZZKBKACTAV9WEVGEMMVRZ].",
        ],
    );
}

#[test]
fn white_space_and_key_order_in_a_text() {
    assert_cause(
        Cause::Whitespace,
        &[
            "Hello.[ |  ]Read on.",
            "One[\nTwo\nThree\n|\r\nTwo\r\nThree\r\n]Four.",
            "[|\n]Hello.",
            "Prix[ |\u{a0}]: 5",
            "{\"a\":[1,\"b\":2| 1, \"b\": 2]}",
        ],
    );
    assert_cause(
        Cause::KeyOrder,
        &["User: {\"[a\": 1, \"b\": 2|b\": 2, \"a\": 1]}."],
    );
}

#[test]
fn other_short_differences_are_values() {
    assert_cause(
        Cause::Value,
        &[
            "You work for [Alice|Bob].",
            "Where is order [48213|50977]?",
            "Use at most [100|250] words.",
            "[May I help|March on].",
            "You [may|march] go.",
            "On Monday [5|7] parcels came.",
            "On Monday [we ship|they rest].",
            "On 2026-01-05 [we ship|they rest].",
            "Use [gpt-4o|gpt-5].",
            "Use sha[256|512].",
            "Use version 1.2.[3|4].",
            "The city has [12000000|13500000] people.",
            "It costs $[12.50|13.75].",
            "She said [hello|goodbye].",
            "The [facade|decade] ended.",
            "Hello.[\nAlice| Bob] is here.",
            "请把包裹送到[后|前]门。",
            "Thanks [🙏|🙂].",
        ],
    );
}

#[test]
fn only_the_first_of_two_differences_is_recovered() {
    let system = |day, user| with_system(&format!("Today is {day}. {RULES} User {user}. {RULES}"));
    let earlier = system("Monday", "Ann");
    let found = parting(&earlier, &system("Tuesday", "Bob"));
    let if_gone = parting(&earlier, &system("Monday", "Bob"));
    assert_eq!(found.cause, Cause::Date);
    assert_eq!(
        found.shared_tokens + found.recoverable_tokens,
        if_gone.shared_tokens
    );
}

#[test]
fn two_questions_that_each_name_a_date_are_other_content() {
    let cause = |earlier: &str, later: &str| {
        let [earlier, later] = [earlier, later].map(|it| chat(&[("system", RULES), ("user", it)]));
        parting(&earlier, &later).cause
    };
    let paris = "What happened on 2020-01-05 in Paris?";
    let moon = "What happened on 1969-07-20 near the Moon?";
    assert_eq!(cause(paris, moon), Cause::Content);
    assert_eq!(cause(paris, &paris.replace("01-05", "02-06")), Cause::Date);
}

#[test]
fn the_path_is_the_place_of_the_difference_even_among_equal_texts() {
    let turns = |last| chat(&[("user", RULES), ("assistant", RULES), ("user", last)]);
    let longer = format!("{RULES} And more.");
    for (earlier, later) in [(RULES, &*longer), (&longer, RULES)] {
        let found = parting(&turns(earlier), &turns(later));
        assert_eq!(found.path.as_deref(), Some("messages[2].content"));
        assert_eq!(found.cause, Cause::Content);
    }
}

#[test]
fn one_prompt_may_continue_the_other() {
    let first = chat(&[("user", "Hi")]);
    let second = chat(&[("user", "Hi"), ("assistant", "Hello"), ("user", "Bye")]);
    let [cut, whole] = ["Hello wor", "Hello world"]
        .map(|text| Request::parse(&format!(r#"{{"prompt": "{text}"}}"#)).unwrap());
    for (earlier, later) in [
        (&first, &second),
        (&second, &first),
        (&first, &first),
        (&cut, &whole),
    ] {
        let found = parting(earlier, later);
        assert_eq!((found.cause, found.path), (Cause::None, None));
        assert_eq!((found.recoverable_tokens, found.lost_tokens), (0, 0));
    }
    let found = parting(&first, &chat(&[("user", "Hi"), ("user", "Anyone?")]));
    assert_eq!(
        (found.cause, found.path.as_deref()),
        (Cause::Content, Some("messages[1].role"))
    );
}

pub(crate) fn with_tools(tools: &[(&str, &str)]) -> Request {
    let tool = |(name, parameters): &(&str, &str)| {
        format!(r#"{{"function": {{"name": "{name}", "parameters": {{{parameters}}}}}}}"#)
    };
    let tools = tools.iter().map(tool).collect::<Vec<_>>().join(",");
    let messages = format!(r#"[{{"role": "system", "content": "{RULES}"}}]"#);
    Request::parse(&format!(
        r#"{{"model": "m", "tools": [{tools}], "messages": {messages}}}"#
    ))
    .unwrap()
}

#[test]
fn tools_differ_by_order_keys_or_content() {
    let (a, b, c) = (
        ("a", ""),
        ("b", r#""x": {"p": 1, "q": 2}"#),
        ("c", r#""d": "As of Monday""#),
    );
    let earlier = with_tools(&[a, b, c]);
    for (tools, cause, path) in [
        (&[a, c, b][..], Cause::ToolOrder, "tools[1]"),
        (
            &[a, ("b", r#""x": {"q": 2, "p": 1}"#), c],
            Cause::KeyOrder,
            "tools[1]",
        ),
        (
            &[a, b, ("c", r#""d": "As of Friday""#)],
            Cause::Date,
            "tools[2]",
        ),
        (
            &[a, ("b", r#""x": {"p": 3, "q": 2}"#), c],
            Cause::Value,
            "tools[1]",
        ),
        (&[a, c], Cause::ToolSet, "tools[1]"),
        (&[a, b, c, ("d", "")], Cause::ToolSet, "tools[3]"),
    ] {
        let found = parting(&earlier, &with_tools(tools));
        assert_eq!((found.cause, found.path.as_deref()), (cause, Some(path)));
        if ![Cause::Value, Cause::ToolSet].contains(&cause) {
            assert_eq!(
                found.shared_tokens + found.recoverable_tokens,
                tokens(&earlier)
            );
        }
    }
}

#[test]
fn arguments_and_token_ids_part_too() {
    let call = |arguments: &str| {
        let call = format!(r#"{{"function": {{"name": "f", "arguments": {arguments:?}}}}}"#);
        let body = format!(r#"{{"messages": [{{"role": "assistant", "tool_calls": [{call}]}}]}}"#);
        Request::parse(&body).unwrap()
    };
    let found = parting(&call(r#"{"a":1,"b":2}"#), &call(r#"{"b": 2, "a": 1}"#));
    assert_eq!(found.cause, Cause::KeyOrder);
    assert_eq!(found.path.as_deref(), Some("messages[0].tool_calls[0]"));
    assert!(
        found
            .fix
            .unwrap()
            .later
            .unwrap()
            .contains(r#""{\"a\":1,\"b\":2}""#)
    );

    let ids = |ids: &str| Request::parse(&format!(r#"{{"prompt": [{ids}]}}"#)).unwrap();
    let found = parting(&ids("1, 2, 3, 4, 5"), &ids("1, 9, 3, 4, 5"));
    assert_eq!(
        (found.cause, found.path.as_deref()),
        (Cause::Content, Some("prompt"))
    );
    assert_eq!((found.shared_tokens, found.recoverable_tokens), (1, 4));
}
