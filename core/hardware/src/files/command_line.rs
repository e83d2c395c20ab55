//! The command line of an engine's container, as far as cpol has a use for it.

use cpol_syntax::document::Node;

use super::at;
use super::shell::{commands, program};
use crate::model::is_built_in;

/// What starts a server, beside `vllm serve`.
const MODULES: [&str; 4] = [
    "vllm.entrypoints",
    "dynamo.vllm",
    "sglang.launch_server",
    "dynamo.sglang",
];
const ALIASES: [(&str, &str); 10] = [
    ("tp", "tensor-parallel-size"),
    ("pp", "pipeline-parallel-size"),
    ("dp", "data-parallel-size"),
    ("dpl", "data-parallel-size-local"),
    ("dpn", "data-parallel-rank"),
    ("data-parallel-external-lb", "data-parallel-rank"),
    ("dcp", "decode-context-parallel-size"),
    ("q", "quantization"),
    ("kv-cache-memory", "kv-cache-memory-bytes"),
    ("speculative-model", "speculative-config"),
];
/// No other is kept, as it may hold a key.
const KNOWN: [&str; 30] = [
    "model",
    "model-path",
    "served-model-name",
    "lora-modules",
    "tensor-parallel-size",
    "pipeline-parallel-size",
    "data-parallel-size",
    "data-parallel-size-local",
    "data-parallel-rank",
    "decode-context-parallel-size",
    "max-num-seqs",
    "max-num-batched-tokens",
    "max-model-len",
    "block-size",
    "num-gpu-blocks-override",
    "gpu-memory-utilization",
    "kv-cache-memory-bytes",
    "kv-cache-dtype",
    "kv-offloading-size",
    "kv-transfer-config",
    "dtype",
    "quantization",
    "config",
    "speculative-config",
    "cpu-offload-gb",
    "enforce-eager",
    "no-enable-prefix-caching",
    "no-enable-chunked-prefill",
    "is-prefill-worker",
    "disaggregation-mode",
];
/// How the names of flags with no value start.
const SWITCHES: [&str; 6] = ["enable-", "disable-", "no-", "trust-", "enforce-", "async-"];
pub(super) const TIER_GIB: &str = "LMCACHE_MAX_LOCAL_CPU_SIZE";
pub(super) const CHUNK: &str = "LMCACHE_CHUNK_SIZE";
pub(super) const REMOTE: &str = "LMCACHE_REMOTE_URL";
pub(super) const CONNECTOR_BYTES: &str = "cpu_bytes_to_use";

#[derive(Default)]
pub(super) struct CommandLine {
    /// How many servers the container starts.
    pub launches: usize,
    pub launches_sglang: bool,
    /// Each by its long name, with its values.
    pub flags: Vec<(&'static str, Vec<String>)>,
    /// LMCache's.
    pub variables: Vec<(&'static str, String)>,
    /// Whether a variable that the manifest does not give may hold more flags.
    pub has_hidden_flags: bool,
}

/// What a command that starts a server gives it.
fn launched(words: &[String]) -> Option<&[String]> {
    let is_launch = |at: &usize| {
        let (word, before) = (&words[*at], at.checked_sub(1).map(|it| program(&words[it])));
        (before == Some("vllm") && word == "serve")
            || (before == Some("-m") && MODULES.iter().any(|it| word.starts_with(it)))
    };
    let at = (0..words.len()).find(is_launch)?;
    let is_quoted = |it: &String| ["echo", "printf", "pkill", "pgrep"].contains(&it.as_str());
    (!words[..at].iter().any(is_quoted)).then(|| &words[at + 1..])
}

/// Only a connector's name, its role and its room: the rest may hold an address with a password.
fn telling_words(values: &[String]) -> Vec<String> {
    let text = format!("_ {}", values.join(" "));
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c));
    let words: Vec<_> = words.filter(|it| !it.is_empty()).collect();
    let is_telling = |pair: &&[&str]| {
        pair[1].contains("Connector")
            || ["kv_producer", "kv_consumer"].contains(&pair[1])
            || pair.contains(&CONNECTOR_BYTES)
    };
    (words
        .windows(2)
        .filter(is_telling)
        .map(|it| it[1].to_owned()))
    .collect()
}

