//! Each limit refuses by name, and what is just inside it is answered.

use cpol_core::{Code, check};
use cpol_explain::{History, Runner};
use cpol_input::program::Program;
use cpol_syntax::diagnostic::Layer;
use cpol_syntax::source::Sources;
use cpol_tests::{evaluate, policy, scenario, shapes, source};

#[track_caller]
fn assert_refused(text: &str, limit: &str) {
    let result = cpol_core::evaluate(&source(text));
    let error = &result.diagnostics[0];
    assert_eq!(
        (result.ok, error.code),
        (false, Code::Limit),
        "{}",
        error.message
    );
    assert!(error.message.contains(limit), "{}", error.message);
}

fn replicas(count: usize, holds: &str) -> String {
    format!(
        "replicas:\n{}",
        (0..count)
            .map(|at| format!("- {{id: r{at}, holds: [{holds}]}}\n"))
            .collect::<String>()
    )
}

#[test]
fn text_nesting_and_aliases() {
    assert_refused(&"#".repeat((32 << 20) + 1), "32 MiB");
    let nested = |depth: usize| {
        policy(&format!(
            "{{}}\nstatus: {}{}",
            "[".repeat(depth - 1),
            "]".repeat(depth - 1)
        ))
    };
    assert!(check(&source(&nested(64))).ok);
    assert_refused(&nested(65), "64 levels");
    assert_refused(&"[".repeat(100_000), "64 levels");
    assert_refused(
        &format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)),
        "64 levels",
    );
    let laughs: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    assert_refused(&format!("a0: &a0 x\n{laughs}"), "1,000,000 nodes");
    assert_refused(
        &format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a, ".repeat(200)),
        "128 MiB",
    );
    assert_refused(
        &format!("{{a: [{}", "x,".repeat(1_300_000)),
        "1,250,000 punctuation",
    );
}

#[test]
fn prompts_blocks_replicas_candidates_and_the_clock() {
    let with_length =
        |tokens: u64, rest: &str| scenario(rest).replace("c: 160", &format!("c: {tokens}"));
    let lookup = "steps: [{lookup: {prompt: [c]}}]";
    assert!(check(&source(&with_length(1 << 21, lookup))).ok);
    assert_refused(&with_length((1 << 21) + 1, lookup), "2,097,152");
    assert_refused(&with_length(i64::MAX as u64, lookup), "2,097,152");
    assert_refused(
        &with_length(1 << 21, &replicas(153, "{prompt: [c]}")),
        "20,000,000 blocks",
    );
    assert_refused(&scenario(&replicas(10_001, "")), "10,000 replicas");
    assert_refused(
        &scenario(&format!(
            "{}steps:\n{}",
            replicas(2_000, ""),
            "- lookup: {}\n".repeat(1_001)
        )),
        "2,000,000 candidates",
    );
    assert_refused(
        &scenario("steps: [{advance: 1000000h}, {advance: 1000000h}]"),
        "2200",
    );
    assert_refused(&scenario("start: 2201-01-01T00:00:00Z"), "2200");
    let replay = "{apiVersion: cpol/v1, kind: Replay, fleet: {replicas: 10001}}";
    let error = &cpol_core::check(&cpol_tests::source(replay)).diagnostics[0];
    assert!(error.code == Code::Limit && error.message.contains("10,000 replicas"));
}

#[test]
fn five_thousand_replicas_and_a_century_are_answered() {
    let steps = "server: {sweepInterval: 1ns}\nsteps: [{lookup: {prompt: [a]}}, {advance: \
         876000h}, {lookup: {prompt: [a]}}]";
    let result = evaluate(&scenario(&format!(
        "{}{steps}",
        replicas(5_000, "{prompt: [a]}")
    )));
    assert_eq!(
        (
            result.lookups[0].candidates.len(),
            result.index.evictions.ttl
        ),
        (5_000, 20_000)
    );
    assert!(result.lookups[1].candidates[0].why.contains("at +30m,"));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let found = check(&source(&scenario(&format!(
        "steps: [{}]",
        "{x: 1}, ".repeat(5_000)
    ))))
    .diagnostics;
    assert_eq!((found.len(), found[200].code), (201, Code::MoreDiagnostics));
}

const MEMORY: &str = "1,000 MiB of memory";
const WORK: &str = "5,000,000,000 units of work";

#[test]
fn a_result_that_would_not_fit_is_refused_only_where_it_would_be_made() {
    let many_candidates = format!(
        "{}steps:\n{}",
        replicas(2_000, ""),
        "- lookup: {}\n".repeat(1_000)
    );
    for text in [
        shapes::long_model(1 << 20, 1_100),
        shapes::long_id(1 << 20, 400),
        scenario(&many_candidates),
    ] {
        assert_refused(&text, MEMORY);
        assert!(check(&source(&text)).ok);
    }
}

#[test]
fn a_result_that_only_starts_large_is_whole() {
    let long = format!("- lookup: {{modelId: &m {}}}\n", "m".repeat(1 << 20));
    let more = "- lookup: {modelId: *m}\n".repeat(19) + &"- lookup: {}\n".repeat(980);
    let lookups = evaluate(&scenario(&format!("steps:\n{long}{more}"))).lookups;
    assert_eq!(
        (lookups.len(), lookups[0].request.model_id.len()),
        (1_000, 1 << 20)
    );
}

