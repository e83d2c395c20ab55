//! Fills in what nobody gave, from the model and its GPUs.

use cpol_input::replay::{FleetField as F, Site};
use cpol_sim::{Mode, StepCost};
use cpol_syntax::diagnostic::{Code, Layer, Problem, Problems};
use cpol_syntax::words::{grouped, quoted};

use crate::formula::{Engine, GIB, TIER_SHARE, USUAL_MEMORY_SHARE, batch_limits};
use crate::gpus::Gpu;
use crate::model::{Lack, Model, Weights};
use crate::report::FleetSource;
use crate::values::{Origin, Values};
use crate::{Accuracy, setup};

/// With less, a cache holds hardly one request.
const LEAST_CACHE_TOKENS: u64 = 1_024;
const USUAL_TIER_GIB_PER_GPU: f64 = 128.0;
/// A measured cache that is this many times another size is of another engine.
const TELLING_RATIO: f64 = 1.3;
const HARDWARE: [F; 3] = [F::GpusPerReplica, F::Gpu, F::Model];
/// For a model that caches by other rules, its shape says too little of these.
const ESSENTIAL: [F; 3] = [F::CacheTokens, F::FixedMicros, F::TokensPerSecond];

/// What a fleet's files say that is no value of a Replay, but goes into one.
#[derive(Default)]
pub(crate) struct Deployed {
    /// Of the flags, or else of the scrape, that gave the next six.
    pub flags: Option<Origin>,
    pub weights: Option<Weights>,
    pub has_8_bit_cache: bool,
    pub expert_shards: Option<f64>,
    pub memory_share: Option<f64>,
    pub cache_tokens: Option<u64>,
    /// On each GPU.
    pub cache_bytes: Option<u64>,
    pub tier_bytes: Option<(f64, Origin)>,
    pub shared_tier_bytes: Option<(f64, Origin)>,
}

impl Deployed {
    /// `named` is the one that the hardware's names give.
    fn engine(&self, named: &Engine) -> Engine {
        let mut model = named.model.shard(self.expert_shards.unwrap_or(1.0));
        let weights = self.weights.filter(|_| model.weights == Weights::Bits16);
        model.weights = weights.unwrap_or(model.weights);
        model.has_8_bit_cache |= self.has_8_bit_cache;
        Engine {
            model,
            memory_share: self.memory_share.unwrap_or(named.memory_share),
            ..*named
        }
    }

    /// If a flag sets it.
    fn cache_tokens(&self, engine: &Engine) -> Option<u64> {
        let of_bytes = |bytes| engine.tokens_in(engine.gpus * bytes as f64);
        self.cache_tokens.or(self.cache_bytes.map(of_bytes))
    }
}

fn missing(values: &Values, deployed: &Deployed) -> Vec<F> {
    let has_tiers = values.text(F::Mode) != Mode::EventsOnly.as_str();
    let others = [
        Some(F::ContextTokensPerSecond),
        Some(F::PairsPerSecond),
        has_tiers.then_some(F::LoadTokensPerSecond),
        Some(F::OffloadTokens),
        deployed
            .shared_tier_bytes
            .as_ref()
            .map(|_| F::SharedOffloadTokens),
    ];
    let all = ESSENTIAL.into_iter().chain(others.into_iter().flatten());
    all.filter(|it| !values.has(*it)).collect()
}

pub(crate) fn fill(
    values: &mut Values,
    deployed: &Deployed,
    site: &Site,
    problems: &mut Problems,
) -> Accuracy {
    let missing = missing(values, deployed);
    let has_limits = values.has(F::MaxSeqs) && values.has(F::MaxBatchTokens);
    if missing.is_empty() && has_limits && !HARDWARE.iter().any(|it| values.has(*it)) {
        return Accuracy::Unknown;
    }
    for field in HARDWARE {
        values.offer_default(field, site);
    }
    let worked_out = Origin::new(FleetSource::WorkedOut, "worked out", site);
    let gpu = match Gpu::of(values.get(F::Gpu)) {
        Ok(gpu) => gpu,
        Err((message, help)) => {
            problems.error(
                values
                    .site(&[F::Gpu])
                    .problem(Code::UnknownGpu, message, help),
            );
            return Accuracy::Unknown;
        }
    };
    let (seqs, batch_tokens) = batch_limits(&gpu);
    values.offer(F::MaxSeqs, seqs, &worked_out);
    values.offer(F::MaxBatchTokens, batch_tokens, &worked_out);
    let Some(model) = model(values, &missing, problems) else {
        return Accuracy::Unknown;
    };
    let named = Engine {
        model,
        gpu,
        gpus: values.number(F::GpusPerReplica).max(1) as f64,
        memory_share: USUAL_MEMORY_SHARE,
        batch_tokens: values.number(F::MaxBatchTokens),
    };
    let engine = deployed.engine(&named);
    let cache_tokens = deployed.cache_tokens(&engine);
    let fits = if values.has(F::CacheTokens) || cache_tokens.is_some() {
        let has_all = [F::CacheTokens, F::FixedMicros]
            .iter()
            .all(|it| values.has(*it));
        has_all || engine.model.weight_bytes() < engine.memory_bytes()
    } else {
        engine.cache_tokens() >= LEAST_CACHE_TOKENS
    };
    if !fits {
        problems.error(too_large(values, &engine));
        return Accuracy::Unknown;
    }
    let expected = cache_tokens.unwrap_or(engine.cache_tokens());
    doubt_the_measured_cache(values, &engine, expected, problems);
    let of_flags = deployed.flags.as_ref().unwrap_or(&worked_out);
    if let Some(tokens) = cache_tokens {
        values.offer(F::CacheTokens, tokens, of_flags);
    }
    for (field, tier) in [
        (F::OffloadTokens, &deployed.tier_bytes),
        (F::SharedOffloadTokens, &deployed.shared_tier_bytes),
    ] {
        if let Some((bytes, origin)) = tier {
            values.offer(field, engine.tier_tokens(*bytes), origin);
        }
    }
    // A number is only worked out if the hardware's names alone would give it again.
    let block = values.number(F::BlockSize).max(1);
    for (own, plain) in numbers(&engine, block)
        .into_iter()
        .zip(numbers(&named, block))
    {
        values.offer(
            own.0,
            own.1,
            if own == plain { &worked_out } else { of_flags },
        );
    }
    let but_loads = |step| StepCost {
        load_tokens_per_second: 0,
        ..step
    };
    if but_loads(setup::step(values)) == but_loads(engine.step()) {
        let has_gaps = problems
            .warnings_mut()
            .any(|it| it.code == Code::NotModelled);
        Accuracy::of(&engine, has_gaps)
    } else {
        Accuracy::Unknown
    }
}

