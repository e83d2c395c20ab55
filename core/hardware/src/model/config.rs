//! A model's shape, from its `config.json`.

use serde_yaml::Value as Yaml;

use super::table::{RECURRENT, SLIDING, SPARSE, quantized};
use super::{Experts, Lack, Latent, Model, Weights};

struct Config<'a>(&'a Yaml);

impl Config<'_> {
    /// The first of these keys that has one.
    fn count(&self, keys: &[&str]) -> Option<f64> {
        let number = |value: &Yaml| value.as_f64().or_else(|| value.as_str()?.parse().ok());
        let mut all = keys.iter().filter_map(|key| number(&self.0[*key]));
        all.find(|it| (1.0..4e9).contains(it) && it.fract() == 0.0)
    }

    /// `default` stands only for keys that are absent, and not for one that cannot be read.
    fn count_or(&self, keys: &[&str], default: f64) -> Result<f64, Lack> {
        match keys.iter().position(|key| !self.0[*key].is_null()) {
            Some(at) => self.required(&keys[at..]),
            None => Ok(default),
        }
    }

    fn required(&self, keys: &[&str]) -> Result<f64, Lack> {
        self.count(keys).ok_or_else(|| match self.other_caching() {
            Some(what) => Lack::OtherCaching(what),
            None => Lack::Unknown(
                format!("the model's configuration has no `{}` above 0", keys[0]),
                "Give the whole `config.json` of a decoder, as transformers reads it.".to_owned(),
            ),
        })
    }

    fn other_caching(&self) -> Option<&'static str> {
        const OF_STATES: [&str; 10] = [
            "mamba",
            "ssm_",
            "linear_",
            "hybrid_",
            "conv_",
            "conv1d_",
            "lru_",
            "layer_group_size",
            "state_size",
            "attn_type_list",
        ];
        let entries = self.0.as_mapping().into_iter().flatten();
        let mut keys = entries
            .filter(|it| !it.1.is_null())
            .filter_map(|it| it.0.as_str());
        let types = self.0["layer_types"].as_sequence();
        let mut others = (types.into_iter().flatten().filter_map(Yaml::as_str))
            .filter(|it| !["full_attention", "attention"].contains(it));
        let longest = self
            .count(&["max_position_embeddings"])
            .unwrap_or(f64::INFINITY);
        let window = self.count(&["sliding_window", "attention_chunk_size"]);
        let has_window =
            window.is_some_and(|it| it < longest) && self.0["use_sliding_window"] != false;
        match others.next() {
            _ if keys.any(|key| OF_STATES.iter().any(|it| key.starts_with(it))) => Some(RECURRENT),
            _ if self.count(&["index_topk"]).is_some() => Some(SPARSE),
            Some("sliding_attention" | "chunked_attention") => Some(SLIDING),
            Some(_) => Some(RECURRENT),
            None => (has_window && types.is_none()).then_some(SLIDING),
        }
    }

    fn experts(&self, layers: f64) -> Result<Option<Experts>, Lack> {
        let keys = [
            "num_experts",
            "n_routed_experts",
            "num_local_experts",
            "moe_num_experts",
        ];
        let Some(count) = self.count(&keys) else {
            return Ok(None);
        };
        let width = self.required(&["moe_intermediate_size", "intermediate_size"])?;
        let shared = self.count(&["n_shared_experts", "num_shared_experts"]);
        let shared_width = self.count(&["shared_expert_intermediate_size"]);
        Ok(Some(Experts {
            count,
            active: self.required(&["num_experts_per_tok", "moe_k"])?.min(count),
            width,
            shared_width: shared_width.unwrap_or(shared.unwrap_or(0.0) * width),
            dense_layers: self
                .count(&["first_k_dense_replace"])
                .unwrap_or(0.0)
                .min(layers),
        }))
    }

    fn latent(&self) -> Result<Option<Latent>, Lack> {
        let Some(rank) = self.count(&["kv_lora_rank"]) else {
            return Ok(None);
        };
        Ok(Some(Latent {
            query_rank: self.count(&["q_lora_rank"]).unwrap_or(0.0),
            rank,
            rotary_size: self.required(&["qk_rope_head_dim"])?,
            value_size: self.required(&["v_head_dim"])?,
        }))
    }
}

fn weights(quantization: &Yaml) -> Result<Weights, Lack> {
    let groups = quantization["config_groups"].as_mapping();
    let first = groups
        .and_then(|it| it.values().next())
        .map(|it| &it["weights"]);
    let first = first.unwrap_or(&Yaml::Null);
    let mut names = ["quant_algo", "quant_method"]
        .into_iter()
        .filter_map(|it| quantization[it].as_str());
    match quantization["bits"].as_u64().or(first["num_bits"].as_u64()) {
        _ if quantization.is_null() => Ok(Weights::Bits16),
        Some(8) if first["type"] == "float" => Ok(Weights::Fp8),
        Some(4) => Ok(Weights::Bits4),
        bits if bits == Some(8) || quantization["load_in_8bit"] == true => Ok(Weights::Bits8),
        _ => (names.find_map(|it| quantized(&it.to_ascii_lowercase()))).ok_or_else(|| {
            Lack::Unknown(
                "cpol cannot tell the bits of a weight from `quantization_config`".to_owned(),
                "Add `bits: 8` or `bits: 4` to it.".to_owned(),
            )
        }),
    }
}

pub(super) fn read(whole: &Yaml) -> Result<Model, Lack> {
    // A model that also sees has its decoder apart.
    let mut inner = ["text_config", "llm_config"]
        .into_iter()
        .map(|key| &whole[key]);
    let config = Config(inner.find(|it| it.is_mapping()).unwrap_or(whole));
    let either = |key: &str| {
        Some(&config.0[key])
            .filter(|it| !it.is_null())
            .unwrap_or(&whole[key])
    };
    let kind = config.0["model_type"].as_str().unwrap_or_default();
    if kind.contains("bert") || whole["is_encoder_decoder"] == true {
        let message = "this model has an encoder, and keeps no prefix cache".to_owned();
        return Err(Lack::Unknown(
            message,
            "Give a decoder's `config.json`.".to_owned(),
        ));
    }
    let quantization = either("quantization_config");
    let layers = config.required(&["num_hidden_layers"])?;
    let hidden = config.required(&["hidden_size"])?;
    let heads = config.required(&["num_attention_heads"])?;
    let experts = config.experts(layers)?;
    Ok(Model {
        layers,
        hidden,
        heads,
        kv_heads: config.count_or(&["num_key_value_heads"], heads)?,
        head_size: config.count_or(&["qk_nope_head_dim", "head_dim"], hidden / heads)?,
        width: match experts {
            Some(it) if it.dense_layers == 0.0 => it.width,
            _ => config.required(&["intermediate_size"])?,
        },
        vocabulary: config.required(&["vocab_size"])?,
        is_tied: *either("tie_word_embeddings") == true,
        experts,
        latent: config.latent()?,
        weights: weights(quantization)?,
        has_8_bit_cache: quantization["kv_cache_scheme"]["num_bits"] == 8
            || quantization["kv_cache_quant_algo"] == "FP8",
        other_caching: config.other_caching(),
    })
}
