//! Finds a place in a text, and writes there.

use cpol_input::kind::{Kind, KindExt};
use cpol_input::manifest::Object;
use cpol_input::parsed::Parsed;
use cpol_input::policy::PolicySpec;
use cpol_input::shapes::manifest::{API_VERSION, KIND, METADATA, NAME};
use cpol_input::shapes::scenario::{APPLY, STEPS};
use cpol_input::store::PolicyRef;
use cpol_syntax::diagnostic::{Findings, Layer};
use cpol_syntax::document::Node;
use cpol_syntax::source::Sources;
use cpol_syntax::splice::Splicer;
use cpol_syntax::write::{block, map, to_value};
use serde_yaml::Value as Yaml;

use super::{Hop, policy_value};

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Only(Kind),
    Policy(&'a PolicyRef),
}

pub(crate) fn find_policy<'t>(parsed: &'t Parsed, policy: &PolicyRef) -> Option<Node<'t>> {
    if let Some(step) = policy.step {
        return parsed
            .first(Kind::Scenario)?
            .get(&STEPS)?
            .items()
            .nth(step)?
            .get(&APPLY);
    }
    let is_it = |root: &Node| {
        root.text_at(&[&METADATA, &NAME]) == policy.name
            && Object::namespace_of(root) == policy.namespace
    };
    parsed
        .objects()
        .rev()
        .find_map(|(kind, root)| (kind == Kind::CachePolicy && is_it(&root)).then_some(root))
}

fn child<'t>(node: &Node<'t>, hop: &Hop) -> Option<Node<'t>> {
    match hop {
        Hop::Key(name) => node.written(name).or_else(|| node.either_spelling(name)),
        Hop::Item(at) => node.items().nth(*at),
    }
}

/// Parses `text` and hands the target's root to `change`. `None` if the text is not YAML.
pub(super) fn with_root<R>(
    text: &str,
    target: Target,
    change: impl FnOnce(&Splicer, Option<Node>) -> Option<R>,
) -> Option<R> {
    let parsed = Parsed::read(&Sources::text(text), &mut Findings::new(Layer::Resolution));
    if !parsed.is_well_formed {
        return None;
    }
    let root = match target {
        Target::Only(kind) => parsed.first(kind),
        Target::Policy(policy) => find_policy(&parsed, policy),
    };
    let is_json = parsed.is_json_at(root.as_ref().map_or(0, |root| root.span().start));
    change(&Splicer { text, is_json }, root)
}

type Change<'a> = &'a dyn Fn(&Splicer, &Node, &[Hop]) -> Option<String>;

/// Walks `path` as far as it is written, and hands that node and the rest of the path to `change`.
/// A value that is shared through an alias or a merge is first given a copy of its own.
pub(super) fn at_path(text: &str, target: Target, path: &[Hop], change: Change) -> Option<String> {
    let (edited, is_done) = with_root(text, target, |splicer, root| {
        let Some(mut node) = root else {
            return Some((with_new_document(text, target), false));
        };
        let mut rest = path;
        while let Some(next) = rest.first().and_then(|hop| child(&node, hop)) {
            if next.is_merged() {
                return Some((
                    splicer.insert_entry(&node, next.key()?.text(), to_value(&next)),
                    false,
                ));
            }
            if next.is_alias() && !next.is_scalar() {
                return Some((splicer.replace(&next, &to_value(&next)), false));
            }
            (node, rest) = (next, &rest[1..]);
        }
        Some((change(splicer, &node, rest)?, true))
    })?;
    // Each preparation removes one obstacle on the path, and lengthens the text.
    if is_done {
        Some(edited)
    } else {
        at_path(&edited, target, path, change).filter(|_| edited != text)
    }
}

fn with_new_document(text: &str, target: Target) -> String {
    let separator = if text.trim().is_empty() { "" } else { "---\n" };
    match target {
        Target::Policy(policy) => {
            format!(
                "{}{separator}{}",
                block(&policy_value(policy, &PolicySpec::default()), 0),
                text.strip_prefix("---\n").unwrap_or(text)
            )
        }
        Target::Only(kind) => {
            let newline = if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            format!(
                "{text}{newline}{separator}{}",
                block(
                    &map([
                        (API_VERSION.name, kind.api_version().into()),
                        (KIND.name, kind.as_str().into())
                    ]),
                    0
                )
            )
        }
    }
}

pub fn has_scenario(text: &str) -> bool {
    with_root(text, Target::Only(Kind::Scenario), |_, root| root.map(drop)).is_some()
}

fn nested(path: &[Hop], value: Yaml) -> Yaml {
    path.iter().rev().fold(value, |inner, hop| match hop {
        Hop::Key(key) => map([(&**key, inner)]),
        Hop::Item(_) => Yaml::Sequence(vec![inner]),
    })
}

fn put(splicer: &Splicer, node: &Node, rest: &[Hop], value: &Yaml) -> String {
    match rest {
        [Hop::Key(key), deeper @ ..] if node.is_map() => {
            splicer.insert_entry(node, key, nested(deeper, value.clone()))
        }
        [Hop::Item(_), deeper @ ..] if node.is_list() => {
            splicer.append_item(node, nested(deeper, value.clone()))
        }
        _ => splicer.replace(node, &nested(rest, value.clone())),
    }
}

pub(super) fn set(
    text: &str,
    target: Target,
    path: &[Hop],
    value: Option<&Yaml>,
) -> Option<String> {
    at_path(text, target, path, &|splicer, node, rest| match value {
        Some(value) => Some(put(splicer, node, rest, value)),
        None if !rest.is_empty() => Some(splicer.text.to_owned()),
        // Removing the key would let a merged value through; null means absent.
        None if node.parent().is_some_and(|parent| {
            splicer.text[parent.span().range()].contains("<<") && parent.is_map()
        }) =>
        {
            Some(splicer.replace(node, &Yaml::Null))
        }
        None => splicer.remove(node),
    })
}
