// Written by `./dev types` from the Rust types. Later releases may add fields and names.

/** YAML or JSON, as a string or as the bytes of a file. */
export type Input = string | Uint8Array | ArrayBuffer;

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
 * Whether routing helped.
 */
verdict: Verdict,
/**
 * The model and the settings in force, in one line.
 */
assumptions: string,
/**
 * What to say wherever a time is shown. Absent in `cpol/v1`, which has none.
 */
timeCaveat: string | null,
/**
 * How each file or workload was read, the neighbours' last.
 */
traces: Array<TraceFacts>,
/**
 * Tokens that the same fleet reuses if the gateway ignores the server.
 */
roundRobinReusedTokens: number,
/**
 * Those of them that come from the offload tier.
 */
roundRobinLoadedTokens: number,
/**
 * The times to first token then. Absent in `cpol/v1`.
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
 * How a replica fared. An idle one got under a tenth of an even share. On an overloaded one,
 * one request in ten waited over 10 s to be admitted, or pressure reached 1.
 */
export type Condition = "normal" | "idle" | "overloaded";

/**
 * A finding, with its place and a way out.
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

/** A stage that can drop a candidate. */
export type DroppingStage = "reservedTenant" | "timeout" | "requireChain" | "input" | "minimumPrefixTokens" | "scope" | "match" | "freshness" | "minimumMatchedTokens" | "routingFloorScore";

/**
 * What routing did to the time to first token, against round-robin. It is `mixed` if the mean
 * and the 99th percentile disagree, and `unknown` in `cpol/v1`, which has no times.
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
index: IndexTotals, };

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
 * How a request names its prompt.
 */
export type Form = "chain" | "exact" | "tokens";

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
 * Why a replica has no fresh entry for a block.
 */
export type MissCause = "notReported" | "stale" | "sweep" | "cap" | "quota" | "prefixEvicted" | "allCleared" | "otherAdapter" | "otherScheme" | "otherModel" | "otherTenant" | "otherBlockSize";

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
 * Of its requests. Absent if it has none, and in `cpol/v1`.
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
 * That of its request with the longest time to first token. Absent in `cpol/v1`.
 */
slowestRequest: number | null, };

/**
 * The part of the lookup that a stage belongs to.
 */
export type Phase = "request" | "replica" | "response" | "fallback";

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
 * Why the server answered as it did.
 */
export type ReasonCode = "PREFIX_MATCH" | "TENANT_HOT" | "AFFINITY_HINT" | "NO_HINT" | "POLICY_REQUIRES_CHAIN" | "TIMEOUT" | "UNKNOWN_TENANT" | "UNKNOWN_MODEL" | "UNKNOWN_HASH_SCHEME";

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
analysis: Analysis | null, };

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
 * How long those that it served waited to be admitted. Absent in `cpol/v1`.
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
segments: Array<Segment>, };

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
 * An error stops evaluation; a warning or a note does not.
 */
export type Severity = "error" | "warning" | "note";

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
 * A replay's totals. Those that may be absent are not in `cpol/v1`.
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
 * The most after any report and its evictions; in `cpol/v1`, after any request.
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
 * Absent in `cpol/v1`.
 */
ttftMicros: Ttft | null,
/**
 * Whether routing helped.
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
 * Which value did best, and whether that beats round-robin. Present with `points`.
 */
verdict: Verdict | null,
/**
 * Reused tokens over input tokens if the gateway ignores the server.
 */
roundRobinReuse: number | null,
/**
 * The times to first token then. Absent in `cpol/v1`.
 */
roundRobinTtftMicros: Ttft | null,
/**
 * The model and the settings in force, in one line.
 */
assumptions: string | null,
/**
 * What to say wherever a time is shown. Absent in `cpol/v1`, which has none.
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
 * If its gateway ignores the server.
 */
roundRobin: TenantSummary,
/**
 * Tokens that one unlimited cache reuses.
 */
idealReusedTokens: number, };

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
 * `Mooncake`, `Qwen-Bailian` or `synthetic`.
 */
format: string,
/**
 * Its rows, refused or not.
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
 * `s`, `ms`, `us` or `ns`. Absent if its times are RFC 3339.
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
 * Times to first token, in microseconds. They compare policies on one fleet, and are no
 * forecast for real hardware.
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
 * One sentence, with reuse and time against round-robin's.
 */
summary: string, };
