//! What a workload says of its fleet.

use cpol_input::replay::FleetField as F;
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::words::quoted;
use serde_yaml::Value as Yaml;

use super::backend::UNSIZED_TIER;
use super::command_line::{CHUNK, CONNECTOR_BYTES, CommandLine, REMOTE, TIER_GIB};
use super::workload::Workload;
use super::{Gathered, at, origin, title};
use crate::Beside;
use crate::formula::GIB;
use crate::model::quantized;
use crate::report::FleetSource;
use crate::values::{Origin, Values};

type Test = fn(&str) -> bool;

/// Each flag, a test of its value, and what the replay does in its place.
#[rustfmt::skip]
const NOT_MODELLED: [(&str, Test, &str); 10] = [
    ("config", |_| true, "The flags in that file are not seen. Write them in a Replay."),
    ("speculative-config", |_| true, "The replay decodes one token in a step."),
    ("cpu-offload-gb", |it| it != "0", "The replay keeps all the weights on the GPUs."),
    ("enforce-eager", |_| true, "The replay's steps are those of CUDA graphs, and so shorter."),
    ("no-enable-prefix-caching", |_| true, "The replay shows what they would do with it on."),
    ("no-enable-chunked-prefill", |_| true, "The replay spreads a long prompt over steps."),
    ("kv-transfer-config", |it| it.contains("Nixl"), "The replay's pods do their own prefill."),
    ("decode-context-parallel-size", |it| it != "1", "The real cache is larger. Add a scrape."),
    ("dtype", |it| ["float", "float32"].contains(&it), "The replay takes 16 bits for a number."),
    ("quantization", |it| quantized(it).is_none(), "The weights are sized as if it were absent."),
];

/// A whole number as vLLM reads it, where `8k` is 8,000 and `8K` is 8,192.
pub(super) fn whole(text: &str) -> Option<u64> {
    let units = [
        ('k', 1e3),
        ('m', 1e6),
        ('g', 1e9),
        ('K', 1_024.0),
        ('M', 1_048_576.0),
        ('G', GIB),
    ];
    let scaled = |(unit, size): (char, f64)| {
        Some((text.strip_suffix(unit)?.parse::<f64>().ok()? * size) as u64)
    };
    text.parse()
        .ok()
        .or_else(|| units.into_iter().find_map(scaled))
}

pub(super) struct Reader<'a> {
    pub workload: &'a Workload<'a>,
    pub origin: Origin,
    pub problems: &'a mut Problems,
}

impl Reader<'_> {
    pub(super) fn warn(&mut self, code: Code, what: &str, help: &str) {
        let message = format!("{} {what}", title(&self.workload.root));
        self.problems
            .warn(self.origin.site.problem(code, message, help));
    }

    pub(super) fn read<T>(&mut self, flag: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
        let text = self.workload.command.value(flag)?;
        let value = parse(text);
        if value.is_none() {
            let what = format!("has `{flag}` as {}, which cpol cannot read", quoted(text));
            let help = "The default is taken in its place. Put the number in the manifest, or \
                write its effect in a Replay.";
            self.warn(Code::AssumedFleet, &what, help);
        }
        value
    }

    /// Those that vLLM or LMCache is told of here, and not by a CacheBackend.
    fn offer_tiers(&mut self, gathered: &mut Gathered) {
        let (values, command) = (&mut gathered.values, &self.workload.command);
        let gib = |text: &str| Some(text.parse::<f64>().ok()? * GIB);
        let of_connector = |command: &CommandLine| {
            let mut words = command.connector().skip_while(|it| *it != CONNECTOR_BYTES);
            whole(words.nth(1)?).map(|it| it as f64)
        };
        let gpus = values.number(F::GpusPerReplica) as f64;
        let bytes = (self
            .read("kv-offloading-size", gib)
            .or(of_connector(command)))
        .or(self.read(TIER_GIB, gib).map(|each| each * gpus));
        gathered.deployed.tier_bytes = bytes.map(|it| (it, self.origin.clone()));
        if let Some(tokens) = self.read(CHUNK, whole) {
            values.offer(F::OffloadChunkTokens, tokens, &self.origin);
        }
        if command.value(REMOTE).is_some() && !values.has(F::SharedOffloadTokens) {
            self.warn(Code::AssumedFleet, UNSIZED_TIER.0, UNSIZED_TIER.1);
        }
    }

    /// Only if the log has such names: a gateway may call the model something else.
    fn offer_names(&mut self, beside: &Beside, values: &mut Values) {
        if beside.has_named_models || values.has(F::LoggedModels) || values.has(F::LoggedAdapters) {
            return;
        }
        let command = &self.workload.command;
        let served = command
            .values("served-model-name")
            .or(command.values("model"));
        let adapter = |module: &String| match serde_json::from_str::<Yaml>(module) {
            Ok(json) => Some(json["name"].as_str()?.to_owned()),
            Err(_) => Some(module.split_once('=')?.0.to_owned()),
        };
        let modules = command.flags.iter().filter(|it| it.0 == "lora-modules");
        let adapters: Vec<_> = modules.flat_map(|it| &it.1).filter_map(adapter).collect();
        for (field, names) in [
            (F::LoggedModels, served.unwrap_or_default()),
            (F::LoggedAdapters, &adapters),
        ] {
            let logged = &beside.logged_models;
            let kept = names
                .iter()
                .filter(|it| logged.is_empty() || logged.contains(&it.as_str()));
            let kept: Vec<String> = kept.filter(|it| !it.contains('$')).cloned().collect();
            if !kept.is_empty() {
                values.offer(field, kept, &self.origin);
            }
        }
        let mut own = values
            .names(F::LoggedModels)
            .chain(values.names(F::LoggedAdapters));
        if let Some(busiest) = beside.logged_models.first()
            && values.has(F::LoggedModels)
            && own.all(|it| it != *busiest)
        {
            let what = format!(
                "does not serve {}, the log's busiest model",
                quoted(busiest)
            );
            let help = "Its requests are left out. Name the fleet's own with `--model`, or as \
                `trace.models` in a Replay.";
            self.warn(Code::OtherModels, &what, help);
        }
    }
}

