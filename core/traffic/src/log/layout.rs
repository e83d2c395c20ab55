//! Where each gateway's rows keep what cpol reads. A path has dots between keys, a key may hold
//! dots itself, and a string on the way may hold JSON.

use cpol_prompt::Json;

pub(crate) type Paths = &'static [&'static str];

/// Where a row has none of a column's paths, [`PLAIN`]'s are tried.
#[derive(Debug)]
pub(crate) struct Layout {
    pub name: &'static str,
    /// A row that has any of these is of this layout.
    pub marks: Paths,
    /// A body, or a list of messages. The empty path is the row itself.
    pub request: Paths,
    /// Objects whose keys complete a list of messages.
    pub parameters: Paths,
    pub time: Paths,
    /// What comes before each of [`PROMPT_COUNTS`], [`OUTPUT_COUNTS`] and [`CACHED_COUNTS`].
    pub counts: Paths,
    /// A date, or a duration.
    pub first_token: Paths,
    pub status: Paths,
    /// For a body that names none.
    pub model: Paths,
    /// Whether the gateway answered from a cache of its own.
    pub cache_hit: Paths,
    /// How to make the gateway log whole requests.
    pub setting: &'static str,
}

pub(crate) const PLAIN: Layout = Layout {
    name: "plain",
    marks: &[],
    request: &[
        "body",
        "request",
        "request_body",
        "request.body",
        "request.request_body",
        "body.request",
        "body.body",
        "",
    ],
    parameters: &[],
    // The first four are surely the arrival, and `time` may be a duration.
    time: &[
        "startTime",
        "start_time",
        "started_at",
        "request_created_at",
        "timestamp",
        "@timestamp",
        "time",
        "ts",
        "created",
        "created_at",
        "response.created",
        "response.created_at",
    ],
    counts: &[
        "usage.",
        "response.usage.",
        "response_body.usage.",
        "response.body.usage.",
        "gen_ai.usage.",
        "",
    ],
    first_token: &[
        "completionStartTime",
        "completion_start_time",
        "ttft_us",
        "ttft_ms",
        "ttft_s",
        "ttft",
        "time_to_first_token_ms",
        "time_to_first_token",
        "timeToFirstToken",
        "gen_ai.latency.time_to_first_token",
    ],
    status: &[
        "status",
        "status_code",
        "statusCode",
        "response_code",
        "response_status",
        "response.status",
        "response.status_code",
        "error",
        "response.error",
    ],
    model: &["model", "gen_ai.request.model", "request_model"],
    cache_hit: &[],
    setting: "Have the gateway log each request's whole body.",
};

const LITELLM: Layout = Layout {
    time: &["startTime"],
    counts: &["", "response.usage.", "metadata.usage_object."],
    cache_hit: &["cache_hit"],
    ..PLAIN
};

/// The first that marks a row is its layout.
const VENDORS: [Layout; 4] = [
    Layout {
        name: "LiteLLM spend log",
        marks: &["proxy_server_request"],
        request: &["proxy_server_request"],
        setting: "LiteLLM keeps bodies there with `store_prompts_in_spend_logs: true`.",
        ..LITELLM
    },
    Layout {
        name: "Kong",
        marks: &["ai.proxy", "ai.payload"],
        request: &["ai.proxy.payload.request", "ai.payload.request"],
        time: &["started_at"],
        counts: &["ai.proxy.usage."],
        first_token: &["ai.proxy.usage.time_to_first_token"],
        model: &["ai.proxy.meta.request_model"],
        cache_hit: &["ai.proxy.cache.cache_status"],
        setting: "Kong logs bodies with `config.logging.log_payloads: true` on its AI plugin.",
        ..PLAIN
    },
    Layout {
        name: "Langfuse",
        marks: &[
            "usageDetails",
            "usage_details",
            "modelParameters",
            "input.messages",
        ],
        request: &["input"],
        parameters: &["modelParameters", "model_parameters"],
        time: &["startTime", "start_time"],
        counts: &["usageDetails.", "usage_details.", "usage."],
        status: &["level"],
        setting: "Export Langfuse's observations with their `input`, and with no `mask`.",
        ..PLAIN
    },
    Layout {
        name: "LiteLLM payload",
        marks: &["model_parameters", "call_type"],
        request: &["messages"],
        parameters: &["model_parameters", "model_parameters.extra_body"],
        setting: "LiteLLM logs messages unless `turn_off_message_logging` is set, and in its spend \
                  log with `store_prompts_in_spend_logs: true`.",
        ..LITELLM
    },
];

