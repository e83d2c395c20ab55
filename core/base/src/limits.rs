//! Bounds on input. Each is checked before the work that it bounds, or else as it is done.

pub const TEXT_BYTES: usize = 32 << 20;
/// A file at the text limit, saved as UTF-16 with a byte order mark.
pub const FILE_BYTES: usize = 2 * TEXT_BYTES + 2;
pub const NESTING: usize = 64;
pub const ALIAS_NODES: u64 = 1_000_000;
pub const ALIAS_BYTES: u64 = 128 << 20;
/// Punctuation marks in one `{…}` or `[…]` that is not JSON: the YAML scanner holds all of it in
/// memory.
pub const FLOW_MARKS: usize = 1_250_000;

pub const PROMPT_TOKENS: u64 = 1 << 21;
pub const BLOCKS: u64 = 20_000_000;
pub const REPLICAS: usize = 10_000;
pub const CANDIDATES: u64 = 2_000_000;
pub const LAST_YEAR: i32 = 2200;
/// In the units of [`crate::cost`].
pub const WORK: u64 = 5_000_000_000;
/// For a scenario's steps, its index and its result together.
pub const MEMORY_BYTES: u64 = 1_000 << 20;

/// What is kept of a log: the tokens and the text that no earlier request had. A trace's ids may
/// take half of it. No limit holds for what is only read.
pub const KEPT_BYTES: u64 = if IS_WASM { 3 << 29 } else { 8 << 30 };
/// Of prompts' texts and token ids, or of a shared trace, which JavaScript must hold whole.
pub const RETURNED_BYTES: u64 = if IS_WASM { 1 << 29 } else { 1 << 40 };
const IS_WASM: bool = cfg!(target_arch = "wasm32");
pub const TRACE_LINE_BYTES: usize = 16 << 20;
/// From a replay's start to the end of [`LAST_YEAR`].
pub const REPLAY_MICROS: i64 = 5_522_428_800_000_000;
pub const REPLAY_BLOCKS: u64 = 1_000_000_000;
pub const REPLAY_STEPS: u64 = 2_000_000_000;
pub const REPLAY_ENTRIES: u64 = 40_000_000;
pub const SCALED_REQUESTS: u64 = 10_000_000;
/// A year.
pub const HORIZON_HOURS: u64 = 8_760;
pub const CACHED_BLOCKS: u64 = 40_000_000;
/// Blocks handled. Preemption makes engines do them again, and a request that waits is looked over
/// at each step.
pub const REPLAY_WORK: u64 = 2 * REPLAY_BLOCKS;

/// Per severity. More would only bury the first ones.
pub const DIAGNOSTICS: usize = 200;
