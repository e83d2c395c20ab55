//! Fills in what nobody gave, from the model and its GPUs.

use cpol_input::replay::{FleetField as F, Site};
use cpol_sim::{Mode, StepCost};
use cpol_syntax::diagnostic::{Code, Layer, Problem, Problems};
use cpol_syntax::words::{grouped, quoted};

use crate::formula::{Engine, GIB, USUAL_MEMORY_SHARE, batch_limits};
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
    pub weights: Option<Weights>,
    pub has_8_bit_cache: bool,
    pub memory_share: Option<f64>,
    /// On each GPU.
    pub cache_bytes: Option<(f64, Origin)>,
    pub tier_bytes: Option<(f64, Origin)>,
    pub shared_tier_bytes: Option<(f64, Origin)>,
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
    let Some(mut model) = model(values, &missing, problems) else {
        return Accuracy::Unknown;
    };
    model.weights = deployed
        .weights
        .filter(|_| model.weights == Weights::Bits16)
        .unwrap_or(model.weights);
    let engine = Engine {
        model,
        gpu,
        gpus: values.number(F::GpusPerReplica).max(1) as f64,
        kv_bytes: if deployed.has_8_bit_cache { 1.0 } else { 2.0 },
        memory_share: deployed.memory_share.unwrap_or(USUAL_MEMORY_SHARE),
        batch_tokens: values.number(F::MaxBatchTokens),
    };
    if let Some((bytes, origin)) = &deployed.cache_bytes {
        values.offer(
            F::CacheTokens,
            engine.tokens_in(engine.gpus * bytes),
            origin,
        );
    }
    let fits = if values.has(F::CacheTokens) {
        missing.is_empty() || model.weight_bytes() < engine.memory_bytes()
    } else {
        engine.cache_tokens() >= LEAST_CACHE_TOKENS
    };
    if !fits {
        problems.error(too_large(values, &engine));
        return Accuracy::Unknown;
    }
    doubt_the_measured_cache(values, &engine, problems);
    offer_numbers(values, &engine, deployed, &worked_out);
    let but_loads = |step| StepCost {
        load_tokens_per_second: 0,
        ..step
    };
    if but_loads(setup::step(values)) == but_loads(engine.step()) {
        Accuracy::of(&engine)
    } else {
        Accuracy::Unknown
    }
}

fn offer_numbers(values: &mut Values, engine: &Engine, deployed: &Deployed, worked_out: &Origin) {
    let (step, block) = (engine.step(), values.number(F::BlockSize).max(1));
    for (field, number) in [
        (
            F::CacheTokens,
            (engine.cache_tokens() / block * block).max(LEAST_CACHE_TOKENS),
        ),
        (F::FixedMicros, step.fixed_micros),
        (F::TokensPerSecond, step.tokens_per_second),
        (F::ContextTokensPerSecond, step.context_tokens_per_second),
        (F::PairsPerSecond, step.pairs_per_second),
        (F::LoadTokensPerSecond, step.load_tokens_per_second),
    ] {
        values.offer(field, number, worked_out);
    }
    let usual = (
        USUAL_TIER_GIB_PER_GPU * GIB * engine.gpus,
        worked_out.clone(),
    );
    let (bytes, origin) = deployed.tier_bytes.as_ref().unwrap_or(&usual);
    values.offer(F::OffloadTokens, engine.tier_tokens(*bytes), origin);
    if let Some((bytes, origin)) = &deployed.shared_tier_bytes {
        values.offer(F::SharedOffloadTokens, engine.tier_tokens(*bytes), origin);
    }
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

fn doubt_the_measured_cache(values: &Values, engine: &Engine, problems: &mut Problems) {
    let (measured, expected) = (values.number(F::CacheTokens), engine.cache_tokens());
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
        let help = "The scrape's is used. If it is of this fleet, the model or the GPUs \
            are wrong, and \
             so are the times. To try other hardware, leave the scrape out.";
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
