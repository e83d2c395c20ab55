// Written by `./dev types` from the Rust types. Later releases may add fields and names.

/** YAML or JSON, as a string or as the bytes of a file. */
export type Input = string | Uint8Array | ArrayBuffer;

/**
 * What to do with the policy.
 */
export type Advice = "change" | "safeguard" | "keep";

/**
 * `digest mod serving = position`, among the serving replicas in order of id.
 */
export type AffinityPick = {
/**
 * The first 8 bytes of the seed's SHA-256, in hexadecimal.
 */
digest: string,
/**
 * How many replicas it picks among.
 */
serving: number,
/**
 * From 0.
 */
position: number,
/**
 * The pick.
 */
replicaId: string, };

/**
 * The totals beside their baselines, and over time.
 */
export type Analysis = {
/**
 * Whether routing helped the Replay's tenant.
 */
verdict: Verdict,
/**
 * Why its matches stop, if they do or will.
 */
cliff: Cliff | null,
/**
 * That tenant, if it is one of several. The totals here are then still over all of them.
 */
tenant: string | null,
/**
 * The fleet, in one short line.
 */
assumptions: string,
/**
 * Each of its settings, with where that came from.
 */
fleet: ResolvedFleet | null,
/**
 * How far the times can be trusted. Say it wherever one is shown.
 */
timeCaveat: string | null,
/**
 * How each file or workload was read, the neighbours' last.
 */
traces: Array<TraceFacts>,
/**
 * What a log or a scrape measured, beside the replay's own figures.
 */
measured: Array<Comparison>,
/**
 * The same fleet with no server: round-robin, least-loaded, and sticky if there are
 * sessions.
 */
baselines: Array<BaselineTotals>,
/**
 * Tokens that round-robin reuses.
 */
roundRobinReusedTokens: number,
/**
 * Those of them that come from the offload tier.
 */
roundRobinLoadedTokens: number,
/**
 * The times to first token then.
 */
roundRobinTtftMicros: Ttft | null,
/**
 * Tokens that one unlimited cache for each tenant reuses.
 */
idealReusedTokens: number,
/**
 * The busiest replica's requests over the mean. 1 is even.
 */
imbalance: number,
/**
 * For requests that another replica would have served with more reuse: the stage that
 * dropped the best one, or `outranked` or `notFollowed` if none did.
 */
bestReplicaLostAt: Partial<Record<Loss, number>>,
/**
 * Answers whose first replica was gone.
 */
goneHints: number,
/**
 * Up to 60 periods, in order.
 */
timeline: Array<Period>,
/**
 * Each that ever ran, by tenant and number.
 */
replicas: Array<ReplicaLoad>,
/**
 * Which of them were idle or overloaded, in a sentence.
 */
balance: string,
/**
 * The Replay's events that ran, in order.
 */
events: Array<EventMark>,
/**
 * Only if the trace has several: each one that had a request served.
 */
tenants: Array<TenantAnalysis>,
/**
 * What the real server would need.
 */
sizing: Sizing, };

/**
 * A CacheBackend as a Replay.
 */
export type BackendReplay = {
/**
 * Its namespace and name, with a slash between.
 */
backend: string,
/**
 * The tenant's policy and the Replay, as YAML.
 */
text: string, };

/**
 * A way to route that asks no server. `sticky` is `leastLoaded`, except that a session stays
 * with its replica.
 */
export type Baseline = "roundRobin" | "leastLoaded" | "sticky";

/**
 * What a fleet does with no server.
 */
export type BaselineTotals = {
/**
 * How its gateway picks.
 */
routing: Baseline,
/**
 * What that gives.
 */
totals: TenantSummary, };

/**
 * What a replica has for a block of the request.
 */
export type BlockState = "matched" | "stranded" | "stale" | "missing";

/**
 * Neighbouring blocks of the request that a replica has in one state.
 */
export type BlockStretch = {
/**
 * What it has.
 */
state: BlockState,
/**
 * How many.
 */
blocks: number, };

/**
 * One thing to mend: the requests that lose tokens to one cause, in one place.
 */
export type Breaker = {
/**
 * Never `none`. With `content`, it has no other name.
 */
cause: PartingCause,
/**
 * Absent inside the template's own text.
 */
path: string | null,
/**
 * How many they are.
 */
requests: number,
/**
 * Its share of the lost tokens. Those behind several differences are shared evenly.
 */
recoverableTokens: number,
/**
 * The cause in a few words.
 */
label: string,
/**
 * What to change, in a sentence that quotes no prompt.
 */
fix: string,
/**
 * The names of up to five groups that have it, the costliest first.
 */
groups: Array<string>,
/**
 * The one that loses the most, with its predecessor.
 */
example: RequestPair, };

/** As the cluster stores it. */
export type CachePolicySpec = {
/** Requests shorter than this get no prefix match. Unset or 0: no gate. */
minimumPrefixTokens?: number,
/** Drops each replica that matches fewer tokens, shared ones included. 0 turns it off. */
minimumMatchedTokens: number,
/** If the top score is below this, no replica is offered. Scores are in tokens. "0" turns it off. */
routingFloorScore: string,
/** How long an entry can match after its last report. Lookups do not refresh it. */
evictionTTL?: string,
/** What goes first at the index's cap: the least recently reported, or the least used. */
eviction: "LRU" | "LFU",
/** A lookup that takes this long answers TIMEOUT. Unset or 0: unbounded. */
lookupTimeoutMs?: number,
/** With no better answer, pick a serving replica by hashing the prompt. */
affinityRouting: "Enabled" | "Disabled",
/** Which ways of matching are allowed. */
strategy?: {
/** Match the longest run of leading blocks. Off: only a whole exact key matches. */
enableChainMatching: boolean,
/** Refuse requests that carry no block hashes, token requests included. */
requireChain: boolean,
/** When an exact lookup misses, offer replicas with a good recent hit rate. */
enableTenantHot: boolean,
},
};

/** As the cluster stores it. */
export type CacheTenantSpec = {
/** Name the tenant as the gateway does in `tenantId`. */
tenantID: string,
/** Limits on this tenant's share of the index. */
quota?: {
/** The most prefixes that the tenant may have. Past it the oldest goes, with all its holders. */
maxIndexEntries?: number | bigint,
},
/** The only mode is Fairness. */
isolationMode: "Fairness",
/** Reserved; it may only be empty. */
crypto?: Record<string, never>,
};

/**
 * A replica that the index has heard of, and its fate.
 */
export type Candidate = {
/**
 * Which one.
 */
replicaId: string,
/**
 * Absent for a survivor.
 */
droppedAt: DroppingStage | null,
/**
 * A few words for a lane.
 */
brief: string,
/**
 * Its fate in words.
 */
why: string,
/**
 * Why its run ends before the prompt does, or never starts.
 */
cause: MissCause | null,
/**
 * Where a request that it holds parts from this one, and the fix, if that ends its run.
 */
parting?: string,
/**
 * Present if it was scored.
 */
run: MatchedRun | null,
/**
 * Present if it was scored.
 */
factors: ScoreFactors | null,
/**
 * The request's blocks in order, as stretches of one state. Empty if the lookup never
 * reached the index.
 */
strip: Array<BlockStretch>,
/**
 * Present if it was dropped.
 */
remedy: Remedy | null, };

