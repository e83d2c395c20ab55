//! From a model and its GPUs to an engine's numbers.

use cpol_sim::StepCost;

use crate::gpus::Gpu;
use crate::model::{Model, Weights};

pub(crate) const GIB: f64 = (1 << 30) as f64;

// These five were fitted on measured runs. The manual's page on fidelity says which.
const BANDWIDTH_SHARE: f64 = 0.95;
const MICROS_PER_LAYER: f64 = 68.0;
const FLOPS_SHARE: f64 = 0.76;
const ATTENTION_FLOPS_SHARE: f64 = 0.39;
const LINK_SHARE: f64 = 0.3;

/// From host memory, for each GPU. No measurement covers it.
const LOAD_BYTES_PER_SECOND: f64 = 25e9;
/// LMCache starts to evict at this share of its capacity, and a managed Redis of its limit.
pub(crate) const TIER_SHARE: f64 = 0.8;
/// vLLM's `gpu_memory_utilization`.
pub(crate) const USUAL_MEMORY_SHARE: f64 = 0.92;

/// vLLM's `max_num_seqs` and `max_num_batched_tokens`.
pub(crate) fn batch_limits(gpu: &Gpu) -> (u64, u64) {
    if gpu.memory_gib >= 70.0 && !gpu.name.starts_with("A100") {
        (1_024, 8_192)
    } else {
        (256, 2_048)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Engine {
    pub model: Model,
    pub gpu: Gpu,
    pub gpus: f64,
    pub memory_share: f64,
    pub batch_tokens: u64,
}

impl Engine {
    /// On all its GPUs together, and offloaded.
    fn token_bytes(&self) -> (f64, f64) {
        let (on_gpus, offloaded) = self.model.kv_numbers(self.gpus);
        let each = if self.model.has_8_bit_cache { 1.0 } else { 2.0 };
        (on_gpus * each, offloaded * each)
    }

    pub(crate) fn step(&self) -> StepCost {
        let Self {
            model, gpu, gpus, ..
        } = *self;
        let bandwidth = BANDWIDTH_SHARE * gpu.gigabytes_per_second * 1e9 * gpus;
        let flops = gpu.teraflops * 1e12 * gpus;
        let speedup = if model.weights == Weights::Fp8 && gpu.has_fp8 {
            2.0
        } else {
            1.0
        };
        let exchanged = 8.0 * model.layers() * model.hidden() * (gpus - 1.0) / gpus;
        let token_seconds = 2.0 * model.active_parameters() / (FLOPS_SHARE * flops * speedup)
            + exchanged / (LINK_SHARE * gpu.link_gigabytes_per_second * 1e9);
        let (on_gpus, offloaded) = self.token_bytes();
        let whole = |number: f64| number.round().clamp(1.0, 1e15) as u64;
        StepCost {
            fixed_micros: whole(
                1e6 * model.step_bytes() / bandwidth + MICROS_PER_LAYER * model.layers(),
            ),
            tokens_per_second: whole(1.0 / token_seconds),
            context_tokens_per_second: whole(bandwidth / on_gpus),
            pairs_per_second: whole(ATTENTION_FLOPS_SHARE * flops / model.pair_flops()),
            load_tokens_per_second: whole(LOAD_BYTES_PER_SECOND * gpus / offloaded),
        }
    }

    pub(crate) fn memory_bytes(&self) -> f64 {
        self.gpus * self.gpu.memory_gib * GIB
    }

    /// What the weights leave. A batch's activations and its CUDA graphs take a reserve too.
    pub(crate) fn cache_tokens(&self) -> u64 {
        let reserve = (1.1 + 2.6 * (self.batch_tokens as f64 / 8_192.0).min(1.0)) * GIB;
        let left = self.memory_share * self.memory_bytes()
            - self.gpus * reserve
            - self.model.weight_bytes();
        self.tokens_in(left)
    }

    /// In so many bytes of all its GPUs together.
    pub(crate) fn tokens_in(&self, bytes: f64) -> u64 {
        (bytes / self.token_bytes().0) as u64
    }

    pub(crate) fn tier_tokens(&self, bytes: f64) -> u64 {
        (bytes / self.token_bytes().1) as u64
    }
}