fn numbers(engine: &Engine, block: u64) -> [(F, u64); 7] {
    let (step, cache) = (engine.step(), engine.cache_tokens() / block * block);
    let tier_bytes = TIER_SHARE * USUAL_TIER_GIB_PER_GPU * GIB * engine.gpus;
    [
        (F::CacheTokens, cache.max(LEAST_CACHE_TOKENS)),
        (F::OffloadTokens, engine.tier_tokens(tier_bytes)),
        (F::FixedMicros, step.fixed_micros),
        (F::TokensPerSecond, step.tokens_per_second),
        (F::ContextTokensPerSecond, step.context_tokens_per_second),
        (F::PairsPerSecond, step.pairs_per_second),
        (F::LoadTokensPerSecond, step.load_tokens_per_second),
    ]
}

/// `None` if it cannot give the `missing` values, which is an error unless there are none.
fn model(values: &Values, missing: &[F], problems: &mut Problems) -> Option<Model> {
    let (site, name) = (values.site(&[F::Model]), values.shown(F::Model));
    let (model, what) = match Model::of(values.get(F::Model)) {
        Ok(model) => (Some(model), model.other_caching),
        Err(Lack::OtherCaching(what)) => (None, Some(what)),
        Err(Lack::Unknown(message, help)) => {
            if !missing.is_empty() {
                problems.error(site.problem(Code::UnknownModel, message, help));
            }
            return None;
        }
    };
    let Some(what) = what else {
        return model;
    };
    let message = format!("{name} has {what}, whose caching cpol does not model");
    let needed = missing
        .iter()
        .filter(|it| model.is_none() || ESSENTIAL.contains(it));
    let needed: Vec<_> = needed.map(|it| quoted(it.as_str())).collect();
    if needed.is_empty() {
        let help = "It is replayed as if every layer kept every token, so its reuse may be lower.";
        problems.warn(site.problem(Code::NotModelled, message, help));
        return model;
    }
    let help = format!(
        "To replay it as if every layer kept every token, write {} in a Replay.",
        needed.join(", ")
    );
    problems.error(site.problem(Code::NotModelled, message, help));
    None
}

fn too_large(values: &Values, engine: &Engine) -> Problem {
    let gib = |bytes: f64| grouped((bytes / GIB).round());
    let message = format!(
        "{} does not fit {} × {}: its weights take {} GiB of their {}, which leaves no \
            room for a cache",
        values.shown(F::Model),
        engine.gpus,
        engine.gpu.name,
        gib(engine.model.weight_bytes()),
        gib(engine.memory_bytes())
    );
    let mut counts = (0..8).map(|power| f64::from(1 << power));
    let enough = counts.find(|gpus| {
        Engine {
            gpus: *gpus,
            ..*engine
        }
        .cache_tokens()
            >= LEAST_CACHE_TOKENS
    });
    let help = enough.map_or(
        "Name a larger GPU, or a smaller model.".to_owned(),
        |gpus| {
            format!(
                "Write `gpusPerReplica: {gpus}` or more, or name a larger GPU or a quantized model."
            )
        },
    );
    values
        .site(&HARDWARE)
        .problem(Code::ModelTooLarge, message, help)
}

fn doubt_the_measured_cache(
    values: &Values,
    engine: &Engine,
    expected: u64,
    problems: &mut Problems,
) {
    let measured = values.number(F::CacheTokens);
    let is_near = measured.max(expected) as f64 <= TELLING_RATIO * measured.min(expected) as f64;
    if values.source(F::CacheTokens) == Some(FleetSource::Measured) && !is_near {
        let message = format!(
            "the scrape's cache has {} tokens, but {} on {} × {} would have about {}",
            grouped(measured),
            values.shown(F::Model),
            engine.gpus,
            engine.gpu.name,
            grouped(expected)
        );
        let help = "The scrape's is used. If it is of this fleet, the model or the GPUs are wrong, \
            and so are the times. To try other hardware, leave the scrape out.";
        problems.warn(
            values
                .site(&[F::CacheTokens])
                .problem(Code::FarFromMeasured, message, help),
        );
    }
}

/// Whether this model could be worked out on the GPUs that `values` has.
pub(crate) fn would_run(config: &serde_yaml::Value, values: &Values) -> bool {
    let (mut trial, mut problems) = (Values(values.0.clone()), Problems::new(Layer::Resolution));
    let site = Site::default();
    trial.offer(
        F::Model,
        config.clone(),
        &Origin::new(FleetSource::File, "", &site),
    );
    fill(&mut trial, &Deployed::default(), &site, &mut problems);
    problems.errors() == 0
}