/**
 * What `kubectl apply` would do.
 */
export type Checked = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first, then by position.
 */
diagnostics: Array<Diagnostic>,
/**
 * As stored, in file order.
 */
objects: Array<StoredObject>, };

/**
 * An end of the matches, that has come or can be seen to be coming.
 */
export type Cliff = {
/**
 * Why.
 */
cause: CliffCause,
/**
 * Since the first request. Absent where they fade.
 */
atSeconds: number | null,
/**
 * Whether it was within the replay.
 */
hasCome: boolean,
/**
 * The position in time order, from 0, of the trace's first request that met it.
 */
request: number | null,
/**
 * All of this in words.
 */
summary: string, };

/**
 * Why matches stop. `crowded` is an index that LFU fills with entries that were used once; in
 * the others, it loses a first block.
 */
export type CliffCause = "expired" | "cap" | "quota" | "restart" | "crowded";

/**
 * The earlier prompt that shares the most leading tokens; of equals, the latest.
 */
export type Closest = {
/**
 * Its position, from 0.
 */
prompt: number,
/**
 * The leading tokens that both have.
 */
sharedTokens: number,
/**
 * The full blocks among them.
 */
sharedBlocks: number,
/**
 * Where in this request they part, such as `messages[0].content` or `tools[1]`. Absent
 * inside the template's own text, and if they do not part.
 */
path: string | null,
/**
 * What kind of difference it is.
 */
cause: PartingCause,
/**
 * How many more tokens would be shared if this one difference were gone.
 */
recoverableTokens: number, };

/**
 * One figure of the Replay's tenant, as measured and as replayed.
 */
export type Comparison = {
/**
 * Which.
 */
measure: Measure,
/**
 * The log's rows or the scrape, in words.
 */
source: string,
/**
 * There.
 */
measured: number,
/**
 * For the same requests under the policy.
 */
replayed: number,
/**
 * And under round-robin.
 */
roundRobin: number,
/**
 * Which input to doubt. Absent unless the first two are far apart.
 */
doubt: string | null, };

/**
 * How a replica fared. An idle one got under a tenth of an even share. On an overloaded one,
 * one request in ten waited over 10 s to be admitted, or pressure reached 1.
 */
export type Condition = "normal" | "idle" | "overloaded";

/**
 * Replays with the trace's ids renamed, and with close requests in another order.
 */
export type Confirmation = {
/**
 * How many each policy had.
 */
runs: number,
/**
 * The recommendation's mean gain in them over the current policy; 0.1 is 10% better.
 */
gain: number,
/**
 * The standard deviation of its objective from run to run, as a share of the mean.
 */
noise: number,
/**
 * Whether it beat round-robin by more than luck.
 */
beatsRoundRobin: boolean,
/**
 * All of this in words.
 */
summary: string, };

/**
 * A change to the engines, the gateway or the server.
 */
export type Cure = {
/**
 * What to set in a Replay.
 */
setting: CureKind,
/**
 * Its value.
 */
value: Value,
/**
 * What that means for the deployment.
 */
label: string,
/**
 * What it takes to deploy.
 */
deployment: string,
/**
 * The current policy with it.
 */
current: Figures,
/**
 * The recommended one with it.
 */
recommended: Figures,
/**
 * Whether that, or the best policy with it, beats the recommended one alone, by more than
 * the noise.
 */
helps: boolean, };

/**
 * A setting of the Replay, by its path.
 */
export type CureKind = "fleet.reportReuse" | "gateway.maxInFlight" | "gateway.fallback" | "server.blockSize";

/**
 * A change to the engines, the gateway or the server, with the best policy under it.
 */
export type Cured = {
/**
 * What to set in a Replay.
 */
setting: CureKind,
/**
 * Its value.
 */
value: Value,
/**
 * What it takes to deploy.
 */
deployment: string,
/**
 * The policy to deploy with it.
 */
recommended: Recommended,
/**
 * What each other change outside the policy would give on top of it.
 */
further: Array<Cure>,
/**
 * As for the fleet without it, but all with it.
 */
drills: Array<Drill>, };

/**
 * What a cluster's exports show.
 */
export type Diagnosis = {
/**
 * False if any diagnostic is an error. Findings leave it true.
 */
ok: boolean,
/**
 * Of the files themselves. Errors first, then by position.
 */
diagnostics: Array<Diagnostic>,
/**
 * The worst first. None for a healthy cluster, or after an error.
 */
findings: Array<Finding>,
/**
 * The shares that were seen, for up to 20 models of any server, those with findings first.
 */
histories: Array<History>,
/**
 * What was read, a line for each.
 */
exports: Array<string>,
/**
 * What could not be judged, and the export that it would take.
 */
gaps: Array<string>,
/**
 * The policies and a Scenario with the index's replicas, as YAML.
 */
replicas: string | null,
/**
 * One for each CacheBackend.
 */
replays: Array<BackendReplay>, };

/**
 * A problem, with its place and a way out.
 */
export type Diagnostic = {
/**
 * How grave it is.
 */
severity: Severity,
/**
 * What kind it is.
 */
code: string,
/**
 * Dotted, with `[0]` for an item, starting at its own object. Empty for the whole text.
 */
path: string,
/**
 * What is wrong.
 */
message: string,
/**
 * What to do about it.
 */
help: string,
/**
 * The name of the source, if it has one.
 */
file?: string,
/**
 * From 1.
 */
line: number,
/**
 * From 1, in characters.
 */
column: number,
/**
 * The line of the last character.
 */
endLine: number,
/**
 * Just past the last character.
 */
endColumn: number, };

/**
 * What changes when one manifest replaces another.
 */
export type Diff = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first, then by position.
 */
diagnostics: Array<Diagnostic>,
/**
 * The policy values that differ.
 */
fields: Array<FieldChange>,
/**
 * How many lookups were compared.
 */
compared: number,
/**
 * Only those that changed.
 */
lookups: Array<LookupChange>, };

/**
 * The settled fleet, with one mishap.
 */
export type Drill = {
/**
 * Which.
 */
kind: DrillKind,
/**
 * Such as `scale-out from 8 to 12 replicas at 20m`.
 */
label: string,
/**
 * The current policy in it.
 */
current: Figures,
/**
 * The recommended one.
 */
recommended: Figures,
/**
 * The gateway ignoring the server.
 */
roundRobin: Figures,
/**
 * Whether the recommended one is much worse in it than either of those.
 */
failed: boolean, };

/**
 * A mishap that a policy is put through.
 */
export type DrillKind = "coldStart" | "scaleOut" | "replacedPod" | "serverRestart" | "moreTraffic";

/**
 * A replay again, with one mishap.
 */
export type Drilled = {
/**
 * Which.
 */
kind: DrillKind,
/**
 * Such as `a pod replaced at 20m`.
 */
label: string,
/**
 * Of the Replay's tenant.
 */
totals: TenantSummary,
/**
 * The busiest replica's requests over the mean.
 */
imbalance: number, };

