//! What the controls do. The text is the only state, so each is a function from text to text.

mod expect;
mod names;
mod place;
mod scenario;

use std::rc::Rc;

pub use cpol_input::edit::{Hop, has_scenario};
use cpol_input::edit::{Target, Writing, at_path, with_root, write_policy};
use cpol_input::kind::Kind;
use cpol_input::policy::{Field, FieldExt};
use cpol_input::shapes::{replay, scenario as key};
use cpol_input::store::PolicyRef;
use cpol_syntax::Value;
use cpol_syntax::write::{map, typed};
pub use names::Named;
pub use place::Place;
use serde_yaml::Value as Yaml;

use crate::cards::Lanes;
use scenario::{CANNOT, SCENARIO, read};

/// Past the last item of any list.
const END: usize = usize::MAX;

/// What a control puts in.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// As typed, with or without quotes. Nothing at all goes back to the default.
    Text(String),
    /// A name or a sentence, which is a string however it looks.
    Name(String),
    Names(Vec<String>),
    /// The field is empty for now, on the way to another value, and keeps its place.
    Blank,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// As typed, with or without quotes. Nothing at all goes back to the default.
    Policy(PolicyRef, Field, String),
    /// As [`Entry::Blank`].
    BlankPolicy(PolicyRef, Field),
    Set(Place, Entry),
    /// In the Replay, as one step.
    SetAll(Vec<(Place, Entry)>),
    Remove(Place),
    /// Values that are written already, each to be replaced by JSON on one line.
    Replace(Vec<(Place, String)>),
    /// The one declared at this position, wherever it is named.
    Rename(Named, usize, String),
    /// The one of this name, which was declared at this position when it was last shown.
    Discard(Named, usize, String),
    AddReplica,
    DuplicateReplica(usize),
    AddHold(usize),
    AddSegment,
    AddLookup,
    /// To the Replay: its time, the name of what it does, and to what.
    AddEvent([String; 3]),
    /// Makes this lookup expect the answer that it has.
    Expect(Rc<Lanes>),
}

impl Edit {
    /// Whether it changes the Scenario, which may be a borrowed one.
    pub fn changes_scenario(&self) -> bool {
        match self {
            Self::Policy(..) | Self::BlankPolicy(..) | Self::AddEvent(_) | Self::SetAll(_) => false,
            Self::Set(place, _) | Self::Remove(place) => place.kind == Kind::Scenario,
            _ => true,
        }
    }

    /// Whether it leaves every item of every list where it is.
    pub fn is_in_place(&self) -> bool {
        match self {
            Self::Policy(..) | Self::BlankPolicy(..) => true,
            Self::Set(place, entry) => {
                !matches!(entry, Entry::Names(_))
                    && !matches!(place.path.last(), Some(Hop::Item(_)))
            }
            _ => false,
        }
    }

    /// The edited text, or why not, in words for the user.
    pub fn apply(&self, text: &str) -> Result<String, String> {
        let whole = match self {
            Self::Rename(named, at, new) => named.rename(text, *at, new.trim())?,
            Self::Discard(named, at, name) => named.remove(text, *at, name)?,
            _ => None,
        };
        let edited = whole.or_else(|| self.spliced(text)).ok_or(CANNOT)?;
        with_root(&edited, SCENARIO, |_, _| Some(())).ok_or(CANNOT)?;
        Ok(edited)
    }

