//! How far a fleet's times can be trusted.

use cpol_syntax::words::grouped;
use serde_yaml::Value as Yaml;

use crate::formula::Engine;
use crate::model::Model;

const MEASURED_GPUS: [&str; 3] = ["H100", "RTX4090", "RTXPRO6000"];
const MEASURED_MODELS: [&str; 3] = ["Llama-3.1-8B", "Llama-3.1-70B", "Qwen3-32B"];
/// In tokens of context.
pub const LONGEST_MEASURED: u64 = 16_000;
/// The tests on the measured runs hold these figures.
const ERROR: &str = "the mean time to first token was within 20% on four of five measured setups, \
     and 40% on the fifth";

#[derive(Clone, Debug, Default)]
pub enum Accuracy {
    /// The step's rates are the user's own.
    #[default]
    Unknown,
    /// With what no measurement covers.
    WorkedOut(Vec<String>),
}

impl Accuracy {
    pub(crate) fn of(engine: &Engine, has_unmodelled_parts: bool) -> Self {
        let is_alike = |name: &&str| {
            let measured = Model::of(&Yaml::from(*name)).ok();
            measured
                .is_some_and(|it| it.is_like(&engine.model) && it.weights == engine.model.weights)
        };
        let gaps = [
            (!MEASURED_MODELS.iter().any(is_alike), "this model"),
            (!MEASURED_GPUS.contains(&engine.gpu.name), "this GPU"),
            (engine.model.has_8_bit_cache, "an 8-bit cache"),
            (has_unmodelled_parts, "what is not modelled"),
        ];
        Self::WorkedOut(
            gaps.iter()
                .filter(|it| it.0)
                .map(|it| it.1.to_owned())
                .collect(),
        )
    }

    /// What to say wherever a time is shown. `long_share` is that of the requests that pass
    /// [`LONGEST_MEASURED`].
    pub fn caveat(&self, long_share: f64) -> String {
        let Self::WorkedOut(gaps) = self else {
            return "Times follow from the step's rates in the Replay, and so lie outside what was \
                 measured on real GPUs."
                .to_owned();
        };
        let long = (long_share >= 0.01).then(|| {
            let (tokens, percent) = (grouped(LONGEST_MEASURED), 100.0 * long_share);
            format!("contexts past {tokens} tokens ({percent:.0}% of the requests)")
        });
        match &gaps.iter().cloned().chain(long).collect::<Vec<_>>()[..] {
            [] => format!("Against real GPUs, {ERROR}."),
            gaps => format!(
                "This is outside what was measured on real GPUs, which did not cover \
                    {}. Within it, {ERROR}.",
                gaps.join(" or ")
            ),
        }
    }
}
