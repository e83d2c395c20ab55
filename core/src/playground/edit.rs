//! What the controls do. The text is the only state, so each is a function from text to text.

use serde::{Deserialize, Serialize};
use serde_yaml::Value as Yaml;

use super::splice::Splicer;
use super::write::{block, map, policy_value, to_value, typed};
use crate::diagnostic::{Findings, Layer};
use crate::document::{self, Node, Sources};
use crate::manifest::{Field, Kind, Object, PolicySpec, Recognised};
use crate::program::recognise_all;
use crate::report::PolicyRef;
use crate::shape::is_snake_case_of;

const CANNOT: &str =
    "The text has a syntax error or an anchor in the way of this change. Make it in the YAML instead.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hop {
    Key(String),
    Item(usize),
}

/// A value in the Scenario or the Replay, whether or not it is written yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub kind: Kind,
    pub path: Vec<Hop>,
}

impl Place {
    pub fn of(kind: Kind) -> Self {
        Self { kind, path: Vec::new() }
    }

    fn then(&self, hop: Hop) -> Self {
        Self { kind: self.kind, path: self.path.iter().cloned().chain([hop]).collect() }
    }

    pub fn key(&self, key: &str) -> Self {
        self.then(Hop::Key(key.to_owned()))
    }

    pub fn item(&self, at: usize) -> Self {
        self.then(Hop::Item(at))
    }
}

/// What a control puts in.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// As typed. Nothing at all removes the field.
    Text(String),
    /// A segment's name, which is a string however it looks.
    Name(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// As typed. Nothing at all goes back to the default.
    Policy(PolicyRef, Field, String),
    Set(Place, Entry),
    Remove(Place),
    AddReplica,
    DuplicateReplica(usize),
    AddHold(usize),
    AddSegment,
    RenameSegment(String, String),
    AddLookup,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Only(Kind),
    Policy(&'a PolicyRef),
}

pub(super) fn find_policy<'t>(found: &[Recognised<'t>], policy: &PolicyRef) -> Option<Node<'t>> {
    if let Some(step) = policy.step {
        return find_kind(found, Kind::Scenario)?.get("steps")?.items().nth(step)?.get("apply");
    }
    let is_it = |root: &Node| {
        root.text_at("metadata.name") == policy.name && Object::namespace_of(root) == policy.namespace
    };
    found
        .iter()
        .rev()
        .find(|object| object.kind == Kind::CachePolicy && is_it(&object.root))
        .map(|object| object.root.clone())
}

pub(super) fn find_kind<'t>(found: &[Recognised<'t>], kind: Kind) -> Option<Node<'t>> {
    found.iter().find(|object| object.kind == kind).map(|object| object.root.clone())
}

pub(super) fn child<'t>(node: &Node<'t>, hop: &Hop) -> Option<Node<'t>> {
    match hop {
        Hop::Key(name) => node.written(name).or_else(|| node.find(&|key| is_snake_case_of(key, name))),
        Hop::Item(at) => node.items().nth(*at),
    }
}

/// Parses `text` and hands the target's root to `change`. `None` if the text is not YAML.
fn with_root<R>(
    text: &str,
    target: Target,
    change: impl FnOnce(&Splicer, Option<Node>) -> Option<R>,
) -> Option<R> {
    let (sources, mut findings) = (Sources::text(text), Findings::new(Layer::Resolution));
    let tree = document::read(&sources, &mut findings);
    if findings.errors() > 0 {
        return None;
    }
    let found = recognise_all(&tree, &sources, &mut findings);
    let root = match target {
        Target::Only(kind) => find_kind(&found, kind),
        Target::Policy(policy) => find_policy(&found, policy),
    };
    let start = root.as_ref().map_or(0, |root| root.span().start);
    let is_json = tree
        .documents()
        .take_while(|(_, node)| node.span().start <= start)
        .last()
        .is_some_and(|(document, _)| document.is_json);
    change(&Splicer { text, is_json }, root)
}

type Change<'a> = &'a dyn Fn(&Splicer, &Node, &[Hop]) -> Option<String>;

