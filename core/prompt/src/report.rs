//! Where two prompts part, as plain data.

use cpol_base::{named_enum, results};

named_enum! {
    /// Why two prompts part. With `none`, one continues the other. With `template`, their messages
    /// agree up to there, and what the chat template makes of them does not. A prompt's `closest`
    /// has none of those after `content`.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    PartingCause {
        None = "none",
        Date = "date",
        Id = "id",
        ToolOrder = "toolOrder",
        KeyOrder = "keyOrder",
        Whitespace = "whitespace",
        Template = "template",
        Content = "content",
        /// Something short changes within a sentence or a line, such as a counter or a name.
        Value = "value",
        GrowingSystem = "growingSystem",
        LineOrder = "lineOrder",
        /// Text leaves an earlier message for the newest.
        MovingText = "movingText",
        EditedMessage = "editedMessage",
        DroppedHistory = "droppedHistory",
        /// A tool is added or removed.
        ToolSet = "toolSet",
        /// vLLM merges later `developer` and `system` turns into the first.
        MergedSystem = "mergedSystem",
    }
}

named_enum! {
    /// How a piece of one prompt stands to the other prompt. One that is `equalAgain` is in both,
    /// but comes after a difference, so no cache can reuse it.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    PieceKind {
        Shared = "shared",
        Differing = "differing",
        EqualAgain = "equalAgain",
    }
}

results! {
    /// Where a later prompt leaves an earlier one, why, and what to do about it.
    pub struct Parting {
        /// The leading tokens that both have.
        pub shared_tokens: u64,
        /// The full blocks among them.
        pub shared_blocks: u64,
        /// Where in the later request they part, such as `messages[0].content` or `tools[1]`.
        /// Absent inside the template's own text, and if they do not part.
        pub path: Option<String>,
        /// What kind of difference it is.
        pub cause: PartingCause,
        /// How many more tokens would be shared if this one difference were gone.
        pub recoverable_tokens: u64,
        /// The later prompt's tokens from there on. 0 if they do not part.
        pub lost_tokens: u64,
        /// Whether the tokens may differ from vLLM's.
        pub estimated: bool,
        /// The cause, in a sentence.
        pub summary: String,
        /// Absent if there is nothing to mend, or if the content just differs.
        pub fix: Option<PartingFix>,
        /// The earlier prompt around that point.
        pub earlier: Excerpt,
        /// The later prompt around it.
        pub later: Excerpt,
    }

    /// A change that makes two prompts share more.
    pub struct PartingFix {
        /// What to do and what it gains, in a sentence.
        pub summary: String,
        /// The gain, measured by making the change and tokenizing again.
        pub gained_tokens: u64,
        /// The earlier request's body after the change, as JSON. Absent if the change is not one
        /// to the requests.
        pub earlier: Option<String>,
        /// The same for the later request.
        pub later: Option<String>,
    }

    /// A stretch of a prompt's text. A prompt that is given as token ids shows those.
    pub struct Excerpt {
        /// The tokens in the whole prompt.
        pub tokens: u64,
        /// Those before the first piece.
        pub tokens_before: u64,
        /// Those after the last.
        pub tokens_after: u64,
        /// In order.
        pub pieces: Vec<ExcerptPiece>,
    }

    /// Tokens of one kind, within one block.
    pub struct ExcerptPiece {
        /// As the model is given it, line breaks and control characters included.
        pub text: String,
        /// How it stands to the other prompt.
        pub kind: PieceKind,
        /// The number, from 0, of the block that starts with it, if one does.
        pub starts_block: Option<u64>,
    }
}