/** A stage that can drop a candidate. */
export type DroppingStage = "reservedTenant" | "timeout" | "requireChain" | "input" | "minimumPrefixTokens" | "scope" | "match" | "freshness" | "minimumMatchedTokens" | "routingFloorScore";

/**
 * What routing did to the time to first token, against the best baseline. It is `mixed` if
 * the mean and the 99th percentile disagree. No replay gives `unknown`.
 */
export type Effect = "helped" | "hurt" | "mixed" | "negligible" | "unknown";

/**
 * The server's answers, explained.
 */
export type Evaluation = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first, then by position.
 */
diagnostics: Array<Diagnostic>,
/**
 * As stored, in file order.
 */
objects: Array<StoredObject>,
/**
 * Before the first step.
 */
policies: Array<ResolvedPolicy>,
/**
 * Before the first step.
 */
quotas: Array<ResolvedQuota>,
/**
 * In the order of the steps.
 */
lookups: Array<Lookup>,
/**
 * After the last step.
 */
index: IndexTotals,
/**
 * The tokenizer that the Scenario names, if none was handed in and the estimate stood in.
 */
missingTokenizer?: string, };

/**
 * An event, for marking on a plot.
 */
export type EventMark = {
/**
 * Since the first request.
 */
atSeconds: number,
/**
 * Such as `replica-2 restarts`.
 */
label: string, };

/**
 * How much the server has evicted.
 */
export type Evictions = {
/**
 * Entries that the sweep found expired.
 */
ttl: number,
/**
 * Entries that the index's cap pushed out.
 */
cap: number,
/**
 * Prefixes that a tenant's quota pushed out, each with all its holders.
 */
quota: number, };

/**
 * A stretch of a prompt's text. A prompt that is given as token ids shows those.
 */
export type Excerpt = {
/**
 * The tokens in the whole prompt.
 */
tokens: number,
/**
 * Those before the first piece.
 */
tokensBefore: number,
/**
 * Those after the last.
 */
tokensAfter: number,
/**
 * In order.
 */
pieces: Array<ExcerptPiece>, };

/**
 * Tokens of one kind, within one block.
 */
export type ExcerptPiece = {
/**
 * As the model is given it, line breaks and control characters included.
 */
text: string,
/**
 * How it stands to the other prompt.
 */
kind: PieceKind,
/**
 * The number, from 0, of the block that starts with it, if one does.
 */
startsBlock: number | null, };

/**
 * How far a candidate got.
 */
export type Fate = {
/**
 * Absent for a survivor.
 */
droppedAt: DroppingStage | null,
/**
 * 0 if it was dropped.
 */
score: number, };

/**
 * A field of a CachePolicy, named by its path under `spec`.
 */
export type Field = "minimumPrefixTokens" | "minimumMatchedTokens" | "routingFloorScore" | "evictionTTL" | "eviction" | "lookupTimeoutMs" | "affinityRouting" | "strategy.enableChainMatching" | "strategy.requireChain" | "strategy.enableTenantHot";

/**
 * A value that the server would enforce differently.
 */
export type FieldChange = {
/**
 * Of the policy.
 */
namespace: string,
/**
 * Which value.
 */
field: Field,
/**
 * Absent if it was unset and has no default.
 */
old: Value | null,
/**
 * The same for the new manifest.
 */
new: Value | null, };

/**
 * What one replay gave one tenant.
 */
export type Figures = {
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft, };

/**
 * Something that costs a cluster its hits.
 */
export type Finding = {
/**
 * What kind it is.
 */
code: FindingCode,
/**
 * What is wrong, with the numbers that show it.
 */
message: string,
/**
 * When it began, in RFC 3339, if the files tell.
 */
at: string | null,
/**
 * Its server's labels, if the files have several servers.
 */
server: string | null,
/**
 * Absent where it is not of one model.
 */
model: string | null,
/**
 * What else changed when the share fell, a sentence each.
 */
changes: Array<string>,
/**
 * For `hit-rate-fell`: each cause that it could have, and what would tell.
 */
candidates: Array<string>,
/**
 * The message's numbers, by name.
 */
evidence: Record<string, number>,
/**
 * What to do about it.
 */
help: string,
/**
 * What these exports cannot tell.
 */
caveat: string,
/**
 * Whose it is. Absent where the evidence is of the whole server.
 */
tenant: string | null,
/**
 * The replicas that it is about.
 */
replicas: Array<string>,
/**
 * A small case with the user's policy, pods and load, and made-up prompts, as YAML. Its
 * last lookup shows the effect.
 */
reconstruction: string, };

/**
 * The stable name of a kind of finding, the worst first. The manual describes each.
 */
export type FindingCode = "index-empty" | "no-hints" | "ttl-cliff" | "hit-rate-fell" | "at-cap" | "at-quota" | "wrong-keys" | "timeouts" | "server-restarted" | "starved-replica" | "dead-replica" | "policy-unused";

/**
 * Where a finding began.
 */
export type FindingMark = {
/**
 * Its position in `findings`, from 0.
 */
finding: number,
/**
 * Counted in periods.
 */
position: number, };

/**
 * The fleet that a replay of some files would have.
 */
export type FleetReport = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first, then warnings, then notes.
 */
diagnostics: Array<Diagnostic>,
/**
 * Absent if there was an error.
 */
fleet: ResolvedFleet | null, };

/**
 * How many replicas a target takes. After an error there are only diagnostics.
 */
export type FleetSize = {
/**
 * False if any diagnostic is an error. A target that no number meets is a warning.
 */
ok: boolean,
/**
 * Errors first.
 */
diagnostics: Array<Diagnostic>,
/**
 * The target, for the 90th percentile of the time to first token.
 */
maxTtftMicros: number,
/**
 * The fewest that meet it, once settled.
 */
replicas: Replicas,
/**
 * The same in words.
 */
conclusion: string | null,
/**
 * Against the baseline that takes the fewest; below 0 if routing costs GPUs. Absent if
 * either misses the target, or if the fleet does not say how many a replica has.
 */
gpusSaved: number | null,
/**
 * The policy, and then each baseline.
 */
routings: Array<SizedRouting>,
/**
 * Which stretch of the traffic the figures are of, in words.
 */
stretch: string | null,
/**
 * The fleet as it was given, in one short line.
 */
assumptions: string | null,
/**
 * Each of its settings, with where that came from.
 */
fleet: ResolvedFleet | null,
/**
 * How far the times can be trusted. Say it wherever one is shown.
 */
timeCaveat: string | null,
/**
 * How each file or workload was read.
 */
traces: Array<TraceFacts>, };

/**
 * Where a value of the fleet came from. Of several, the earliest here holds.
 */
export type FleetSource = "written" | "file" | "measured" | "workedOut" | "default";

/**
 * One setting of a fleet.
 */
export type FleetValue = {
/**
 * Its path in a Replay, such as `fleet.cacheTokens`.
 */
field: string,
/**
 * A model or a GPU is given by its name.
 */
value: Value,
/**
 * For programs.
 */
source: FleetSource,
/**
 * For people, such as `Deployment serving/llama`.
 */
from: string, };

/**
 * How a request names its prompt.
 */
export type Form = "chain" | "exact" | "tokens";

/**
 * One model's lookups on one server.
 */
