//! A Replay with every value settled.

use cpol_base::limits;
use cpol_base::log::Served;
use cpol_base::time_unit::TimeUnit;
use cpol_input::replay::{Event, FleetField as F, LogSetup, Replay, Site};
use cpol_server::Settings;
use cpol_server::lookup::ReasonCode;
use cpol_sim::{Fallback, Fleet, Gateway, Mode, StepCost};
use cpol_syntax::diagnostic::{Code, Problems, Severity};
use cpol_syntax::words::{counted, grouped};
use serde_yaml::Value as Yaml;

use crate::report::{FleetSource, ResolvedFleet};
use crate::values::Values;
use crate::{Accuracy, Scraped, print};

#[derive(Clone, Debug)]
pub struct Sites {
    pub version: Site,
    pub replicas: Site,
    pub max_entries: Site,
    pub warmup: Site,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub tenant: String,
    pub settings: Settings,
    pub trace_block_size: Option<usize>,
    pub time_unit: Option<TimeUnit>,
    pub log: LogSetup,
    pub fleet: Fleet,
    pub gateway: Gateway,
    /// In written order.
    pub events: Vec<Event>,
    pub sites: Sites,
    pub resolved: ResolvedFleet,
    pub accuracy: Accuracy,
    pub scraped: Option<Scraped>,
    /// The engines' `--max-model-len`.
    pub longest_request: Option<(u64, Site)>,
}

impl Setup {
    /// `written` is the Replay's document, or null.
    pub(crate) fn new(replay: Replay, values: &Values, written: &Yaml) -> Self {
        let fleet = fleet(values);
        let names = |field| values.names(field).map(str::to_owned).collect();
        Self {
            resolved: ResolvedFleet {
                summary: summary(values, &fleet),
                values: values.report(),
                replay: print::replay(values, &replay.tenant, written),
            },
            tenant: replay.tenant,
            settings: Settings {
                block_size: values.number(F::BlockSize) as usize,
                ..replay.settings
            },
            trace_block_size: replay.trace_block_size.map(|(size, _)| size),
            time_unit: replay.time_unit,
            log: LogSetup {
                served: Served {
                    models: names(F::LoggedModels),
                    adapters: names(F::LoggedAdapters),
                },
                ..replay.log
            },
            fleet,
            gateway: Gateway {
                follow: values
                    .names(F::Follow)
                    .filter_map(ReasonCode::from_name)
                    .collect(),
                warmup: values.number(F::Warmup),
                fallback: Fallback::from_name(values.text(F::Fallback))
                    .unwrap_or(Fallback::RoundRobin),
                max_in_flight: values.number(F::MaxInFlight),
            },
            events: replay.events,
            sites: Sites {
                version: replay.site,
                replicas: values.site(&[F::Replicas]),
                max_entries: values.site(&[F::MaxEntries]),
                warmup: values.site(&[F::Warmup]),
            },
            accuracy: Accuracy::Unknown,
            scraped: None,
            longest_request: None,
        }
    }
}

fn fleet(values: &Values) -> Fleet {
    Fleet {
        replicas: usize::try_from(values.number(F::Replicas)).unwrap_or(usize::MAX),
        mode: Mode::from_name(values.text(F::Mode)).unwrap_or(Mode::Offload),
        cache_tokens: values.number(F::CacheTokens),
        offload_tokens: values.number(F::OffloadTokens),
        shared_offload_tokens: values.number(F::SharedOffloadTokens),
        offload_chunk_tokens: values.number(F::OffloadChunkTokens),
        max_seqs: values.number(F::MaxSeqs),
        max_batch_tokens: values.number(F::MaxBatchTokens),
        step: step(values),
        front_end_micros_per_token: values.number(F::FrontEndMicros),
        max_concurrency: values.number(F::MaxConcurrency),
        report_reuse: *values.get(F::ReportReuse) == true,
    }
}

