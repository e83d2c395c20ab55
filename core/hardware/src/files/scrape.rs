//! What the `/metrics` of vLLM's pods say of their fleet.

use std::collections::{BTreeMap, BTreeSet};

use cpol_input::replay::{FleetField as F, Site};
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::source::{Span, lines};
use cpol_syntax::words::{grouped, quoted};

use super::{Gathered, Named};
use crate::formula::GIB;
use crate::report::FleetSource;
use crate::series::Series;
use crate::values::Origin;

const CONFIG: &str = "cache_config_info";
/// With [`CONFIG`], the starts of the names that are read, after `vllm:`.
const COUNTED: [&str; 7] = [
    "prefix_cache_",
    "gpu_prefix_cache_",
    "time_to_first_token_seconds_",
    "request_prefill_time_seconds_",
    "inter_token_latency_seconds_",
    "time_per_output_token_seconds_",
    "request_prompt_tokens_",
];

/// Means over the pods' whole lives.
#[derive(Clone, Debug)]
pub struct Scraped {
    pub site: Site,
    /// The share of prompt tokens that the GPU's own cache had.
    pub hit_rate: Option<f64>,
    pub prompt_tokens: Option<f64>,
    pub ttft_seconds: Option<f64>,
    pub prefill_seconds: Option<f64>,
    pub seconds_between_tokens: Option<f64>,
}

pub(super) fn start(span: Span) -> Site {
    Site {
        span: Span {
            end: span.start,
            ..span
        },
        path: String::new(),
    }
}

/// Those that are read, each with its offset.
pub(super) fn telling_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = lines(text).map(|(at, line)| (at, line.trim_start_matches('\u{feff}').trim()));
    trimmed.filter(|(_, line)| {
        let name = line.split(['{', ' ']).next().unwrap_or_default();
        let is_read = |it: &str| it == CONFIG || COUNTED.iter().any(|start| it.starts_with(start));
        name.strip_prefix("vllm:").is_some_and(is_read)
            && !name.ends_with("_bucket")
            && !name.ends_with("_created")
    })
}

/// Returns the name that the model is served under. The workload, if any, has so many `ranks`.
pub(super) fn offer(
    scrapes: &[(Span, &str)],
    ranks: u64,
    gathered: &mut Gathered,
    problems: &mut Problems,
) -> Option<Named> {
    let whole = start(scrapes.first()?.0);
    let (mut sums, mut configs, mut served) = (BTreeMap::<String, f64>::new(), Vec::new(), None);
    let mut engines = BTreeSet::new();
    for (span, text) in scrapes {
        if telling_lines(text).next().is_none() {
            let (message, help) = if text.contains("sglang:") {
                (
                    "this is a scrape of SGLang, which cpol does not model",
                    "Leave it out.",
                )
            } else {
                (
                    "this scrape has none of the series that cpol reads",
                    "Save all of a pod's `/metrics`.",
                )
            };
            problems.error(start(*span).problem(Code::WrongScrape, message, help));
        }
        for (at, line) in telling_lines(text) {
            let site = start(Span::new(span.start as usize + at, 0));
            let Some((series, value)) =
                Series::parse(line).filter(|it| (0.0..1e19).contains(&it.1))
            else {
                let message = "this line is no series with a count, and may have been cut off";
                problems.error(site.problem(
                    Code::InvalidExport,
                    message,
                    "Save the scrape again.",
                ));
                break;
            };
            let origin = Origin::new(FleetSource::Measured, "the pod's /metrics", &site);
            let name = series
                .name
                .trim_start_matches("vllm:")
                .trim_start_matches("gpu_")
                .trim_end_matches("_total");
            *sums.entry(name.to_owned()).or_default() += value;
            engines.insert(series.label("engine").to_owned());
            if name == CONFIG {
                configs.push((series, origin));
            } else if !series.label("model_name").is_empty() {
                let name = series.label("model_name");
                let (first, _): &Named = served.get_or_insert((name.to_owned(), origin));
                if first != name {
                    let message = format!(
                        "the scrapes are of {} and of {}",
                        quoted(first),
                        quoted(name)
                    );
                    let help = "Give only those of one fleet.";
                    problems.error(site.problem(Code::SeveralFleets, message, help));
                    return None;
                }
            }
        }
    }
    engines.remove("");
    if engines.len() as u64 > ranks {
        let message = format!(
            "the scrape is of {} data-parallel ranks, each with a cache of its own",
            engines.len()
        );
        let help = "Count each as a replica. A gateway that can pick only the pod gains \
            less than the replay shows.";
        problems.warn(whole.problem(Code::NotModelled, message, help));
    }
    offer_cache(&configs, engines.len().max(1) as u64, gathered, problems);
    let ratio =
        |over: &str, under: &str| Some(sums.get(over)? / sums.get(under).filter(|it| **it > 0.0)?);
    let mean = |name: &str| ratio(&format!("{name}_sum"), &format!("{name}_count"));
    gathered.scraped = Some(Scraped {
        site: whole,
        hit_rate: ratio("prefix_cache_hits", "prefix_cache_queries"),
        prompt_tokens: mean("request_prompt_tokens").or(ratio(
            "prefix_cache_queries",
            "time_to_first_token_seconds_count",
        )),
        ttft_seconds: mean("time_to_first_token_seconds"),
        prefill_seconds: mean("request_prefill_time_seconds"),
        seconds_between_tokens: mean("inter_token_latency_seconds")
            .or(mean("time_per_output_token_seconds")),
    });
    served
}