export type History = {
/**
 * Its labels, if the files have several servers.
 */
server: string | null,
/**
 * As lookups name it.
 */
model: string,
/**
 * The shares and the server's start, in words.
 */
summary: string,
/**
 * The lookups after the first point; or, if it is the only one, until then.
 */
reasonCodes: Record<string, number>,
/**
 * Up to 72, of as many points each.
 */
periods: Array<HistoryPeriod>,
/**
 * The findings that began in it.
 */
marks: Array<FindingMark>, };

/**
 * A part of a history. Its prefixes and evictions are those of all the server's models.
 */
export type HistoryPeriod = {
/**
 * When it starts: a time in UTC, or a scrape.
 */
label: string,
/**
 * How many of its lookups got each.
 */
reasonCodes: Record<string, number>,
/**
 * At its end.
 */
prefixes: number | null,
/**
 * Entries that expired.
 */
ttlEvictions: number,
/**
 * Entries that the cap evicted.
 */
capEvictions: number,
/**
 * Prefixes that quotas evicted.
 */
quotaEvictions: number,
/**
 * vLLM's `prefix_cache_hits` over its `prefix_cache_queries`.
 */
engineHitRate: number | null, };

/**
 * The size of the index.
 */
export type IndexTotals = {
/**
 * An entry is one replica's hold on one prefix.
 */
entries: number,
/**
 * Those that have a holder.
 */
prefixes: number,
/**
 * Since the start.
 */
evictions: Evictions, };

/**
 * What there is to choose from in a log.
 */
export type LogChoices = {
/**
 * The busiest first.
 */
models: Array<LoggedModel>,
/**
 * The paths in its rows. Empty unless it was refused for its layout or its counts.
 */
keys: Array<string>,
/**
 * For each field, the one of those that looks like it.
 */
suggestedFields: { [key in string]: string }, };

/**
 * How a request log was read.
 */
export type LogFacts = {
/**
 * The built-in one that most rows have, or `own` if a field places the request.
 */
layout: string,
/**
 * How many requests take no part, by reason.
 */
leftOut: { [key in string]: number },
/**
 * Absent if no row has a count of its prompt's tokens.
 */
tokenCounts: TokenCounts | null,
/**
 * Whether the tokens may differ from vLLM's, for any reason.
 */
estimated: boolean,
/**
 * All of this in one line.
 */
summary: string, };

/**
 * The place of a request.
 */
export type LogRow = {
/**
 * The file's name.
 */
file: string,
/**
 * From 1.
 */
line: number, };

/**
 * One name in a log's `model`.
 */
export type LoggedModel = {
/**
 * As the log has it.
 */
name: string,
/**
 * Those left out too.
 */
requests: number,
/**
 * What it was taken as.
 */
role: ModelRole, };

/**
 * One lookup, with the reason for all that happened in it.
 */
export type Lookup = {
/**
 * Its position in `steps`, from 0.
 */
step: number,
/**
 * The time since the start, in Go's syntax.
 */
at: string,
/**
 * The verdict in plain words.
 */
summary: string,
/**
 * What was asked.
 */
request: RequestFacts,
/**
 * Absent for a tenant that cannot be a namespace.
 */
policy: PolicyRef | null,
/**
 * What the server answers.
 */
response: LookupResponse,
/**
 * In order. `timeout` and `scope` each come twice.
 */
stages: Array<StageResult>,
/**
 * By id, survivors included.
 */
candidates: Array<Candidate>,
/**
 * Present if affinity answered.
 */
affinity: AffinityPick | null, };

/**
 * A lookup whose answer, or whose candidates' fates, differ.
 */
export type LookupChange = {
/**
 * Its position among the lookups, from 0.
 */
lookup: number,
/**
 * Its position in `steps`, from 0.
 */
step: number,
/**
 * Under the old manifest.
 */
old: LookupResponse,
/**
 * Under the new one.
 */
new: LookupResponse,
/**
 * Only those whose fate or score changed.
 */
replicas: Array<ReplicaChange>, };

/**
 * The server's response.
 */
export type LookupResponse = {
/**
 * Why these replicas, or none.
 */
reasonCode: ReasonCode,
/**
 * The request's, unless a gate refused it.
 */
adapterId: string,
/**
 * Best first.
 */
replicaScores: Array<ReplicaScore>, };

/** Why a request missed its best replica. */
export type Loss = DroppingStage | "outranked" | "notFollowed";

/**
 * The leading blocks for which a replica has fresh entries.
 */
export type MatchedRun = {
/**
 * How many.
 */
blocks: number,
/**
 * The tokens in them.
 */
matchedTokens: number,
/**
 * Of the oldest, in Go's syntax.
 */
age: string,
/**
 * Of the coldest.
 */
tier: Tier,
/**
 * The product of the factors.
 */
score: number,
/**
 * The pressure that `pressureFactor` came from.
 */
pressure: number,
/**
 * `distinguishing` is 1 − matching / serving.
 */
matching: number,
/**
 * The replicas that serve the tenant, model and scheme.
 */
serving: number, };

/**
 * What a log or a scrape may have measured. Each is a mean: a share from 0 to 1, a number of
 * tokens, or else microseconds.
 */
export type Measure = "promptTokens" | "reuse" | "gpuReuse" | "betweenTokensMicros" | "prefillMicros" | "ttftMicros";

/**
 * About an hour on the way to the horizon. The last one has the settled figures.
 */
export type Milestone = {
/**
 * Since the first request.
 */
endSeconds: number,
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft, };

/**
 * Why a replica has no fresh entry for a block.
 */
export type MissCause = "notReported" | "stale" | "sweep" | "cap" | "quota" | "prefixEvicted" | "allCleared" | "otherAdapter" | "otherScheme" | "otherModel" | "otherTenant" | "otherBlockSize";

/**
 * What a name in a log's `model` is to a fleet.
 */
export type ModelRole = "model" | "adapter" | "other";

/**
 * What to aim for: the lowest mean time to first token, its lowest 90th percentile, or the
 * most reuse.
 */
export type Objective = "mean" | "p90" | "reuse";

/**
 * Two requests, compared.
 */
export type Parted = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first, then warnings, then notes.
 */
diagnostics: Array<Diagnostic>,
/**
 * Absent if there was an error.
 */
parting: Parting | null, };

/**
 * Where a later prompt leaves an earlier one, why, and what to do about it.
 */
export type Parting = {
/**
 * The leading tokens that both have.
 */
sharedTokens: number,
/**
 * The full blocks among them.
 */
sharedBlocks: number,
/**
 * Where in the later request they part, such as `messages[0].content` or `tools[1]`.
 * Absent inside the template's own text, and if they do not part.
 */
path: string | null,
/**
 * What kind of difference it is.
 */
cause: PartingCause,
/**
 * How many more tokens would be shared if this one difference were gone.
 */
recoverableTokens: number,
/**
 * The later prompt's tokens from there on. 0 if they do not part.
 */
lostTokens: number,
/**
 * Whether the tokens may differ from vLLM's.
 */
estimated: boolean,
/**
 * The cause, in a sentence.
 */
summary: string,
/**
 * Absent if there is nothing to mend, or if the content just differs.
 */
fix: PartingFix | null,
/**
 * The earlier prompt around that point.
 */
earlier: Excerpt,
/**
 * The later prompt around it.
 */
later: Excerpt, };

