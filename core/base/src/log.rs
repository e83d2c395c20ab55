//! What a user can say of a request log.

crate::named_enum! {
    /// What a log's row may hold.
    #[non_exhaustive]
    LogField {
        /// The body, or its list of messages.
        Request = "request",
        /// The tools, where they are logged apart from the messages.
        Tools = "tools",
        /// When it arrived.
        Time = "time",
        /// The server's count of the prompt's tokens.
        PromptTokens = "promptTokens",
        /// Its count of the answer's.
        OutputTokens = "outputTokens",
        /// Its count of the prompt's that an engine had cached.
        CachedTokens = "cachedTokens",
        /// When the first token came, or how long that took.
        FirstToken = "firstToken",
        /// An HTTP status, or a word such as `failure`.
        Status = "status",
        /// The name of the model or the adapter.
        Model = "model",
        /// The conversation that it belongs to.
        Session = "session",
        /// Its tenant.
        Tenant = "tenant",
        /// Whom to write to about its prompt, such as a team.
        Owner = "owner",
    }
}

/// The names in a log's `model` that one fleet serves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Served {
    /// All are names of one model.
    pub models: Vec<String>,
    pub adapters: Vec<String>,
}

impl Served {
    pub fn is_empty(&self) -> bool {
        self.models.is_empty() && self.adapters.is_empty()
    }
}
