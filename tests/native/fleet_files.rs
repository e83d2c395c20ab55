//! A fleet, from its Deployment, its CacheBackend, its `config.json` and a pod's `/metrics`.

use cpol_core::Code::{AssumedFleet, NotModelled, UnusedFile};
use cpol_core::report::{FleetReport, FleetSource};
use cpol_core::{Code, Diagnostic, LogOptions, Severity};
use cpol_tests::fleets::{
    BACKEND, CONFIG, DEPLOYMENT, SCRAPE, fleet, number, replay, value, with_fleet,
};
use cpol_tests::logs::{read, said, saved};
use cpol_tests::{fuzzing, policy};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::generate::seeded;

const ALL: [&str; 4] = [DEPLOYMENT, BACKEND, CONFIG, SCRAPE];

fn with_flags(flags: &str) -> String {
    DEPLOYMENT.replace("--max-num-seqs=96", flags)
}

fn shown(report: &FleetReport) -> Vec<String> {
    let values = &report
        .fleet
        .as_ref()
        .ok_or(&report.diagnostics)
        .unwrap()
        .values;
    values
        .iter()
        .map(|it| format!("{} {}", it.field, it.value))
        .collect()
}

#[test]
fn the_files_fill_in_the_replay_and_each_value_says_from_where() {
    let report = fleet(&ALL);
    assert_eq!(report.diagnostics, []);
    for (field, expected, from) in [
        ("model", "Qwen/Qwen3-32B", "config.json"),
        ("gpu", "H100", "Deployment prod/chat"),
        ("gpusPerReplica", "2", "Deployment prod/chat"),
        ("replicas", "5", "Deployment prod/chat"),
        ("maxSeqs", "96", "Deployment prod/chat"),
        ("adapters", "[house-legal]", "Deployment prod/chat"),
        ("cacheTokens", "304,000", "the pod's /metrics"),
        ("blockSize", "32", "the pod's /metrics"),
        // Four fifths of each, at 256 KiB for a token.
        ("offloadTokens", "655,360", "CacheBackend prod/chat-cache"),
        (
            "sharedOffloadTokens",
            "3,355,443",
            "CacheBackend prod/chat-cache",
        ),
        ("offloadChunkTokens", "512", "CacheBackend prod/chat-cache"),
        ("fixedMicros", "14,402", "worked out"),
    ] {
        let found = value(&report, field);
        assert_eq!((&*found.shown(), &*found.from), (expected, from), "{field}");
    }
    let printed = &report.fleet.as_ref().unwrap().replay;
    assert!(printed.contains("tenantId: prod") && !printed.contains("not-for-output"));
    assert_eq!(shown(&fleet(&[printed])), shown(&report));
}

#[test]
fn they_give_the_same_in_any_order_in_one_text_and_cut_down() {
    let expected = shown(&fleet(&ALL));
    let one_text = [SCRAPE, CONFIG, BACKEND, DEPLOYMENT].join("---\n");
    let cut_down = cpol_hardware::essence(&one_text).join("---\n");
    assert!(!cut_down.contains("not-for-output") && !cut_down.contains("python_info"));
    for text in [&one_text, &cut_down, &one_text.replace('\n', "\r\n")] {
        assert_eq!(shown(&fleet(&[text])), expected);
    }
}

#[test]
fn what_is_written_wins_then_what_was_measured_then_what_is_worked_out() {
    let written = with_fleet("cacheTokens: 7000, replicas: 3");
    let source = |texts: &[&str]| value(&fleet(texts), "cacheTokens").source;
    assert_eq!(
        source(&[DEPLOYMENT, SCRAPE, &written]),
        FleetSource::Written
    );
    assert_eq!(source(&[DEPLOYMENT, SCRAPE]), FleetSource::Measured);
    assert_eq!(source(&[DEPLOYMENT]), FleetSource::WorkedOut);
    assert_eq!(number(&fleet(&[DEPLOYMENT, &written]), "replicas"), 3);
    let older = fleet(&[DEPLOYMENT, SCRAPE, "{apiVersion: cpol/v2, kind: Replay}"]);
    assert_eq!(
        (number(&older, "replicas"), number(&older, "cacheTokens")),
        (8, 500_000)
    );
    said(&older.diagnostics, Code::UnusedFile);
}

