//! The differences between two views, any of which may be where the prompts part.

use hashbrown::HashMap;

use super::view::{self, Step};
use crate::Json;

/// Each costs a rendering, and the culprit is nearly always the first of its list.
const MOST_IN_ONE_PLACE: usize = 6;
const MOST_MESSAGES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Value,
    KeyOrder,
    ToolOrder,
    /// A tool that the other request lacks, or the lack of one.
    ToolSet,
}

pub(super) struct Suspect {
    pub path: Vec<Step>,
    pub kind: Kind,
}

impl Suspect {
    /// The later view without this difference. An order is mended throughout its section, as one
    /// change to the client mends it.
    pub(super) fn undone(&self, earlier: &Json, later: &Json) -> Option<Json> {
        let path = match self.kind {
            Kind::Value => &self.path[..],
            _ => &self.path[..1],
        };
        let (model, mut value) = (view::at(earlier, path)?, view::at(later, path)?.clone());
        match (self.kind, &mut value) {
            (Kind::KeyOrder, value) => order_keys(value, model),
            (Kind::ToolOrder, Json::List(tools)) => {
                let places = places(model.as_list()?.iter().map(tool_name));
                let place = |tool: &Json| places.get(tool_name(tool)).copied();
                tools.sort_by_key(|tool| place(tool).unwrap_or(usize::MAX));
            }
            (_, value) => value.clone_from(model),
        }
        Some(view::with(later, path, value))
    }
}

/// Within each section, in order, and a value after those inside it.
pub(super) fn between(earlier: &Json, later: &Json) -> Vec<Suspect> {
    let mut found = Vec::new();
    let messages = earlier
        .items_of("messages")
        .iter()
        .zip(later.items_of("messages"));
    // Past a change of role the two no longer run side by side.
    let abreast = messages.take_while(|(ours, theirs)| ours.get("role") == theirs.get("role"));
    let differing = abreast
        .enumerate()
        .filter(|(_, (ours, theirs))| ours != theirs);
    for (at, (ours, theirs)) in differing.take(MOST_MESSAGES) {
        found.extend(within(
            ours,
            theirs,
            vec![Step::key("messages"), Step::At(at)],
        ));
    }
    if earlier.get("tools") != later.get("tools") {
        found.extend(among_tools(
            earlier.items_of("tools"),
            later.items_of("tools"),
        ));
    }
    for key in ["documents", "prompt"] {
        if let Some((ours, theirs)) = earlier.get(key).zip(later.get(key)) {
            found.extend(within(ours, theirs, vec![Step::key(key)]));
        }
    }
    found
}

fn among_tools(earlier: &[Json], later: &[Json]) -> Vec<Suspect> {
    let path = |at| vec![Step::key("tools"), Step::At(at)];
    let Some(at) =
        (0..earlier.len().max(later.len())).find(|at| earlier.get(*at) != later.get(*at))
    else {
        let (path, kind) = (vec![Step::key("tools")], Kind::ToolSet);
        return vec![Suspect { path, kind }];
    };
    let is_among = |tool, others: &[Json]| others.iter().any(|it| tool_name(it) == tool_name(tool));
    let (mut found, mut whole) = (Vec::new(), path(at));
    match (earlier.get(at), later.get(at)) {
        (Some(ours), Some(theirs)) if tool_name(ours) == tool_name(theirs) => {
            found = within(ours, theirs, path(at));
        }
        (Some(ours), Some(theirs)) if is_among(ours, later) && is_among(theirs, earlier) => {
            let (path, kind) = (path(at), Kind::ToolOrder);
            found.push(Suspect { path, kind });
        }
        (_, None) => whole.truncate(1),
        _ => {}
    }
    let (path, kind) = (whole, Kind::ToolSet);
    found.push(Suspect { path, kind });
    found
}

pub(crate) fn tool_name(tool: &Json) -> &str {
    let name = tool.get("function").and_then(|it| it.get("name"));
    name.and_then(Json::as_str).unwrap_or_default()
}

fn within(earlier: &Json, later: &Json, mut path: Vec<Step>) -> Vec<Suspect> {
    let mut found = Vec::new();
    descend(earlier, later, &mut path, &mut found);
    found
}

fn descend(earlier: &Json, later: &Json, path: &mut Vec<Step>, found: &mut Vec<Suspect>) {
    if earlier == later {
        return;
    }
    let mut inside = Vec::new();
    match (earlier, later) {
        (Json::List(ours), Json::List(theirs)) => {
            let both = ours.iter().zip(theirs).enumerate();
            inside.extend(both.map(|(at, (ours, theirs))| (Step::At(at), ours, theirs)));
        }
        (Json::Object(ours), Json::Object(theirs)) => {
            let places = places(ours.iter().map(|(key, _)| key.as_str()));
            let mut keys = ours.iter().zip(theirs).map(|(a, b)| (&a.0, &b.0));
            if let Some((our_key, their_key)) = keys.find(|(ours, theirs)| ours != theirs)
                && later.get(our_key).is_some()
                && earlier.get(their_key).is_some()
            {
                let (path, kind) = (path.clone(), Kind::KeyOrder);
                found.push(Suspect { path, kind });
            }
            inside.extend(theirs.iter().filter_map(|(key, value)| {
                Some((Step::key(key), &ours[*places.get(key.as_str())?].1, value))
            }));
        }
        _ => {}
    }
    for (step, ours, theirs) in inside {
        if found.len() < MOST_IN_ONE_PLACE {
            path.push(step);
            descend(ours, theirs, path, found);
            path.pop();
        }
    }
    let (path, kind) = (path.clone(), Kind::Value);
    found.push(Suspect { path, kind });
}

fn places<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    names.zip(0..).collect()
}

/// Puts the keys of `value` in the order of `model`'s, at every depth.
pub(crate) fn order_keys(value: &mut Json, model: &Json) {
    match (value, model) {
        (Json::List(items), Json::List(models)) => {
            for (item, model) in items.iter_mut().zip(models) {
                order_keys(item, model);
            }
        }
        (Json::Object(entries), Json::Object(models)) => {
            let places = places(models.iter().map(|(key, _)| key.as_str()));
            let place = |key: &str| places.get(key).copied();
            entries.sort_by_key(|(key, _)| place(key).unwrap_or(usize::MAX));
            for (key, value) in entries {
                if let Some(at) = place(key) {
                    order_keys(value, &models[at].1);
                }
            }
        }
        _ => {}
    }
}
