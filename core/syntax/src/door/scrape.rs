//! The look of Prometheus' text format.

/// Whether the line starts as a series does: a name, and then labels or a number.
pub fn is_series(line: &str) -> bool {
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
pub fn is_scrape(text: &str) -> bool {
    let lines = || {
        text.trim_start_matches('\u{feff}')
            .split(['\n', '\r'])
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

/// Whether one document is a scrape of an engine, and not of the server.
pub fn is_engine_scrape(text: &str) -> bool {
    let text = text.strip_prefix("---").unwrap_or(text);
    let is_engines = |line: &str| {
        let line = line.trim_start_matches('\u{feff}');
        (line.starts_with("vllm:") || line.starts_with("sglang:")) && is_series(line)
    };
    text.split(['\n', '\r']).any(is_engines) && !text.contains("inferencecache_") && is_scrape(text)
}

/// Whether any of its documents is a scrape of anything else.
pub(super) fn holds_scrape(text: &str) -> bool {
    // A name and a number, such as `pod 2`, is a series too.
    let signs = ["inferencecache_", "# HELP ", "# TYPE ", "=\""];
    let is_other = |document| is_scrape(document) && !is_engine_scrape(document);
    signs.iter().any(|sign| text.contains(sign)) && text.split("\n---").any(is_other)
}