pub(crate) fn step(values: &Values) -> StepCost {
    StepCost {
        fixed_micros: values.number(F::FixedMicros),
        tokens_per_second: values.number(F::TokensPerSecond),
        load_tokens_per_second: values.number(F::LoadTokensPerSecond),
        context_tokens_per_second: values.number(F::ContextTokensPerSecond),
        pairs_per_second: values.number(F::PairsPerSecond),
    }
}

fn summary(values: &Values, fleet: &Fleet) -> String {
    let hardware = if values.has(F::Model) {
        let gpu = Some(values.shown(F::Gpu)).filter(|_| values.get(F::Gpu).is_string());
        let (model, gpus) = (values.shown(F::Model), values.number(F::GpusPerReplica));
        format!(
            " of {model} on {gpus} × {}",
            gpu.as_deref().unwrap_or("your GPU")
        )
    } else {
        " with the Replay's own rates".to_owned()
    };
    let tiers = match (fleet.offload_tokens > 0, fleet.shared_offload_tokens > 0) {
        _ if fleet.mode == Mode::EventsOnly => Mode::EventsOnly.as_str(),
        (false, false) => "no offload tier",
        (true, false) => "an offload tier each",
        (false, true) => "a shared offload tier",
        (true, true) => "own and shared offload tiers",
    };
    format!(
        "{}{hardware}; caches of {}; {tiers}.",
        counted(fleet.replicas, "replica"),
        counted(fleet.cache_tokens, "token")
    )
}

/// What no single value shows to be wrong.
pub(crate) fn review(replay: &Replay, values: &Values, problems: &mut Problems) {
    let (fleet, block_size) = (fleet(values), values.number(F::BlockSize).max(1));
    let mut say = |severity, site: &Site, code, message: String, help: &str| {
        problems.add(severity, site.problem(code, message, help));
    };
    if fleet.replicas > limits::REPLICAS {
        let message = format!(
            "this passes the limit of {} replicas",
            grouped(limits::REPLICAS)
        );
        let site = values.site(&[F::Replicas]);
        say(
            Severity::Error,
            &site,
            Code::Limit,
            message,
            "Model a part of the fleet.",
        );
    }
    if let Some((size, site)) = &replay.trace_block_size
        && !(*size as u64).is_multiple_of(block_size)
    {
        let message = format!(
            "`trace.blockSize`, {size}, is not a multiple of `server.blockSize`, {block_size}"
        );
        let help = "Use a server block size that divides the trace's.";
        say(Severity::Error, site, Code::InvalidValue, message, help);
    }
    if values.has(F::CacheTokens) && fleet.cache_tokens < block_size {
        let message = format!("`cacheTokens` is less than one block of {block_size} tokens");
        let site = values.site(&[F::CacheTokens, F::BlockSize]);
        say(
            Severity::Error,
            &site,
            Code::OutOfRange,
            message,
            "Give each engine room for a block.",
        );
    }
    let chunk = (fleet.offload_chunk_tokens, "one chunk");
    let own_bound = chunk.max((
        fleet.cache_tokens,
        "the GPU cache, which still has what it holds",
    ));
    for (field, whose, (least, what)) in [
        (F::OffloadTokens, "each pod's own", own_bound),
        (F::SharedOffloadTokens, "the shared", chunk),
    ] {
        let tokens = values.number(field);
        if let Some(origin) = values
            .origin(field)
            .filter(|_| (1..least).contains(&tokens))
        {
            let message = format!(
                "{whose} offload tier is too small to load from: its {} are fewer than \
                    the {} of {what}",
                counted(tokens, "token"),
                grouped(least)
            );
            let help = "Make it several times as large, or give its memory to something else.";
            let is_deployed = origin.source == FleetSource::File;
            let severity = if is_deployed {
                Severity::Warning
            } else {
                Severity::Note
            };
            say(severity, &origin.site, Code::SmallTier, message, help);
        }
    }
}
