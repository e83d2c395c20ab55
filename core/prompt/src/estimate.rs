//! What stands in for a tokenizer. A token depends on no text after its own word.

use cpol_base::clock::Instant;

use crate::json::Style;
use crate::request::{Chat, Message};
use crate::{Encoder, Fault, Json, Template, Token};

/// Tools and documents follow the system message, in its turn, as in most `ChatML` templates.
pub(crate) struct ChatMl;

impl Template for ChatMl {
    fn render(&self, chat: &Chat, _: Instant) -> Result<String, Fault> {
        Ok(frame(chat))
    }
}

fn frame(chat: &Chat) -> String {
    let mut out = String::new();
    let mut offered = String::new();
    for (tag, items) in [("tools", &chat.tools), ("documents", &chat.documents)] {
        if let Some(items) = items.as_ref().filter(|items| !items.is_empty()) {
            tagged(tag, items, &mut offered);
        }
    }
    // Like most, it knows no developer, so vLLM would make one first message of all such turns.
    let merges = chat.messages.iter().any(|it| it.role == "developer");
    let is_leading = |(at, it): &(usize, &Message)| it.is_system() && (merges || *at == 0);
    let (leading, rest): (Vec<_>, Vec<_>) = chat.messages.iter().enumerate().partition(is_leading);
    if !offered.is_empty() || !leading.is_empty() {
        let texts: Vec<String> = leading.iter().map(|(_, it)| it.text()).collect();
        turn(
            &Message::new("system", vec![texts.join("\n\n")]),
            &offered,
            &mut out,
        );
    }
    for (_, message) in rest {
        turn(message, "", &mut out);
    }
    if chat.add_generation_prompt {
        out.push_str("<|im_start|>assistant\n");
    }
    out
}

fn turn(message: &Message, appendix: &str, out: &mut String) {
    out.extend(["<|im_start|>", &message.role, "\n"]);
    if let Some(reasoning) = &message.reasoning {
        out.extend(["<think>\n", reasoning, "\n</think>\n"]);
    }
    out.push_str(&message.text());
    for function in message.calls.iter().filter_map(|it| it.get("function")) {
        let entry = |key| (key, function.get(key).cloned().unwrap_or_default());
        tagged(
            "tool_call",
            &[Json::object(["name", "arguments"].map(entry))],
            out,
        );
    }
    out.extend([appendix, "<|im_end|>\n"]);
}

fn tagged(tag: &str, items: &[Json], out: &mut String) {
    out.extend(["\n<", tag, ">\n"]);
    for item in items {
        out.extend([&item.print(Style::SPACED), "\n"]);
    }
    out.extend(["</", tag, ">"]);
}

/// A token's id is a hash of its text.
pub(crate) struct RoughSplit;

impl Encoder for RoughSplit {
    fn encode(&self, text: &str, _: bool) -> Result<Vec<u32>, Fault> {
        Ok(split(text).map(|token| token.id).collect())
    }

    fn locate(&self, text: &str, _: bool) -> Result<Vec<Token>, Fault> {
        Ok(split(text).collect())
    }

    fn decode(&self, _: &[u32]) -> Result<String, Fault> {
        Ok(String::new())
    }
}

fn split(text: &str) -> impl Iterator<Item = Token> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end;
        let rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
        let continues_word = start > 0 && bytes[start - 1].is_ascii_alphabetic();
        end = text.ceil_char_boundary(start + token_bytes(rest, continues_word));
        let step = |hash: u32, byte: &u8| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
        let id = bytes[start..end].iter().fold(0x811c_9dc5, step) & 0x7fff_ffff;
        Some(Token { id, start, end })
    })
}

/// A digit, and a character outside ASCII, is a token to itself.
fn token_bytes(rest: &[u8], continues_word: bool) -> usize {
    const WORD: usize = 13;
    const WORD_ENDING: usize = 4;
    const MARKS: usize = 3;
    const SPACES: usize = 16;
    let run = |from: usize, most: usize, belongs: fn(&u8) -> bool| {
        from + rest[from..]
            .iter()
            .take(most)
            .take_while(|b| belongs(b))
            .count()
    };
    if let Some(marker) = marker_bytes(rest) {
        return marker;
    }
    let space = usize::from(rest[0] == b' ');
    match rest.get(space) {
        Some(letter) if letter.is_ascii_alphabetic() => {
            let most = if continues_word && space == 0 {
                WORD_ENDING
            } else {
                WORD
            };
            run(space, most, u8::is_ascii_alphabetic)
        }
        Some(b' ') => run(0, SPACES, |b| *b == b' '),
        Some(b'<') | None => 1,
        Some(mark) if mark.is_ascii_punctuation() => {
            run(space, MARKS, |b| b.is_ascii_punctuation() && *b != b'<')
        }
        Some(_) => 1,
    }
}

/// The length of a `<|…|>` at the start.
fn marker_bytes(rest: &[u8]) -> Option<usize> {
    const LONGEST: usize = 48;
    let inside = rest.strip_prefix(b"<|")?;
    let is_name = |b: &&u8| !b.is_ascii_whitespace() && !b"<|".contains(b);
    let name = inside.iter().take(LONGEST).take_while(is_name).count();
    inside[name..].starts_with(b"|>").then_some(name + 4)
}
