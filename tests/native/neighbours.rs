//! A replay and a sweep speak of the user's own tenant, and of each value only what is true of it.

use cpol_core::report::Effect;
use cpol_core::{Code, Trace};
use cpol_fleet::values_in;
use cpol_tests::{policy, row, source, trace};

const FLEET: &str = "apiVersion: cpol/v2\nkind: Replay\ntenantId: t\nserver: {blockSize: 512}\n\
     fleet: {replicas: 3, prefillTokensPerSecond: 500}\ngateway: {warmup: 0}\n";

/// The user's few requests repeat. The neighbour's many share nothing, and only queue.
fn traffic() -> Trace {
    let own: String = (0..20)
        .map(|at| row(4_000 * at, 1_025, 200, &[at % 4, 9, 9]))
        .collect();
    let theirs: String = (0..200).map(|at| row(400 * at, 512, 2, &[at])).collect();
    trace(own.as_bytes()).with_tenant("batch", trace(theirs.as_bytes()))
}

#[test]
fn the_verdict_is_the_own_tenants_and_the_summary_is_everyones() {
    let text = source(&(policy("{}") + FLEET));
    let result = cpol_core::replay(&text, &traffic(), &mut |_| {});
    let (summary, analysis) = (result.summary.unwrap(), result.analysis.unwrap());
    assert!(summary.ttft_micros.unwrap().mean > analysis.round_robin_ttft_micros.unwrap().mean);
    assert_eq!(
        (summary.requests, analysis.verdict.effect),
        (220, Effect::Helped)
    );
    assert!(
        analysis
            .verdict
            .summary
            .starts_with("For t, routing helped")
    );
    assert_eq!(analysis.judged(&summary).routed.requests, 20);

    let swept = cpol_core::sweep(
        &text,
        &traffic(),
        "evictionTTL",
        &["30m".into()],
        &mut |_| {},
    );
    assert_eq!(swept.points[0].verdict, analysis.verdict);
}

#[test]
fn a_sweep_says_likewise_only_of_the_same_warning() {
    let (text, values) = (source(&(policy("{}") + FLEET)), values_in("1h 60m 2h"));
    let swept = cpol_core::sweep(&text, &traffic(), "evictionTTL", &values, &mut |_| {});
    let warning = swept
        .diagnostics
        .iter()
        .find(|it| it.code == Code::UntestedTtl)
        .unwrap();
    let end = "t (1h); likewise with 60m; it is raised too, with other details, with 2h";
    assert!(warning.message.ends_with(end), "{}", warning.message);
}

#[test]
fn thousands_are_one_value_and_a_leading_zero_is_never_octal() {
    for (typed, values) in [
        ("1,024, 2,048", &["1024", "2048"][..]),
        ("1,024", &["1024"]),
        ("128,256,512", &["128", "256", "512"]),
        ("10m,30m \"2h\",", &["10m", "30m", "2h"]),
    ] {
        assert_eq!(values_in(typed), values);
    }
    let (text, values) = (source(FLEET), values_in("1,024,2,048"));
    let swept = cpol_core::sweep(
        &text,
        &traffic(),
        "minimumPrefixTokens",
        &values,
        &mut |_| {},
    );
    assert!(
        swept.diagnostics[0]
            .message
            .ends_with("`024` starts with a zero")
    );
}
