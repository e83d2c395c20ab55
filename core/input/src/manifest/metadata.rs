//! Kubernetes' rules for names, namespaces, labels and annotations.

use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::document::{Node, Scalar};
use cpol_syntax::words::quoted;

use crate::shapes::manifest::{
    ANNOTATIONS, FINALIZERS, GENERATE_NAME, LABELS, METADATA, NAME, NAMESPACE,
};

const ANNOTATION_BYTES: usize = 256 << 10;
const KEY_HELP: &str = "Use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit \
     at each end, after an optional `example.com/`.";

pub(super) fn check(root: &Node, problems: &mut Problems) {
    let Some(metadata) = root.get(&METADATA) else {
        return;
    };
    let string_at = |property| metadata.get(property).filter(is_string);
    let mut refuse = |node: &Node, text: &str, what: &str, help: &str| {
        problems.error(node.problem(
            Code::InvalidName,
            format!("{} is not a valid {what}", quoted(text)),
            help,
        ));
    };
    if let Some(name) = string_at(&NAME).filter(|name| !is_subdomain(name.text())) {
        let help = "Use up to 253 lower-case letters, digits, `-` and `.`, with a letter or \
             digit at each end of each part.";
        refuse(&name, name.text(), "name", help);
    }
    if let Some(node) =
        string_at(&NAMESPACE).filter(|node| !node.text().is_empty() && !is_namespace(node.text()))
    {
        let help =
            "Use up to 63 lower-case letters, digits and `-`, with a letter or digit at each end.";
        refuse(&node, node.text(), "namespace", help);
    }
    if let Some(node) = string_at(&GENERATE_NAME)
        && !is_subdomain(&format!("{}a", node.text()))
    {
        refuse(
            &node,
            node.text(),
            "start of a name",
            "Remove it; `kubectl apply` does not use it.",
        );
    }
    for label in metadata.get(&LABELS).iter().flat_map(Node::entries) {
        let value = label.value.text();
        if !is_qualified(label.key) {
            refuse(&label.value, label.key, "label key", KEY_HELP);
        } else if is_string(&label.value) && !value.is_empty() && !is_short_name(value) {
            let help = "Use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit \
                 at each end, or use an annotation.";
            refuse(&label.value, value, "label value", help);
        }
    }
    for finalizer in metadata.get(&FINALIZERS).iter().flat_map(Node::items) {
        if is_string(&finalizer) && !is_qualified(finalizer.text()) {
            refuse(&finalizer, finalizer.text(), "finalizer", KEY_HELP);
        }
    }
    let Some(annotations) = metadata.get(&ANNOTATIONS) else {
        return;
    };
    for annotation in annotations
        .entries()
        .filter(|entry| !is_qualified(&entry.key.to_ascii_lowercase()))
    {
        refuse(
            &annotation.value,
            annotation.key,
            "annotation key",
            KEY_HELP,
        );
    }
    if annotations
        .entries()
        .map(|entry| entry.key.len() + entry.value.text().len())
        .sum::<usize>()
        > ANNOTATION_BYTES
    {
        let message = "the annotations are larger than Kubernetes' limit of 256 KiB";
        problems.error(annotations.key_problem(
            Code::OutOfRange,
            message,
            "Shorten or remove some.",
        ));
    }
}

fn is_string(node: &Node) -> bool {
    matches!(node.scalar(), Some(Scalar::Text(_)))
}

fn is_word(text: &str, is_end: fn(char) -> bool, inner: &str) -> bool {
    text.starts_with(is_end)
        && text.ends_with(is_end)
        && text.chars().all(|c| is_end(c) || inner.contains(c))
}

fn is_dns_part(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), "-")
}

pub fn is_namespace(text: &str) -> bool {
    text.len() <= 63 && is_dns_part(text)
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_part)
}

fn is_short_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

fn is_qualified(text: &str) -> bool {
    text.split_once('/').map_or_else(
        || is_short_name(text),
        |(prefix, name)| is_subdomain(prefix) && is_short_name(name),
    )
}
