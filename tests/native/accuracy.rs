//! Replays from the hardware's names alone, against published runs of vLLM on real GPUs. With
//! `--nocapture` each prints its errors.

use std::path::Path;

use cpol_core::report::Baseline;
use cpol_fleet::Plan;
use cpol_server::hash::hash_pair;
use cpol_tests::fleets::{fleet, number, replay, with_fleet};
use cpol_tests::{policy, row, source, trace};
use serde_json::Value;

fn read(file: &str) -> String {
    let folder = std::env::var_os("CPOL_GPU").unwrap();
    std::fs::read_to_string(Path::new(&folder).join(file)).unwrap()
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|it| it.parse().unwrap()).collect()
}

fn hardware(run: &Value) -> String {
    format!(
        "model: {}, gpu: {}, gpusPerReplica: {}, maxSeqs: {}, maxBatchTokens: {}",
        run["model"], run["gpu"], run["tp"], run["maxSeqs"], run["maxBatchTokens"]
    )
}

fn setup(run: &Value, more: &str, time_unit: &str) -> String {
    format!(
        "{{apiVersion: cpol/v3, kind: Replay, server: {{blockSize: {0}}}, trace: {{blockSize: {0}, \
         timeUnit: {time_unit}}}, fleet: {{{1}, replicas: {2}, cacheTokens: {3}, mode: \
         EventsOnly, {more}}}}}",
        run["blockSize"],
        hardware(run),
        run["replicas"],
        run["cacheTokens"]
    )
}

#[test]
#[ignore = "needs the measured runs: set CPOL_GPU, and pass --include-ignored"]
fn on_real_gpus_one_dense_engines_mean_time_is_within_a_fifth() {
    let mut dense = 0;
    for run in lines(&read("requests/runs.jsonl")) {
        let name = run["run"].as_str().unwrap();
        let rows = read(&format!("requests/{name}.jsonl"));
        // Arrival was measured inside vLLM.
        let result = replay(
            &[&setup(&run, "frontEndMicrosPerToken: 0", "us")],
            &trace(rows.as_bytes()),
        );
        let analysis = result.analysis.unwrap();
        let error = analysis.measured[0].round_robin / analysis.measured[0].measured - 1.0;
        println!("{name}: {:+.0}%", 100.0 * error);
        let is_dense = run["replicas"] == 1;
        assert_eq!(analysis.time_caveat.unwrap().contains("outside"), !is_dense);
        assert!(!is_dense || error.abs() < 0.2, "{name}: {error}");
        dense += usize::from(is_dense);
    }
    assert_eq!(dense, 3);
}

/// The rows of a fleet's stages, and each stage's rate with its number of rows.
fn stages(run: &Value) -> (String, Vec<(u64, usize)>) {
    const DRAIN_MILLIS: f64 = 3_600_000.0;
    let count = |value: &Value| value.as_u64().unwrap();
    let [groups, each, system, question, output] = [
        "num_groups",
        "num_prompts_per_group",
        "system_prompt_len",
        "question_len",
        "output_len",
    ]
    .map(|key| count(&run["workload"][key]));
    let (mut order, block) = (
        (0..groups * each).collect::<Vec<_>>(),
        count(&run["blockSize"]),
    );
    order.sort_by_key(|it| hash_pair(1, *it));
    let (mut rows, mut all, mut millis) = (String::new(), Vec::new(), 0.0);
    for stage in run["stages"].as_array().unwrap() {
        let rate = count(&stage["rate"]);
        let requests = (rate * count(&stage["duration"])) as usize;
        for prompt in order.iter().cycle().take(requests) {
            let id = |at| {
                if at < system / block {
                    prompt / each
                } else {
                    groups + prompt
                }
            };
            let ids: Vec<_> = (0..(system + question) / block).map(id).collect();
            let chance = (hash_pair(2, rows.len() as u64) >> 11) as f64 / (1u64 << 53) as f64;
            let gaps = if run["arrivals"] == "poisson" {
                -(1.0 - chance).ln()
            } else {
                1.0
            };
            rows += &row(millis, system + question, output, &ids);
            millis += 1e3 * gaps / rate as f64;
        }
        millis += DRAIN_MILLIS;
        all.push((rate, requests));
    }
    (rows, all)
}

#[test]
#[ignore = "needs the measured runs: set CPOL_GPU, and pass --include-ignored"]
fn on_real_gpus_a_fleets_mean_times_are_within_the_stated_error() {
    let runs = lines(&read("fleets.jsonl"));
    assert_eq!(runs.len(), 2);
    for run in runs {
        let (rows, stages) = stages(&run);
        let text =
            policy("{affinityRouting: Disabled, evictionTTL: 720h}") + &setup(&run, "", "ms");
        let plan = Plan::read(&source(&text), &trace(rows.as_bytes()))
            .0
            .unwrap();
        for (router, outcome) in [
            ("random", plan.baseline(Baseline::RoundRobin, &mut |_| {})),
            ("precise", plan.run(&plan.spec.resolve(), &mut |_| {})),
        ] {
            let mut times = outcome
                .unwrap()
                .fates
                .into_iter()
                .map(|it| it.ttft_micros as f64 / 1e6);
            let mean = |(rate, count): &(u64, usize)| {
                (
                    *rate,
                    times.by_ref().take(*count).sum::<f64>() / *count as f64,
                )
            };
            let error = |(rate, mean): (u64, f64)| {
                let mut results = run["results"].as_array().unwrap().iter();
                let measured = results.find(|it| it["rate"] == rate && it["router"] == router)?;
                Some((mean / measured["ttftMean"].as_f64()? - 1.0).abs())
            };
            // The first stage warms up.
            let means: Vec<_> = stages.iter().map(mean).collect();
            let mut errors: Vec<f64> = means.into_iter().skip(1).filter_map(error).collect();
            errors.sort_by(f64::total_cmp);
            let median = errors[(errors.len() - 1) / 2].midpoint(errors[errors.len() / 2]);
            println!(
                "{} {router}: {:.0}%, at worst {:.0}%",
                run["run"],
                100.0 * median,
                100.0 * errors[errors.len() - 1]
            );
            let stated = if run["run"] == "llmd-37" { 0.2 } else { 0.4 };
            assert!(median < stated, "{} {router}: {errors:?}", run["run"]);
        }
    }
}

#[test]
#[ignore = "needs the measured runs: set CPOL_GPU, and pass --include-ignored"]
fn on_real_gpus_caches_are_within_a_tenth_of_what_vllm_reported() {
    let mut runs = lines(&read("requests/runs.jsonl"));
    runs.retain(|it| it["cacheTokensFrom"] == "vLLM");
    runs.extend(lines(&read("fleets.jsonl")));
    assert_eq!(runs.len(), 3);
    for run in runs {
        let tokens = number(&fleet(&[&with_fleet(&hardware(&run))]), "cacheTokens");
        let error = tokens as f64 / run["cacheTokens"].as_f64().unwrap() - 1.0;
        println!("{}'s cache: {:+.0}%", run["run"], 100.0 * error);
        assert!(error.abs() < 0.1, "{}: {tokens}", run["run"]);
    }
}
