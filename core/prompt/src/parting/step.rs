//! Mends the first difference of a pair, in the bodies that the user wrote.

use std::ops::Range;

use super::diagnosis::Evidence;
use super::text::sentence_around;
use super::view::{self, Step};
use super::{Diagnosis, Pair, body, probe, tool_name};
use crate::differences::{Comparison, Difference, Place, splice, words};
use crate::report::PartingCause as Cause;
use crate::request::Slot;
use crate::{Json, Request};

impl<'a> Pair<'a> {
    /// All the differences and the place of the first, if its shape says more than `diagnosis`.
    pub(super) fn shaped(&self, diagnosis: &Diagnosis) -> Option<(Comparison<'a>, usize)> {
        if diagnosis.cause == Cause::None
            || matches!(diagnosis.evidence, Evidence::Apart | Evidence::Truncation)
        {
            return None;
        }
        let mut found = Comparison::of(self.earlier.request, self.later.request)?;
        found.render(self.tokenizer, self.earlier, self.later.now);
        // A template may write the tools before the system message.
        let is_in_tools = diagnosis
            .path
            .as_deref()
            .is_some_and(|it| it.starts_with("tools"));
        let at = found
            .all
            .iter()
            .position(|it| matches!(it.place, Place::Tools) == is_in_tools)?;
        let says_more = match found.all[at].cause {
            Cause::Value | Cause::EditedMessage => diagnosis.cause == Cause::Content,
            Cause::GrowingSystem
            | Cause::LineOrder
            | Cause::MovingText
            | Cause::DroppedHistory
            | Cause::ToolSet
            | Cause::MergedSystem => true,
            _ => false,
        };
        says_more.then_some((found, at))
    }

    /// What is done, and both requests after it.
    pub(super) fn step(&self) -> Option<(String, [Request; 2])> {
        let (diagnosis, requests) = (self.diagnose(), [self.earlier.request, self.later.request]);
        let moving = |noun: &str, paths: [&[Step]; 2], bytes: [&Range<usize>; 2]| {
            let place = requests[1].chat().map_or("prompt", |_| "last message");
            let [earlier, later] = [0, 1].map(|at| {
                body::written_back(requests[at], &moved(requests[at], paths[at], bytes[at])?)
            });
            // A value that only the later one has leaves nothing to move in the earlier.
            let earlier = if bytes[0].is_empty() {
                Some(requests[0].body().clone())
            } else {
                earlier
            };
            Some((
                format!("Move the {noun} to the end of the {place}"),
                [earlier?, later?],
            ))
        };
        let (action, bodies) = match (self.shaped(&diagnosis), &diagnosis.evidence) {
            (Some((found, at)), _) => match &found.all[at] {
                Difference {
                    cause: Cause::Value,
                    place: Place::Text { messages, bytes },
                    ..
                } => {
                    let [ours, theirs] = [0, 1].map(|side| {
                        in_view(requests[side], &found, (side, messages[side]), &bytes[side])
                    });
                    moving("value", [&ours.0, &theirs.0], [&ours.1, &theirs.1])?
                }
                it => (
                    words::fix(it.cause).to_owned(),
                    undone(requests, &found, it)?,
                ),
            },
            (None, Evidence::Stretch(path, it)) => moving(
                self.noun(&diagnosis),
                [path, path],
                [&it.earlier, &it.later],
            )?,
            (None, Evidence::Edit(later)) => {
                let bodies = [
                    requests[0].body().clone(),
                    body::written_back(requests[1], later)?,
                ];
                (words::fix(diagnosis.cause).to_owned(), bodies)
            }
            _ => return None,
        };
        let [earlier, later] = bodies.map(|it| Request::new(it).ok());
        Some((action, [earlier?, later?]))
    }
}

/// The path of the part that has these bytes of a message's text, and those within it.
fn in_view(
    request: &Request,
    found: &Comparison,
    (side, message): (usize, usize),
    bytes: &Range<usize>,
) -> (Vec<Step>, Range<usize>) {
    let message_of = &found.chats[side].messages[message];
    let (part, start) = message_of.part_at(bytes.start);
    let end = (start + bytes.len()).min(message_of.parts.get(part).map_or(0, String::len));
    let path = match request.chat() {
        Some(_) => [&probe::content(message)[..], &[Step::At(part)]].concat(),
        None => vec![Step::key("prompt")],
    };
    (path, start..end)
}

/// The places in the body's list of messages that these of the chat come from.
fn written(request: &Request, messages: &Range<usize>) -> Option<(String, Range<usize>)> {
    let place = |at: usize| match &body::steps(&request.origins(Slot::Message(at)).next()?.path)[..]
    {
        [Step::Key(list), Step::At(at), ..] => Some((list.clone(), *at)),
        _ => None,
    };
    let (list, start) = place(messages.start)?;
    let end = place(messages.end).map_or(request.body().items_of(&list).len(), |it| it.1);
    Some((list, start..end.max(start)))
}

