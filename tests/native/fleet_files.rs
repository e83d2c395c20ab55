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
    for text in [
        &one_text,
        &cut_down,
        &one_text.replace('\n', "\r\n"),
        &one_text.replace('\n', "\r"),
    ] {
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
    let sized = with_flags("--kv-cache-memory-bytes=10G");
    assert_eq!(source(&[&sized]), FleetSource::File);
    assert_eq!(source(&[&sized, SCRAPE]), FleetSource::Measured);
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
        let download = "      initContainers: [{image: vllm, resources: {limits: {a/gpu: 1}}}]\n";
        let text = text.replace("kind: Deployment", "kind: StatefulSet") + download;
        for text in [&text, &cpol_hardware::essence(&text).concat()] {
            let report = fleet(&[text, BACKEND]);
            assert_eq!(report.diagnostics, [], "{text}");
            assert_eq!(
                shown(&report),
                shown(&fleet(&[DEPLOYMENT, BACKEND])),
                "{text}"
            );
        }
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

#[test]
fn a_tier_that_the_deployment_sets_up_has_its_size_and_keeps_its_address_private() {
    let connector = r#"--kv-transfer-config, '{"kv_connector": "OffloadingConnector",
        "kv_connector_extra_config": {"url": "not-for-output", "cpu_bytes_to_use": 10737418240}}'"#;
    let variables = "env: [{name: LMCACHE_MAX_LOCAL_CPU_SIZE, value: '5'}, {name: \
        LMCACHE_REMOTE_URL, value: not-for-output}, ";
    for text in [
        with_flags("--kv-offloading-size=10"),
        with_flags(&connector.replace('\n', "")),
        DEPLOYMENT.replace("env: [", variables),
    ] {
        let cut_down = cpol_hardware::essence(&text).concat();
        assert!(!cut_down.contains("not-for-output"));
        for text in [text, cut_down] {
            assert_eq!(number(&fleet(&[&text]), "offloadTokens"), 40_960, "{text}");
        }
    }
}

#[test]
fn the_printed_replay_follows_an_edit_and_keeps_what_flags_changed() {
    let printed = |text: &str| fleet(&[text]).fleet.unwrap().replay;
    let edited = printed(DEPLOYMENT).replace("gpu: H100", "gpu: B200");
    let expected = fleet(&[DEPLOYMENT, &with_fleet("gpu: B200")]);
    assert_eq!(shown(&fleet(&[&edited])), shown(&expected));
    assert!(!fleet(&[&edited.replace("B200", "L4")]).ok);
    // Its experts fit only because the ranks share them.
    let experts = with_flags("-tp, 1, -dp, 8").replace("Qwen/Qwen3-32B", "DeepSeek-V3");
    let experts = experts
        .replace("gpu: 2", "gpu: 8")
        .replace("H100-80GB-HBM3", "H200");
    for text in [experts, with_flags("-q, awq, --kv-cache-dtype, fp8")] {
        let report = fleet(&[&text]);
        assert_eq!(value(&report, "fixedMicros").source, FleetSource::File);
        assert_eq!(shown(&fleet(&[&printed(&text)])), shown(&report));
    }
}

#[test]
fn another_written_model_does_not_take_the_deployments_quantization() {
    let written = with_fleet("model: Llama-3.1-70B, gpusPerReplica: 4");
    let fixed = |texts: &[&str]| number(&fleet(texts), "fixedMicros");
    assert_eq!(
        fixed(&[&with_flags("-q, awq"), &written]),
        fixed(&[&written])
    );
}

#[test]
fn no_error_is_claimed_for_a_fleet_with_parts_that_are_not_modelled() {
    let log = read(&[&saved("three-models.jsonl")], LogOptions::default());
    let caveat = |text: &str| replay(&[text], &log).analysis.unwrap().time_caveat.unwrap();
    assert!(caveat(DEPLOYMENT).starts_with("Against real GPUs"));
    assert!(caveat(&with_flags("--enforce-eager")).contains("outside"));
}

#[track_caller]
fn assert_says(severity: Severity, texts: &[&str], code: Code, words: &str) {
    let is_it =
        |it: &Diagnostic| (it.severity, it.code) == (severity, code) && it.message.contains(words);
    // The page keeps only the essence of a file.
    let essence = |text: &&str| match cpol_hardware::essence(text).join("---\n") {
        cut if cut.is_empty() => (*text).to_owned(),
        cut => cut,
    };
    let cut_down: Vec<_> = texts.iter().map(essence).collect();
    for texts in [
        texts,
        &cut_down.iter().map(String::as_str).collect::<Vec<_>>(),
    ] {
        let said = fleet(texts).diagnostics;
        assert!(said.iter().any(is_it), "{words}: {said:#?}");
    }
}

