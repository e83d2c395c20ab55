//! A fleet's numbers, from the names of its model and its GPUs.

use cpol_core::report::FleetSource;
use cpol_core::{Code, Severity, Tokenizer};
use cpol_tests::fleets::{CONFIG, files, fleet, number, replay, value, with_fleet};
use cpol_tests::logs::said;
use cpol_tests::{row, source, trace};
use cpol_traffic::Workload;

const NUMBERS: [&str; 9] = [
    "fixedMicros",
    "tokensPerSecond",
    "contextTokensPerSecond",
    "pairsPerSecond",
    "loadTokensPerSecond",
    "cacheTokens",
    "offloadTokens",
    "maxSeqs",
    "maxBatchTokens",
];
const WRITTEN_OUT: &str = "cacheTokens: 9000, offloadTokens: 0, step: {fixedMicros: \
    9000, tokensPerSecond: 9000, \
     contextTokensPerSecond: 0, pairsPerSecond: 0, loadTokensPerSecond: 9000}";

fn numbers(entries: &str) -> [u64; 9] {
    let report = fleet(&[&with_fleet(entries)]);
    NUMBERS.map(|it| number(&report, it))
}

#[track_caller]
fn refusal(entries: &str, code: Code) -> String {
    let report = fleet(&[&with_fleet(entries)]);
    let error = said(&report.diagnostics, code);
    assert!(
        !report.ok && error.severity == Severity::Error && error.path.starts_with("fleet."),
        "{error:?}"
    );
    format!("{}. {}", error.message, error.help)
}

#[test]
fn the_default_is_qwen3_32b_on_two_h100s() {
    let [
        fixed,
        tokens,
        context,
        pairs,
        load,
        cache,
        offload,
        seqs,
        batch,
    ] = numbers("");
    assert_eq!(
        (fixed, tokens, context / 10_000, pairs / 100_000),
        (14_402, 19_521, 2_428, 3_678)
    );
    // A token's KV takes 256 KiB.
    assert_eq!(
        (load, offload, seqs, batch),
        (190_735, 838_860, 1_024, 8_192)
    );
    assert!((307_328..330_000).contains(&cache), "{cache}");
    assert_eq!(numbers("gpu: A100")[7..], [256, 2_048]);
}

#[test]
fn a_name_a_node_label_and_figures_give_the_same_gpu() {
    let figures =
        "{memoryGiB: 79.6, gigabytesPerSecond: 3350, teraflops: 989, linkGigabytesPerSecond: 450}";
    for gpu in [
        "h100",
        "NVIDIA-H100-80GB-HBM3",
        "nvidia-h100-mega-80gb",
        "H100 SXM5",
        figures,
    ] {
        assert_eq!(numbers(&format!("gpu: {gpu}")), numbers(""), "{gpu}");
    }
    assert_ne!(numbers("gpu: NVIDIA-H100-PCIe"), numbers(""));
    assert_eq!(numbers("gpu: NVIDIA-A100-SXM4-80GB"), numbers("gpu: A100"));
    assert!(refusal("gpu: H1000", Code::UnknownGpu).contains("Did you mean `H100`"));
    refusal("gpu: NVIDIA-A100-SXM4-80GB-MIG-3g.40gb", Code::UnknownGpu);
    assert!(refusal("gpu: {teraflops: 989}", Code::UnknownGpu).contains("memoryGiB"));
}

#[test]
fn a_name_a_path_and_a_config_give_the_same_model() {
    for model in [
        "qwen3-32b",
        "/models/Qwen3-32B/",
        CONFIG,
        &format!("{{text_config: {CONFIG}}}"),
    ] {
        assert_eq!(numbers(&format!("model: {model}")), numbers(""), "{model}");
    }
    let llama = |name: &str| numbers(&format!("model: meta-llama/{name}, gpusPerReplica: 4"));
    assert_eq!(llama("Llama-3.3-70B-Instruct"), llama("Meta-Llama-3.1-70B"));
    assert!(
        refusal("model: Qwen/Qwen3-33B", Code::UnknownModel)
            .contains("Did you mean `Qwen/Qwen3-32B`")
    );
    let headless = CONFIG.replace("num_attention_heads", "heads");
    assert!(
        refusal(&format!("model: {headless}"), Code::UnknownModel).contains("num_attention_heads")
    );
}