/// Both bodies, without this difference.
fn undone(
    [earlier, later]: [&Request; 2],
    found: &Comparison,
    difference: &Difference,
) -> Option<[Json; 2]> {
    let (mut bodies, [old, new]) = (
        [earlier, later].map(|it| it.body().clone()),
        found.texts(&difference.place),
    );
    let mut chat = found.chats[1].clone().into_owned();
    let mut copied = None;
    match &difference.place {
        Place::Text { messages, bytes } => {
            let parts = chat.messages[messages[1]].parts.len();
            let mut message = chat.messages[messages[1]].clone();
            splice(&mut message, bytes[1].clone(), &old);
            if message.parts.len() == parts
                && found.chats[0].messages[messages[0]].parts.len() == parts
            {
                chat.messages[messages[1]] = message;
            } else {
                copied = Some(messages.map(|at| at..at + 1));
            }
        }
        Place::Messages(ranges) => copied = Some(ranges.clone()),
        Place::Tools => return with_all_tools([earlier, later]),
        Place::Roles => {
            for body in &mut bodies {
                let list = if body.get("messages").is_some() {
                    "messages"
                } else {
                    "input"
                };
                let Json::List(items) = body.get_mut(list)? else {
                    return None;
                };
                let late = items
                    .iter_mut()
                    .skip(1)
                    .filter(|it| matches!(it.text_of("role"), Some("system" | "developer")));
                late.for_each(|it| it.put("role", "user".into()));
            }
            return Some(bodies);
        }
        Place::Template => return None,
    }
    let holder = chat
        .messages
        .iter_mut()
        .rev()
        .find_map(|it| Some((it.text().rfind(old.trim())?, it)));
    if let Some((start, message)) = holder.filter(|_| difference.cause == Cause::MovingText) {
        splice(
            message,
            with_its_spaces(&message.text(), start..start + old.trim().len()),
            "",
        );
    }
    let mut edited = match later.chat() {
        Some(_) => chat.to_json(),
        None => Json::object([("prompt", chat.messages[0].text().as_str().into())]),
    };
    if difference.cause == Cause::GrowingSystem {
        append(&mut edited, &new)?;
    }
    bodies[1] = body::written_back(later, &edited)?;
    if let Some([ours, theirs]) = copied {
        let ((list, ours), (_, theirs)) = (written(earlier, &ours)?, written(later, &theirs)?);
        let Json::List(items) = bodies[1].get_mut(&list)? else {
            return None;
        };
        items.splice(theirs, earlier.body().items_of(&list)[ours].to_vec());
    }
    Some(bodies)
}

/// Each with the earlier one's tools, and then those that only the later has.
fn with_all_tools(requests: [&Request; 2]) -> Option<[Json; 2]> {
    let (mut names, mut all) = (Vec::new(), Vec::new());
    for request in requests {
        let (read, written) = (
            request.chat()?.tools.as_deref().unwrap_or_default(),
            request.body().items_of("tools"),
        );
        (read.len() == written.len()).then_some(())?;
        for (tool, written) in read.iter().zip(written) {
            if !names.contains(&tool_name(tool)) {
                names.push(tool_name(tool));
                all.push(written.clone());
            }
        }
    }
    Some(requests.map(|it| {
        let mut body = it.body().clone();
        body.put("tools", Json::List(all.clone()));
        body
    }))
}

/// The request's view, with the sentence that holds `range` at the very end. Only prose can move.
fn moved(request: &Request, path: &[Step], range: &Range<usize>) -> Option<Json> {
    let is_prose = match path {
        [_, _, key, _] if key.is("content") => true,
        [.., key] => key.is("prompt") || key.is("description"),
        [] => false,
    };
    let mut view = view::of(request);
    let Json::Text(text) = view::at_mut(&mut view, path).filter(|_| is_prose)? else {
        return None;
    };
    let sentence: String = text
        .drain(with_its_spaces(text, sentence_around(text, range)?))
        .collect();
    append(&mut view, &sentence)?;
    Some(view)
}

fn append(view: &mut Json, sentence: &str) -> Option<()> {
    let end = match view.items_of("messages").len().checked_sub(1) {
        Some(last) => view::at_mut(view, &probe::content(last))?,
        None => view.get_mut("prompt")?,
    };
    let end = match end {
        Json::List(parts) => parts.last_mut()?,
        prompt => prompt,
    };
    let Json::Text(text) = end else {
        return None;
    };
    text.extend([if text.is_empty() { "" } else { "\n\n" }, sentence.trim()]);
    Some(())
}

/// With the white space that sets it off, so that what stays is spaced as it was.
fn with_its_spaces(text: &str, Range { start, end }: Range<usize>) -> Range<usize> {
    let (before, rest) = (&text[..start], text[end..].trim_start());
    if rest.is_empty() {
        before.trim_end().len()..text.len()
    } else if start == 0 || before.ends_with("\n\n") {
        start..text.len() - rest.len()
    } else if before.ends_with(' ') && text[..end].ends_with('\n') {
        start - 1..end - 1
    } else {
        start..end
    }
}