results! {
    /// A request as the model is given it.
    pub struct TokenizedPrompt {
        /// What the chat template makes of it. Empty for token ids under the estimate, and if texts
        /// are left out.
        pub text: String,
        /// The estimate's ids are its own, and mean nothing to a model. Empty without texts.
        pub token_ids: Vec<u32>,
        /// How many tokens it has.
        #[serde(default)]
        pub tokens: u64,
        /// Where it was read.
        #[serde(default)]
        pub row: LogRow,
        /// Whether the tokens may differ from vLLM's.
        pub estimated: bool,
        /// Absent for the first prompt.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub closest: Option<Closest>,
        /// The position of the earlier prompt that has the most in common with it, anywhere.
        #[serde(default)]
        pub predecessor: Option<usize>,
        /// Those of its tokens that that one sent, and that come behind a difference.
        #[serde(default)]
        pub lost_tokens: u64,
    }

    /// The place of a request.
    #[derive(Default)]
    pub struct LogRow {
        /// The file's name.
        pub file: String,
        /// From 1.
        pub line: u32,
    }

    /// The earlier prompt that shares the most leading tokens; of equals, the latest.
    pub struct Closest {
        /// Its position, from 0.
        pub prompt: usize,
        /// The leading tokens that both have.
        pub shared_tokens: u64,
        /// The full blocks among them.
        pub shared_blocks: u64,
        /// Where in this request they part, such as `messages[0].content` or `tools[1]`. Absent
        /// inside the template's own text, and if they do not part.
        pub path: Option<String>,
        /// What kind of difference it is.
        pub cause: PartingCause,
        /// How many more tokens would be shared if this one difference were gone.
        pub recoverable_tokens: u64,
    }

    /// One thing to mend: the requests that lose tokens to one cause, in one place.
    pub struct Breaker {
        /// Never `none`. With `content`, it has no other name.
        pub cause: PartingCause,
        /// Absent inside the template's own text.
        pub path: Option<String>,
        /// How many they are.
        pub requests: u64,
        /// Its share of the lost tokens. Those behind several differences are shared evenly.
        pub recoverable_tokens: u64,
        /// The cause in a few words.
        pub label: String,
        /// What to change, in a sentence that quotes no prompt.
        #[serde(default)]
        pub fix: String,
        /// The names of up to five groups that have it, the costliest first.
        #[serde(default)]
        pub groups: Vec<String>,
        /// The one that loses the most, with its predecessor.
        pub example: RequestPair,
    }

    /// What becomes of prompts' tokens in an unlimited cache. Reused, new and lost add up.
    #[derive(Copy, Default, Eq)]
    pub struct TokenAccount {
        /// How many prompts.
        pub requests: u64,
        /// All of their tokens.
        pub tokens: u64,
        /// In whole blocks that an earlier prompt started with.
        pub reused_tokens: u64,
        /// Not sent before, or too few to fill a block.
        pub new_tokens: u64,
        /// Sent before, but behind a difference.
        pub lost_tokens: u64,
        /// Those of the new ones that an earlier prompt started with, and that fill no block.
        pub unfilled_tokens: u64,
    }

    /// The requests of one owner, or else of one model and one kind of system prompt.
    pub struct PromptGroup {
        /// The value of the owner's field; or else the model, and where it is first seen.
        pub name: String,
        /// Its tokens.
        pub account: TokenAccount,
        /// The costliest first.
        pub breakers: Vec<Breaker>,
    }

    /// Two requests of a log.
    pub struct RequestPair {
        /// The earlier one's own keys, as JSON. A replay gives it only with excerpts.
        pub earlier: String,
        /// The later one's.
        pub later: String,
        /// Where the earlier one was read.
        #[serde(default)]
        pub earlier_row: LogRow,
        /// Where the later one was.
        #[serde(default)]
        pub later_row: LogRow,
        /// The earlier one's position among the requests as they were read, from 0.
        pub earlier_prompt: usize,
        /// The later one's.
        pub later_prompt: usize,
        /// When the earlier one was sent, in RFC 3339, if the log has dates.
        pub earlier_time: Option<String>,
        /// The same for the later one.
        pub later_time: Option<String>,
    }
}