#[test]
fn fewer_bits_experts_and_latent_attention_change_the_bytes() {
    let (full, fp8) = (numbers(""), numbers("model: Qwen/Qwen3-32B-FP8"));
    // 31.2 billion bytes fewer to read, and to keep.
    assert_eq!((full[0] - fp8[0], (fp8[5] - full[5]) / 1_000), (4_903, 119));
    let quantized = CONFIG.replacen(
        '{',
        r#"{"quantization_config": {"quant_method": "fp8"},"#,
        1,
    );
    assert_eq!(numbers(&format!("model: {quantized}")), fp8);
    assert!(numbers("model: Qwen3-30B-A3B")[1] > 5 * full[1]);
    // Each GPU keeps all 576 numbers of each of 61 layers, and a tier keeps them once.
    let deepseek = numbers("model: DeepSeek-R1-0528, gpu: H200, gpusPerReplica: 8");
    assert_eq!(
        deepseek[6],
        (0.8 * 8.0 * 128.0 * f64::from(1 << 30) / (2.0 * 576.0 * 61.0)) as u64
    );
    assert!((500_000..800_000).contains(&deepseek[5]), "{deepseek:?}");
}

#[test]
fn a_model_that_does_not_fit_is_told_how_many_gpus_it_needs() {
    let words = refusal(
        "model: Llama-3.1-70B, gpusPerReplica: 1",
        Code::ModelTooLarge,
    );
    assert!(
        words.contains("131 GiB") && words.contains("`gpusPerReplica: 2`"),
        "{words}"
    );
    refusal("gpu: L4", Code::ModelTooLarge);
    refusal("gpu: L4, cacheTokens: 9000", Code::ModelTooLarge);
    assert!(fleet(&[&with_fleet(&format!("gpu: L4, {WRITTEN_OUT}"))]).ok);
}

