use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_prompt::report::PartingCause as Cause;
use cpol_prompt::request::Chat;
use cpol_prompt::{Fault, Sent, Template, Tokenizer, part};

use crate::{NOW, RULES, chat, parting_by, with_system};

/// Tells the day, trims each message, and drops the reasoning before the last user's turn.
struct Meddling;

impl Template for Meddling {
    fn render(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        let messages = &chat.messages;
        let last_question = messages.iter().rposition(|it| it.role == "user");
        let mut out = format!("Day {}\n", now.0 / 86_400_000_000_000);
        for (at, message) in messages.iter().enumerate() {
            let text = message.text();
            let answer = text
                .split_once("</think>")
                .filter(|_| Some(at) < last_question);
            let shown = answer.map_or(&*text, |(_, answer)| answer).trim();
            out.extend(["<|", &message.role, "|>", shown, "<|end|>"]);
        }
        Ok(out + "<|assistant|>")
    }
}

fn meddling() -> Tokenizer {
    Tokenizer::estimate().with_template(Arc::new(Meddling))
}

#[test]
fn a_template_that_tells_the_day_is_to_blame() {
    let request = &with_system(RULES);
    let [today, tomorrow] = [0, 86_400_000_000_000].map(|later| Sent {
        request,
        now: Instant(NOW.0 + later),
    });
    let found = part(&meddling(), today, tomorrow, 16).unwrap();
    assert_eq!((found.cause, found.path), (Cause::Template, None));
    assert_eq!(
        found.shared_tokens + found.recoverable_tokens,
        found.earlier.tokens
    );
    assert!(found.summary.contains("inserts the date"));
}

#[test]
fn a_template_that_drops_reasoning_is_to_blame() {
    let thought = format!("<think>I will say: {RULES} Or not.</think>{RULES}");
    let turns = [
        ("user", "Hi"),
        ("assistant", &thought),
        ("tool", "At the depot."),
        ("assistant", "It is at the depot."),
        ("user", "Thanks"),
    ];
    let found = parting_by(&meddling(), &chat(&turns[..3]), &chat(&turns));
    assert_eq!(found.cause, Cause::Template);
    assert_eq!(found.path.as_deref(), Some("messages[1].content"));
    assert_eq!(
        found.shared_tokens + found.recoverable_tokens,
        found.earlier.tokens
    );
    assert!(found.summary.contains("drops the reasoning"));

    let asks_again = chat(&[turns[0], turns[1], turns[4]]);
    assert_eq!(
        parting_by(&meddling(), &chat(&turns[..3]), &asks_again).cause,
        Cause::Template
    );
}

#[test]
fn a_difference_that_the_template_hides_is_not_the_cause() {
    let system = |space, day| with_system(&format!("{space}Today is {day}. {RULES}"));
    let found = parting_by(&meddling(), &system("", "Monday"), &system("\n ", "Friday"));
    assert!(
        found.summary.ends_with("from `Monday` to `Friday`."),
        "{}",
        found.summary
    );
}