impl CommandLine {
    pub(super) fn of(container: &Node) -> Self {
        let (commands, variables) = commands(container);
        let launches: Vec<_> = commands
            .iter()
            .filter_map(|it| Some((it, launched(it)?)))
            .collect();
        let variable = |name: &'static str| {
            let value = &variables.iter().rfind(|it| it.0 == name)?.1;
            Some((name, if name == REMOTE { "set" } else { value }.to_owned()))
        };
        let mut line = Self {
            launches: launches.len(),
            variables: [TIER_GIB, CHUNK, REMOTE]
                .into_iter()
                .filter_map(variable)
                .collect(),
            ..Self::default()
        };
        if let Some((whole, given)) = launches.first() {
            line.launches_sglang = whole[whole.len() - given.len() - 1].contains("sglang");
            line.read(given, true);
        } else {
            // The image's own entry point is `vllm serve`, and a wrapper passes its flags on.
            let has_flags = |it: &&Vec<String>| it.iter().any(|word| word.starts_with("--"));
            let words = commands.iter().rfind(has_flags).or(commands.last());
            line.read(
                words.map_or(&[], |it| it),
                at(container, "command").is_none(),
            );
        }
        line
    }

    fn read(&mut self, words: &[String], may_start_with_model: bool) {
        let lead = words.iter().take_while(|it| !it.starts_with('-')).count();
        let serve = words[..lead].iter().position(|it| it == "serve");
        let words = serve.map_or(words, |at| &words[at + 1..]);
        for group in words.chunk_by(|_, next| !next.starts_with('-')) {
            let Some(flag) = group[0].strip_prefix('-') else {
                if may_start_with_model || serve.is_some() {
                    self.flags.push(("model", vec![group[0].clone()]));
                }
                self.has_hidden_flags |= group[1..].iter().any(|it| it.starts_with('$'));
                continue;
            };
            let (flag, first) = flag
                .split_once('=')
                .map_or((flag, None), |it| (it.0, Some(it.1)));
            let mut values: Vec<_> = first.map(str::to_owned).into_iter().collect();
            values.extend_from_slice(&group[1..]);
            let name = flag
                .trim_start_matches('-')
                .split('.')
                .next()
                .unwrap_or_default();
            let mut name = name.replace('_', "-");
            let is_switch = name.is_empty() || SWITCHES.iter().any(|it| name.starts_with(it));
            if is_switch
                && values
                    .first()
                    .is_some_and(|it| it.eq_ignore_ascii_case("false"))
            {
                name.insert_str(0, "no-");
            }
            let mut loose = values
                .iter()
                .skip(usize::from(!is_switch || first.is_some()));
            self.has_hidden_flags |= loose.clone().any(|it| it.starts_with('$'));
            // A word after another flag's value may be a key, so only a known name counts.
            if let Some(model) = loose.find(|it| is_built_in(it) && name != "served-model-name") {
                self.flags.insert(0, ("model", vec![model.clone()]));
            }
            let name = ALIASES
                .iter()
                .find(|it| it.0 == name)
                .map_or(&*name, |it| it.1);
            match name {
                "kv-transfer-config" => values = telling_words(&values),
                "served-model-name" | "lora-modules" => {}
                _ => values.truncate(usize::from(!is_switch)),
            }
            (self.flags).extend(
                KNOWN
                    .into_iter()
                    .find(|it| *it == name)
                    .map(|it| (it, values)),
            );
        }
    }

    /// Of its last use.
    pub(super) fn values(&self, name: &str) -> Option<&[String]> {
        debug_assert!(KNOWN.contains(&name));
        Some(&self.flags.iter().rfind(|it| it.0 == name)?.1)
    }

    /// A flag's or a variable's.
    pub(super) fn value(&self, name: &str) -> Option<&str> {
        if name.starts_with("LMCACHE_") {
            return Some(&self.variables.iter().find(|it| it.0 == name)?.1);
        }
        Some(self.values(name)?.first()?)
    }

    /// The words that are kept of every `--kv-transfer-config`.
    pub(super) fn connector(&self) -> impl Iterator<Item = &str> {
        let uses = self.flags.iter().filter(|it| it.0 == "kv-transfer-config");
        uses.flat_map(|it| &it.1).map(String::as_str)
    }
}
