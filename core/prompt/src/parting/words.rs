//! A parting's cause, in a sentence.

use cpol_syntax::words::{capitalised, quoted};

use super::diagnosis::Evidence;
use super::{Diagnosis, Pair, view};
use crate::Json;
use crate::differences::{Comparison, words};
use crate::report::PartingCause as Cause;

/// Of a difference that is known by its shape.
pub(super) fn of_shape(found: &Comparison, at: usize) -> String {
    let difference = &found.all[at];
    let place = difference.path.as_deref().unwrap_or_default();
    let [old, new] = found.texts(&difference.place).map(|it| quoted(it.trim()));
    match difference.cause {
        Cause::Value if old.len().min(new.len()) > 2 => {
            format!("A value in `{place}` changes from {old} to {new}.")
        }
        Cause::Value => format!("One of them has a line in `{place}` that the other lacks."),
        Cause::GrowingSystem => format!("The system message in `{place}` has grown by {new}."),
        Cause::LineOrder => format!("The same lines come in another order in `{place}`."),
        Cause::MovingText => format!("Text has left an earlier message for the newest: {old}."),
        Cause::EditedMessage => "An earlier message is no longer as it was sent.".to_owned(),
        Cause::DroppedHistory => {
            "Old turns have been dropped from the front of the conversation.".to_owned()
        }
        Cause::MergedSystem => {
            "vLLM merges later `developer` and `system` turns into the first message.".to_owned()
        }
        cause => format!("The cause: {}.", words::label(cause)),
    }
}

impl Pair<'_> {
    /// The date or the id as each request has it.
    fn values(&self, diagnosis: &Diagnosis) -> Option<[String; 2]> {
        let Evidence::Stretch(path, stretch) = &diagnosis.evidence else {
            return None;
        };
        let value = |request, range: &std::ops::Range<usize>| {
            let view = view::of(request);
            let text = view::at(&view, path).and_then(Json::as_str)?;
            text.get(range.clone()).map(str::to_owned)
        };
        Some([
            value(self.earlier.request, &stretch.earlier)?,
            value(self.later.request, &stretch.later)?,
        ])
    }

    pub(super) fn noun(&self, diagnosis: &Diagnosis) -> &'static str {
        let is_time =
            |value: &str| value.contains(':') || value.len() > 8 && value.parse::<f64>().is_ok();
        match self.values(diagnosis) {
            _ if diagnosis.cause == Cause::Id => "id",
            Some([_, value]) if !is_time(&value) => "date",
            _ => "time",
        }
    }

    pub(super) fn summary(&self, diagnosis: &Diagnosis) -> String {
        let place = (diagnosis.path.as_ref()).map_or(String::new(), |path| format!(" in `{path}`"));
        let (earlier, later) = (self.earlier.ids.len(), self.later.ids.len());
        let clause = match (diagnosis.cause, &diagnosis.evidence) {
            (Cause::None, _) if self.earlier.ids == self.later.ids => {
                "the prompts are the same".into()
            }
            (Cause::None, _) if later < earlier => {
                "the earlier prompt continues the later one".into()
            }
            (Cause::None, _) => "the later prompt continues the earlier one".into(),
            (Cause::Date | Cause::Id, _) => {
                let change = self.values(diagnosis).map(|[earlier, later]| {
                    format!(" from {} to {}", quoted(&earlier), quoted(&later))
                });
                format!(
                    "the {}{place} changes{}",
                    self.noun(diagnosis),
                    change.unwrap_or_default()
                )
            }
            (Cause::ToolOrder, _) => {
                format!(
                    "the tools come in another order, starting{}",
                    place.replace(" in ", " at ")
                )
            }
            (Cause::KeyOrder, _) => format!("the same keys come in another order{place}"),
            (Cause::Whitespace, _) => format!("the white space differs{place}"),
            (_, Evidence::Clock) => "the chat template inserts the date, which has changed".into(),
            (_, Evidence::Kwargs) => {
                "the template gets another reasoning effort or other `chat_template_kwargs`".into()
            }
            (Cause::Template, _) => {
                let does = if self.drops_reasoning() {
                    "drops the reasoning of an earlier turn"
                } else {
                    "writes the same turn in another way"
                };
                format!("the messages agree, but the chat template {does}")
            }
            (_, Evidence::Apart) if self.apart == Some("model") => {
                let [earlier, later] = [self.earlier, self.later]
                    .map(|side| side.request.model().map_or("none".to_owned(), quoted));
                format!(
                    "the `model` changes from {earlier} to {later}, and models or adapters share \
                     no blocks"
                )
            }
            (_, Evidence::Apart) => "the `cache_salt` differs, and salts share no blocks".into(),
            (_, Evidence::Truncation) => {
                "`truncate_prompt_tokens` cuts a prompt, so the two start in other places".into()
            }
            _ => format!("the content differs{place}"),
        };
        capitalised(&clause) + "."
    }

    fn drops_reasoning(&self) -> bool {
        const TAG: &str = "<think>";
        // The texts may part inside the tag, where the other has a tag too.
        let from = self
            .earlier
            .text
            .floor_char_boundary(self.offset.saturating_sub(TAG.len() + 1));
        let rest = &self.earlier.text[from..];
        let opens_here = rest
            .find(TAG)
            .is_some_and(|at| from + at <= self.offset + 1);
        opens_here && !self.later.text[self.offset..].trim_start().starts_with(TAG)
    }
}
