//! The cause of a parting.

use std::mem::discriminant;

use super::suspects::{self, Kind, Suspect};
use super::text::{self, Stretch};
use super::view::{self, Step};
use super::{Pair, body, common_prefix};
use crate::report::PartingCause as Cause;
use crate::{Json, media};

/// Differences in one text that the template hides, such as white space that it trims.
const MOST_HIDDEN: usize = 4;
/// Fewer equal bytes than this between two differences are chance.
const LEAST_BETWEEN: usize = 6;

pub(crate) struct Diagnosis {
    pub cause: Cause,
    pub path: Option<String>,
    /// The later prompt's text without this difference. `None` if only tokens can be compared.
    pub(super) healed: Option<String>,
    pub(super) evidence: Evidence,
}

pub(super) enum Evidence {
    None,
    /// A date or an id, in the value at this path of the views.
    Stretch(Vec<Step>, Stretch),
    /// The later view without the difference.
    Edit(Json),
    /// The template tells the time.
    Clock,
    /// `chat_template_kwargs` differ.
    Kwargs,
    /// They are for other models, or have other salts.
    Apart,
    /// One has lost its first tokens.
    Truncation,
}

impl Pair<'_> {
    pub(crate) fn diagnose(&self) -> Diagnosis {
        let (earlier, later) = (self.earlier, self.later);
        let bare = |cause, path: Option<&str>| Diagnosis {
            cause,
            path: path.map(str::to_owned),
            healed: None,
            evidence: Evidence::None,
        };
        let by_key = |key, evidence| Diagnosis {
            evidence,
            ..bare(Cause::Content, Some(key))
        };
        if let Some(key) = self.apart {
            return by_key(key, Evidence::Apart);
        }
        if self.shared == earlier.ids.len().min(later.ids.len()) {
            return bare(Cause::None, None);
        }
        if earlier.is_truncated() || later.is_truncated() {
            return by_key("truncate_prompt_tokens", Evidence::Truncation);
        }
        if earlier.request.has_special_tokens != later.request.has_special_tokens
            && earlier.text == later.text
        {
            return bare(Cause::Content, Some("add_special_tokens"));
        }
        let is_alike =
            discriminant(earlier.request.prompt()) == discriminant(later.request.prompt());
        if !is_alike || !later.has_text() {
            return bare(
                Cause::Content,
                later.request.chat().is_none().then_some("prompt"),
            );
        }
        // The last token of the shorter one may have grown.
        if self.offset == earlier.text.len().min(later.text.len()) {
            return bare(Cause::None, None);
        }
        let views = [view::of(earlier.request), view::of(later.request)];
        let mut suspects = suspects::between(&views[0], &views[1]).into_iter();
        (suspects.find_map(|suspect| self.try_suspect(&suspect, &views)))
            .or_else(|| self.try_settings(&views))
            .unwrap_or_else(|| self.by_position(&views))
    }

    fn agrees_for_longer(&self, text: &str) -> bool {
        let shared = text::shared_bytes(self.earlier.text, text);
        shared > self.offset || shared == text.len()
    }

    fn healed_by(&self, view: &Json) -> Option<String> {
        self.render(view)
            .filter(|text| self.agrees_for_longer(text))
    }

    fn try_suspect(&self, suspect: &Suspect, views: &[Json; 2]) -> Option<Diagnosis> {
        let undone = suspect.undone(&views[0], &views[1])?;
        let healed = self.healed_by(&undone)?;
        let [ours, theirs] = views.each_ref().map(|view| {
            let value = view::at(view, &suspect.path);
            value.and_then(Json::as_str).unwrap_or_default()
        });
        let offset = text::shared_bytes(ours, theirs);
        let path = Some(body::shown(self.later.request, &suspect.path, offset));
        let found = match suspect.kind {
            Kind::KeyOrder => Some((Cause::KeyOrder, healed, Evidence::Edit(undone))),
            Kind::ToolOrder => Some((Cause::ToolOrder, healed, Evidence::Edit(undone))),
            // Its marker looks like an id.
            Kind::Value if media::markers(theirs).next().is_some() => None,
            Kind::Value => self.narrow(&suspect.path, views, healed),
            Kind::ToolSet => None,
        };
        Some(match found {
            Some((cause, healed, evidence)) => Diagnosis {
                cause,
                path,
                healed: Some(healed),
                evidence,
            },
            None => self.rejoined(Cause::Content, path),
        })
    }

    /// The one difference to blame within a value, unless it is plain content.
    fn narrow(
        &self,
        path: &[Step],
        [earlier, later]: &[Json; 2],
        wholly_healed: String,
    ) -> Option<(Cause, String, Evidence)> {
        let (ours, theirs) = (view::at(earlier, path)?, view::at(later, path)?);
        let key = match path.last() {
            Some(Step::Key(key)) => key.as_str(),
            _ => "",
        };
        let (Json::Text(model), Json::Text(written)) = (ours, theirs) else {
            let is_number = |value: &Json| matches!(value, Json::Int(_) | Json::Float(_));
            let stretch = (is_number(ours) && is_number(theirs))
                .then(|| text::first_difference(&ours.compact(), &theirs.compact(), key))
                .filter(|stretch| stretch.cause != Cause::Content)?;
            return Some((stretch.cause, wholly_healed, Evidence::None));
        };
        let mut current = written.clone();
        for _ in 0..MOST_HIDDEN {
            let mut stretch = text::first_difference(model, &current, key);
            let edited = [&model[..stretch.earlier.end], &current[stretch.later.end..]].concat();
            let view = view::with(later, path, edited.as_str().into());
            let healed = if edited == *model {
                wholly_healed
            } else if let Some(healed) = self.healed_by(&view) {
                healed
            } else {
                current = edited;
                continue;
            };
            // Only what comes before the stretch has been edited.
            let as_written = |at: usize| {
                written.floor_char_boundary((at + written.len()).saturating_sub(current.len()))
            };
            stretch.later = as_written(stretch.later.start)..as_written(stretch.later.end);
            let (cause, evidence) = match stretch.cause {
                Cause::Content => return None,
                // As in two questions that each name a date.
                Cause::Date | Cause::Id
                    if is_in_last_message(later, path)
                        && goes_on_as_content(model, &edited, stretch.earlier.end) =>
                {
                    return None;
                }
                Cause::Date | Cause::Id => (stretch.cause, Evidence::Stretch(path.into(), stretch)),
                cause => (cause, Evidence::Edit(view)),
            };
            return Some((cause, healed, evidence));
        }
        None
    }

    /// Blames what a template is told besides the messages.
    fn try_settings(&self, [earlier, later]: &[Json; 2]) -> Option<Diagnosis> {
        let by_clock = || {
            let text = self
                .tokenizer
                .text(self.later.request, self.earlier.now)
                .ok()?;
            self.agrees_for_longer(&text)
                .then_some((text, Evidence::Clock))
        };
        let by_kwargs = || {
            let path = [Step::key("chat_template_kwargs")];
            let kwargs =
                view::at(earlier, &path).filter(|it| view::at(later, &path) != Some(it))?;
            let text = self.healed_by(&view::with(later, &path, kwargs.clone()))?;
            Some((text, Evidence::Kwargs))
        };
        let is_later = self.earlier.now != self.later.now;
        let (healed, evidence) = is_later.then(by_clock).flatten().or_else(by_kwargs)?;
        Some(Diagnosis {
            cause: Cause::Template,
            path: None,
            healed: Some(healed),
            evidence,
        })
    }

    /// No one value is to blame. It is the template, if the texts part before the messages do.
    fn by_position(&self, [earlier, later]: &[Json; 2]) -> Diagnosis {
        let (ours, theirs) = (earlier.items_of("messages"), later.items_of("messages"));
        let agreed = common_prefix(ours, theirs);
        // Where a chat ends, the generation prompt opens an assistant's turn.
        let role = |view: &Json| match view.items_of("messages").get(agreed) {
            Some(message) => message.get("role").cloned(),
            None => (view.get("add_generation_prompt") == Some(&Json::Bool(true)))
                .then(|| "assistant".into()),
        };
        let roles = role(earlier).zip(role(later));
        let other_role = roles.filter(|(ours, theirs)| ours != theirs).map(|it| it.1);
        let has_ended = agreed == ours.len().min(theirs.len());
        let is_template = if other_role.is_some() {
            let last = agreed
                .checked_sub(1)
                .and_then(|at| self.message_span(later, at));
            last.is_some_and(|span| self.offset < span.end)
        } else {
            has_ended || (self.message_span(later, agreed)).is_some_and(|it| self.offset < it.start)
        };
        let path = self.path_at_offset(later);
        if !is_template {
            let is_in_role = other_role
                .as_ref()
                .and_then(Json::as_str)
                .is_some_and(|role| {
                    agreed < theirs.len() && self.later.text[self.offset..].starts_with(role)
                });
            let role = [Step::key("messages"), Step::At(agreed), Step::key("role")];
            let path =
                path.or_else(|| is_in_role.then(|| body::shown(self.later.request, &role, 0)));
            return self.rejoined(Cause::Content, path);
        }
        let mut diagnosis = self.rejoined(Cause::Template, path);
        // A template that left its turns alone would have made the one continue the other.
        let has_same = |key| earlier.get(key) == later.get(key);
        let is_continued = agreed == ours.len() && other_role.is_none();
        if is_continued && has_same("tools") && has_same("documents") {
            let whole = self.earlier.text;
            let rejoined = diagnosis.healed.filter(|healed| healed.starts_with(whole));
            diagnosis.healed = rejoined.or_else(|| Some(whole.to_owned()));
        }
        diagnosis
    }

    /// The difference lasts until the texts run together again.
    fn rejoined(&self, cause: Cause, path: Option<String>) -> Diagnosis {
        let (earlier, later) = (self.earlier.text, self.later.text);
        let (ours, theirs) = text::ends_of_difference(earlier, later, self.offset);
        Diagnosis {
            cause,
            path,
            healed: Some([&earlier[..ours], &later[theirs..]].concat()),
            evidence: Evidence::None,
        }
    }
}

fn is_in_last_message(view: &Json, path: &[Step]) -> bool {
    let count = view.items_of("messages").len();
    matches!(path, [list, Step::At(at), ..] if list.is("messages") && at + 1 == count)
}

/// Whether two texts that agree up to `end` part again at once, and in plain content.
fn goes_on_as_content(earlier: &str, later: &str, end: usize) -> bool {
    earlier != later
        && text::shared_bytes(earlier, later) < end + LEAST_BETWEEN
        && text::first_difference(earlier, later, "").cause == Cause::Content
}
