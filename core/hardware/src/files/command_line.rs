//! The command line of an engine's container, as far as cpol has a use for it.

use cpol_syntax::document::Node;

use super::{at, text_at};

/// What starts a server, in a command or in a script.
const LAUNCHES: [&str; 5] = [
    "vllm serve",
    "vllm.entrypoints",
    "dynamo.vllm",
    "sglang.launch_server",
    "dynamo.sglang",
];
const SHORT: [(&str, &str); 5] = [
    ("tp", "tensor-parallel-size"),
    ("pp", "pipeline-parallel-size"),
    ("dp", "data-parallel-size"),
    ("q", "quantization"),
    ("kv-cache-memory", "kv-cache-memory-bytes"),
];
/// No other is kept, as it may hold a key.
const KNOWN: [&str; 26] = [
    "model",
    "model-path",
    "served-model-name",
    "lora-modules",
    "tensor-parallel-size",
    "pipeline-parallel-size",
    "data-parallel-size",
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

pub(super) struct CommandLine {
    pub launch: Option<&'static str>,
    /// Each by its long name, with its values.
    pub flags: Vec<(&'static str, Vec<String>)>,
    /// Whether a variable that the manifest does not give may hold more of them.
    pub has_hidden_flags: bool,
}

impl CommandLine {
    pub(super) fn of(container: &Node) -> Self {
        let (words, has_command) = (words(container), at(container, "command").is_some());
        let line = words.join(" ");
        let launch = LAUNCHES.into_iter().find(|it| line.contains(it));
        // The image's own entry point is `vllm serve`.
        let model = match words.iter().position(|it| it == "serve") {
            Some(at) => words.get(at + 1),
            None => words.first().filter(|_| !has_command),
        };
        let model = model.filter(|it| !it.starts_with('-'));
        let mut flags = Vec::from_iter(model.map(|it| ("model", vec![it.clone()])));
        let mut has_hidden_flags = false;
        for group in words.chunk_by(|_, next| !next.starts_with('-')) {
            let (flag, first) = group[0]
                .split_once('=')
                .map_or((&*group[0], None), |it| (it.0, Some(it.1)));
            let values: Vec<_> = first
                .map(str::to_owned)
                .into_iter()
                .chain(group[1..].iter().cloned())
                .collect();
            let name = flag
                .trim_start_matches('-')
                .split('.')
                .next()
                .unwrap_or_default()
                .replace('_', "-");
            let name = SHORT
                .iter()
                .find(|it| it.0 == name)
                .map_or(&*name, |it| it.1);
            let is_variable = |it: &String| it.starts_with('$') && it != "$@" && Some(it) != model;
            let own = usize::from(flag.starts_with('-') && !name.is_empty());
            has_hidden_flags |= values.iter().skip(own).any(is_variable);
            if let Some(known) = KNOWN
                .into_iter()
                .find(|it| *it == name && flag.starts_with('-'))
            {
                flags.push((known, values));
            }
        }
        Self {
            launch,
            flags,
            has_hidden_flags,
        }
    }

    /// Of its last use.
    pub(super) fn values(&self, name: &str) -> Option<&[String]> {
        debug_assert!(KNOWN.contains(&name));
        Some(&self.flags.iter().rfind(|it| it.0 == name)?.1)
    }

    pub(super) fn value(&self, name: &str) -> Option<&str> {
        Some(self.values(name)?.first()?)
    }
}

/// With the container's own variables put in, and a shell's script cut to the line that starts the
/// server.
fn words(container: &Node) -> Vec<String> {
    let items = |key| at(container, key).into_iter().flat_map(|it| it.items());
    let variable = |it: Node| {
        Some((
            text_at(&it, "name").to_owned(),
            at(&it, "value")?.text().to_owned(),
        ))
    };
    let variables: Vec<_> = items("env").filter_map(variable).collect();
    let mut words = Vec::new();
    for word in items("command")
        .chain(items("args"))
        .map(|it| filled(it.text(), &variables))
    {
        let Some(start) = LAUNCHES
            .iter()
            .filter_map(|it| word.rfind(it))
            .max()
            .filter(|_| word.contains(' '))
        else {
            words.push(word);
            continue;
        };
        let script = word[start..]
            .replace("\r\n", "\n")
            .replace("\\\n", " ")
            .replace('\n', "\n; ");
        let ends = |it: &str| {
            [";", "&", "&&", "|", "||"].contains(&it) || it.trim_start_matches('2').starts_with('>')
        };
        words.extend(shlex::Shlex::new(&script).take_while(|it| !ends(it)));
    }
    words
}

/// Kubernetes writes a variable as `$(NAME)`, and a shell as `$NAME` or `${NAME:-default}`.
fn filled(text: &str, variables: &[(String, String)]) -> String {
    const LONGEST: usize = 1 << 16;
    let mut pieces = text.split('$');
    let mut all = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let (inner, rest) = match piece.strip_prefix(['(', '{']) {
            Some(rest) => rest.split_once([')', '}']).unwrap_or_default(),
            None => piece.split_at(piece.find(|c| !is_of_name(c)).unwrap_or(piece.len())),
        };
        let (name, default) = inner
            .split_once(":-")
            .map_or((inner, None), |it| (it.0, Some(it.1)));
        let value = variables
            .iter()
            .rfind(|it| it.0 == name)
            .map(|it| &*it.1)
            .or(default);
        match value.filter(|_| all.len() < LONGEST) {
            Some(value) => all.extend([value, rest]),
            None => all.extend(["$", piece]),
        }
    }
    all
}
