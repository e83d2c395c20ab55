//! From a request's view back to the body that the user wrote.

use std::fmt::Write;

use super::text;
use super::view::{self, Step};
use crate::request::{Origin, Slot};
use crate::{Json, Request};

pub(super) fn steps(path: &str) -> Vec<Step> {
    let hops = path.split(['.', '[', ']']).filter(|hop| !hop.is_empty());
    let step = |hop: &str| hop.parse().map_or_else(|_| Step::key(hop), Step::At);
    hops.map(step).collect()
}

/// The piece at a path of the view. `offset` is within the text there.
fn origin<'a>(request: &'a Request, path: &[Step], offset: usize) -> Option<&'a Origin> {
    let [section, Step::At(at), inner @ ..] = path else {
        return None;
    };
    let within = match inner.get(1) {
        Some(Step::At(within)) => *within,
        _ => 0,
    };
    let slot = match inner.first() {
        _ if section.is("tools") => Slot::Tool(*at),
        _ if !section.is("messages") => return None,
        Some(key) if key.is("content") => Slot::Part(*at, within),
        Some(key) if key.is("tool_calls") => Slot::Call(*at, within),
        Some(key) if key.is("reasoning") => Slot::Reasoning(*at),
        _ => return None,
    };
    (request.origins(slot))
        .filter(|it| it.offset <= offset)
        .last()
}

/// A path of the view as one of the body. It is no deeper than an item of a list, a message's key
/// or one of its calls: breakers are grouped by it.
pub(crate) fn shown(request: &Request, path: &[Step], offset: usize) -> String {
    let path = match (origin(request, path, offset), path) {
        (Some(origin), _) => steps(&origin.path),
        (None, [section, Step::At(at), inner @ ..]) if section.is("messages") => {
            let message = request.origins(Slot::Message(*at)).next();
            [&steps(message.map_or("", |it| &it.path)), inner].concat()
        }
        (None, _) => path.to_vec(),
    };
    let depth = match &path[..] {
        [section, _, key, ..] if section.is("messages") && key.is("tool_calls") => 4,
        [section, ..] if section.is("messages") => 3,
        [_, Step::At(_), ..] => 2,
        _ => 1,
    };
    let mut text = String::new();
    for step in path.iter().take(depth) {
        match step {
            Step::Key(key) => text.extend([if text.is_empty() { "" } else { "." }, key]),
            Step::At(at) => _ = write!(text, "[{at}]"),
        }
    }
    text
}

/// The request's own body, with what `edited` changes in its view. No message has come or gone.
/// `None` if a change has no one place in the body.
pub(super) fn written_back(request: &Request, edited: &Json) -> Option<Json> {
    let (mut body, view) = (request.body().clone(), view::of(request));
    for key in ["prompt", "documents"] {
        if let Some(value) = edited.get(key).filter(|value| view.get(key) != Some(value)) {
            body.put(key, value.clone());
        }
    }
    if view.get("tools") != edited.get("tools") {
        let tools = edited.items_of("tools").iter();
        let tools = tools.map(|tool| written_tool(request, view.items_of("tools"), tool));
        body.put("tools", Json::List(tools.collect::<Option<_>>()?));
    }
    let after = crate::request::Chat::from_json(edited).messages;
    let before = request.chat().map_or(&[][..], |chat| &chat.messages);
    for (at, (old, new)) in before.iter().zip(&after).enumerate() {
        let parts = (0..).zip(old.parts.iter().zip(&new.parts));
        let parts = parts.map(|(part, texts)| (Slot::Part(at, part), texts));
        let reasoning = old.reasoning.as_ref().zip(new.reasoning.as_ref());
        for (slot, (old, new)) in parts.chain(reasoning.map(|it| (Slot::Reasoning(at), it))) {
            if old != new {
                write_text(request, slot, (old, new), &mut body)?;
            }
        }
        for (call, (old, new)) in (0..).zip(old.calls.iter().zip(&new.calls)) {
            if old != new {
                let path = steps(&request.origins(Slot::Call(at, call)).next()?.path);
                let arguments = new.get("function")?.get("arguments")?;
                match view::at_mut(&mut body, &path)? {
                    Json::Text(text) => *text = arguments.compact(),
                    parsed => parsed.clone_from(arguments),
                }
            }
        }
    }
    Some(body)
}

/// The change goes into the one piece that holds it.
fn write_text(
    request: &Request,
    slot: Slot,
    (old, new): (&str, &str),
    body: &mut Json,
) -> Option<()> {
    let (start, ending) = (text::shared_bytes(old, new), text::shared_ending(old, new));
    let (path, edited) = request.origins(slot).find_map(|origin| {
        let path = steps(&origin.path);
        let length = view::at(body, &path)?.as_str()?.len();
        let after = old.len().checked_sub(origin.offset + length)?;
        let edited = new.get(origin.offset..new.len().checked_sub(after)?)?;
        (origin.offset <= start && after <= ending).then_some((path, edited))
    })?;
    *view::at_mut(body, &path)? = edited.into();
    Some(())
}

/// The user's own spelling of the tool of that name, with its description and its parameters.
fn written_tool(request: &Request, known: &[Json], tool: &Json) -> Option<Json> {
    fn field<'a>(tool: &'a Json, key: &str) -> Option<&'a Json> {
        tool.get("function")?.get(key)
    }
    let same = known.iter().position(|it| it == tool);
    let at =
        same.or_else(|| (known.iter()).position(|it| field(it, "name") == field(tool, "name")))?;
    let path = steps(&request.origins(Slot::Tool(at)).next()?.path);
    // One within a namespace cannot be listed by itself.
    let mut written = view::at(request.body(), &path)
        .filter(|_| path.len() == 2)?
        .clone();
    let function = match written.get("function") {
        Some(_) => written.get_mut("function")?,
        None => &mut written,
    };
    let schema = function
        .get("input_schema")
        .map_or("parameters", |_| "input_schema");
    for (key, written_key) in [("description", "description"), ("parameters", schema)] {
        if field(tool, key) != field(&known[at], key) {
            function.put(written_key, field(tool, key)?.clone());
        }
    }
    Some(written)
}
