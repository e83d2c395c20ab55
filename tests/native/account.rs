//! A log's tokens are reused, new or lost, and what is lost is what mending it really gains.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use cpol_core::report::{PartingCause as Cause, Prompts};
use cpol_core::{LogField, LogOptions, Tokenizer};
use cpol_tests::logs::lines;
use serde_json::{Value, json};

const SESSIONS: usize = 3;
const TURNS: usize = 10;

fn text(seed: usize, sentences: usize) -> String {
    const WORDS: [&str; 13] = [
        "van", "depot", "the", "scan", "late", "label", "refund", "of", "duty", "door", "signed",
        "route", "and",
    ];
    let word = |at| {
        WORDS
            [BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, at)) as usize % WORDS.len()]
    };
    let sentence = |at: usize| {
        format!(
            "Then {}.",
            (12 * at..12 * at + 12)
                .map(word)
                .collect::<Vec<_>>()
                .join(" ")
        )
    };
    (0..sentences).map(sentence).collect::<Vec<_>>().join(" ")
}

fn message(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

fn tool(at: usize) -> Value {
    let function = json!({"name": format!("tool{at}"), "description": text(900 + at, 2)});
    json!({"type": "function", "function": function})
}

/// One turn of an application that has some `habits`, or that has given them up for cpol's fix.
fn request(habits: &[&str], is_mended: bool, session: usize, turn: usize) -> Value {
    let has = |habit| habits.contains(&habit);
    let keeps = |habit| has(habit) && !is_mended;
    let seed = |turn: usize, part: usize| 1000 * (session + 1) + 10 * turn + part;
    let changing = |turn: usize| {
        let all = [
            (
                "clock",
                format!("It is Mar. 2, 2026, 09:{turn:02}:{session:02}.\n"),
            ),
            (
                "counter",
                format!("You have {} steps left.\n", 40 - 3 * turn - session % 3),
            ),
            (
                "session",
                format!(
                    "Session {:08x}-77b1-4c0d-9e51-0a1b2c3d4e5f.\n",
                    (session as u32 + 1).wrapping_mul(0x9e37_79b9)
                ),
            ),
        ];
        all.into_iter()
            .filter(|it| has(it.0))
            .map(|it| it.1)
            .collect::<String>()
    };
    let mut skills: Vec<_> = (0..8)
        .map(|at| format!("- {}", text(800 + at, 1)))
        .collect();
    skills.rotate_left(if keeps("shuffle") {
        (turn + session) % 8
    } else {
        0
    });
    let mut system = format!("{}\n{}", skills.join("\n"), text(1, 20));
    if !is_mended {
        system.insert_str(0, &changing(turn));
    }
    if keeps("notes") {
        system.extend((0..turn).map(|it| format!("\nNote: {}", text(seed(it, 2), 1))));
    }
    let first = match (has("window"), is_mended) {
        (false, _) => 0,
        (true, false) => turn.saturating_sub(3),
        (true, true) => turn.saturating_sub(3) / 4 * 4,
    };
    let mut messages = vec![message("system", &system)];
    for at in first..=turn {
        let mut question = text(seed(at, 0), 3);
        if has("document") && at == if is_mended { 0 } else { turn } {
            question = format!("{}\n\n{question}", text(seed(0, 3), 60));
        }
        if has("thanks") {
            question += " Thank you very much for your kind help with this matter.";
        }
        if is_mended {
            question = format!("{question}\n{}", changing(at));
        }
        if has("developer") && at > 0 {
            messages.push(message(
                if is_mended { "user" } else { "developer" },
                &text(seed(at, 4), 1),
            ));
        }
        messages.push(message("user", &question));
        let is_cleared = keeps("clearing") && at + 3 < turn;
        let answer = if is_cleared {
            "[cleared]".to_owned()
        } else {
            text(seed(at, 1), 6)
        };
        messages.extend((at < turn).then(|| message("assistant", &answer)));
    }
    let tools = if keeps("tools") {
        2 + turn / 2
    } else {
        2 + TURNS / 2
    };
    let tools: Vec<_> = (0..tools).map(tool).collect();
    json!({"model": "house", "messages": messages, "tools": tools})
}

fn rows(habits: &[&str], is_mended: bool) -> impl Iterator<Item = Value> {
    (0..SESSIONS * TURNS).map(move |at| {
        let body = request(habits, is_mended, at % SESSIONS, at / SESSIONS);
        json!({"ts": 1_767_225_600 + at, "body": body})
    })
}

fn read(log: &str, block_size: usize) -> Prompts {
    let result = Tokenizer::estimate().prompts(&[("log", log.as_bytes())], block_size);
    let (account, breakers) = (result.account, result.breakers.iter());
    assert!(result.ok, "{:?}", result.diagnostics);
    assert_eq!(
        account.reused_tokens + account.new_tokens + account.lost_tokens,
        account.tokens
    );
    assert_eq!(
        breakers.map(|it| it.recoverable_tokens).sum::<u64>(),
        account.lost_tokens
    );
    result
}

fn causes(result: &Prompts) -> Vec<Cause> {
    result.breakers.iter().map(|it| it.cause).collect()
}

#[test]
fn each_habit_is_one_breaker_that_costs_what_mending_it_gains() {
    for (habits, expected) in [
        (&["clock"][..], &[Cause::Date][..]),
        (&["counter"], &[Cause::Value]),
        (&["clock", "session"], &[Cause::Date, Cause::Id]),
        (&["notes"], &[Cause::GrowingSystem]),
        (&["shuffle"], &[Cause::LineOrder]),
        (&["document"], &[Cause::MovingText]),
        (&["developer"], &[Cause::MergedSystem]),
        (&["tools"], &[Cause::ToolSet]),
        (&["clearing"], &[Cause::EditedMessage]),
        (&["window"], &[Cause::DroppedHistory]),
    ] {
        let [kept, mended] = [false, true].map(|it| read(&lines(rows(habits, it)), 16));
        assert_eq!(causes(&kept), expected, "{habits:?}");
        let share = |tokens: u64, of: &Prompts| tokens as f64 / of.account.tokens as f64;
        let gain =
            share(mended.account.reused_tokens, &mended) - share(kept.account.reused_tokens, &kept);
        let lost = share(kept.account.lost_tokens, &kept);
        assert!(
            (lost / gain - 1.0).abs() < 0.25,
            "{habits:?}: {lost} is lost, and {gain} gained"
        );
    }
}

#[test]
fn a_clean_log_has_no_breaker_though_a_sentence_recurs() {
    assert_eq!(causes(&read(&lines(rows(&["thanks"], false)), 16)), []);
}

#[test]
fn shared_tokens_that_fill_no_block_are_not_reused() {
    let account = read(&lines(rows(&[], false).take(SESSIONS)), 1024).account;
    assert_eq!((account.reused_tokens, account.lost_tokens), (0, 0));
    assert!(account.unfilled_tokens > account.tokens / 2);
}

#[test]
fn a_request_follows_its_own_last_turn_whatever_is_closest() {
    let result = read(&lines(rows(&["clock"], false)), 16);
    for (at, prompt) in result.prompts.iter().enumerate().skip(SESSIONS) {
        assert_eq!(prompt.predecessor, Some(at - SESSIONS));
    }
}

#[test]
fn a_pairs_fix_mends_all_of_its_differences_and_moves_whole_lines() {
    let habits = ["clock", "counter", "session"];
    let [earlier, later] = [0, 1].map(|session| request(&habits, false, session, 0).to_string());
    let parted = Tokenizer::estimate().part(earlier.as_bytes(), later.as_bytes(), 16);
    let mended: Value = parted
        .parting
        .unwrap()
        .fix
        .unwrap()
        .later
        .unwrap()
        .parse()
        .unwrap();
    let content = |at: usize| mended["messages"][at]["content"].as_str().unwrap();
    assert_eq!(
        mended["messages"][0],
        request(&[], false, 1, 0)["messages"][0]
    );
    for line in [
        "It is Mar. 2, 2026, 09:00:01.",
        "You have 39 steps left.",
        "Session 3c6ef372-",
    ] {
        assert!(content(1).contains(line), "{line}: {}", content(1));
    }
}

#[test]
fn groups_are_by_a_field_or_else_by_model_and_system_prompt() {
    let of_team = |team: &str, habit, rules: &str| {
        let row = |mut row: Value| {
            row["metadata"] = json!({"team": team});
            row
        };
        lines(rows(&[habit], false).map(row)).replace(&text(1, 20), rules)
    };
    let log =
        of_team("search", "window", &text(2, 60)) + &of_team("billing", "clock", &text(3, 60));
    let worst = |result: &Prompts| {
        result
            .groups
            .iter()
            .map(|it| it.breakers[0].cause)
            .collect::<Vec<_>>()
    };
    assert_eq!(worst(&read(&log, 16)), [Cause::Date, Cause::DroppedHistory]);
    let by_team = LogOptions::default().field(LogField::Owner, "metadata.team");
    let result = Tokenizer::estimate()
        .prompt_reader(16)
        .with_options(by_team)
        .read(&[("log", log.as_bytes())]);
    assert_eq!(
        result.groups.iter().map(|it| &*it.name).collect::<Vec<_>>(),
        ["billing", "search"]
    );
    assert_eq!(result.breakers[0].groups, ["billing"]);
}

/// Half an hour of sessions, priced under a policy that leaves misses to the gateway.
fn priced(habit: &str) -> cpol_core::report::Prices {
    let row = |at: usize| {
        let (session, turn) = (at / 48 * 4 + at % 4, at / 4 % 12);
        json!({"ts": 1_767_225_600 + 5 * at, "body": request(&[habit], false, session, turn)})
    };
    let mut reader = Tokenizer::estimate().prompt_reader(16).for_pricing();
    let mut result = reader.read(&[("log", lines((0..400).map(row)).as_bytes())]);
    let fleet = cpol_tests::source(
        "{apiVersion: inferencecache.io/v1alpha1, kind: CachePolicy, metadata: {name: p, \
         namespace: a}, spec: {affinityRouting: Disabled}}\n---\n{apiVersion: cpol/v3, kind: \
         Replay, fleet: {replicas: 7}}",
    );
    cpol_core::price_fixes(
        &fleet,
        &reader,
        Some(std::time::Duration::from_hours(3)),
        &mut result,
    );
    result.prices.ok_or(result.diagnostics).unwrap()
}

#[test]
fn a_fix_that_hurts_says_so_with_the_change_that_must_come_with_it() {
    let prices = priced("session");
    let fix = &prices.fixes[0];
    assert!(
        fix.hurts && fix.after.reuse < prices.before.reuse,
        "{prices:#?}"
    );
    assert!(
        fix.with_those.unwrap().reuse > prices.before.reuse,
        "{prices:#?}"
    );
    assert!(fix.summary.contains(&fix.needs[0]));
}