/**
 * Why two prompts part. With `none`, one continues the other. With `template`, their messages
 * agree up to there, and what the chat template makes of them does not. A prompt's `closest`
 * has none of those after `content`.
 */
export type PartingCause = "none" | "date" | "id" | "toolOrder" | "keyOrder" | "whitespace" | "template" | "content" | "value" | "growingSystem" | "lineOrder" | "movingText" | "editedMessage" | "droppedHistory" | "toolSet" | "mergedSystem";

/**
 * A change that makes two prompts share more.
 */
export type PartingFix = {
/**
 * What to do and what it gains, in a sentence.
 */
summary: string,
/**
 * The gain, measured by making the change and tokenizing again.
 */
gainedTokens: number,
/**
 * The earlier request's body after the change, as JSON. Absent if the change is not one
 * to the requests.
 */
earlier: string | null,
/**
 * The same for the later request.
 */
later: string | null, };

/**
 * One of the equal stretches from the first request to the last. The last one runs on until
 * every request has ended.
 */
export type Period = {
/**
 * Since the first request.
 */
endSeconds: number,
/**
 * How many arrived in it and were served.
 */
requests: number,
/**
 * The tokens in their prompts.
 */
inputTokens: number,
/**
 * Those of them that an engine had cached.
 */
reusedTokens: number,
/**
 * Those of the reused that came from the offload tier.
 */
loadedTokens: number,
/**
 * The tokens reused if the gateway ignores the server.
 */
roundRobinReusedTokens: number,
/**
 * The same with one unlimited cache for each tenant.
 */
idealReusedTokens: number,
/**
 * Of its requests. Absent if it has none.
 */
meanTtftMicros: number | null,
/**
 * The same if the gateway ignores the server.
 */
roundRobinMeanTtftMicros: number | null,
/**
 * How many of its lookups got each.
 */
reasonCodes: Partial<Record<ReasonCode, number>>,
/**
 * Answers whose first replica was gone.
 */
goneHints: number,
/**
 * At its end.
 */
entries: number,
/**
 * During it.
 */
evictions: Evictions,
/**
 * The position in time order, from 0, of its request that missed the most reuse.
 */
tellingRequest: number | null,
/**
 * That of its request with the longest time to first token.
 */
slowestRequest: number | null, };

/**
 * The part of the lookup that a stage belongs to.
 */
export type Phase = "request" | "replica" | "response" | "fallback";

/**
 * How a piece of one prompt stands to the other prompt. One that is `equalAgain` is in both,
 * but comes after a difference, so no cache can reuse it.
 */
export type PieceKind = "shared" | "differing" | "equalAgain";

/**
 * The CachePolicy that governs a tenant, or the one to create if there is none.
 */
export type PolicyRef = {
/**
 * It equals the `tenantId`.
 */
namespace: string,
/**
 * Its `metadata.name`.
 */
name: string,
/**
 * The position in `steps` of the `apply` that put it in force, from 0.
 */
step: number | null,
/**
 * False for one to create.
 */
exists: boolean, };

/**
 * One breaker's fix, or all of them.
 */
export type PricedFix = {
/**
 * Absent for all together.
 */
cause: PartingCause | null,
/**
 * The breaker's.
 */
path: string | null,
/**
 * What is mended, in a few words.
 */
label: string,
/**
 * The fleet as it is, with the mended log.
 */
after: Worth,
/**
 * Whether that is worse than before.
 */
hurts: boolean,
/**
 * If it hurts: the changes that must come with it, each as `field: value`.
 */
needs: Array<string>,
/**
 * With those too.
 */
withThose: Worth | null,
/**
 * All of this in words.
 */
summary: string, };

/**
 * What the costliest fixes do to a fleet, each made on the whole log and replayed.
 */
export type Prices = {
/**
 * The log as it is.
 */
before: Worth,
/**
 * In the order of the breakers, and last all together if there are several.
 */
fixes: Array<PricedFix>,
/**
 * Which stretch of the traffic the figures are of, in words.
 */
stretch: string,
/**
 * The fleet, in one short line.
 */
assumptions: string,
/**
 * How far the times can be trusted. Say it wherever one is shown.
 */
timeCaveat: string, };

/**
 * The requests of one owner, or else of one model and one kind of system prompt.
 */
export type PromptGroup = {
/**
 * The value of the owner's field; or else the model, and where it is first seen.
 */
name: string,
/**
 * Its tokens.
 */
account: TokenAccount,
/**
 * The costliest first.
 */
breakers: Array<Breaker>, };

/**
 * Requests' tokens, and where each parts from those before it.
 */
export type Prompts = {
/**
 * False if any diagnostic is an error. The rest is then incomplete.
 */
ok: boolean,
/**
 * Errors first, then warnings, then notes.
 */
diagnostics: Array<Diagnostic>,
/**
 * In the order of files and rows.
 */
prompts: Array<TokenizedPrompt>,
/**
 * The costliest first. Their tokens add up to the account's lost ones.
 */
breakers: Array<Breaker>,
/**
 * Every token, as an unlimited cache would have it.
 */
account: TokenAccount,
/**
 * The hundred that lose the most. Their examples name rows, and have no bodies.
 */
groups: Array<PromptGroup>,
/**
 * Only if they were asked for.
 */
prices: Prices | null,
/**
 * How the files were read. Absent if that failed.
 */
log: LogFacts | null, };

/**
 * Why the server answered as it did.
 */
export type ReasonCode = "PREFIX_MATCH" | "TENANT_HOT" | "AFFINITY_HINT" | "NO_HINT" | "POLICY_REQUIRES_CHAIN" | "TIMEOUT" | "UNKNOWN_TENANT" | "UNKNOWN_MODEL" | "UNKNOWN_HASH_SCHEME";

/**
 * The policy to deploy.
 */
export type Recommended = {
/**
 * The CachePolicy that was given, with its comments and metadata, and with the changes.
 */
manifest: string,
/**
 * Its lines, each after `+`, `-` or a space. Empty if there is no change.
 */
diff: string,
/**
 * The largest share first.
 */
changes: Array<TunedField>,
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft,
/**
 * The way there from an empty index.
 */
course: Array<Milestone>,
/**
 * Why its matches stop, if they do or will.
 */
cliff: Cliff | null,
/**
 * Of the trace as it is, as a replay of the manifest gives it.
 */
summary: Summary, };

/**
 * The smallest change that takes a candidate past its stage.
 */
export type Remedy = {
/**
 * The change in words.
 */
text: string,
/**
 * Such as `spec.minimumMatchedTokens`. Present, with `value` and `policy`, when one policy
 * value does it.
 */
field?: `spec.${Field}`,
/**
 * What to set the field to.
 */
value?: Value,
/**
 * The policy to set it in.
 */
policy?: PolicyRef, };

/**
 * What a trace does under a policy.
 */
export type Replayed = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first, then warnings, then notes.
 */
diagnostics: Array<Diagnostic>,
/**
 * Absent if there was an error.
 */