#[test]
fn a_fleet_that_cannot_be_replayed_is_refused_by_name() {
    let refuses = |texts: &[&str], code, words| assert_says(Severity::Error, texts, code, words);
    let second = DEPLOYMENT.replace("name: chat,", "name: canary,");
    let producer = with_flags(r#"--kv-transfer-config, '{"kv_role": "kv_producer"}'"#);
    let sglang = DEPLOYMENT.replace("vllm/vllm-openai", "lmsysorg/sglang");
    refuses(&[DEPLOYMENT, &second], Code::SeveralFleets, "prod/canary");
    let twice = DEPLOYMENT.replace(
        "vllm-router:1",
        "vllm:1\n          resources: {limits: {a/gpu: 1}}",
    );
    refuses(&[&twice], Code::SeveralFleets, "in one pod");
    refuses(
        &[&with_flags("-tp, 16, --nnodes, 8")],
        NotModelled,
        "flags use 16",
    );
    let slice = DEPLOYMENT.replace("nvidia.com/gpu: 2", "nvidia.com/mig-3g.40gb: 2");
    refuses(&[&slice], Code::UnknownGpu, "mig-3g.40gb");
    let other = SCRAPE.replace("\"house\"", "\"meta-llama/Llama-3.1-70B\"");
    refuses(&[DEPLOYMENT, &other], Code::WrongScrape, "does not serve");
    refuses(&[SCRAPE, &other], Code::SeveralFleets, "`house` and");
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
        (
            "--api-key",
            "-dp, 4, -dpn, 0, --x",
            NotModelled,
            "1 data-parallel",
        ),
        (
            "--api-key",
            "-dp, 4, -dpl, 1, --x",
            NotModelled,
            "1 data-parallel",
        ),
        (
            "--api-key",
            "--enable-chunked-prefill=False, --x",
            NotModelled,
            "chunked",
        ),
        (
            "--api-key",
            "--speculative-model",
            NotModelled,
            "speculative",
        ),
        ("--api-key", "-dcp, 2, --x", NotModelled, "context-parallel"),
        ("--api-key", "--dtype=float32, --x", NotModelled, "dtype"),
        ("--api-key", "-q, gguf, --x", NotModelled, "quantization"),
        (
            "--api-key",
            "--max-model-len=1M, --x",
            AssumedFleet,
            "would not start",
        ),
        (
            "--api-key",
            "--enable-lora, $(MORE), --x",
            AssumedFleet,
            "from a variable",
        ),
        (
            "HF_TOKEN",
            "LMCACHE_REMOTE_URL",
            AssumedFleet,
            "unknown size",
        ),
        (
            "NVIDIA-H100-80GB-HBM3",
            "a100",
            AssumedFleet,
            "several kinds",
        ),
        ("", "", AssumedFleet, "an offload tier"),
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
    let autoscaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, \
        spec: {scaleTargetRef: {name: chat}}}";
    warns(&[DEPLOYMENT, autoscaler], AssumedFleet, "autoscaler");
    let unsized_cache = SCRAPE.replace("9500", "None").replace("True", "False");
    warns(&[&unsized_cache], NotModelled, "caching off");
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
    let prefill = other
        .replace("32B", "8B")
        .replace("--api-key", "--is-prefill-worker");
    assert_eq!(
        replicas(&[&prefill, &with_fleet("model: Qwen/Qwen3-32B")]),
        5
    );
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
    let warns = |deployment: &str, log, words: &str| {
        let is_it =
            |it: &Diagnostic| it.severity == Severity::Warning && it.message.contains(words);
        assert!(
            replay(&[deployment], log).diagnostics.iter().any(is_it),
            "{words}"
        );
    };
    warns(
        &DEPLOYMENT.replace("house,", "small,"),
        &log,
        "does not serve `house`",
    );
    let row = br#"{"ts": 1, "model": "Llama-3.1-70B", "prompt": "Hello"}"#;
    let other = read(&[row.as_ref()], LogOptions::default());
    warns(DEPLOYMENT, &other, "the log is for `Llama-3.1-70B`");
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
