//! How long an engine's step lasts.

/// What one step does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    /// Computed, for all its requests together.
    pub tokens: u64,
    /// From the offload tier.
    pub loaded_tokens: u64,
    /// Those that its decoding requests read from the cache.
    pub context_tokens: u64,
}

/// Work whose rate is 0 costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct StepCost {
    pub fixed_micros: u64,
    pub tokens_per_second: u64,
    pub load_tokens_per_second: u64,
    pub context_tokens_per_second: u64,
}

impl StepCost {
    /// Never 0, so that a step ends after it starts.
    pub(crate) fn micros(&self, work: Work) -> u64 {
        let at_rate = |amount: u64, rate| (amount * 1_000_000).checked_div(rate).unwrap_or(0);
        let micros = self.fixed_micros
            + at_rate(work.tokens, self.tokens_per_second)
            + at_rate(work.loaded_tokens, self.load_tokens_per_second)
            + at_rate(work.context_tokens, self.context_tokens_per_second);
        micros.max(1)
    }
}
