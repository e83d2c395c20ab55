//! Where prompts part, for a terminal.

use anstyle::Style;
use cpol_core::report::{Breaker, Excerpt, Parting, PieceKind};
use cpol_syntax::words::{counted, grouped};
use cpol_tune::notes::rows_of;

use crate::output::{BAD, FAINT, GOOD, Output, PLAIN, STRONG, paint};

/// In characters, so that an excerpt fits 100 columns.
const WIDTH: usize = 86;
const LEGEND: &str = "⟦…⟧ differs, ┊N┊ starts block N, ⏎ is a line break";

pub(crate) fn print_legend(out: &mut Output) {
    out.line(format_args!("\n{}", paint(FAINT, LEGEND)));
}

pub(crate) fn print_parting(out: &mut Output, parting: &Parting) {
    out.line(format_args!("  {}", paint(PLAIN, &parting.summary)));
    let lost = match parting.lost_tokens {
        0 => String::new(),
        lost => format!("; the {} after that cannot be reused", grouped(lost)),
    };
    out.line(format_args!(
        "  They share {}, which fill {}{lost}.",
        counted(parting.shared_tokens, "token"),
        counted(parting.shared_blocks, "block"),
    ));
    if parting.lost_tokens > 0 {
        print_excerpt(out, "earlier", &parting.earlier);
        print_excerpt(out, "later", &parting.later);
    }
    if let Some(fix) = &parting.fix {
        out.line(format_args!(
            "\n  {} {}",
            paint(GOOD, "fix:"),
            paint(PLAIN, &fix.summary)
        ));
    }
}

fn print_excerpt(out: &mut Output, title: &str, excerpt: &Excerpt) {
    let characters = marked(excerpt);
    let (mut rest, mut title) = (&characters[..], title);
    out.line("");
    while !rest.is_empty() {
        let fitting = &rest[..rest.len().min(WIDTH)];
        let space = fitting.iter().rposition(|(_, c)| matches!(c, ' ' | '⏎'));
        let wraps = space.filter(|at| rest.len() > WIDTH && *at > WIDTH / 2);
        let (line, after) = rest.split_at(wraps.map_or(fitting.len(), |at| at + 1));
        let runs = line.chunk_by(|a, b| a.0 == b.0);
        let painted =
            runs.map(|run| paint(run[0].0, run.iter().map(|it| it.1).collect::<String>()));
        let label = paint(FAINT, format_args!("{title:<8}"));
        out.line(format_args!("  {label} {}", painted.collect::<String>()));
        (rest, title) = (after, "");
    }
}

fn marked(excerpt: &Excerpt) -> Vec<(Style, char)> {
    let mut characters = Vec::new();
    let mut add = |style, text: &str| {
        characters.extend(text.chars().map(|c| match c {
            '\n' => (style, '⏎'),
            '\r' => (style, '␍'),
            '\t' => (style, '⇥'),
            other => (style, other),
        }));
    };
    add(FAINT, if excerpt.tokens_before > 0 { "…" } else { "" });
    for run in excerpt.pieces.chunk_by(|a, b| a.kind == b.kind) {
        let (style, open, close) = match run[0].kind {
            PieceKind::Differing => (BAD, "⟦", "⟧"),
            _ => (PLAIN, "", ""),
        };
        add(style, open);
        for piece in run {
            if let Some(block) = piece.starts_block {
                add(FAINT, &format!("┊{}┊", block + 1));
            }
            add(style, &piece.text);
        }
        add(style, close);
    }
    add(FAINT, if excerpt.tokens_after > 0 { "…" } else { "" });
    characters
}

/// A replay's breakers have them only if `--excerpts` has asked.
pub(crate) fn print_bodies(out: &mut Output, breakers: &[Breaker]) {
    for Breaker { example, label, .. } in breakers.iter().filter(|it| !it.example.later.is_empty())
    {
        let title = format!("{label}, as in {}", rows_of(example));
        out.line(format_args!("\n{}", paint(STRONG, title)));
        for body in [&example.earlier, &example.later] {
            out.line(format_args!("  {}", paint(PLAIN, body)));
        }
    }
}
