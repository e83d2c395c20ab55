//! What a workload says of its fleet.

use cpol_input::replay::{FleetField as F, Site};
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::words::{counted, quoted};
use serde_yaml::Value as Yaml;

use super::workload::{Workload, gpus_of};
use super::{Gathered, at, origin, title};
use crate::Beside;
use crate::formula::GIB;
use crate::model::quantized;
use crate::report::FleetSource;
use crate::values::{Origin, Values};

/// Each flag, what its value must hold, and what the replay does in its place.
const NOT_MODELLED: [(&str, &str, &str); 7] = [
    (
        "config",
        "",
        "The flags in that file are not seen. Write those that differ in a Replay.",
    ),
    (
        "speculative-config",
        "",
        "The replay decodes one token in a step.",
    ),
    (
        "cpu-offload-gb",
        "",
        "The replay keeps all the weights on the GPUs.",
    ),
    (
        "enforce-eager",
        "",
        "The replay's steps are those of CUDA graphs, and so shorter.",
    ),
    (
        "no-enable-prefix-caching",
        "",
        "The replay shows what these engines would do with it on.",
    ),
    (
        "no-enable-chunked-prefill",
        "",
        "The replay spreads a long prompt over several steps.",
    ),
    (
        "kv-transfer-config",
        "Nixl",
        "If other pods do its prefill, the replay's times are not its own.",
    ),
];

/// A whole number as vLLM reads it, where `8k` is 8,000 and `8K` is 8,192.
fn whole(text: &str) -> Option<u64> {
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

struct Reader<'a> {
    workload: &'a Workload<'a>,
    origin: Origin,
    problems: &'a mut Problems,
}

impl Reader<'_> {
    fn warn(&mut self, code: Code, what: &str, help: &str) {
        let message = format!("{} {what}", title(&self.workload.root));
        self.problems
            .warn(self.origin.site.problem(code, message, help));
    }

    fn read<T>(&mut self, flag: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
        let text = self.workload.command.value(flag)?;
        let value = parse(text);
        if value.is_none() {
            let what = format!("has `--{flag}` as {}, which cpol cannot read", quoted(text));
            let help = "vLLM's default is taken in its place. Put the number in the \
                manifest, or write its \
                 effect in a Replay.";
            self.warn(Code::AssumedFleet, &what, help);
        }
        value
    }

    /// Returns the data-parallel ranks in a pod.
    fn offer_gpus(&mut self, values: &mut Values) -> u64 {
        let sizes = [
            "tensor-parallel-size",
            "pipeline-parallel-size",
            "data-parallel-size",
        ];
        let [tensor, stages, ranks] = sizes.map(|flag| self.read(flag, whole));
        let (stages, ranks) = (stages.unwrap_or(1), ranks.unwrap_or(1).max(1));
        let limit = gpus_of(&self.workload.container).and_then(|it| it.text().parse::<u64>().ok());
        let command = &self.workload.command;
        let is_whole = self.workload.model().is_some()
            && command.values(sizes[0]).is_none()
            && command.values("config").is_none()
            && !command.has_hidden_flags;
        let gpus = match (tensor, limit) {
            (None, Some(limit)) if !is_whole => (limit / ranks).max(1),
            _ => tensor.unwrap_or(1).saturating_mul(stages),
        };
        values.offer(F::GpusPerReplica, gpus, &self.origin);
        if let Some(limit) = limit.filter(|it| *it != gpus.saturating_mul(ranks)) {
            let what = format!(
                "gives a pod {}, but its flags use {}",
                counted(limit, "GPU"),
                gpus.saturating_mul(ranks)
            );
            self.warn(
                Code::AssumedFleet,
                &what,
                "The flags are followed. Write `gpusPerReplica` and `replicas` if they mislead.",
            );
        }
        if stages > 1 {
            self.warn(
                Code::NotModelled,
                "has pipeline stages",
                "They are timed as if each layer were spread over all the GPUs.",
            );
        }
        if ranks > 1 {
            let what = format!(
                "has {ranks} data-parallel ranks in a pod, and each is replayed as a replica"
            );
            let help = "Each has a cache of its own. A gateway that can pick only the \
                pod gains less than the replay shows.";
            self.warn(Code::NotModelled, &what, help);
        }
        let names = self.workload.gpu_names();
        if let Some(first) = names.first().filter(|_| !values.has(F::Gpu)) {
            let origin = Origin {
                site: Site::of(first),
                ..self.origin.clone()
            };
            let known = crate::gpus::Gpu::of(&first.text().into()).map(|it| it.name);
            values.offer(F::Gpu, known.unwrap_or(first.text()), &origin);
            if names.len() > 1 {
                self.warn(
                    Code::AssumedFleet,
                    "may run on several kinds of GPU",
                    "The first is taken. Write `fleet.gpu` to try another.",
                );
            }
        }
        ranks
    }

    /// Only if the log has such names: a gateway may call the model something else.
    fn offer_names(&self, beside: &Beside, values: &mut Values) {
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
    }
}

/// Returns the engines in a pod.
pub(super) fn offer(
    workload: &Workload,
    beside: &Beside,
    gathered: &mut Gathered,
    problems: &mut Problems,
) -> u64 {
    let Gathered {
        values, deployed, ..
    } = gathered;
    let mut reader = Reader {
        workload,
        origin: workload.origin(),
        problems,
    };
    let (command, ranks) = (&workload.command, reader.offer_gpus(values));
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
    let blocks = reader.read("num-gpu-blocks-override", whole);
    for (field, number) in [
        (F::MaxSeqs, reader.read("max-num-seqs", whole)),
        (
            F::MaxBatchTokens,
            reader.read("max-num-batched-tokens", whole),
        ),
        (F::BlockSize, block_size),
        (
            F::CacheTokens,
            blocks.map(|it| it.saturating_mul(block_size.unwrap_or(16))),
        ),
    ] {
        if let Some(number) = number {
            values.offer(field, number, &reader.origin);
        }
    }
    reader.offer_names(beside, values);
    let origin = reader.origin.clone();
    let in_bytes = |bytes: f64| (bytes, origin.clone());
    deployed.memory_share = reader.read("gpu-memory-utilization", |it| {
        it.parse().ok().filter(|it| (0.0..=1.0).contains(it))
    });
    deployed.cache_bytes = reader
        .read("kv-cache-memory-bytes", whole)
        .map(|it| in_bytes(it as f64));
    deployed.tier_bytes = reader
        .read("kv-offloading-size", |it| it.parse::<f64>().ok())
        .map(|it| in_bytes(it * GIB));
    deployed.has_8_bit_cache = command
        .value("kv-cache-dtype")
        .is_some_and(|it| it.starts_with("fp8"));
    deployed.weights = command.value("quantization").and_then(quantized);
    gathered.longest_request = command
        .value("max-model-len")
        .and_then(whole)
        .map(|it| (it, origin.site.clone()));
    for (flag, part, help) in NOT_MODELLED {
        if command
            .values(flag)
            .is_some_and(|it| it.concat().contains(part))
        {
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