/// Walks `path` as far as it is written, and hands that node and the rest of the path to `change`.
/// A value that is shared through an alias or a merge is first given a copy of its own.
fn at_path(text: &str, target: Target, path: &[Hop], change: Change) -> Option<String> {
    let (edited, is_done) = with_root(text, target, |splicer, root| {
        let Some(mut node) = root else { return Some((with_new_document(text, target), false)) };
        let mut rest = path;
        while let Some(next) = rest.first().and_then(|hop| child(&node, hop)) {
            if next.is_merged() {
                return Some((splicer.insert_entry(&node, next.key()?.text(), to_value(&next)), false));
            }
            if next.is_alias() && !next.is_scalar() {
                return Some((splicer.replace(&next, &to_value(&next)), false));
            }
            (node, rest) = (next, &rest[1..]);
        }
        Some((change(splicer, &node, rest)?, true))
    })?;
    // Each preparation removes one obstacle on the path, and lengthens the text.
    if is_done { Some(edited) } else { at_path(&edited, target, path, change).filter(|_| edited != text) }
}

fn with_new_document(text: &str, target: Target) -> String {
    let separator = if text.trim().is_empty() { "" } else { "---\n" };
    match target {
        Target::Policy(policy) => {
            let policy = PolicyRef { step: None, ..policy.clone() };
            format!(
                "{}{separator}{}",
                block(&policy_value(&policy, &PolicySpec::default()), 0),
                text.strip_prefix("---\n").unwrap_or(text)
            )
        }
        Target::Only(kind) => {
            let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            format!(
                "{text}{newline}{separator}{}",
                block(&map([("apiVersion", kind.api_version().into()), ("kind", kind.as_str().into())]), 0)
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

fn put(splicer: &Splicer, node: &Node, rest: &[Hop], value: &Yaml) -> Option<String> {
    Some(match rest {
        [Hop::Key(key), deeper @ ..] if node.is_map() => {
            splicer.insert_entry(node, key, nested(deeper, value.clone()))
        }
        [Hop::Item(_), deeper @ ..] if node.is_list() => {
            splicer.append_item(node, nested(deeper, value.clone()))
        }
        _ => splicer.replace(node, &nested(rest, value.clone())),
    })
}

fn set(text: &str, target: Target, path: &[Hop], value: Option<Yaml>) -> Option<String> {
    at_path(text, target, path, &|splicer, node, rest| match &value {
        Some(value) => put(splicer, node, rest, value),
        None if !rest.is_empty() => Some(splicer.text.to_owned()),
        // Removing the key would let a merged value through; null means absent.
        None if node
            .parent()
            .is_some_and(|parent| splicer.text[parent.span().range()].contains("<<") && parent.is_map()) =>
        {
            Some(splicer.replace(node, &Yaml::Null))
        }
        None => splicer.remove(node),
    })
}

/// `stem` with the smallest number that makes it new.
fn unused_name<'t>(stem: &str, taken: impl Iterator<Item = &'t str>) -> String {
    let taken: hashbrown::HashSet<&str> = taken.collect();
    (0..).map(|number| format!("{stem}{number}")).find(|name| !taken.contains(&**name)).unwrap_or_default()
}

impl Edit {
    /// Whether it changes the Scenario, which may be a borrowed one.
    pub fn changes_scenario(&self) -> bool {
        !matches!(self, Self::Policy(..) | Self::Set(Place { kind: Kind::Replay, .. }, _))
    }

    pub fn apply(&self, text: &str) -> Result<String, &'static str> {
        let edited = self.edited(text).ok_or(CANNOT)?;
        with_root(&edited, Target::Only(Kind::Scenario), |_, _| Some(())).ok_or(CANNOT)?;
        Ok(edited)
    }

    fn edited(&self, text: &str) -> Option<String> {
        const SCENARIO: Target = Target::Only(Kind::Scenario);
        const END: usize = usize::MAX;
        let root = Place::of(Kind::Scenario);
        let (replicas, segments) = (root.key("replicas"), root.key("segments"));
        let read = |look: &dyn Fn(&Node) -> Option<Yaml>| {
            with_root(text, SCENARIO, |_, root| root.as_ref().and_then(look))
        };
        let new_id = |like: usize| {
            let id = read(&|root| {
                let ids: Vec<&str> =
                    root.get("replicas")?.items().map(|replica| replica.text_at("id")).collect();
                let stem = ids.get(like).or(ids.last())?.trim_end_matches(|c: char| c.is_ascii_digit());
                Some(unused_name(stem, ids.iter().copied()).into())
            });
            id.unwrap_or_else(|| "vllm-0".into())
        };
        let first_prompt = || {
            let first = read(&|root| Some(root.get("segments")?.entries().next()?.key.into()));
            map([("prompt", Yaml::Sequence(first.into_iter().collect()))])
        };
        match self {
            Self::Policy(policy, field, typed) => {
                let path: Vec<Hop> = std::iter::once("spec")
                    .chain(field.as_str().split('.'))
                    .map(|key| Hop::Key(key.to_owned()))
                    .collect();
                // A step's policy is never created, so it must be there.
                with_root(text, Target::Policy(policy), |_, root| {
                    (root.is_some() || policy.step.is_none()).then_some(())
                })?;
                let value = Some(typed.trim())
                    .filter(|typed| !typed.is_empty())
                    .map(|typed| Yaml::from(&field.value_of(typed)));
                set(text, Target::Policy(policy), &path, value)
            }
            Self::Set(place, Entry::Text(entered)) => set(
                text,
                Target::Only(place.kind),
                &place.path,
                Some(entered.trim()).filter(|entered| !entered.is_empty()).map(typed),
            ),
            Self::Set(place, Entry::Name(name)) => {
                set(text, Target::Only(place.kind), &place.path, Some(name.as_str().into()))
            }
            Self::Remove(place) => set(text, Target::Only(place.kind), &place.path, None),
            Self::AddReplica => set(
                text,
                SCENARIO,
                &replicas.item(END).path,
                Some(map([("id", new_id(END)), ("holds", vec![first_prompt()].into())])),
            ),
            Self::DuplicateReplica(at) => {
                let copied = at_path(text, SCENARIO, &replicas.item(*at).path, &|splicer, node, rest| {
                    rest.is_empty().then(|| splicer.duplicate_item(node))
                })?;
                set(&copied, SCENARIO, &replicas.item(at + 1).key("id").path, Some(new_id(*at)))
            }
            Self::AddHold(at) => {
                set(text, SCENARIO, &replicas.item(*at).key("holds").item(END).path, Some(first_prompt()))
            }
            Self::AddSegment => {
                let name = read(&|root| {
                    Some(
                        unused_name("segment", root.get("segments")?.entries().map(|entry| entry.key)).into(),
                    )
                });
                set(
                    text,
                    SCENARIO,
                    &segments.key(name.as_ref().and_then(Yaml::as_str).unwrap_or("segment0")).path,
                    Some(256.into()),
                )
            }
            Self::AddLookup => set(
                text,
                SCENARIO,
                &root.key("steps").item(END).path,
                Some(map([("lookup", first_prompt())])),
            ),
            Self::RenameSegment(old, new) => rename_segment(text, &segments, old, new.trim()),
        }
    }
}

/// Renames it in every prompt too.
fn rename_segment(text: &str, segments: &Place, old: &str, new: &str) -> Option<String> {
    let target = Target::Only(Kind::Scenario);
    let renamed = at_path(text, target, &segments.key(old).path, &|splicer, node, rest| {
        let is_free = rest.is_empty() && !new.is_empty() && node.parent()?.written(new).is_none();
        if is_free { splicer.rename_key(node, new) } else { Some(splicer.text.to_owned()) }
    })?;
    with_root(&renamed, target, |splicer, root| {
        let mut uses = Vec::new();
        root?.walk(&mut |node| {
            let is_in_prompt = node.parent().and_then(Node::key).is_some_and(|key| key.text() == "prompt");
            uses.extend((renamed != text && is_in_prompt && node.text() == old).then(|| node.span().range()));
        });
        uses.sort_by_key(|span| span.start);
        uses.dedup();
        let (mut edited, new) = (renamed.clone(), super::write::inline(&new.into(), splicer.is_json));
        uses.into_iter().rev().for_each(|span| edited.replace_range(span, &new));
        Some(edited)
    })
}
