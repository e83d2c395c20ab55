//! Gathers a fleet's values, in the order in which they hold.

use cpol_input::kind::Kind;
use cpol_input::parsed::Parsed;
use cpol_input::program::Program;
use cpol_input::replay::{FleetField as F, Replay};
use cpol_server::lookup::ReasonCode;
use cpol_sim::Mode;
use cpol_syntax::diagnostic::{Code, Diagnostic, Layer, Problems, Severity, no_errors};
use cpol_syntax::door::FileKind;
use cpol_syntax::source::{Source, Sources};
use cpol_syntax::words::grouped;
use cpol_syntax::write::to_value;
use serde_yaml::Value as Yaml;

use crate::files::{Files, Gathered, doubt_the_log};
use crate::report::{FleetReport, FleetSource};
use crate::values::{Origin, Values};
use crate::{Setup, setup, work_out};

/// What the traffic says of its fleet.
#[derive(Default)]
pub struct Beside<'a> {
    /// The tokenizer's name, and the text of the `config.json` that came with it.
    pub tokenizer: Option<(&'a str, &'a str)>,
    /// The names in a log's `model`, the busiest first.
    pub logged_models: Vec<&'a str>,
    /// Whether its reader was told which of them are the fleet's.
    pub has_named_models: bool,
}

/// The text's objects, and its fleet unless there was an error.
pub fn read(sources: &Sources, beside: &Beside) -> (Program, Option<Setup>, Problems) {
    let mut problems = Problems::new(Layer::Resolution);
    let parsed = Parsed::read(sources, &mut problems);
    let files = Files::of(&parsed, sources);
    // A fleet's files need no policy beside them, and one that is broken names its own fault.
    let has_config = || {
        sources
            .texts()
            .any(|(_, text)| FileKind::of(text) == FileKind::ModelConfig)
    };
    let mut program = if parsed.objects().next().is_none() && (!files.is_empty() || has_config()) {
        Program::default()
    } else {
        Program::of(&parsed, sources, None, &mut problems)
    };
    problems.retain(|it| it.code != Code::SkippedKind || !files.hold(it.span));
    let replay = program.replay.take();
    let replay = replay.unwrap_or_else(|| Replay::for_policies(&program.store));
    let written = parsed
        .first(Kind::Replay)
        .map_or(Yaml::Null, |it| to_value(&it));
    let setup = (problems.errors() == 0)
        .then(|| {
            resolve(
                (replay, &written),
                (&files, &program),
                beside,
                &mut problems,
            )
        })
        .filter(|_| problems.errors() == 0);
    (program, setup, problems)
}

fn resolve(
    (mut replay, written): (Replay, &Yaml),
    (files, program): (&Files, &Program),
    beside: &Beside,
    problems: &mut Problems,
) -> Setup {
    let mut gathered = Gathered::default();
    for it in &replay.written {
        let origin = Origin::new(FleetSource::Written, "written", &it.site);
        gathered.values.offer(it.field, it.value.clone(), &origin);
    }
    if replay.is_open {
        files.gather(
            (&mut replay, &program.store),
            beside,
            &mut gathered,
            problems,
        );
    } else {
        files.name_as_unused(problems);
    }
    let Gathered {
        mut values,
        deployed,
        scraped,
        longest_request,
    } = gathered;
    values.offer_default(F::BlockSize, &replay.site);
    if values.text(F::Mode) == Mode::EventsOnly.as_str() {
        let origin = Origin::new(FleetSource::WorkedOut, "none in EventsOnly", &replay.site);
        for tier in [F::OffloadTokens, F::SharedOffloadTokens] {
            values.0.insert(tier, (0.into(), origin.clone()));
        }
    }
    values.check_ranges(problems);
    let accuracy = (problems.errors() == 0)
        .then(|| work_out::fill(&mut values, &deployed, &replay.site, problems));
    offer_defaults(&mut values, &replay);
    if problems.errors() == 0 {
        setup::review(&replay, &values, problems);
        doubt_the_log(beside, &values, &replay.site, problems);
        let cache = values.number(F::CacheTokens);
        if let Some((most, site)) = longest_request.as_ref().filter(|it| it.0 > cache) {
            let message = format!(
                "vLLM would not start: `--max-model-len` is {}, and the cache holds {} tokens",
                grouped(most),
                grouped(cache)
            );
            let help = "Doubt the model, the GPU and their number, or add a pod's `/metrics`.";
            problems.warn(site.problem(Code::AssumedFleet, message, help));
        }
    }
    Setup {
        accuracy: accuracy.unwrap_or_default(),
        scraped,
        longest_request,
        ..Setup::new(replay, &values, written)
    }
}

fn offer_defaults(values: &mut Values, replay: &Replay) {
    for field in F::ALL
        .iter()
        .filter(|it| ![F::Model, F::Gpu, F::GpusPerReplica].contains(it))
    {
        values.offer_default(*field, &replay.site);
    }
    let origin = Origin::new(FleetSource::Default, "default", &replay.site);
    let offering = [
        ReasonCode::PrefixMatch,
        ReasonCode::TenantHot,
        ReasonCode::AffinityHint,
    ];
    values.offer(
        F::Follow,
        Vec::from(offering.map(ReasonCode::as_str)),
        &origin,
    );
    values.offer(F::Warmup, values.number(F::Replicas), &origin);
}

impl Default for Setup {
    fn default() -> Self {
        let (program, problems) = (Program::default(), &mut Problems::new(Layer::Resolution));
        let replay = (Replay::for_policies(&program.store), &Yaml::Null);
        resolve(
            replay,
            (&Files::default(), &program),
            &Beside::default(),
            problems,
        )
    }
}

/// As [`read`], for those who only show the fleet.
pub fn fleet(sources: &[Source], beside: &Beside) -> FleetReport {
    let sources = Sources::new(sources);
    let (_, setup, problems) = read(&sources, beside);
    let diagnostics = problems.locate(&sources);
    FleetReport {
        ok: no_errors(&diagnostics),
        diagnostics,
        fleet: setup.map(|it| it.resolved),
    }
}

/// What is wrong with the fleet of a sound Replay, by itself. What other files could mend is only
/// a warning, and is not said if there are such files.
pub fn check(sources: &[Source]) -> Vec<Diagnostic> {
    let (sources, ignored) = (Sources::new(sources), &mut Problems::new(Layer::Resolution));
    let parsed = Parsed::read(&sources, ignored);
    let mut program = Program::of(&parsed, &sources, None, ignored);
    let mut problems = Problems::new(Layer::Resolution);
    if let Some(replay) = program.replay.take() {
        resolve(
            (replay, &Yaml::Null),
            (&Files::default(), &program),
            &Beside::default(),
            &mut problems,
        );
    }
    let (mut all, is_alone) = (
        problems.locate(&sources),
        Files::of(&parsed, &sources).is_empty(),
    );
    all.retain_mut(|it| {
        let is_open =
            [Code::UnknownModel, Code::ModelTooLarge, Code::NotModelled].contains(&it.code);
        if is_open {
            it.severity = Severity::Warning;
        }
        it.severity != Severity::Note && (is_alone || !is_open)
    });
    all
}
