//! Tells exports from other text without parsing them, which the page does on its main thread.

/// Whether the line starts as a series does: a name, and then labels or a number.
pub(crate) fn is_series(line: &str) -> bool {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_:".contains(c));
    let name = &line[..line.len() - rest.len()];
    let value = rest
        .strip_prefix([' ', '\t'])
        .and_then(|it| it.split_whitespace().next());
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !name.ends_with(':')
        && (rest.starts_with('{') || value.is_some_and(|it| it.parse::<f64>().is_ok()))
}

fn is_type(line: &str) -> bool {
    const TYPES: [&str; 5] = [" counter", " gauge", " histogram", " summary", " untyped"];
    line.starts_with("# TYPE ") && TYPES.iter().any(|name| line.trim_end().ends_with(name))
}

/// Whether one document is in the Prometheus text format, whole or not.
pub(crate) fn is_scrape(text: &str) -> bool {
    let lines = || {
        text.trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim_start)
    };
    match lines().find(|line| !line.is_empty() && !line.starts_with('#')) {
        None => lines().any(|line| line.starts_with("# HELP ") || is_type(line)),
        Some(first) => {
            let is_sure = |line: &str| is_type(line) || line.starts_with("inferencecache_");
            is_series(first) || (!text.contains("apiVersion") && lines().any(is_sure))
        }
    }
}

fn has_kind(text: &str, kinds: &[&str]) -> bool {
    text.match_indices("kind").any(|(at, word)| {
        let value = text[at + word.len()..].trim_start_matches(['"', '\'', ':', ' ']);
        kinds.iter().any(|kind| value.starts_with(kind))
    })
}

/// Whether a text is for `diagnose` rather than for the editor. A render whose CacheBackend has no
/// status is not, if it has a policy to edit; nor is a request whose prompt quotes an export.
pub fn is_export(text: &str) -> bool {
    let has = |key: &str| text.contains(key);
    if !is_cluster_material(text) || has("\"messages\"") || has("\"prompt\"") {
        return false;
    }
    let is_json = |start: &str| {
        let rest = text
            .trim_start_matches('\u{feff}')
            .trim_start()
            .strip_prefix('{');
        rest.is_some_and(|rest| rest.trim_start().starts_with(start))
    };
    let keys = ["\"totalPrefixes\"", "\"prefixCount\"", "\"exitCode\""];
    let is_backend = has("matchedEnginePods") || !has_policy(text);
    let is_object =
        has_kind(text, &["CacheIndex"]) || (has_kind(text, &["CacheBackend"]) && is_backend);
    // A name and a number, such as `pod 2`, is a series too.
    let signs = ["inferencecache_", "# HELP ", "# TYPE ", "=\"", "vllm:"];
    (is_json("\"") && !has("apiVersion") && (is_json("\"replicas\"") || keys.into_iter().any(has)))
        || (has("apiVersion") && is_object)
        || (signs.into_iter().any(has) && text.split("\n---").any(is_scrape))
}

pub fn has_policy(text: &str) -> bool {
    has_kind(text, &["CachePolicy"])
}

/// Whether it has no Scenario or Replay of its own.
pub fn is_cluster_material(text: &str) -> bool {
    !has_kind(text, &["Scenario", "Replay"])
}

/// Whether it has an object that bears on a diagnosis.
pub fn has_manifest(text: &str) -> bool {
    has_kind(text, &["CachePolicy", "CacheTenant", "CacheBackend"])
}