summary: Summary | null,
/**
 * Present with `summary`.
 */
analysis: Analysis | null,
/**
 * Only if the trace has a horizon. `summary` and `analysis` are of the trace as it is.
 */
settled: Settled | null,
/**
 * Only if they were asked for. With a horizon, they are of the settled fleet.
 */
drills: Array<Drilled>,
/**
 * For a request log, the ten costliest things that cut its shared prefixes short.
 */
breakers: Array<Breaker>,
/**
 * A log's models, and if it was refused its keys.
 */
choices: LogChoices | null, };

/**
 * A candidate that fares differently.
 */
export type ReplicaChange = {
/**
 * Which one.
 */
replicaId: string,
/**
 * Under the old manifest.
 */
old: Fate,
/**
 * Under the new one.
 */
new: Fate, };

/**
 * One replica's load over time.
 */
export type ReplicaLoad = {
/**
 * Whose fleet it is in.
 */
tenant: string,
/**
 * Such as `replica-0`.
 */
replicaId: string,
/**
 * Its id, after its tenant if there are several.
 */
label: string,
/**
 * How it fared.
 */
condition: Condition,
/**
 * Its routings.
 */
requests: number,
/**
 * How long those that it served waited to be admitted.
 */
meanWaitMicros: number | null,
/**
 * Its routings in each period.
 */
routed: Array<number>,
/**
 * The most requests that it had waiting or running in each period; absent where it was
 * not live.
 */
peakUnfinished: Array<number | null>, };

/**
 * A replica that is offered.
 */
export type ReplicaScore = {
/**
 * Which one.
 */
replicaId: string,
/**
 * A 32-bit float, as its shortest decimal.
 */
score: number,
/**
 * 0 from a fallback.
 */
matchedTokens: number,
/**
 * Freshness for a match, and the hit rate for `TENANT_HOT`.
 */
estimatedCacheHitProb: number,
/**
 * Of the coldest matched block.
 */
tier: Tier, };

/**
 * For each way of routing. Absent where no number will do.
 */
export type Replicas = {
/**
 * Under the policy.
 */
policy: number | null,
/**
 * With no server, in turn.
 */
roundRobin: number | null,
/**
 * With no server, to the one with the fewest unfinished requests.
 */
leastLoaded: number | null, };

/**
 * What a lookup asked for.
 */
export type RequestFacts = {
/**
 * The policy in the namespace of this name governs it.
 */
tenantId: string,
/**
 * The model.
 */
modelId: string,
/**
 * How the engine hashes blocks.
 */
hashScheme: string,
/**
 * Empty for none.
 */
adapterId: string,
/**
 * How it names its prompt.
 */
form: Form,
/**
 * Of the resolved prefix; 0 if the lookup did not get that far.
 */
tokens: number,
/**
 * Of the resolved prefix too.
 */
blocks: number,
/**
 * Empty unless the request was written as a `prompt`.
 */
segments: Array<Segment>,
/**
 * Present, and true, if the Scenario's requests were read by the built-in estimate.
 */
estimated?: boolean, };

/**
 * Two requests of a log.
 */
export type RequestPair = {
/**
 * The earlier one's own keys, as JSON. A replay gives it only with excerpts.
 */
earlier: string,
/**
 * The later one's.
 */
later: string,
/**
 * Where the earlier one was read.
 */
earlierRow: LogRow,
/**
 * Where the later one was.
 */
laterRow: LogRow,
/**
 * The earlier one's position among the requests as they were read, from 0.
 */
earlierPrompt: number,
/**
 * The later one's.
 */
laterPrompt: number,
/**
 * When the earlier one was sent, in RFC 3339, if the log has dates.
 */
earlierTime: string | null,
/**
 * The same for the later one.
 */
laterTime: string | null, };

/**
 * All that a replay takes its fleet to be.
 */
export type ResolvedFleet = {
/**
 * In one short line.
 */
summary: string,
/**
 * In the order of a Replay.
 */
values: Array<FleetValue>,
/**
 * As YAML: a Replay that gives the same results with no other file.
 */
replay: string, };

/**
 * The policy in force in a namespace.
 */
export type ResolvedPolicy = {
/**
 * It governs the lookups with this `tenantId`.
 */
namespace: string,
/**
 * Its `metadata.name`.
 */
name: string,
/**
 * One for each field.
 */
values: Array<ResolvedValue>,
/**
 * The other policies in the namespace, which have no effect.
 */
shadowed: Array<string>, };

/**
 * The quota in force for a tenant.
 */
export type ResolvedQuota = {
/**
 * Whose it is.
 */
tenantId: string,
/**
 * In prefixes.
 */
maxIndexEntries: number | bigint,
/**
 * Of the CacheTenant that gives it.
 */
namespace: string,
/**
 * Of that CacheTenant.
 */
name: string,
/**
 * The other CacheTenants with a quota for it, as `namespace/name`.
 */
shadowed: Array<string>, };

/**
 * What the server enforces for one field.
 */
export type ResolvedValue = {
/**
 * Which one.
 */
field: Field,
/**
 * Absent for an unset field that has no default.
 */
value: Value | null,
/**
 * Where the value comes from.
 */
source: ValueSource, };

/**
 * Their product is the score.
 */
export type ScoreFactors = {
/**
 * The tokens in the run.
 */
matchedTokens: number,
/**
 * Falls from 1 to 0 over the TTL.
 */
freshness: number,
/**
 * Falls from 1 to 0 with the replica's load.
 */
pressureFactor: number,
/**
 * Above 1 for fresh entries when the request's SLO is tight.
 */
sloBias: number,
/**
 * The share of serving replicas that hold less.
 */
distinguishing: number, };

/**
 * A named stretch of a prompt.
 */
export type Segment = {
/**
 * As under the Scenario's `segments`.
 */
name: string,
/**
 * Its length.
 */
tokens: number, };

/**
 * What the Replay's tenant gets at the end of the horizon.
 */
export type Settled = {
/**
 * Which stretch that is, in words.
 */
stretch: string,
/**
 * Whether routing helps then.
 */
verdict: Verdict,
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft,
/**
 * The busiest replica's requests over the mean.
 */
imbalance: number,
/**
 * The same fleet with no server.
 */
baselines: Array<BaselineTotals>,
/**
 * The way there.
 */
course: Array<Milestone>, };

/**
 * An error stops evaluation; a warning or a note does not.
 */
export type Severity = "error" | "warning" | "note";

/**
 * A trace that can be shared.
 */
export type SharedTrace = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first, then warnings, then notes.
 */
diagnostics: Array<Diagnostic>,
/**
 * JSON Lines in Mooncake's format. Absent if there was an error.
 */
trace: string | null,
/**
 * How the log was read, and what the trace keeps of it. Present with `trace`.
 */
summary: string | null, };

/**
 * One number of replicas.
 */
export type SizePoint = {
/**
 * How many.
 */
replicas: number,
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft,
/**
 * Whether it only had a sketch of a replay, which is quicker and less exact.
 */
rough: boolean, };

/**
 * What one way of routing takes.
 */