#[test]
fn a_command_line_is_read_however_it_is_written() {
    let start = DEPLOYMENT.find("env:").unwrap();
    let end = DEPLOYMENT.find("resources:").unwrap();
    for lines in include_str!("../fleet/commands.yaml").split("---\n") {
        let indented = lines.replace('\n', "\n          ");
        let text = [&DEPLOYMENT[..start], &indented, &DEPLOYMENT[end..]].concat();
        let report = fleet(&[&text.replace("kind: Deployment", "kind: StatefulSet")]);
        assert_eq!(report.diagnostics, [], "{text}");
        assert_eq!(shown(&report), shown(&fleet(&[DEPLOYMENT])), "{text}");
    }
}

#[test]
fn flags_that_change_the_cache_change_it() {
    let cache = |flags| number(&fleet(&[&with_flags(flags)]), "cacheTokens");
    let usual = cache("--port=1");
    assert_eq!(cache("--kv-cache-dtype=fp8") / 32, 2 * usual / 32);
    // A tenth of two GPUs' memory.
    assert_eq!((usual - cache("--gpu-memory-utilization=0.82")) / 1_000, 65);
    assert_eq!(
        cache("--num-gpu-blocks-override=100, --block-size=64"),
        6_400
    );
    assert_eq!(cache("--kv-cache-memory-bytes=10G"), 81_920);
    assert!(cache("-q, fp8") > usual + 100_000);
}

#[track_caller]
fn assert_says(severity: Severity, texts: &[&str], code: Code, words: &str) {
    let report = fleet(texts);
    let is_it =
        |it: &Diagnostic| (it.severity, it.code) == (severity, code) && it.message.contains(words);
    assert!(
        report.diagnostics.iter().any(is_it),
        "{:#?}",
        report.diagnostics
    );
}