#[test]
fn a_model_that_caches_by_other_rules_needs_its_numbers_written() {
    let with = |entry: &str| CONFIG.replace(r#""sliding_window": null"#, entry);
    for model in [
        "openai/gpt-oss-120b".to_owned(),
        with(r#""sliding_window": 4096"#),
        with(r#""layer_types": ["full_attention", "linear_attention"]"#),
        with(r#""mamba_d_state": 16"#),
        with(r#""lru_width": 2560"#),
        with(r#""layer_group_size": 5"#),
        with(r#""index_topk": 2048"#),
        r#"{"model_type": "mamba2", "state_size": 128}"#.to_owned(),
    ] {
        assert!(
            refusal(&format!("model: {model}"), Code::NotModelled).contains("`fleet.cacheTokens`")
        );
        let written = fleet(&[&with_fleet(&format!("model: {model}, {WRITTEN_OUT}"))]);
        assert!(
            written.ok
                && said(&written.diagnostics, Code::NotModelled).severity == Severity::Warning
        );
    }
    let heads = |count| {
        let key = r#""num_key_value_heads": "#;
        format!(
            "model: {}",
            CONFIG.replace(&format!("{key}8"), &format!("{key}{count}"))
        )
    };
    assert_eq!(
        [heads("8.0"), heads("'8'")].map(|it| numbers(&it)),
        [numbers(""); 2]
    );
    refusal(&heads("NaN"), Code::UnknownModel);
    refusal("model: {model_type: bert}", Code::UnknownModel);
    let scheme = with(r#""quantization_config": {"bits": 8, "kv_cache_scheme": {"num_bits": 8}}"#);
    assert_eq!(numbers(&format!("model: {scheme}"))[6] / 2, numbers("")[6]);
    let unused = with(r#""sliding_window": 4096, "use_sliding_window": false"#);
    assert_eq!(numbers(&format!("model: {unused}")), numbers(""));
}

#[test]
fn what_is_written_wins_and_the_rest_is_still_worked_out() {
    let report = fleet(&[&with_fleet(
        "step: {tokensPerSecond: 7}, maxBatchTokens: 2048",
    )]);
    let sources =
        ["tokensPerSecond", "fixedMicros", "replicas"].map(|it| value(&report, it).source);
    assert_eq!(
        sources,
        [
            FleetSource::Written,
            FleetSource::WorkedOut,
            FleetSource::Default
        ]
    );
    assert_eq!(
        (
            number(&report, "tokensPerSecond"),
            number(&report, "fixedMicros")
        ),
        (7, 14_402)
    );
    assert!(number(&report, "cacheTokens") > numbers("")[5]);
    assert_eq!(numbers("mode: EventsOnly, offloadTokens: 5000")[6], 0);
}

#[test]
fn the_config_that_comes_with_a_tokenizer_gives_a_model_that_is_not_built_in() {
    let words = r#"{"version": "1.0",
        "model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0}}}"#;
    let report = |config: &str, entries: &str| {
        let folder = [
            ("tokenizer.json", words.as_bytes()),
            ("config.json", config.as_bytes()),
        ];
        let trace = Tokenizer::from_folder("acme/own", &folder)
            .unwrap()
            .trace_reader("t")
            .finish();
        cpol_core::fleet(&source(&with_fleet(entries)), &trace)
    };
    let small = CONFIG.replace(r#"layers": 64"#, r#"layers": 32"#);
    for entries in ["model: acme/own", ""] {
        assert_eq!(value(&report(&small, entries), "model").shown(), "acme/own");
        assert_eq!(
            number(&report(&small, entries), "loadTokensPerSecond"),
            381_470
        );
    }
    assert_eq!(
        value(&report(&small, "model: Qwen3-8B"), "model").shown(),
        "Qwen3-8B"
    );
    let huge = CONFIG.replace(r#"layers": 64"#, r#"layers": 640"#);
    assert_eq!(
        (report(&huge, "").ok, report(&huge, "model: acme/own").ok),
        (true, false)
    );
}

#[test]
fn the_printed_replay_gives_the_same_results_from_any_version() {
    let rest =
        "server: {blockSize: 512, ranker: {pressureWeight: 0.5}}, events: [{at: 9m, scaleTo: 3}]";
    let rows: String = (0..300)
        .map(|at| row(at * 2_000, 2_048, 40, &[at % 9, 1, at % 31, at]))
        .collect();
    let trace = trace(rows.as_bytes());
    for text in [
        format!("{{apiVersion: cpol/v3, kind: Replay, {rest}, fleet: {{model: {CONFIG}}}}}"),
        format!("{{apiVersion: cpol/v2, kind: Replay, {rest}, fleet: {{cacheTokens: 9000}}}}"),
        "{apiVersion: cpol/v1, kind: Replay, fleet: {decodeMsPerToken: 7}}".to_owned(),
    ] {
        let first = replay(&[&text], &trace);
        let analysis = first.analysis.unwrap();
        let again = replay(&[&analysis.fleet.unwrap().replay], &trace);
        assert_eq!(first.summary, again.summary, "{:?}", again.diagnostics);
        assert_eq!(analysis.time_caveat, again.analysis.unwrap().time_caveat);
    }
}

#[test]
fn a_result_states_its_error_or_that_it_is_outside_what_was_measured() {
    let caveat = |entries: &str, input| {
        let trace = trace(row(0, input, 5, &vec![1; input as usize / 512]).as_bytes());
        replay(&[&with_fleet(entries)], &trace)
            .analysis
            .unwrap()
            .time_caveat
            .unwrap()
    };
    assert!(caveat("", 1_024).starts_with("Against real GPUs"));
    for (entries, input, words) in [
        ("gpu: MI300X", 1_024, "this GPU"),
        ("model: Qwen3-30B-A3B", 1_024, "this model"),
        ("", 20_480, "contexts past 16,000"),
        ("step: {fixedMicros: 5}", 1_024, "rates in the Replay"),
    ] {
        let caveat = caveat(entries, input);
        assert!(
            caveat.contains("outside") && caveat.contains(words),
            "{caveat}"
        );
    }
}

#[test]
fn a_pods_tier_under_its_gpu_cache_is_said_to_load_nothing() {
    let run = |tokens| {
        let text = format!(
            "{{apiVersion: cpol/v3, kind: Replay, server: {{blockSize: 512}}, fleet: \
                {{offloadTokens: {tokens}}}}}"
        );
        let result = replay(&[&text], &Workload::Rag.trace(1));
        let is_said = result
            .diagnostics
            .iter()
            .any(|it| it.code == Code::SmallTier);
        (is_said, result.summary.unwrap().loaded_tokens > Some(0))
    };
    assert_eq!(
        [run(52_000), run(900_000), run(0)],
        [(true, false), (false, true), (false, false)]
    );
}

#[test]
fn check_refuses_what_no_other_file_could_mend() {
    let check = |entries: &str| {
        let checked = cpol_core::check(&files(&[&with_fleet(entries)]));
        (checked.ok, checked.diagnostics.len())
    };
    let all = [
        "gpu: H200",
        "gpu: H300",
        "cacheTokens: 3",
        "model: acme/own",
    ];
    assert_eq!(
        all.map(check),
        [(true, 0), (false, 1), (false, 1), (true, 1)]
    );
}
