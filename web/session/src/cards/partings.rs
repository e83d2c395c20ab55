//! For each lane, where its replica's prompt and the request's part, with both as editable text.

use std::sync::Arc;

use cpol_explain::report::Lookup;
use cpol_input::kind::Kind;
use cpol_input::scenario::{Asked, Pair};
use cpol_input::shapes::scenario as key;
use cpol_prompt::Json;
use cpol_prompt::report::Parting;
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::edit::Place;

/// Further lanes have the core's sentences alone.
const MOST_PAIRS: usize = 16;
const MOST_PASSAGES: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Partings {
    pub pairs: Vec<Parted>,
    /// Each replica's position in `pairs`.
    pub replicas: Vec<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parted {
    pub parting: Parting,
    /// What is held, and what is looked up.
    pub sides: [Side; 2],
    /// The fix, as an [`crate::edit::Edit::Replace`]. Empty if it is no change to the requests.
    pub fix: Vec<(Place, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Side {
    pub name: String,
    /// Those around the parting point.
    pub passages: Vec<Passage>,
    pub hidden_passages: usize,
    /// Where the passage that has the parting leaves the other side's, in UTF-16 units.
    pub caret: u32,
}

/// One string of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// Within the request.
    pub path: String,
    /// Empty outside a message.
    pub role: String,
    pub place: Place,
    pub text: String,
    pub has_parting: bool,
}

impl Partings {
    pub(crate) fn of(analysis: &Analysis, lookup: &Lookup) -> Option<Self> {
        let requests = analysis.scenario()?.requests.as_ref()?;
        let (mut partings, mut known) = (Self::default(), Vec::<Arc<Pair>>::new());
        for id in lookup.candidates.iter().map(|it| &it.replica_id) {
            let Some(pair) = requests.pair(lookup.step, id) else {
                continue;
            };
            let found = known.iter().position(|it| Arc::ptr_eq(it, &pair));
            if found.is_none() && known.len() < MOST_PAIRS {
                partings.replicas.push((id.clone(), known.len()));
                partings.pairs.push(Parted::of(&pair, lookup.step));
                known.push(pair);
            }
            partings.replicas.extend(found.map(|at| (id.clone(), at)));
        }
        (!known.is_empty()).then_some(partings)
    }

    pub fn of_replica(&self, id: &str) -> Option<&Parted> {
        let (_, at) = self.replicas.iter().find(|(replica, _)| replica == id)?;
        self.pairs.get(*at)
    }
}

fn segment(name: &str) -> Place {
    Place::of(Kind::Scenario).field(&key::SEGMENTS).key(name)
}

impl Parted {
    fn of(pair: &Pair, step: usize) -> Self {
        let mut parting = pair.parting.clone();
        let bodies = (parting.fix.as_mut()).map(|fix| [fix.earlier.take(), fix.later.take()]);
        let path = parting.path.as_deref().unwrap_or_default();
        let sides = [&pair.held, &pair.sought].map(|asked| Side::of(asked, step, path));
        let [ours, theirs] = sides.each_ref().map(|side| {
            let passage = side.passages.iter().find(|it| it.has_parting);
            passage.map_or("", |it| &it.text).chars()
        });
        let shared = ours.zip(theirs).take_while(|(ours, theirs)| ours == theirs);
        let caret = shared.map(|(c, _)| c.len_utf16() as u32).sum();
        Self {
            sides: sides.map(|side| Side { caret, ..side }),
            fix: bodies.and_then(|it| fix(pair, it)).unwrap_or_default(),
            parting,
        }
    }
}

fn fix(pair: &Pair, bodies: [Option<String>; 2]) -> Option<Vec<(Place, String)>> {
    let mut changes = Vec::new();
    // The later one first, as it may have aliases of what the earlier one is about to lose.
    for (asked, body) in [&pair.held, &pair.sought].into_iter().zip(bodies).rev() {
        let (place, fixed) = (segment(asked.segment.as_ref()?), Json::parse(&body?).ok()?);
        add_changes(&place, asked.request.body(), &fixed, &mut changes);
    }
    Some(changes)
}

/// Only what differs is written, so that the rest keeps its comments and its layout.
fn add_changes(place: &Place, old: &Json, new: &Json, changes: &mut Vec<(Place, String)>) {
    let is_tool = |item: &Json| item.get("function").or(item.get("description")).is_some();
    match (old, new) {
        _ if old == new => {}
        (Json::Object(old), Json::Object(new))
            if old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)) =>
        {
            for ((key, old), (_, new)) in old.iter().zip(new) {
                add_changes(&place.key(key), old, new, changes);
            }
        }
        (Json::List(old), Json::List(new))
            if old.len() == new.len() && !old.iter().any(is_tool) =>
        {
            for (at, (old, new)) in old.iter().zip(new).enumerate() {
                add_changes(&place.item(at), old, new, changes);
            }
        }
        _ => changes.push((place.clone(), new.compact())),
    }
}

impl Side {
    fn of(asked: &Asked, step: usize, parting_path: &str) -> Self {
        let mut passages = passages(asked, step);
        let message = parting_path
            .split_once(']')
            .map_or("prompt", |(message, _)| message);
        let is_in_message = |it: &Passage| it.path.split(']').next() == Some(message);
        let exact = passages
            .iter()
            .position(|it| it.path.starts_with(parting_path));
        let at = (exact.filter(|_| !parting_path.is_empty()))
            .or_else(|| passages.iter().position(is_in_message));
        if let Some(passage) = at.and_then(|at| passages.get_mut(at)) {
            passage.has_parting = true;
        }
        let hidden_passages = passages.len().saturating_sub(MOST_PASSAGES);
        let first = at
            .unwrap_or(0)
            .saturating_sub(MOST_PASSAGES / 2)
            .min(hidden_passages);
        Self {
            name: (asked.segment.as_deref().unwrap_or(key::PROMPT_TEXT.name)).to_owned(),
            passages: passages
                .into_iter()
                .skip(first)
                .take(MOST_PASSAGES)
                .collect(),
            hidden_passages,
            caret: 0,
        }
    }
}

fn passages(asked: &Asked, step: usize) -> Vec<Passage> {
    let body = asked.request.body();
    let root = asked.segment.as_deref().map(segment);
    let passage = |path: &str, role: &str| {
        let mut hops = path.split(['.', '[', ']']).filter(|hop| !hop.is_empty());
        let start = (body, root.clone().unwrap_or(Place::of(Kind::Scenario)));
        let (text, place) = hops.try_fold(start, |(json, place), hop| match hop.parse() {
            Ok(at) => Some((json.as_list()?.get(at)?, place.item(at))),
            Err(_) => Some((json.get(hop)?, place.key(hop))),
        })?;
        let lookup = Place::of(Kind::Scenario)
            .field(&key::STEPS)
            .item(step)
            .field(&key::LOOKUP);
        Some(Passage {
            path: path.to_owned(),
            role: role.to_owned(),
            place: if root.is_some() {
                place
            } else {
                lookup.field(&key::PROMPT_TEXT)
            },
            text: Json::as_str(text)?.to_owned(),
            has_parting: false,
        })
    };
    let of_messages = asked
        .request
        .passages()
        .map(|(path, role)| passage(path, role));
    let of_tools = (0..body.items_of("tools").len()).map(|at| {
        passage(&format!("tools[{at}].function.description"), "")
            .or_else(|| passage(&format!("tools[{at}].description"), ""))
    });
    let all = [passage("prompt", "")].into_iter().chain(of_messages);
    all.chain(of_tools).flatten().collect()
}