/// vLLM reports the blocks of all its ranks together.
fn offer_cache(
    configs: &[(Series, Origin)],
    ranks: u64,
    gathered: &mut Gathered,
    problems: &mut Problems,
) {
    let number = |series: &Series, label| series.label(label).parse::<u64>().ok();
    let tokens = |it: &Series| {
        Some((number(it, "num_gpu_blocks")? / ranks).saturating_mul(number(it, "block_size")?))
    };
    let sized = || configs.iter().filter_map(|it| Some((tokens(&it.0)?, it)));
    let smallest = sized().min_by_key(|it| it.0);
    let Some((series, origin)) = smallest.map(|it| it.1).or(configs.first()) else {
        return;
    };
    let Gathered {
        values, deployed, ..
    } = gathered;
    let least = smallest.map(|it| it.0);
    for (field, number) in [
        (F::CacheTokens, least),
        (F::BlockSize, number(series, "block_size")),
    ] {
        if let Some(number) = number {
            values.offer(field, number, origin);
        }
    }
    deployed.flags.get_or_insert(origin.clone());
    if let Ok(gib) = series.label("kv_offloading_size").parse::<f64>() {
        deployed
            .tier_bytes
            .get_or_insert((gib * GIB, origin.clone()));
    }
    deployed.has_8_bit_cache |= series.label("cache_dtype").starts_with("fp8");
    let share = series.label("gpu_memory_utilization").parse().ok();
    deployed.memory_share = deployed
        .memory_share
        .or(share.filter(|it| (0.0..=1.0).contains(it)));
    if let Some(least) = least
        && let Some((most, (_, other))) = sized().find(|it| it.0 / 11 > least / 10)
    {
        let message = format!(
            "the scrapes have caches of {} and of {} tokens",
            grouped(least),
            grouped(most)
        );
        let help = "The smallest is used. Give only those of one fleet.";
        problems.warn(other.site.problem(Code::SeveralFleets, message, help));
    }
    if number(series, "sliding_window").is_some() {
        let message = "this pod's model has a sliding window, whose caching cpol does not model";
        let help = "It is replayed as if every layer kept every token.";
        problems.warn(origin.site.problem(Code::NotModelled, message, help));
    }
    if series.label("enable_prefix_caching") == "False" {
        let message = "this pod has prefix caching off, so it reuses nothing";
        let help = "The replay shows what it would do with that on.";
        problems.warn(origin.site.problem(Code::NotModelled, message, help));
    }
}
