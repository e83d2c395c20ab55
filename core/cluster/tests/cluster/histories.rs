//! Every form of history, and whose each series is.

use cpol_syntax::diagnostic::Code;
use cpol_syntax::door::{ASK_PROMETHEUS, FileKind};

use super::night::*;
use super::*;

#[test]
fn every_form_gives_the_same_finding() {
    let night = Night::of(4, falling);
    let expected = diagnose(&[&night.json()]).findings;
    let pretty = serde_json::to_string_pretty(&night.json().parse::<Value>().unwrap()).unwrap();
    for text in [
        night.text("000"),
        night.text(".0") + "# EOF\n",
        night.text("000").replace('\n', "\r\n"),
        format!("\u{feff}{pretty}\n{pretty}"),
        format!(
            "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n{}",
            night.json()
        ),
    ] {
        let diagnosis = diagnose(&[&text]);
        assert_eq!(
            (diagnosis.diagnostics, &diagnosis.findings),
            (vec![], &expected)
        );
        assert_eq!(FileKind::of(&text), FileKind::Export);
    }
    let beside = format!("{}\n---\n{}", night.json(), policy("serving", "{}"));
    assert_eq!(diagnose(&[&beside]).findings[0].at, expected[0].at);
}

#[test]
fn two_instants_are_two_points_in_any_order() {
    let instant = |time: u64, counts: [u64; 2]| {
        let row = |(code, count): (&str, u64)| {
            let metric =
                json!({"__name__": "inferencecache_lookup_route_calls_total", "reason_code": code});
            json!({"metric": metric, "value": [time, count.to_string()]})
        };
        let rows = [(MATCH, counts[0]), (HINT, counts[1])].map(row);
        json!({"data": {"resultType": "vector", "result": rows}}).to_string()
    };
    let (earlier, later) = (
        instant(MIDNIGHT, [700, 300]),
        instant(MIDNIGHT + 300, [800, 1_200]),
    );
    assert_eq!(found(&[&later, &earlier]), ["hit-rate-fell"]);
}

#[test]
fn servers_and_models_are_judged_apart() {
    let busy = |_| vec![(MATCH, 7_000), (HINT, 3_000)];
    for other in [("a", "qwen"), ("b", "llama")] {
        let found = diagnose(&[&Night::of(6, falling).with(other, 0..360, busy).json()]).findings;
        let server = (other.0 == "b").then(|| "pod=a".to_owned());
        assert_eq!(
            (found.len(), found[0].model.as_deref(), &found[0].server),
            (1, Some("llama"), &server)
        );
    }
    let controller = |minute| vec![("started", MIDNIGHT + minute / 180 * 10_800)];
    assert_eq!(
        Night::of(6, falling)
            .with(("controller", ""), 0..360, controller)
            .found(),
        ["hit-rate-fell 03:00"]
    );
}

#[test]
fn a_pod_that_replaces_another_is_a_restart() {
    let night = Night::of(3, falling).with(("b", "llama"), 180..360, falling);
    assert_eq!(night.found(), ["server-restarted 03:00"]);
}

#[test]
fn a_history_that_is_cut_off_shows_no_fall() {
    let night = Night::of(2, |_| matching(70));
    for (whole, end) in [(night.json(), ""), (night.text(""), "# EOF\n")] {
        let whole = whole + end;
        for cut in (400..whole.len() - 8).step_by(211) {
            let diagnosis = diagnose(&[&whole[..cut]]);
            assert!(
                diagnosis.findings.is_empty() && !diagnosis.diagnostics.is_empty(),
                "{cut}"
            );
        }
    }
}

#[test]
fn what_has_no_counters_is_told_the_line_to_run() {
    let answer = |rows: Value| {
        json!({"status": "success", "data": {"resultType": "matrix", "result": rows}}).to_string()
    };
    for (text, code) in [
        (
            "\"Time\",\"PREFIX_MATCH\"\n2026-12-30 03:00:00,0.7\n".to_owned(),
            Code::WrongFile,
        ),
        (
            "sep=,\r\nTime,hit rate\r\n1798599600000,70%\r\n".to_owned(),
            Code::WrongFile,
        ),
        (answer(json!([])), Code::WrongScrape),
        (
            answer(json!([{"metric": {"reason_code": MATCH}, "values": [[MIDNIGHT, "0.7"]]}])),
            Code::InvalidExport,
        ),
        (
            r#"{"status":"error","errorType":"bad_data","error":"too many points"}"#.to_owned(),
            Code::InvalidExport,
        ),
        (
            Night::of(1, |_| vec![("hits", 1)]).json(),
            Code::WrongScrape,
        ),
    ] {
        let error = &diagnose(&[&text]).diagnostics[0];
        assert_eq!((error.code, &*error.help), (code, ASK_PROMETHEUS), "{text}");
    }
    let guide = include_str!("../../../../docs/guide/incident.md").replace(" \\\n ", "");
    assert!(guide.contains(ASK_PROMETHEUS.split('`').nth(1).unwrap()));
}
