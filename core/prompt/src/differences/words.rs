//! What each cause is called, and what mends it. None of these words quotes a prompt.

use crate::report::PartingCause as Cause;

/// In a few words.
pub(crate) fn label(cause: Cause) -> &'static str {
    match cause {
        Cause::None => "nothing: one continues the other",
        Cause::Date => "a date or time",
        Cause::Id => "an id",
        Cause::ToolOrder => "the order of tools",
        Cause::KeyOrder => "the order of keys",
        Cause::Whitespace => "white space",
        Cause::Template => "the chat template",
        Cause::Content => "other content",
        Cause::Value => "a value that changes",
        Cause::GrowingSystem => "a system message that grows",
        Cause::LineOrder => "the same lines in another order",
        Cause::MovingText => "text that moves with the newest message",
        Cause::EditedMessage => "an earlier message that is edited",
        Cause::DroppedHistory => "history dropped from the front",
        Cause::ToolSet => "a tool added or removed",
        Cause::MergedSystem => "system turns that vLLM merges into the first",
    }
}

/// A sentence, without its full stop.
pub(crate) fn fix(cause: Cause) -> &'static str {
    match cause {
        Cause::None => "",
        Cause::Date | Cause::Id | Cause::Value => {
            "Move its whole line or sentence to the end of the newest message"
        }
        Cause::ToolOrder => "Send the tools in the same order every time",
        Cause::KeyOrder => "Write the keys in the same order every time",
        Cause::Whitespace => "Send the same white space every time",
        Cause::Template => {
            "Use a template that writes no date and leaves earlier turns as they were, with the \
             same `chat_template_kwargs` every time"
        }
        Cause::Content => "Put what is the same in every request before what differs",
        Cause::GrowingSystem => {
            "Leave the system message as it was, and add each new note to the newest message"
        }
        Cause::LineOrder => "Send the lines in the same order every time",
        Cause::MovingText => "Leave that text where it was first sent",
        Cause::EditedMessage => {
            "Leave earlier messages as they were sent, or edit many at once and seldom"
        }
        Cause::DroppedHistory => "Drop old turns four or more at a time, and keep them until then",
        Cause::ToolSet => {
            "Send all the tools from the first turn on, and narrow them with `tool_choice`"
        }
        Cause::MergedSystem => "Send such notes with the role `user`",
    }
}
