//! What a model's shape says of its bytes and its arithmetic.

mod config;
mod table;

pub(crate) use table::quantized;
pub use table::{is_built_in, model_names};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Model {
    layers: f64,
    hidden: f64,
    heads: f64,
    kv_heads: f64,
    head_size: f64,
    /// Of a dense layer's gated network.
    width: f64,
    vocabulary: f64,
    /// Whether the output head is the embedding.
    is_tied: bool,
    experts: Option<Experts>,
    latent: Option<Latent>,
    pub weights: Weights,
    pub has_8_bit_cache: bool,
    /// What it has that caches by other rules than cpol's.
    pub other_caching: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Experts {
    count: f64,
    /// For each token.
    active: f64,
    width: f64,
    /// Of those that every token passes through, together.
    shared_width: f64,
    /// The first so many have none.
    dense_layers: f64,
}

/// Attention whose keys and values are cached in one compressed vector.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Latent {
    /// 0 if queries are not compressed.
    query_rank: f64,
    rank: f64,
    rotary_size: f64,
    value_size: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weights {
    Bits16,
    Fp8,
    Bits8,
    Bits4,
}

/// Why a model has no shape.
pub(crate) enum Lack {
    /// A message, and its help.
    Unknown(String, String),
    OtherCaching(&'static str),
}

impl Model {
    /// By its name, or by what its `config.json` says.
    pub(crate) fn of(value: &serde_yaml::Value) -> Result<Self, Lack> {
        value
            .as_str()
            .map_or_else(|| config::read(value), table::find)
    }

    /// Whether they differ in their bits at most.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        *other
            == Self {
                weights: other.weights,
                has_8_bit_cache: other.has_8_bit_cache,
                ..*self
            }
    }

    /// What one of so many data-parallel ranks holds: vLLM spreads the experts over them all.
    pub(crate) fn shard(self, ranks: f64) -> Self {
        let experts = self.experts.map(|it| Experts {
            count: it.count / ranks,
            ..it
        });
        Self { experts, ..self }
    }

    pub(crate) fn layers(&self) -> f64 {
        self.layers
    }

    pub(crate) fn hidden(&self) -> f64 {
        self.hidden
    }

    fn attention_parameters(&self) -> f64 {
        let Self {
            hidden,
            heads,
            head_size,
            ..
        } = *self;
        let Some(latent) = self.latent else {
            return 2.0 * hidden * (heads + self.kv_heads) * head_size;
        };
        let queries = heads * (head_size + latent.rotary_size);
        let query = if latent.query_rank > 0.0 {
            latent.query_rank * (hidden + queries)
        } else {
            hidden * queries
        };
        query
            + hidden * (latent.rank + latent.rotary_size)
            + latent.rank * heads * (head_size + latent.value_size)
            + heads * latent.value_size * hidden
    }

    /// Of its layers, with so many of each one's experts.
    fn parameters(&self, used: fn(&Experts) -> f64) -> f64 {
        let widths = self.experts.map_or(self.layers * self.width, |it| {
            let sparse = used(&it) * it.width + it.shared_width;
            it.dense_layers * self.width + (self.layers - it.dense_layers) * sparse
        });
        self.layers * self.attention_parameters() + 3.0 * self.hidden * widths
    }

    /// Those that one token passes through.
    pub(crate) fn active_parameters(&self) -> f64 {
        self.parameters(|it| it.active)
    }

    /// The output head's, which is never quantized.
    fn head_bytes(&self) -> f64 {
        2.0 * self.vocabulary * self.hidden
    }

    /// What a step reads. A busy one reaches nearly every expert.
    pub(crate) fn step_bytes(&self) -> f64 {
        let each = match self.weights {
            Weights::Bits16 => 2.0,
            Weights::Fp8 | Weights::Bits8 => 1.0,
            // With a 16-bit scale for each 64.
            Weights::Bits4 => 0.531,
        };
        each * self.parameters(|it| it.count) + self.head_bytes()
    }

    pub(crate) fn weight_bytes(&self) -> f64 {
        self.step_bytes() + if self.is_tied { 0.0 } else { self.head_bytes() }
    }

    /// The numbers that a token leaves in the caches of so many GPUs, and in an offload tier. Each
    /// GPU needs a whole head, or the whole latent vector.
    pub(crate) fn kv_numbers(&self, gpus: f64) -> (f64, f64) {
        if let Some(latent) = self.latent {
            let once = self.layers * (latent.rank + latent.rotary_size);
            return (gpus * once, once);
        }
        let all = 2.0 * self.layers * self.kv_heads.max(gpus) * self.head_size;
        (all, all)
    }

    /// For one token to attend to another.
    pub(crate) fn pair_flops(&self) -> f64 {
        let sizes = (self.latent).map_or(self.head_size, |it| it.rotary_size + it.value_size);
        2.0 * self.layers * self.heads * (self.head_size + sizes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_model_has_the_parameters_that_its_makers_state() {
        let billions = [
            3.21, 8.03, 70.6, 405.9, 7.62, 14.8, 32.8, 72.7, 4.02, 8.19, 14.8, 32.8, 30.5, 235.1,
            7.25, 23.6, 46.7, 671.0,
        ];
        assert_eq!(model_names().count(), billions.len());
        for (name, stated) in model_names().zip(billions) {
            let mut model = table::find(name).ok().unwrap();
            model.weights = Weights::Bits16;
            let counted = model.weight_bytes() / 2e9;
            assert!((counted / stated - 1.0).abs() < 0.005, "{name}: {counted}");
        }
    }
}