    fn spliced(&self, text: &str) -> Option<String> {
        let root = Place::of(Kind::Scenario);
        let (replicas, steps) = (root.field(&key::REPLICAS), root.field(&key::STEPS));
        let put = |place: Place, value: Yaml| write(text, &place, &Writing::Value(value));
        match self {
            Self::Policy(policy, field, entered) => {
                write_policy(text, policy, *field, &policy_value(*field, entered))
            }
            Self::BlankPolicy(policy, field) => write_policy(text, policy, *field, &Writing::Blank),
            Self::Set(place, entry) => write(text, place, &entry.writing()),
            Self::SetAll(all) => (all.iter()).try_fold(text.to_owned(), |text, (place, entry)| {
                write(&text, place, &entry.writing())
            }),
            Self::Remove(place) => write(text, place, &Writing::Remove),
            Self::Replace(values) => {
                values
                    .iter()
                    .try_fold(text.to_owned(), |text, (place, json)| {
                        at_path(&text, SCENARIO, &place.path, &|splicer, node, rest| {
                            rest.is_empty()
                                .then(|| splicer.replace_with_json(node, json))
                        })
                    })
            }
            Self::Rename(_, at, new) => put(replicas.item(*at).field(&key::ID), new.trim().into()),
            Self::Discard(_, at, _) => write(text, &replicas.item(*at), &Writing::Remove),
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
                    &Writing::Value(new_id(text, *at)),
                )
            }
            Self::AddHold(at) => put(
                replicas.item(*at).field(&key::HOLDS).item(END),
                first_prompt(text),
            ),
            Self::AddSegment => {
                let name = unused_name("segment", &Named::Segment.taken(text));
                put(root.field(&key::SEGMENTS).key(&name), 256.into())
            }
            Self::AddLookup => put(
                steps.item(END),
                map([(key::LOOKUP.name, first_prompt(text))]),
            ),
            Self::AddEvent([at, action, target]) => {
                let event = map([(replay::AT.name, typed(at)), (action, typed(target))]);
                put(
                    Place::of(Kind::Replay).field(&replay::EVENTS).item(END),
                    event,
                )
            }
            Self::Expect(lanes) => {
                // Written afresh, it takes the style around it.
                let place = steps.item(lanes.lookup.step).field(&key::EXPECT);
                let answer = Writing::Value(expect::answer(lanes));
                write(&write(text, &place, &Writing::Blank)?, &place, &answer)
            }
        }
    }
}

impl Entry {
    fn writing(&self) -> Writing {
        match self {
            Self::Text(entered) if entered.trim().is_empty() => Writing::Unset,
            Self::Text(entered) => Writing::Value(typed(unquoted(entered))),
            Self::Name(name) => Writing::Value(name.as_str().into()),
            Self::Names(names) => Writing::Value(names.clone().into()),
            Self::Blank => Writing::Blank,
        }
    }
}

/// People type a value as they see it in YAML, and one quote comes before the other.
fn unquoted(entered: &str) -> &str {
    entered.trim().trim_matches(['"', '\'', '“', '”'])
}

fn policy_value(field: Field, entered: &str) -> Writing {
    if entered.trim().is_empty() {
        return Writing::Unset;
    }
    let entered = unquoted(entered);
    // A leading zero in a knob is a digit on its way to being replaced, and does not mean octal.
    let decimal = entered
        .parse::<i64>()
        .ok()
        .filter(|_| matches!(field.value_of("0"), Value::Int(_)));
    Writing::Value(decimal.map_or_else(|| Yaml::from(&field.value_of(entered)), Yaml::from))
}

fn write(text: &str, place: &Place, writing: &Writing) -> Option<String> {
    cpol_input::edit::write(text, Target::Only(place.kind), &place.path, writing)
}

/// `stem` with the smallest number that makes it new.
pub fn unused_name(stem: &str, taken: &[String]) -> String {
    let taken: hashbrown::HashSet<&str> = taken.iter().map(String::as_str).collect();
    let mut names = (0..=taken.len()).map(|number| format!("{stem}{number}"));
    names
        .find(|name| !taken.contains(&**name))
        .unwrap_or_default()
}

/// An id like that of the replica at this position.
fn new_id(text: &str, like: usize) -> Yaml {
    let model = read(text, |root| {
        let replicas = root.get(&key::REPLICAS)?;
        Some(
            replicas
                .items()
                .take(like.saturating_add(1))
                .last()?
                .text_at(&[&key::ID])
                .to_owned(),
        )
    });
    let stem = model
        .as_deref()
        .unwrap_or("vllm-")
        .trim_end_matches(|c: char| c.is_ascii_digit());
    unused_name(stem, &Named::Replica.taken(text)).into()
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
