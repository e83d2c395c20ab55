use cpol_prompt::Request;
use cpol_prompt::report::{Excerpt, PieceKind};

use crate::causes::with_tools;
use crate::{RULES, parting, with_system};

#[test]
fn a_fix_gains_what_it_says() {
    let system = |text: &str| with_system(&text.replace('…', RULES));
    for (earlier, later, action) in [
        (
            system("Hi. It is 09:14. …"),
            system("Hi. It is 10:02. …"),
            "Move the time",
        ),
        (system("Id: 17\n…"), system("Id: 4\n…"), "Move the id"),
        (
            system("Hi. …"),
            system("Hi.  …"),
            "Send the same white space",
        ),
        (
            with_tools(&[("a", ""), ("b", "")]),
            with_tools(&[("b", ""), ("a", "")]),
            "Send the tools",
        ),
    ] {
        let before = parting(&earlier, &later);
        let fix = before.fix.unwrap();
        assert!(fix.summary.starts_with(action), "{}", fix.summary);
        let [ours, theirs] =
            [fix.earlier, fix.later].map(|it| Request::parse(&it.unwrap()).unwrap());
        assert_eq!(
            parting(&ours, &theirs).shared_tokens,
            before.shared_tokens + fix.gained_tokens
        );
        assert!(fix.gained_tokens > 10);
        assert_eq!(theirs.body().get("model"), later.body().get("model"));
    }
}

#[test]
fn the_whole_sentence_moves() {
    let system = |day| with_system(&format!("Be kind. Today is {day}. {RULES}"));
    let found = parting(&system("Monday"), &system("Tuesday"));
    assert_eq!(
        found.summary,
        "The date in `messages[0].content` changes from `Monday` to `Tuesday`."
    );
    let fixed = Request::parse(&found.fix.unwrap().later.unwrap()).unwrap();
    let messages = &fixed.chat().unwrap().messages;
    assert_eq!(messages[0].text(), format!("Be kind. {RULES}"));
    assert_eq!(
        messages[1].text(),
        "Where is my parcel?\n\nToday is Tuesday."
    );
}

#[test]
fn an_excerpt_marks_the_difference_and_the_blocks() {
    let system = |day| {
        with_system(&format!(
            "{RULES} Größe 🙏 {RULES} It is {day}. {RULES} {RULES}"
        ))
    };
    let found = parting(&system("Monday"), &system("Tuesday"));
    let of_kind = |excerpt: &Excerpt, kind| -> String {
        let pieces = excerpt.pieces.iter().filter(|piece| piece.kind == kind);
        pieces.map(|piece| piece.text.as_str()).collect()
    };
    assert_eq!(of_kind(&found.earlier, PieceKind::Differing), " Monday");
    assert_eq!(of_kind(&found.later, PieceKind::Differing), " Tuesday");
    assert!(of_kind(&found.later, PieceKind::Shared).ends_with("confirmed. It is"));
    assert!(of_kind(&found.later, PieceKind::EqualAgain).starts_with(". You answer"));
    let blocks: Vec<u64> = found
        .later
        .pieces
        .iter()
        .filter_map(|it| it.starts_block)
        .collect();
    assert_eq!(blocks[0] * 16, found.later.tokens_before);
    assert!(blocks.contains(&found.shared_blocks) && found.later.tokens_after > 0);
}
