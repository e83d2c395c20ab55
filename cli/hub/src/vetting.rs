//! Refuses names that could leave the cache, and answers that are not the file that was asked for.

use std::path::Path;

use serde::de::IgnoredAny;

pub(crate) fn is_name(model: &str, revision: &str) -> bool {
    let is_part = |part: &str| {
        (1..=96).contains(&part.len())
            && !part.starts_with(['.', '-'])
            && (part.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte))
    };
    model.splitn(2, '/').chain(revision.split('/')).all(is_part) && !model.contains("--")
}

pub(crate) fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Only what no client could use: a file that cpol alone cannot load must stay in their cache.
pub(crate) fn flaw(file: &str, bytes: &[u8]) -> Option<&'static str> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_page = text.starts_with('<') && {
        let text = text.to_ascii_lowercase();
        text.starts_with("<!doctype") || text.starts_with("<html") || text.ends_with("</html>")
    };
    if is_page {
        Some("it is a web page, such as one to sign in")
    } else if Path::new(file).extension().is_some_and(|it| it == "jinja") {
        (!text.contains("{{") && !text.contains("{%")).then_some("it is not a template")
    } else if text.starts_with('{') {
        let parsed = serde_json::from_str::<IgnoredAny>(text);
        (parsed.is_err_and(|error| error.is_eof())).then_some("it is cut short")
    } else {
        Some("it is not a JSON object")
    }
}
