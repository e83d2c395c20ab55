//! What the controls do. The text is the only state, so each is a function from text to text.

mod manifest;
mod path;
mod place;

use cpol_input::kind::Kind;
use cpol_input::policy::{Field, FieldExt};
use cpol_input::shapes::scenario as key;
use cpol_input::store::PolicyRef;
use cpol_syntax::document::Node;
use cpol_syntax::write::{inline, map, typed};
pub(crate) use manifest::policy_value;
pub(crate) use path::find_policy;
pub use path::has_scenario;
use path::{Target, at_path, set, with_root};
pub use place::{Hop, Place};
use serde_yaml::Value as Yaml;

const CANNOT: &str = "The text has a syntax error or an anchor in the way of this change. Make \
     it in the YAML instead.";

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

/// `stem` with the smallest number that makes it new.
fn unused_name<'t>(stem: &str, taken: impl Iterator<Item = &'t str>) -> String {
    let taken: hashbrown::HashSet<&str> = taken.collect();
    (0..usize::MAX)
        .map(|number| format!("{stem}{number}"))
        .find(|name| !taken.contains(&**name))
        .unwrap_or_default()
}

impl Edit {
    /// Whether it changes the Scenario, which may be a borrowed one.
    pub fn changes_scenario(&self) -> bool {
        !matches!(
            self,
            Self::Policy(..)
                | Self::Set(
                    Place {
                        kind: Kind::Replay,
                        ..
                    },
                    _
                )
        )
    }

    pub fn apply(&self, text: &str) -> Result<String, &'static str> {
        let edited = self.edited(text).ok_or(CANNOT)?;
        with_root(&edited, Target::Only(Kind::Scenario), |_, _| Some(())).ok_or(CANNOT)?;
        Ok(edited)
    }

    fn edited(&self, text: &str) -> Option<String> {
        let root = Place::of(Kind::Scenario);
        let (replicas, segments) = (root.field(&key::REPLICAS), root.field(&key::SEGMENTS));
        let put = |place: Place, value: Yaml| write(text, &place, Some(&value));
        match self {
            Self::Policy(policy, field, typed) => set_policy(text, policy, *field, typed.trim()),
            Self::Set(place, Entry::Text(entered)) => match entered.trim() {
                "" => write(text, place, None),
                entered => put(place.clone(), typed(entered)),
            },
            Self::Set(place, Entry::Name(name)) => put(place.clone(), name.as_str().into()),
            Self::Remove(place) => write(text, place, None),
            Self::AddReplica => {
                let holds = vec![first_prompt(text)].into();
                put(
                    replicas.item(END),
                    map([(key::ID.name, new_id(text, END)), (key::HOLDS.name, holds)]),
                )
            }
            Self::DuplicateReplica(at) => {
                let copied = at_path(
                    text,
                    SCENARIO,
                    &replicas.item(*at).path,
                    &|splicer, node, rest| rest.is_empty().then(|| splicer.duplicate_item(node)),
                )?;
                write(
                    &copied,
                    &replicas.item(at + 1).field(&key::ID),
                    Some(&new_id(text, *at)),
                )
            }
            Self::AddHold(at) => put(
                replicas.item(*at).field(&key::HOLDS).item(END),
                first_prompt(text),
            ),
            Self::AddSegment => {
                let name = read(text, |root| {
                    Some(unused_name(
                        "segment",
                        root.get(&key::SEGMENTS)?.entries().map(|entry| entry.key),
                    ))
                });
                put(
                    segments.key(name.as_deref().unwrap_or("segment0")),
                    256.into(),
                )
            }
            Self::AddLookup => put(
                root.field(&key::STEPS).item(END),
                map([(key::LOOKUP.name, first_prompt(text))]),
            ),
            Self::RenameSegment(old, new) => rename_segment(text, &segments, old, new.trim()),
        }
    }
}

const SCENARIO: Target = Target::Only(Kind::Scenario);
/// Past the last item of any list.
const END: usize = usize::MAX;

fn read<R>(text: &str, look: impl FnOnce(&Node) -> Option<R>) -> Option<R> {
    with_root(text, SCENARIO, |_, root| look(&root?))
}

fn write(text: &str, place: &Place, value: Option<&Yaml>) -> Option<String> {
    set(text, Target::Only(place.kind), &place.path, value)
}

fn set_policy(text: &str, policy: &PolicyRef, field: Field, typed: &str) -> Option<String> {
    let path: Vec<Hop> = field
        .path()
        .iter()
        .map(|property| Hop::Key(property.name.to_owned()))
        .collect();
    // A step's policy is never created, so it must be there.
    if policy.step.is_some() {
        with_root(text, Target::Policy(policy), |_, root| root.map(drop))?;
    }
    let value = (!typed.is_empty()).then(|| Yaml::from(&field.value_of(typed)));
    set(text, Target::Policy(policy), &path, value.as_ref())
}

/// An id like that of the replica at this position.
fn new_id(text: &str, like: usize) -> Yaml {
    let id = read(text, |root| {
        let ids: Vec<&str> = root
            .get(&key::REPLICAS)?
            .items()
            .map(|replica| replica.text_at(&[&key::ID]))
            .collect();
        let stem = ids
            .get(like)
            .or(ids.last())?
            .trim_end_matches(|c: char| c.is_ascii_digit());
        Some(unused_name(stem, ids.iter().copied()))
    });
    id.as_deref().unwrap_or("vllm-0").into()
}

fn first_prompt(text: &str) -> Yaml {
    let first = read(text, |root| {
        Some(root.get(&key::SEGMENTS)?.entries().next()?.key.into())
    });
    map([(
        key::PROMPT.name,
        Yaml::Sequence(first.into_iter().collect()),
    )])
}

/// Renames it in every prompt too.
fn rename_segment(text: &str, segments: &Place, old: &str, new: &str) -> Option<String> {
    let target = Target::Only(Kind::Scenario);
    let renamed = at_path(
        text,
        target,
        &segments.key(old).path,
        &|splicer, node, rest| {
            let is_free =
                rest.is_empty() && !new.is_empty() && node.parent()?.written(new).is_none();
            if is_free {
                splicer.rename_key(node, new)
            } else {
                Some(splicer.text.to_owned())
            }
        },
    )?;
    with_root(&renamed, target, |splicer, root| {
        let mut uses = Vec::new();
        root?.walk(&mut |node| {
            let is_in_prompt = node
                .parent()
                .and_then(Node::key)
                .is_some_and(|key| key.text() == key::PROMPT.name);
            uses.extend(
                (renamed != text && is_in_prompt && node.text() == old)
                    .then(|| node.span().range()),
            );
        });
        uses.sort_by_key(|span| span.start);
        uses.dedup();
        let (mut edited, new) = (renamed.clone(), inline(&new.into(), splicer.is_json));
        uses.into_iter()
            .rev()
            .for_each(|span| edited.replace_range(span, &new));
        Some(edited)
    })
}
