//! What to change, tried out before it is offered.

use std::ops::Range;

use cpol_syntax::words::grouped;

use super::diagnosis::Evidence;
use super::view::{self, Step};
use super::{Diagnosis, Pair, Side, body, common_prefix, probe};
use crate::report::{PartingCause as Cause, PartingFix};
use crate::{Json, Request};

impl Pair<'_> {
    pub(super) fn fix(&self, diagnosis: &Diagnosis, recoverable: usize) -> Option<PartingFix> {
        let noun = self.noun(diagnosis);
        let action = match (diagnosis.cause, &diagnosis.evidence) {
            (Cause::None | Cause::Content, _) => return None,
            (Cause::Date | Cause::Id, _) => format!("Keep the {noun} the same"),
            (Cause::ToolOrder, _) => "Send the tools in the same order every time".into(),
            (Cause::KeyOrder, _) => "Write the keys in the same order every time".into(),
            (Cause::Whitespace, _) => "Send the same white space every time".into(),
            (_, Evidence::Clock) => "Have the template give a fixed date, or none".into(),
            (_, Evidence::Kwargs) => {
                "Send the same reasoning effort and `chat_template_kwargs` every time".into()
            }
            _ => "Use a template that leaves earlier turns as they were".into(),
        };
        let applied = match &diagnosis.evidence {
            Evidence::Edit(later) => self.applied(&action, &view::of(self.earlier.request), later),
            Evidence::Stretch(path, stretch) => {
                let place = match self.later.request.chat() {
                    Some(_) => "last message",
                    None => "prompt",
                };
                let action = format!("Move the {noun} to the end of the {place}");
                let earlier = moved(self.earlier.request, path, &stretch.earlier);
                let later = moved(self.later.request, path, &stretch.later);
                (earlier.zip(later))
                    .and_then(|(ours, theirs)| self.applied(&action, &ours, &theirs))
            }
            _ => None,
        };
        applied.or_else(|| (recoverable > 0).then(|| advice(&action, recoverable)))
    }

    fn applied(&self, action: &str, earlier: &Json, later: &Json) -> Option<PartingFix> {
        let sent = |side: Side, edited| {
            let request = Request::new(body::written_back(side.request, edited)?).ok()?;
            let ids = self.tokenizer.tokenize(&request, side.now).ok()?.ids;
            Some((request.body().pretty(), ids))
        };
        let (earlier, later) = (sent(self.earlier, earlier)?, sent(self.later, later)?);
        let gain = common_prefix(&earlier.1, &later.1).saturating_sub(self.shared);
        (gain > 0).then(|| PartingFix {
            earlier: Some(earlier.0),
            later: Some(later.0),
            ..advice(action, gain)
        })
    }
}

fn advice(action: &str, gain: usize) -> PartingFix {
    let tokens = if gain == 1 { "token is" } else { "tokens are" };
    PartingFix {
        summary: format!("{action}: {} more {tokens} shared.", grouped(gain)),
        gained_tokens: gain as u64,
        earlier: None,
        later: None,
    }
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
    let sentence: String = text.drain(sentence_around(text, range)).collect();
    let end = match view.items_of("messages").len().checked_sub(1) {
        Some(last) => view::at_mut(&mut view, &probe::content(last))?,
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
    Some(view)
}

/// With the white space that sets it off. Of a long sentence, only `range` itself.
fn sentence_around(text: &str, range: &Range<usize>) -> Range<usize> {
    const MOST_BESIDE: usize = 100;
    const ENDS: [&str; 5] = ["\n", ". ", "! ", "? ", "。"];
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let starts = ENDS
        .iter()
        .filter_map(|end| Some(before.rfind(end)? + end.len()));
    let ends = ENDS
        .iter()
        .filter_map(|end| Some(after.find(end)? + end.len()));
    let (start, length) = (starts.max().unwrap_or(0), ends.min().unwrap_or(after.len()));
    if range.start - start > MOST_BESIDE || length > MOST_BESIDE {
        return range.clone();
    }
    let rest = after[length..].trim_start();
    if rest.is_empty() {
        text[..start].trim_end().len()..text.len()
    } else if start == 0 || text[..start].ends_with("\n\n") {
        start..text.len() - rest.len()
    } else if text[..start].ends_with(' ') && after[..length].ends_with('\n') {
        start - 1..range.end + length - 1
    } else {
        start..range.end + length
    }
}
