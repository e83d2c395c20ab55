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
    /// Of a prompt's token that is computed, and one that it attends to.
    pub pairs: u64,
}

impl Work {
    /// Adds a request that grows by `tokens` from `computed`.
    pub(crate) fn grow(&mut self, input: u64, computed: u64, tokens: u64) {
        self.tokens += tokens;
        if tokens == 1 && computed >= input {
            self.context_tokens += computed;
        } else {
            self.pairs += tokens * computed + tokens * (tokens + 1) / 2;
        }
    }
}

/// Work whose rate is 0 costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepCost {
    pub fixed_micros: u64,
    pub tokens_per_second: u64,
    pub load_tokens_per_second: u64,
    pub context_tokens_per_second: u64,
    pub pairs_per_second: u64,
}

impl StepCost {
    /// Steps that take so many hundredths of this one's time.
    pub fn at_pace(self, percent: u64) -> Self {
        let slower = |rate: u64| rate.saturating_mul(100).div_ceil(percent);
        Self {
            fixed_micros: self.fixed_micros.saturating_mul(percent) / 100,
            tokens_per_second: slower(self.tokens_per_second),
            load_tokens_per_second: slower(self.load_tokens_per_second),
            context_tokens_per_second: slower(self.context_tokens_per_second),
            pairs_per_second: slower(self.pairs_per_second),
        }
    }

    /// Of a prompt on an idle engine that has its first `reused` tokens, taken as one step.
    pub fn prefill_micros(&self, input: u64, reused: u64) -> u64 {
        let mut work = Work::default();
        work.grow(input, reused, input - reused);
        self.micros(work)
    }

    /// Never 0, so that a step ends after it starts.
    pub(crate) fn micros(&self, work: Work) -> u64 {
        let parts = [
            at_rate(work.tokens, self.tokens_per_second),
            at_rate(work.loaded_tokens, self.load_tokens_per_second),
            at_rate(work.context_tokens, self.context_tokens_per_second),
            at_rate(work.pairs, self.pairs_per_second),
        ];
        (parts
            .into_iter()
            .fold(self.fixed_micros, u64::saturating_add))
        .max(1)
    }
}

fn at_rate(amount: u64, rate: u64) -> u64 {
    match amount.checked_mul(1_000_000) {
        _ if amount == 0 || rate == 0 => 0,
        Some(scaled) => scaled / rate,
        None => (u128::from(amount) * 1_000_000 / u128::from(rate)).min(u64::MAX.into()) as u64,
    }
}