#[test]
fn a_fleet_that_cannot_be_replayed_is_refused_by_name() {
    let refuses = |texts: &[&str], code, words| assert_says(Severity::Error, texts, code, words);
    let second = DEPLOYMENT.replace("name: chat,", "name: canary,");
    let producer = with_flags(r#"--kv-transfer-config, '{"kv_role": "kv_producer"}'"#);
    let sglang = DEPLOYMENT.replace("vllm/vllm-openai", "lmsysorg/sglang");
    refuses(&[DEPLOYMENT, &second], Code::SeveralFleets, "prod/canary");
    refuses(&[&sglang], NotModelled, "SGLang");
    refuses(&[&BACKEND.replace("VLLM", "SGLang")], NotModelled, "SGLang");
    refuses(&[&second, &producer], NotModelled, "prefill from decode");
    refuses(
        &[&with_flags("--max-num-seqs=0")],
        Code::OutOfRange,
        "maxSeqs",
    );
    refuses(
        &[&DEPLOYMENT.replace("H100", "V100")],
        Code::UnknownGpu,
        "V100",
    );
}

#[test]
fn what_is_assumed_or_not_modelled_is_named_and_never_passed_over() {
    let warns = |texts: &[&str], code, words| assert_says(Severity::Warning, texts, code, words);
    for (from, to, code, words) in [
        ("--api-key", "-dp, 2, --x", NotModelled, "2 data-parallel"),
        (
            "--api-key",
            "--no-enable-prefix-caching",
            NotModelled,
            "caching",
        ),
        ("=96", "=$(SEQS)", AssumedFleet, "cannot read"),
        ("=96", "=96, $(MORE)", AssumedFleet, "from a variable"),
        ("gpu.product", "zone", AssumedFleet, "`fleet.gpu: H100`"),
        ("  replicas: 5\n", "", AssumedFleet, "one pod"),
        ("Deployment", "Rollout", UnusedFile, "runs an engine"),
    ] {
        warns(&[&DEPLOYMENT.replace(from, to)], code, words);
    }
    for (from, to, code, words) in [
        ("podLocal", "nodeLocal", NotModelled, "node-local"),
        ("Managed", "External", AssumedFleet, "unknown size"),
        ("app: chat", "app: x", UnusedFile, "not this fleet's"),
        ("200Gi", "16Gi", Code::SmallTier, "52,428 tokens"),
    ] {
        warns(&[DEPLOYMENT, &BACKEND.replace(from, to)], code, words);
    }
    let other_gpu = with_fleet("gpu: H200");
    warns(
        &[DEPLOYMENT, SCRAPE, &other_gpu],
        Code::FarFromMeasured,
        "304,000",
    );
}

#[test]
fn one_of_several_workloads_is_picked_by_name_by_its_backend_or_by_the_policy() {
    let other = DEPLOYMENT
        .replace("chat", "batch")
        .replace("replicas: 5", "replicas: 2");
    let elsewhere = other.replace("prod", "t");
    let replicas = |texts: &[&str]| number(&fleet(&[&[DEPLOYMENT], texts].concat()), "replicas");
    assert_eq!(replicas(&[&other, &with_fleet("workload: batch")]), 2);
    assert_eq!(replicas(&[&other, BACKEND]), 5);
    assert_eq!(replicas(&[&elsewhere, &policy("{}")]), 2);
    assert!(!fleet(&[DEPLOYMENT, &with_fleet("workload: chta")]).ok);
}

#[test]
fn each_data_parallel_rank_is_a_replica_with_its_part_of_the_pods_blocks() {
    let second = SCRAPE.replace("engine=\"0\"", "engine=\"1\"");
    let scrape = [SCRAPE, &second].concat().replace("9500", "19000");
    let deployment = with_flags("-dp, 2").replace("gpu: 2", "gpu: 4");
    let report = fleet(&[&deployment, BACKEND, &scrape]);
    let numbers = ["replicas", "gpusPerReplica", "cacheTokens", "offloadTokens"];
    assert_eq!(
        numbers.map(|it| number(&report, it)),
        [10, 2, 304_000, 327_680]
    );
}

#[test]
fn the_deployments_names_pick_a_logs_requests_if_the_log_has_them() {
    let log = read(&[&saved("three-models.jsonl")], LogOptions::default());
    let requests = |deployment: &str| replay(&[deployment], &log).summary.unwrap().requests;
    assert_eq!(requests(DEPLOYMENT), 7);
    assert_eq!(
        requests(
            &DEPLOYMENT
                .replace("house,", "small,")
                .replace("house-legal", "x")
        ),
        2
    );
    assert_eq!(requests(&DEPLOYMENT.replace("house", "unheard-of")), 5);
}

#[test]
fn a_mistake_in_one_file_is_not_blamed_on_another() {
    let report = fleet(&[&policy("{eviction: LRO}"), CONFIG, SCRAPE]);
    assert_eq!(report.diagnostics[0].path, "spec.eviction");
    let cut = fleet(&[&CONFIG[..60]]);
    assert_eq!((cut.ok, cut.diagnostics[0].code), (false, Code::Syntax));
}

const PIECES: [&str; 9] = [
    "",
    "0",
    "-1",
    "1e99",
    "$",
    "\"",
    "[]",
    "\n",
    "99999999999999999999",
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damaged_files_give_a_fleet_or_a_placed_error(
        changes in prop::collection::vec((any::<Index>(), 0..9usize, select(&PIECES)), 1..4),
    ) {
        let mut text = ALL.join("---\n");
        for (at, length, piece) in changes {
            let start = at.index(text.len());
            text.replace_range(start..text.len().min(start + length), piece);
        }
        fuzzing::document(text.as_bytes());
    }
}