export type SizedRouting = {
/**
 * Absent for the policy.
 */
baseline: Baseline | null,
/**
 * The fewest that meet the target. Absent, as the next two are, if no number does.
 */
replicas: number | null,
/**
 * The same if steps take a fifth less time, which is about their error.
 */
least: number | null,
/**
 * The same if they take a fifth more.
 */
most: number | null,
/**
 * Each number that was tried, the lowest first.
 */
points: Array<SizePoint>, };

/**
 * The real server's memory under this traffic.
 */
export type Sizing = {
/**
 * The real server's expected heap at its largest.
 */
heapMib: number,
/**
 * The pod that its operators' guide recommends for the peak; extrapolated past 1,500,000
 * entries.
 */
podMib: number,
/**
 * The cap; 0 is unbounded.
 */
maxEntries: number | bigint,
/**
 * Since the first request; absent if it never was.
 */
capReachedSeconds: number | null, };

/**
 * A stage of the lookup. The last three are fallbacks, which drop nobody.
 */
export type Stage = "reservedTenant" | "timeout" | "requireChain" | "input" | "minimumPrefixTokens" | "scope" | "match" | "freshness" | "minimumMatchedTokens" | "routingFloorScore" | "tenantHot" | "diagnose" | "affinity";

/**
 * What one stage did.
 */
export type StageResult = {
/**
 * Which stage.
 */
id: Stage,
/**
 * The part of the lookup that it belongs to.
 */
phase: Phase,
/**
 * A few words for a heading. It tells apart two stages that share an id.
 */
label: string,
/**
 * Whether it ran, and with what outcome.
 */
state: State,
/**
 * The same in words.
 */
detail: string,
/**
 * A map in JSON.
 */
values: Partial<Record<string, Value>>, };

/**
 * What a stage did. A filter fires when it drops someone; a fallback, when it answers.
 */
export type State = "passed" | "fired" | "off" | "notReached";

/** An admitted object. */
export type StoredObject =
| { kind: "CachePolicy", namespace: string, name: string, spec: CachePolicySpec }
| { kind: "CacheTenant", namespace: string, name: string, spec: CacheTenantSpec };

/**
 * A replay's totals. Only `tenants` is ever absent.
 */
export type Summary = {
/**
 * How many were served.
 */
requests: number,
/**
 * How many had no input, or were too long for a GPU cache.
 */
refused?: number,
/**
 * The tokens in the prompts of those served.
 */
inputTokens: number,
/**
 * Those of them that an engine had cached, on its GPU or offloaded.
 */
reusedTokens: number,
/**
 * Those of the reused that came from the offload tier.
 */
loadedTokens?: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros?: Ttft,
/**
 * How often a running request lost its blocks to another.
 */
preemptions?: number,
/**
 * Over all lookups. Codes that never came are left out.
 */
reasonCodes: Partial<Record<ReasonCode, number>>,
/**
 * Routings by the replica's id, summed over tenants.
 */
requestsByReplica: Record<string, number>,
/**
 * The most after any report and its evictions.
 */
peakEntries: number,
/**
 * At the end.
 */
index: IndexTotals,
/**
 * Only if the trace has several: each one that had a request served.
 */
tenants?: { [key in string]: TenantSummary }, };

/**
 * One replay of a sweep.
 */
export type SweepPoint = {
/**
 * The field's value in it.
 */
value: Value,
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * The part of that which came from the offload tier, over input tokens too.
 */
loaded: number,
/**
 * The times to first token.
 */
ttftMicros: Ttft | null,
/**
 * Whether routing helped the Replay's tenant. The figures beside it are over all tenants.
 */
verdict: Verdict,
/**
 * The busiest replica's requests over the mean.
 */
imbalance: number,
/**
 * The labels of the idle replicas.
 */
idle: Array<string>,
/**
 * The labels of the overloaded replicas.
 */
overloaded: Array<string>,
/**
 * Answers whose first replica was gone.
 */
goneHints: number,
/**
 * The most that the index held.
 */
peakEntries: number,
/**
 * What the Replay's tenant settles to. The other figures are of the trace as it is.
 */
settled: Settled | null,
/**
 * Only if the trace has several.
 */
tenants: Array<TenantAnalysis>, };

/**
 * One replay for each of several values of a field.
 */
export type Swept = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first. A warning that only some values earn names them.
 */
diagnostics: Array<Diagnostic>,
/**
 * Absent if there is no such field.
 */
field: Field | null,
/**
 * In the order of the values.
 */
points: Array<SweepPoint>,
/**
 * Which value does best for the Replay's tenant once settled, and whether that beats the
 * baselines. Present with `points`.
 */
verdict: Verdict | null,
/**
 * The same fleet with no server, over all tenants.
 */
baselines: Array<BaselineTotals>,
/**
 * Reused tokens over input tokens under round-robin.
 */
roundRobinReuse: number | null,
/**
 * The times to first token then.
 */
roundRobinTtftMicros: Ttft | null,
/**
 * The fleet, in one short line.
 */
assumptions: string | null,
/**
 * Each of its settings, with where that came from.
 */
fleet: ResolvedFleet | null,
/**
 * How far the times can be trusted. Say it wherever one is shown.
 */
timeCaveat: string | null,
/**
 * How each file or workload was read.
 */
traces: Array<TraceFacts>, };

/**
 * One tenant beside its baselines.
 */
export type TenantAnalysis = {
/**
 * Its `tenantId`.
 */
tenant: string,
/**
 * Whether routing helped it.
 */
verdict: Verdict,
/**
 * Under the policies.
 */
routed: TenantSummary,
/**
 * Under round-robin.
 */
roundRobin: TenantSummary,
/**
 * Under that and each other baseline.
 */
baselines: Array<BaselineTotals>,
/**
 * Tokens that one unlimited cache reuses.
 */
idealReusedTokens: number, };

/**
 * Another tenant of the same server.
 */
export type TenantEffect = {
/**
 * Its `tenantId`.
 */
tenant: string,
/**
 * Beside the current policy.
 */
current: Figures,
/**
 * Beside the recommended one.
 */
recommended: Figures, };

/**
 * One tenant's totals.
 */
export type TenantSummary = {
/**
 * How many were served.
 */
requests: number,
/**
 * The tokens in their prompts.
 */
inputTokens: number,
/**
 * Those of them that an engine had cached, on its GPU or offloaded.
 */
reusedTokens: number,
/**
 * Those of the reused that came from the offload tier.
 */
loadedTokens: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft, };

/**
 * Where a replica keeps a block, from warmest to coldest. It never changes a score.
 */
export type Tier = "CACHE_TIER_T1" | "CACHE_TIER_T2" | "CACHE_TIER_T3" | "CACHE_TIER_UNSPECIFIED";

/**
 * What becomes of prompts' tokens in an unlimited cache. Reused, new and lost add up.
 */
export type TokenAccount = {
/**
 * How many prompts.
 */
requests: number,
/**
 * All of their tokens.
 */
tokens: number,
/**
 * In whole blocks that an earlier prompt started with.
 */
reusedTokens: number,
/**
 * Not sent before, or too few to fill a block.
 */
newTokens: number,
/**
 * Sent before, but behind a difference.
 */
lostTokens: number,
/**
 * Those of the new ones that an earlier prompt started with, and that fill no block.
 */
unfilledTokens: number, };

