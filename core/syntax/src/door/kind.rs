//! The kinds of file, with what each is called and where it belongs.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// It has a CachePolicy, a CacheTenant, a Scenario or a Replay, sound or not.
    Manifest,
    /// A CacheIndex or a CacheBackend as `kubectl get` prints it, perhaps with manifests.
    ClusterObjects,
    /// Kubernetes objects, none of them cpol's.
    OtherObjects,
    /// Scrapes, an answer of Prometheus, a `/snapshot` or a doctor's report.
    Export,
    GrafanaCsv,
    /// The `/metrics` of a pod of vLLM.
    EngineScrape,
    /// One of the server's own requests or responses.
    Message,
    /// One or two bodies, with no time.
    Requests,
    Log,
    Trace,
    Tokenizer,
    TokenizerConfig,
    ChatTemplate,
    ModelConfig,
    /// It has nothing but comments, `---` lines and white space.
    Empty,
    WebPage,
    LfsPointer,
    /// Or else gzip data that is damaged.
    Archive,
    /// In the page, only the reader of logs and traces looks inside.
    Zstd,
    /// Or else UTF-16 with no byte order mark.
    Binary,
    Unknown,
}

const TO_DIAGNOSE: &str = "Give it to `cpol diagnose`, or open it in the playground.";
/// The line that gets a day of all that a diagnosis uses. `or` would drop a start time beside
/// `server_up`, whose labels are the same.
pub const ASK_PROMETHEUS: &str = "Ask Prometheus for the counters, and give cpol its answer: \
    `curl -fsSG \"$PROMETHEUS/api/v1/query_range\" -o history.json -d step=1m -d start=$(($(date \
    +%s) - 86400)) -d end=$(date +%s) --data-urlencode \
    'query={__name__=~\"inferencecache_(lookup_route_calls_total|.*_evictions_total|index_entries)\
    |vllm:prefix_cache_(hits|queries)_total\"} or \
    (process_start_time_seconds and inferencecache_server_up)'`";
const TO_REPLAY: &str = "Give it to `cpol replay --trace`, or open it as a file in the playground.";
const FOR_THE_FLEET: &str =
    "Give it to `cpol replay` or `cpol fleet` beside your policy, or open it in the playground.";
const TO_TOKENIZE: &str =
    "Give its folder to `--tokenizer`, or open the tokenizer's files in the playground.";

impl FileKind {
    /// What follows "this is", and where it belongs or what to do.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Manifest => (
                "a manifest",
                "Give it to `cpol check` or `eval`, or to a replay without `--trace`.",
            ),
            Self::ClusterObjects => ("an export of a cluster's objects", TO_DIAGNOSE),
            Self::OtherObjects => (
                "a manifest of other kinds of object",
                "cpol reads CachePolicy, CacheTenant, Scenario and Replay.",
            ),
            Self::Export => ("a scrape or another export of a cluster", TO_DIAGNOSE),
            Self::GrafanaCsv => (
                "a CSV from Grafana, which has a panel's figures and not the counters",
                ASK_PROMETHEUS,
            ),
            Self::Message => (
                "a gRPC message",
                "Put it under `report:`, `event:`, `lookup:` or `expect:` in a Scenario's steps.",
            ),
            Self::Requests => (
                "the body of a request",
                "Give it to `cpol prompts` with a second one, or paste both in the playground.",
            ),
            Self::Log => ("a request log", TO_REPLAY),
            Self::Trace => ("a request trace", TO_REPLAY),
            Self::Tokenizer => ("a tokenizer", TO_TOKENIZE),
            Self::TokenizerConfig => ("a tokenizer's configuration", TO_TOKENIZE),
            Self::ChatTemplate => ("a chat template", TO_TOKENIZE),
            Self::ModelConfig => ("a model's `config.json`", FOR_THE_FLEET),
            Self::EngineScrape => ("a scrape of an engine", FOR_THE_FLEET),
            Self::Empty => ("empty", "The command that wrote it may have failed."),
            Self::WebPage => (
                "a web page",
                "A download may have been given a sign-in or error page. Get the raw file.",
            ),
            Self::LfsPointer => (
                "a Git LFS pointer",
                "`git lfs pull` puts the file itself in its place.",
            ),
            Self::Archive => (
                "an archive, or gzip data that is damaged or cut short",
                "cpol reads one file, plain or gzipped. Unpack it, or download it again.",
            ),
            Self::Zstd => (
                "packed with zstd, and damaged or not read so here",
                "Unpack it with `zstd -d`.",
            ),
            Self::Binary => (
                "binary, or UTF-16 with no byte order mark",
                "If it is text, save it as UTF-8.",
            ),
            Self::Unknown => (
                "of no kind that cpol knows",
                "A manifest has `apiVersion` and `kind`. cpol also reads request bodies, logs, \
                 traces, a tokenizer's files and a cluster's exports.",
            ),
        }
    }
}