#[test]
fn work_that_is_sure_to_be_too_much_is_refused_on_reading() {
    let prompts: String = (0..2_500)
        .map(|at| {
            format!(
                "- lookup: {{prompt: [c, {}]}}\n",
                format!("{at:b}").replace('0', "a, ").replace('1', "b, ")
            )
        })
        .collect();
    let hashing = scenario(&format!(
        "server: {{blockSize: 2000000}}\nsteps:\n{prompts}"
    ))
    .replace("c: 160", "c: 2090000");
    let adapters: String = (0..1_100)
        .map(|at| format!("{{adapterId: x{at}}}, "))
        .collect();
    let copying = shapes::long_model(1 << 20, 1) + &replicas(1, &adapters);
    for (text, limit) in [(hashing, WORK), (copying, MEMORY)] {
        assert!(check(&source(&text)).diagnostics[0].message.contains(limit));
    }
}

#[test]
fn a_run_stops_at_the_limit_for_every_command() {
    let text = shapes::repeated_hash(5_000, 60_000);
    let (manifest, file) = (&source(&policy("{}"))[0], &source(&text)[0]);
    assert_refused(&text, WORK);
    let (tested, diff) = (
        cpol_core::test(file, None),
        cpol_core::diff(manifest, manifest, file),
    );
    for (is_ok, found) in [(tested.ok, tested.diagnostics), (diff.ok, diff.diagnostics)] {
        assert!(!is_ok && found[0].message.contains(WORK), "{found:?}");
        assert_eq!(found[0].line, 6);
    }
    assert_eq!(
        evaluate(&shapes::repeated_hash(5, 600)).lookups[0]
            .request
            .blocks,
        600
    );
}

#[test]
fn the_measure_of_work_sees_what_makes_a_short_text_slow() {
    let work = |text: &str| {
        let (program, _) = Program::read(&Sources::text(text), Layer::Resolution);
        program.scenario.unwrap().work
    };
    for (dear, plain) in [
        (shapes::eviction_flips(500), shapes::eviction_flips(1)),
        (shapes::long_model(100_000, 100), shapes::long_model(1, 100)),
        (shapes::long_id(100_000, 100), shapes::long_id(1, 100)),
        (
            shapes::repeated_hash(100, 5_000),
            shapes::repeated_hash(1, 5_000),
        ),
    ] {
        assert!(work(&dear) > 4 * work(&plain));
    }
}

#[track_caller]
fn assert_refused_before_the_run(text: &str) {
    let (program, _) = Program::read(&Sources::text(text), Layer::Resolution);
    let scenario = program.scenario.as_ref().unwrap();
    let runner = Runner::new(scenario, &program.objects, None, History::default());
    assert!(runner.refusal().unwrap().message.contains(WORK));
    assert_eq!(runner.server.index.replicas().len(), 0);
}

#[test]
fn too_many_tied_evictions_are_refused_before_the_run() {
    let quota = |most: usize| {
        format!(
            "---\n{{apiVersion: inferencecache.io/v1alpha1, kind: CacheTenant, metadata: \
             {{name: t}}, spec: {{tenantID: t, quota: {{maxIndexEntries: {most}}}}}}}"
        )
    };
    let ids: Vec<_> = "abcdefghijklmno".split_inclusive(|_| true).collect();
    for text in [
        shapes::tied_prompts(&["x"], 9, 2_000_000, 1_000_000),
        shapes::tied_prompts(&["x"], 9, 2_000_000, 0) + &quota(1_000_000),
        shapes::tied_prompts(&["x"], 1_900, 10_000, 1_000_000),
        shapes::tied_prompts(&ids, 1, 1_000_000, 1_000),
    ] {
        assert_refused_before_the_run(&text);
    }
    let index = evaluate(&shapes::tied_prompts(&["x"], 90, 100, 1_000)).index;
    assert_eq!((index.entries, index.evictions.cap), (1_000, 8_000));
}

#[test]
fn too_many_searches_of_every_adapter_are_refused_before_the_run() {
    assert_refused_before_the_run(&shapes::evictions_from_any_adapter(40_000, 4_000));
    let index = evaluate(&shapes::evictions_from_any_adapter(100, 90)).index;
    assert_eq!(index.entries, 400);
}

#[test]
fn a_search_of_too_many_block_sizes_is_refused() {
    assert_refused(&shapes::many_block_sizes(5_000, 2_000_000, 2), WORK);
    assert_eq!(
        evaluate(&shapes::many_block_sizes(50, 2_000, 2))
            .lookups
            .len(),
        2
    );
}

#[test]
fn a_shared_prompt_is_found_as_its_latest_holders_leave() {
    let steps: String = (1..12)
        .rev()
        .map(|at| {
            format!(
                "- event: {{type: ALL_CLEARED, replicaId: \
         r{at}}}\n- report: {{replicaId: other, prefixes: [{{prompt: [b], adapterId: x{at}}}]}}\n\
         - lookup: {{prompt: [a]}}\n"
            )
        })
        .collect();
    let text = scenario(&format!("{}steps:\n{steps}", replicas(12, "{prompt: [a]}")));
    let holders = |lookup: &cpol_core::report::Lookup| {
        lookup
            .candidates
            .iter()
            .filter(|it| it.run.is_some())
            .count()
    };
    let found: Vec<_> = evaluate(&text).lookups.iter().map(holders).collect();
    assert_eq!(found, (1..12).rev().collect::<Vec<_>>());
}