/**
 * cpol's counts of prompt tokens against a log's own.
 */
export type TokenCounts = {
/**
 * Those that have a count, and no image or sound.
 */
requests: number,
/**
 * The sum of the log's counts.
 */
loggedTokens: number,
/**
 * The sum of cpol's.
 */
countedTokens: number,
/**
 * The sum of each request's difference, up or down, over the logged tokens.
 */
apart: number, };

/**
 * A request as the model is given it.
 */
export type TokenizedPrompt = {
/**
 * What the chat template makes of it. Empty for token ids under the estimate, and if texts
 * are left out.
 */
text: string,
/**
 * The estimate's ids are its own, and mean nothing to a model. Empty without texts.
 */
tokenIds: Array<number>,
/**
 * How many tokens it has.
 */
tokens: number,
/**
 * Where it was read.
 */
row: LogRow,
/**
 * Whether the tokens may differ from vLLM's.
 */
estimated: boolean,
/**
 * Absent for the first prompt.
 */
closest?: Closest,
/**
 * The position of the earlier prompt that has the most in common with it, anywhere.
 */
predecessor: number | null,
/**
 * Those of its tokens that that one sent, and that come behind a difference.
 */
lostTokens: number, };

/**
 * How one file or workload was read.
 */
export type TraceFacts = {
/**
 * The name of the file or the workload.
 */
name: string,
/**
 * The neighbour whose traffic it is.
 */
tenant: string | null,
/**
 * `Mooncake`, `Qwen-Bailian`, `request log` or `synthetic`.
 */
format: string,
/**
 * Whether its tokens may differ from vLLM's.
 */
estimated: boolean,
/**
 * How it was read, if it is a log.
 */
log: LogFacts | null,
/**
 * Its rows that are the fleet's traffic, refused by the engines or not.
 */
requests: number,
/**
 * When its first request comes in the replay.
 */
startSeconds: number,
/**
 * From its first request to its last.
 */
durationSeconds: number,
/**
 * Absent if all come at once.
 */
requestsPerSecond: number | null,
/**
 * Tokens for each id.
 */
blockSize: number,
/**
 * Whether that was worked out from the rows.
 */
blockSizeWorkedOut: boolean,
/**
 * `s`, `ms`, `us` or `ns`. Absent if its times are text.
 */
timeUnit: string | null,
/**
 * Whether that was worked out from the rows.
 */
timeUnitWorkedOut: boolean,
/**
 * All of this in one line.
 */
summary: string, };

/**
 * One policy that was tried.
 */
export type Trial = {
/**
 * How it differs from the current one.
 */
changes: Array<TrialValue>,
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft,
/**
 * Whether it only had a sketch of a replay, which is quicker and less exact.
 */
rough: boolean, };

/**
 * A field's value in a trial.
 */
export type TrialValue = {
/**
 * Which field.
 */
field: Field,
/**
 * As a manifest has it.
 */
value: Value, };

/**
 * Times to first token, in microseconds.
 */
export type Ttft = {
/**
 * Rounded down.
 */
mean: number,
/**
 * The median.
 */
p50: number,
/**
 * The value at rank `ceil(0.9 × requests)`.
 */
p90: number,
/**
 * The value at rank `ceil(0.99 × requests)`.
 */
p99: number,
/**
 * The longest.
 */
max: number, };

/**
 * A recommended policy, and the evidence for it. After an error there are only diagnostics.
 */
export type Tuned = {
/**
 * False if any diagnostic is an error.
 */
ok: boolean,
/**
 * Errors first. The warnings of a replay are those of the recommended policy.
 */
diagnostics: Array<Diagnostic>,
/**
 * What was aimed for.
 */
objective: Objective,
/**
 * For programs.
 */
advice: Advice | null,
/**
 * The same in words, with the gain and with round-robin's figure.
 */
conclusion: string | null,
/**
 * Which stretch of the traffic the figures are of, in words.
 */
stretch: string | null,
/**
 * False if some policy gains from matches at first, and none that was tried still does
 * at the horizon.
 */
lasts: boolean | null,
/**
 * If none lasts: the change outside the policy with which one does.
 */
cured: Cured | null,
/**
 * The policy that was given.
 */
current: TunedPolicy | null,
/**
 * The same fleet under round-robin.
 */
roundRobin: TunedPolicy | null,
/**
 * What the Replay's tenant gets under that and each other baseline.
 */
baselines: Array<BaselineTotals>,
/**
 * It has no changes if the advice is to keep the policy.
 */
recommended: Recommended | null,
/**
 * How it fared on runs that the search did not see.
 */
confirmation: Confirmation | null,
/**
 * Each policy that was tried, the current one first.
 */
trials: Array<Trial>,
/**
 * Both policies and round-robin, through each mishap.
 */
drills: Array<Drill>,
/**
 * What changes outside the policy would give. They are no part of the recommendation.
 */
cures: Array<Cure>,
/**
 * What the change does to each other tenant.
 */
tenants: Array<TenantEffect>,
/**
 * How many the search and the drills took, rough ones too.
 */
replays: number,
/**
 * The fleet, in one short line.
 */
assumptions: string | null,
/**
 * Each of its settings, with where that came from.
 */
fleet: ResolvedFleet | null,
/**
 * How far the times can be trusted. Say it wherever one is shown.
 */
timeCaveat: string | null,
/**
 * How each file or workload was read.
 */
traces: Array<TraceFacts>, };

/**
 * One field of the recommendation.
 */
export type TunedField = {
/**
 * Which.
 */
field: Field,
/**
 * Its value now, written or not.
 */
from: Value,
/**
 * The value to give it.
 */
to: Value,
/**
 * The recommendation with this field alone put back. Absent if that passes a limit.
 */
without: Figures | null,
/**
 * What that loses, over what all the fields lose in that way. From 0 to 1.
 */
share: number,
/**
 * The drill that it is there for, if it is not there for the gain.
 */
drill: DrillKind | null,
/**
 * One sentence.
 */
why: string, };

/**
 * A way of routing that the recommendation is held against.
 */
export type TunedPolicy = {
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * From a request's arrival to its first token.
 */
ttftMicros: Ttft,
/**
 * The way there from an empty index.
 */
course: Array<Milestone>,
/**
 * Of the trace as it is, as a replay gives it.
 */
summary: Summary, };

/**
 * A scalar, typed as in a manifest.
 */
export type Value = boolean | number | string;

/**
 * Where a resolved value comes from.
 */
export type ValueSource = "written" | "default" | "clamped";

/**
 * Whether routing helped.
 */
export type Verdict = {
/**
 * For programs.
 */
effect: Effect,
/**
 * The one with the shortest mean time, which it is judged against.
 */
baseline: Baseline | null,
/**
 * Reuse and time against that one's, in words.
 */
summary: string, };

/**
 * What the Replay's tenant settles to.
 */
export type Worth = {
/**
 * Reused tokens over input tokens.
 */
reuse: number,
/**
 * The mean time to first token.
 */
meanTtftMicros: number,
/**
 * Its 90th percentile.
 */
p90TtftMicros: number, };