/// A count's name, with those of the counts that it leaves out.
pub(crate) type Count = (&'static str, Paths);
const ANTHROPIC_CACHED: Paths = &["cache_read_input_tokens", "cache_creation_input_tokens"];
pub(crate) const PROMPT_COUNTS: &[Count] = &[
    ("prompt_tokens", &[]),
    ("input_tokens", ANTHROPIC_CACHED),
    (
        "input",
        &[
            "input_cached_tokens",
            "input_cache_read",
            "input_cache_creation",
            ANTHROPIC_CACHED[0],
            ANTHROPIC_CACHED[1],
        ],
    ),
];
pub(crate) const OUTPUT_COUNTS: &[Count] = &[
    ("completion_tokens", &[]),
    ("output_tokens", &[]),
    ("output", &["output_reasoning_tokens", "output_reasoning"]),
];

pub(crate) const CACHED_COUNTS: &[Count] = &[
    ("prompt_tokens_details.cached_tokens", &[]),
    ("input_tokens_details.cached_tokens", &[]),
    (ANTHROPIC_CACHED[0], &[]),
    ("cached_tokens", &[]),
    ("input_cached_tokens", &[]),
    ("input_cache_read", &[]),
    ("prompt_cache_read_tokens", &[]),
];
/// An answer that was not streamed has its first token logged at one of these.
pub(crate) const END: Paths = &["endTime", "end_time"];

/// In the row, and else in the body.
pub(crate) const SESSION: Paths = &["session_id", "sessionId"];
pub(crate) const SESSION_IN_BODY: Paths = &["session_id", "prompt_cache_key", "user"];
pub(crate) const TENANT: Paths = &["tenant_id"];

/// Where a row says what was called.
pub(crate) const ROUTE: Paths = &[
    "call_type",
    "type",
    "path",
    "url",
    "request_path",
    "request.uri",
    "request.path",
];

/// Such a call may have `input` or `messages` too, but no engine generates for it.
pub(crate) fn is_another_route(route: &str) -> bool {
    const ENDINGS: Paths = &[
        "embedding",
        "embeddings",
        "rerank",
        "moderation",
        "moderations",
        "count_tokens",
        "/tokenize",
    ];
    const LANGFUSE_TYPES: Paths = &[
        "SPAN",
        "EVENT",
        "AGENT",
        "TOOL",
        "CHAIN",
        "RETRIEVER",
        "EVALUATOR",
        "EMBEDDING",
        "GUARDRAIL",
    ];
    let path = route.split('?').next().unwrap_or_default();
    LANGFUSE_TYPES.contains(&route) || ENDINGS.iter().any(|it| path.ends_with(it))
}

pub(super) fn of(row: &Json) -> &'static Layout {
    let has = |path: &&str| path.split('.').try_fold(row, Json::get).is_some();
    let marked = VENDORS.iter().find(|it| it.marks.iter().any(has));
    marked.unwrap_or(&PLAIN)
}

/// JSON in a string becomes that JSON.
pub(super) fn unpack(value: &mut Json) -> &mut Json {
    let text = value
        .as_str()
        .filter(|it| it.trim_start().starts_with(['{', '[']));
    if let Some(inner) = text.and_then(|text| Json::parse(text).ok()) {
        *value = inner;
    }
    value
}

pub(super) fn at<'a>(value: &'a mut Json, path: &str) -> Option<&'a mut Json> {
    if path.is_empty() {
        return Some(value);
    }
    let after = |key: &str| {
        let rest = path.strip_prefix(key)?;
        rest.strip_prefix('.').or(rest.is_empty().then_some(""))
    };
    let (rest, inner) = match unpack(value) {
        Json::Object(entries) => (entries.iter_mut())
            .filter_map(|(key, inner)| Some((after(key)?, inner)))
            .min_by_key(|(rest, _)| rest.len())?,
        Json::List(items) => {
            let (index, rest) = path.split_once('.').unwrap_or((path, ""));
            (rest, items.get_mut(index.parse::<usize>().ok()?)?)
        }
        _ => return None,
    };
    at(inner, rest)
}
