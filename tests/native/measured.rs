//! The replay beside what a log or a scrape measured.

use cpol_core::report::{Comparison, Measure, Replayed};
use cpol_core::{Code, Trace};
use cpol_tests::fleets::{DEPLOYMENT, SCRAPE, replay, with_fleet};
use cpol_tests::logs::{lines, replayed, rows, said};
use cpol_tests::{row, trace};
use serde_json::{Value, json};

fn comparison(result: &Replayed, measure: Measure) -> Option<&Comparison> {
    let all = &result
        .analysis
        .as_ref()
        .ok_or(&result.diagnostics)
        .unwrap()
        .measured;
    all.iter().find(|it| it.measure == measure)
}

/// The clean log, with each row changed.
fn log(change: impl Fn(usize, &mut Value)) -> String {
    let mut all = rows("clean.jsonl");
    for (at, row) in all.iter_mut().enumerate() {
        row["timestamp"] = json!(format!("2026-03-02T09:0{at}:00Z"));
        change(at, row);
    }
    lines(all)
}

fn of_log(measure: Measure, change: impl Fn(usize, &mut Value)) -> Option<Comparison> {
    comparison(&replayed(&[log(change).as_bytes()], ""), measure).cloned()
}

#[test]
fn more_cached_tokens_than_the_prompts_have_are_doubted() {
    let found = of_log(Measure::Reuse, |_, row| {
        row["cached_tokens"] = json!(70_000);
    });
    assert!(found.unwrap().doubt.unwrap().contains("the field"));
}

#[test]
fn a_logs_times_to_first_token_are_read_in_any_unit() {
    for (key, value) in [
        ("ttft_ms", json!(250)),
        ("ttft_us", json!(250_000)),
        ("ttft", json!(0.25)),
        ("time_to_first_token", json!(250.0)),
    ] {
        let found = of_log(Measure::Ttft, |_, row| row[key] = value.clone()).unwrap();
        assert_eq!(
            (found.measured as u64, found.source.contains("taken as")),
            (250_000, !key.contains("ttft_"))
        );
    }
    let dated = of_log(Measure::Ttft, |at, row| {
        row["completionStartTime"] = json!(format!("2026-03-02T09:0{at}:0{}.25Z", at % 2 * 9));
        // An answer that was not streamed has no first token of its own.
        row["endTime"] = json!(format!("2026-03-02T09:0{at}:09.25Z"));
    });
    assert_eq!(
        dated.map(|it| (it.measured as u64, it.source)),
        Some((250_000, "5 requests of the log".into()))
    );
    assert_eq!(of_log(Measure::Ttft, |_, _| {}), None);
}

#[test]
fn a_logs_cached_tokens_count_rows_that_leave_out_a_zero_and_survive_sharing() {
    let cached = |at: usize, row: &mut Value| {
        if at > 2 {
            row["usage"]["prompt_tokens_details"] =
                json!({"cached_tokens": row["usage"]["prompt_tokens"]});
        }
    };
    let found = of_log(Measure::Reuse, cached).unwrap();
    assert!(
        (0.7..0.85).contains(&found.measured) && found.source.starts_with("9 requests"),
        "{found:?}"
    );
    let shared = cpol_core::share_trace(&trace(log(cached).as_bytes()), 16)
        .trace
        .unwrap();
    assert_eq!(
        comparison(&replayed(&[shared.as_bytes()], ""), Measure::Reuse),
        Some(&found)
    );
    let zeros = of_log(Measure::Reuse, |_, row| {
        row["usage"]["cached_tokens"] = json!(0);
    });
    assert!(
        zeros
            .unwrap()
            .doubt
            .unwrap()
            .contains("--enable-prompt-tokens-details")
    );
}

/// A quarter of each prompt is shared, as the scrape has it.
fn like_the_scrape(ids: u64) -> Trace {
    let request = |at: u64| {
        row(
            at * 1_000,
            512 * ids,
            5,
            &(0..ids).map(|id| id * (at + 1)).collect::<Vec<_>>(),
        )
    };
    trace((0..200).map(request).collect::<String>().as_bytes())
}

#[test]
fn a_scrape_that_agrees_raises_no_doubt_and_one_that_does_not_names_the_input() {
    let result = replay(&[DEPLOYMENT, SCRAPE], &like_the_scrape(4));
    let measured = &result.analysis.as_ref().unwrap().measured;
    let figures: Vec<_> = measured
        .iter()
        .map(|it| it.measure.shown(it.measured))
        .collect();
    assert_eq!(figures, ["2,048 tokens", "25.0%", "15 ms", "140 ms"]);
    assert!(
        measured.iter().all(|it| it.doubt.is_none()),
        "{measured:#?}"
    );
    assert!(
        result
            .diagnostics
            .iter()
            .all(|it| it.code != Code::FarFromMeasured)
    );

    let slower = with_fleet("gpu: L40S, cacheTokens: 304000");
    for (texts, ids, doubted) in [
        (&[DEPLOYMENT, SCRAPE][..], 12, "Doubt the trace"),
        (&[DEPLOYMENT, SCRAPE, &slower], 4, "Doubt `fleet.gpu`"),
        (
            &[DEPLOYMENT, &SCRAPE.replace("1.024e", "3.5e")],
            4,
            "No cache could reuse as much",
        ),
    ] {
        let result = replay(texts, &like_the_scrape(ids));
        let warning = said(&result.diagnostics, Code::FarFromMeasured);
        assert!(
            warning.help.contains(doubted) && warning.file == "1",
            "{warning:?}"
        );
    }
}

#[test]
fn a_log_that_is_near_a_baseline_puts_the_gateway_in_doubt() {
    let turn = |at: u64| {
        let line = row(at * 1_000, 2_048, 5, &[at / 3, 1, 2, 3]);
        line.replacen('{', "{\"cached_tokens\": 16, ", 1)
    };
    let result = replay(
        &[&with_fleet("")],
        &trace((0..90).map(turn).collect::<String>().as_bytes()),
    );
    let help = &said(&result.diagnostics, Code::FarFromMeasured).help;
    assert!(
        help.contains("of round-robin") && help.contains("`gateway`"),
        "{help}"
    );
}

#[test]
fn a_scrape_beside_a_workload_puts_the_traffic_in_doubt() {
    let chat = cpol_traffic::Workload::Chat.trace(1);
    let result = replay(&[SCRAPE], &chat);
    let help = &said(&result.diagnostics, Code::FarFromMeasured).help;
    assert!(help.contains("made up"), "{help}");
}
