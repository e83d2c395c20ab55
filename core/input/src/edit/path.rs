//! Finds a place in a text, and writes there.

use crate::kind::Kind;
use crate::manifest::Object;
use crate::parsed::Parsed;
use crate::policy::{Field, FieldExt};
use crate::shapes::manifest::{METADATA, NAME};
use crate::shapes::scenario::{APPLY, STEPS};
use crate::store::PolicyRef;
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::source::Sources;
use cpol_syntax::splice::{Splice, Splicer};
use cpol_syntax::write::{map, to_value};
use serde::{Deserialize, Serialize};
use serde_yaml::Value as Yaml;

use super::document::with_new;
use super::target::Target;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hop {
    Key(String),
    Item(usize),
}

pub fn find_policy<'t>(parsed: &'t Parsed, policy: &PolicyRef) -> Option<Node<'t>> {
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
pub fn with_root<R>(
    text: &str,
    target: Target,
    change: impl FnOnce(&Splicer, Option<Node>) -> Option<R>,
) -> Option<R> {
    let parsed = Parsed::read(&Sources::text(text), &mut Problems::new(Layer::Resolution));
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

type Change<'a> = &'a dyn Fn(&Splicer, &Node, &[Hop]) -> Option<Splice>;

/// Walks `path` as far as it is written, and hands that node and the rest of the path to `change`.
/// A value that is shared through an alias or a merge is first given a copy of its own.
pub fn at_path(text: &str, target: Target, path: &[Hop], change: Change) -> Option<String> {
    let (edited, is_done) = with_root(text, target, |splicer, root| {
        let Some(mut node) = root else {
            return Some((with_new(text, target), false));
        };
        let mut rest = path;
        while let Some(next) = rest.first().and_then(|hop| child(&node, hop)) {
            if next.is_merged() {
                let copy = splicer.insert_entry(&node, next.key()?.text(), to_value(&next));
                return Some((splicer.apply([copy]), false));
            }
            if next.is_alias() && !next.is_scalar() {
                return Some((
                    splicer.apply([splicer.replace(&next, &to_value(&next))]),
                    false,
                ));
            }
            (node, rest) = (next, &rest[1..]);
        }
        Some((splicer.apply([change(splicer, &node, rest)?]), true))
    })?;
    // Each preparation removes one obstacle on the path, and lengthens the text.
    if is_done {
        Some(edited)
    } else {
        (edited != text).then(|| at_path(&edited, target, path, change))?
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

fn put(splicer: &Splicer, node: &Node, rest: &[Hop], value: &Yaml) -> Splice {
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

/// What is to become of the value at a path.
pub enum Writing {
    Value(Yaml),
    /// Null, for a field that is being typed in.
    Blank,
    /// Back to its default.
    Unset,
    /// Gone, with its remarks.
    Remove,
}

pub fn write(text: &str, target: Target, path: &[Hop], writing: &Writing) -> Option<String> {
    // What is not there needs no document to be absent from.
    if !matches!(writing, Writing::Value(_))
        && with_root(text, target, |_, root| Some(root.is_none()))?
    {
        return Some(text.to_owned());
    }
    at_path(text, target, path, &|splicer, node, rest| match writing {
        Writing::Value(value) => Some(put(splicer, node, rest, value)),
        _ if !rest.is_empty() => Some(Splice::default()),
        Writing::Blank => Some(splicer.blank(node)),
        Writing::Unset => splicer.unset(node),
        Writing::Remove => splicer.remove(node),
    })
}

pub fn write_policy(
    text: &str,
    policy: &PolicyRef,
    field: Field,
    writing: &Writing,
) -> Option<String> {
    let path: Vec<Hop> = field
        .path()
        .iter()
        .map(|property| Hop::Key(property.name.to_owned()))
        .collect();
    // A step's policy is never created, so it must be there.
    if policy.step.is_some() {
        with_root(text, Target::Policy(policy), |_, root| root.map(drop))?;
    }
    write(text, Target::Policy(policy), &path, writing)
}