/// Returns the engines in a pod.
pub(super) fn offer(
    workload: &Workload,
    beside: &Beside,
    gathered: &mut Gathered,
    problems: &mut Problems,
) -> u64 {
    let mut reader = Reader {
        workload,
        origin: workload.origin(),
        problems,
    };
    let (command, ranks) = (&workload.command, reader.offer_layout(gathered));
    reader.offer_tiers(gathered);
    let Gathered {
        values, deployed, ..
    } = gathered;
    reader.offer_gpu(values);
    for (path, source) in [
        ("spec.replicas", FleetSource::File),
        ("status.replicas", FleetSource::Measured),
    ] {
        if let Some(pods) = at(&workload.root, path) {
            let count = pods.text().parse::<u64>().map_or(pods.text().into(), |it| {
                Yaml::from(it.saturating_mul(ranks))
            });
            values.offer(F::Replicas, count, &origin(&workload.root, path, source));
        }
    }
    let block_size = reader.read("block-size", whole);
    for (field, number) in [
        (F::MaxSeqs, reader.read("max-num-seqs", whole)),
        (
            F::MaxBatchTokens,
            reader.read("max-num-batched-tokens", whole),
        ),
        (F::BlockSize, block_size),
    ] {
        if let Some(number) = number {
            values.offer(field, number, &reader.origin);
        }
    }
    reader.offer_names(beside, values);
    let origin = reader.origin.clone();
    deployed.flags = Some(origin.clone());
    let blocks = reader.read("num-gpu-blocks-override", whole);
    deployed.cache_tokens = blocks.map(|it| it.saturating_mul(block_size.unwrap_or(16)));
    deployed.memory_share = reader.read("gpu-memory-utilization", |it| {
        it.parse().ok().filter(|it| (0.0..=1.0).contains(it))
    });
    deployed.cache_bytes = reader.read("kv-cache-memory-bytes", whole);
    deployed.has_8_bit_cache = command
        .value("kv-cache-dtype")
        .is_some_and(|it| it.starts_with("fp8"));
    deployed.weights = command.value("quantization").and_then(quantized);
    gathered.longest_request = command
        .value("max-model-len")
        .and_then(whole)
        .map(|it| (it, origin.site.clone()));
    for (flag, matters, help) in NOT_MODELLED {
        if command.values(flag).is_some_and(|it| matters(&it.concat())) {
            reader.warn(
                Code::NotModelled,
                &format!("has `--{flag}`, which cpol does not model"),
                help,
            );
        }
    }
    if command.has_hidden_flags {
        let help = "Put its value in the container's `env`, or write what it sets in a Replay.";
        reader.warn(
            Code::AssumedFleet,
            "takes flags from a variable that the manifest does not give",
            help,
        );
    }
    ranks
}
