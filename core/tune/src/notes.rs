//! A log's account in words, and a note for each group that can be forwarded to it.

use cpol_fleet::{percent, time};
use cpol_prompt::report::{Breaker, Parting, PromptGroup, RequestPair, TokenAccount};
use cpol_syntax::diagnostic::Severity;
use cpol_syntax::markdown::{Markdown, Table};
use cpol_syntax::words::{capitalised, counted, grouped};
use cpol_traffic::report::{Prices, Prompts};

const MOST_NOTES: usize = 20;
const MOST_IN_A_NOTE: usize = 5;
/// Shared tokens that fill no block are worth a word from this share on.
const TELLING_UNFILLED: f64 = 0.05;

pub const UNLIMITED: &str = "These figures are for an unlimited cache. Give a policy, a Replay or \
    a fleet's files beside the log, and each fix is priced by replaying it: a fix can hurt.";

fn share(account: &TokenAccount, tokens: u64) -> f64 {
    tokens as f64 / account.tokens.max(1) as f64
}

pub fn account(account: &TokenAccount, is_estimated: bool) -> String {
    let of = |tokens| percent(share(account, tokens));
    let unfilled = match share(account, account.unfilled_tokens) {
        ..TELLING_UNFILLED => String::new(),
        _ => format!(
            " {} count as new though an earlier prompt starts with them, since they fill no block.",
            of(account.unfilled_tokens)
        ),
    };
    format!(
        "{} with {}{}: {} are reused, {} are new, and {} are lost, which is sent before but \
         behind a difference.{unfilled}",
        counted(account.requests, "request"),
        counted(account.tokens, "token"),
        if is_estimated { " (estimated)" } else { "" },
        of(account.reused_tokens),
        of(account.new_tokens),
        of(account.lost_tokens),
    )
}

pub fn rows_of(pair: &RequestPair) -> String {
    match (&pair.earlier_row, &pair.later_row) {
        (a, b) if a.file == b.file => format!("{}:{} and {}", a.file, a.line, b.line),
        (a, b) => format!("{}:{} and {}:{}", a.file, a.line, b.file, b.line),
    }
}

pub fn breakers(all: &[Breaker]) -> Table {
    let row = |it: &Breaker| {
        let path = it
            .path
            .as_ref()
            .map_or("its own text".to_owned(), |it| format!("`{it}`"));
        vec![
            it.label.clone(),
            path,
            grouped(it.requests),
            grouped(it.recoverable_tokens),
            rows_of(&it.example),
        ]
    };
    Table::new(
        "The costliest prefix breakers",
        &["", "in", "requests", "recoverable tokens", "as in"],
        all.iter().map(row),
    )
}

/// Those that lose any tokens. It is empty if all requests are of one group.
pub fn groups(all: &[PromptGroup]) -> Table {
    let row = |it: &PromptGroup| {
        let (account, worst) = (&it.account, it.breakers.first()?);
        let lost = format!(
            "{} ({})",
            grouped(account.lost_tokens),
            percent(share(account, account.lost_tokens))
        );
        Some(vec![
            format!("`{}`", it.name),
            grouped(account.requests),
            lost,
            worst.label.clone(),
        ])
    };
    let rows = all
        .iter()
        .filter(|_| all.len() > 1)
        .filter_map(row)
        .take(MOST_NOTES);
    Table::new(
        "Whom to write to",
        &["", "requests", "lost tokens", "above all to"],
        rows,
    )
}

pub fn prices(prices: &Prices) -> Table {
    let row = |name: String, it: &cpol_traffic::report::Worth| {
        vec![
            name,
            percent(it.reuse),
            time(it.mean_ttft_micros),
            time(it.p90_ttft_micros),
        ]
    };
    let mut rows = vec![row("as it is".to_owned(), &prices.before)];
    for fix in &prices.fixes {
        let place = fix
            .path
            .as_ref()
            .map_or(String::new(), |it| format!(" in `{it}`"));
        rows.push_mut(row(format!("{}{place}", fix.label), &fix.after))
            .extend(fix.hurts.then(|| "hurts".to_owned()));
        rows.extend(
            fix.with_those
                .as_ref()
                .map(|it| row(format!("  and `{}`", fix.needs.join(", ")), it)),
        );
    }
    Table::new(
        "What each fix is worth",
        &["mended", "reuse", "first token: mean", "p90", ""],
        rows,
    )
}

fn note(
    text: &mut Markdown,
    group: &PromptGroup,
    prices: Option<&Prices>,
    parting: &dyn Fn(&RequestPair) -> Option<Parting>,
) {
    text.heading(2, &format!("For `{}`", group.name));
    text.paragraph(&account(&group.account, false));
    for it in group.breakers.iter().take(MOST_IN_A_NOTE) {
        let place = it
            .path
            .as_ref()
            .map_or(String::new(), |it| format!(", in `{it}`"));
        text.heading(3, &format!("{}{place}", capitalised(&it.label)));
        let priced = prices
            .iter()
            .flat_map(|it| &it.fixes)
            .find(|fix| (fix.cause, &fix.path) == (Some(it.cause), &it.path));
        text.paragraph(&format!(
            "{} That wins back {} of your prompts' tokens: {} in {}, as in {}.{}",
            it.fix,
            percent(share(&group.account, it.recoverable_tokens)),
            grouped(it.recoverable_tokens),
            counted(it.requests, "request"),
            rows_of(&it.example),
            priced.map_or(String::new(), |it| format!(
                " It was replayed for the whole fleet. {}",
                it.summary
            )),
        ));
        if let Some(parting) = parting(&it.example) {
            text.paragraph(&parting.summary);
            for excerpt in [parting.earlier, parting.later] {
                text.code_block(
                    "text",
                    &excerpt
                        .pieces
                        .iter()
                        .map(|it| &*it.text)
                        .collect::<String>(),
                );
            }
        }
    }
}

/// It quotes prompts only through `parting`.
pub fn markdown(
    result: &Prompts,
    parting: &dyn Fn(&RequestPair) -> Option<Parting>,
    command: &str,
) -> String {
    let mut text = Markdown::default();
    text.heading(1, "What to change in these prompts");
    if !result.ok {
        // A reader's error may quote the log.
        let codes = result
            .diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error);
        text.list(
            "There is no result",
            codes.map(|it| format!("`{}`, at {}:{}", it.code.as_str(), it.file, it.line)),
        );
        return text.made_by(command);
    }
    text.paragraph(&account(
        &result.account,
        result.log.as_ref().is_some_and(|it| it.estimated),
    ));
    text.table(&groups(&result.groups));
    if let Some(it) = &result.prices {
        text.table(&prices(it));
        text.list(
            "Assumptions",
            [&it.stretch, &it.assumptions, &it.time_caveat],
        );
    } else {
        text.paragraph(UNLIMITED);
    }
    for group in result
        .groups
        .iter()
        .filter(|it| !it.breakers.is_empty())
        .take(MOST_NOTES)
    {
        note(&mut text, group, result.prices.as_ref(), parting);
    }
    text.made_by(command)
}
