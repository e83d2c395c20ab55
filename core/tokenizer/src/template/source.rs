//! A template's text, made fit for minijinja. Every line keeps its number.

use std::fmt::Write;

use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;

use super::describe;

const BYTES: usize = 1 << 20;
/// Operators in one tag, or `elif`s in a template. The compiler recurses for each.
const CHAIN: usize = 400;
/// A variable whose value is 1.
pub(super) const ONE: &str = "_cpol_one";

pub(super) fn syntax() -> SyntaxConfig {
    let mut builder = SyntaxConfig::builder();
    let built = builder.trim_blocks(true).lstrip_blocks(true).build();
    built.unwrap_or_default()
}

fn is_operator(token: &Token) -> bool {
    use Token::{BracketOpen, Div, Dot, FloorDiv, Ident, Minus, Mod, Mul, ParenOpen, Pipe, Plus};
    matches!(
        token,
        Plus | Minus | Mul | Div | FloorDiv | Mod | Token::Pow | Token::Tilde
    ) || matches!(
        token,
        Dot | Pipe | BracketOpen | ParenOpen | Ident("and" | "or" | "not" | "if" | "is")
    )
}

/// If the text at `start` is a raw block's: where a `+` keeps the space that Jinja keeps there.
fn raw_mark(text: &str, start: usize) -> Option<usize> {
    let (before, after) = text.split_at(start);
    let tag = before.strip_suffix('\n').unwrap_or(before);
    let tag = tag.strip_suffix("%}")?;
    let opening = tag.trim_end().strip_suffix("raw")?.trim_end();
    opening.trim_end_matches(['-', '+']).strip_suffix("{%")?;
    if before.ends_with('\n') {
        return Some(tag.len());
    }
    let closing = after.trim_start().strip_prefix("{%")?;
    let closing_at = text.len() - closing.len();
    let is_blank = !text[start..closing_at].contains('\n');
    (is_blank && closing.trim_start().starts_with("endraw")).then_some(closing_at)
}

/// A string literal, with the escapes that minijinja reads in another way than Python.
fn literal(written: &str) -> String {
    let quote = &written[..1];
    let mend = |piece: &str| {
        let mut wide = piece.split("\\U");
        let mut mended = wide.next().unwrap_or_default().to_owned();
        for rest in wide {
            let code = (rest.get(..8)).and_then(|it| u32::from_str_radix(it, 16).ok());
            let Some(character) = code.and_then(char::from_u32) else {
                mended.extend(["\\U", rest]);
                continue;
            };
            for unit in character.encode_utf16(&mut [0; 2]) {
                _ = write!(mended, "\\u{unit:04x}");
            }
            mended += &rest[8..];
        }
        (mended.replace("\\a", "\\x07").replace("\\v", "\\x0b"))
            .replace("\\\n", &format!("{quote}\n{quote}"))
            .replace("\\/", "\\\\/")
    };
    let pieces: Vec<_> = written.split("\\\\").map(mend).collect();
    pieces.join("\\\\")
}

pub(super) fn prepare(text: &str) -> Result<String, String> {
    if text.len() > BYTES {
        return Err(format!("it is over {} MiB", BYTES >> 20));
    }
    // Jinja reads every kind of line break as a line feed, inside strings too.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut prepared, mut copied) = (String::new(), 0);
    let (mut previous, mut operators, mut branches) = (Token::BlockEnd, 0, 0);
    for next in tokenize(&text, false, syntax()) {
        let (token, span) = next.map_err(|error| describe(&error))?;
        match token {
            Token::BlockStart | Token::VariableStart => operators = 0,
            Token::Ident("elif") => branches += 1,
            _ => operators += usize::from(is_operator(&token)),
        }
        if operators.max(branches) > CHAIN {
            return Err(format!("it nests too deeply at line {}", span.start_line));
        }
        let mut place = span.start_offset as usize..span.end_offset as usize;
        let replacement = match (&previous, &token) {
            (_, Token::TemplateData(_)) => raw_mark(&text, place.start).map(|at| {
                place = at..at;
                "+".to_owned()
            }),
            (_, Token::String(_)) => Some(literal(&text[place.clone()])),
            // These only mark text for training.
            (Token::BlockStart, Token::Ident("generation")) => Some("with".to_owned()),
            (Token::BlockStart, Token::Ident("endgeneration")) => Some("endwith".to_owned()),
            (Token::ParenOpen | Token::Comma, _) => None,
            // The compiler would work out a product of constants itself, however large.
            (_, Token::Mul) => Some(format!("* {ONE} *")),
            _ => None,
        };
        if let Some(replacement) = replacement {
            prepared.extend([&text[copied..place.start], &replacement]);
            copied = place.end;
        }
        previous = token;
    }
    Ok(prepared + &text[copied..])
}
