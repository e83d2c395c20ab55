// The results, as core/src/report defines them. Later releases may add fields and names.

/** YAML or JSON, as a string or as the bytes of a file. */
export type Input = string | Uint8Array;

export type ReasonCode =
  | "PREFIX_MATCH" | "TENANT_HOT" | "AFFINITY_HINT" | "NO_HINT" | "POLICY_REQUIRES_CHAIN"
  | "TIMEOUT" | "UNKNOWN_TENANT" | "UNKNOWN_MODEL" | "UNKNOWN_HASH_SCHEME";

/** A stage that can drop a candidate. */
export type DroppingStage =
  | "reservedTenant" | "timeout" | "requireChain" | "input" | "minimumPrefixTokens"
  | "scope" | "match" | "freshness" | "minimumMatchedTokens" | "routingFloorScore";
export type Stage = DroppingStage | "tenantHot" | "diagnose" | "affinity";

export type Tier = "CACHE_TIER_T1" | "CACHE_TIER_T2" | "CACHE_TIER_T3" | "CACHE_TIER_UNSPECIFIED";

export type Field =
  | "minimumPrefixTokens" | "minimumMatchedTokens" | "routingFloorScore" | "evictionTTL" | "eviction" | "lookupTimeoutMs"
  | "affinityRouting" | "strategy.enableChainMatching" | "strategy.requireChain" | "strategy.enableTenantHot";

/** Typed as in a manifest. */
export type Value = string | number | boolean;

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  code: string;
  /** Dotted, with `[0]` for an item, starting at its own object. */
  path: string;
  message: string;
  help: string;
  /** Which input it is in, where a function takes several. */
  file?: string;
  /** Lines and columns count from 1, columns in characters. */
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

interface Result {
  /** False if any diagnostic is an error. */
  ok: boolean;
  diagnostics: Diagnostic[];
}

export interface CachePolicySpec {
  eviction: "LRU" | "LFU";
  evictionTTL?: string;
  minimumPrefixTokens?: number;
  minimumMatchedTokens: number;
  routingFloorScore: string;
  lookupTimeoutMs?: number;
  affinityRouting: "Enabled" | "Disabled";
  strategy?: { enableChainMatching: boolean; requireChain: boolean; enableTenantHot: boolean };
}

export interface CacheTenantSpec {
  tenantID: string;
  isolationMode: "Fairness";
  /** A bigint from 2^53 on. */
  quota?: { maxIndexEntries?: number | bigint };
  crypto?: Record<string, never>;
}

export type StoredObject =
  | { kind: "CachePolicy"; namespace: string; name: string; spec: CachePolicySpec }
  | { kind: "CacheTenant"; namespace: string; name: string; spec: CacheTenantSpec };

export interface Checked extends Result {
  /** As stored, in file order. */
  objects: StoredObject[];
}

export interface ResolvedPolicy {
  namespace: string;
  name: string;
  values: { field: Field; value: Value | null; source: "written" | "default" | "clamped" }[];
  shadowed: string[];
}

export interface ResolvedQuota {
  tenantId: string;
  maxIndexEntries: number | bigint;
  namespace: string;
  name: string;
  shadowed: string[];
}

export interface Evictions {
  ttl: number;
  cap: number;
  quota: number;
}

export interface IndexTotals {
  entries: number;
  prefixes: number;
  evictions: Evictions;
}

export interface Evaluation extends Checked {
  policies: ResolvedPolicy[];
  quotas: ResolvedQuota[];
  lookups: Lookup[];
  /** After the last step. */
  index: IndexTotals;
}

/** The policy that governs a tenant, or the one to create if `exists` is false. */
export interface PolicyRef {
  namespace: string;
  name: string;
  /** The position in `steps` of the `apply` that put it in force. */
  step: number | null;
  exists: boolean;
}

export interface ReplicaScore {
  replicaId: string;
  score: number;
  matchedTokens: number;
  estimatedCacheHitProb: number;
  tier: Tier;
}

export interface LookupResponse {
  reasonCode: ReasonCode;
  adapterId: string;
  replicaScores: ReplicaScore[];
}

export interface StageResult {
  id: Stage;
  phase: "request" | "replica" | "response" | "fallback";
  label: string;
  state: "passed" | "fired" | "off" | "notReached";
  detail: string;
  values: Partial<Record<string, Value>>;
}

export interface Remedy {
  text: string;
  /** These three are there when one policy value does it. */
  field?: `spec.${Field}`;
  value?: Value;
  policy?: PolicyRef;
}

export type MissCause =
  | "notReported" | "stale" | "sweep" | "cap" | "quota" | "prefixEvicted" | "allCleared"
  | "otherAdapter" | "otherScheme" | "otherModel" | "otherTenant" | "otherBlockSize";

export interface Candidate {
  replicaId: string;
  droppedAt: DroppingStage | null;
  brief: string;
  why: string;
  cause: MissCause | null;
  run: { blocks: number; matchedTokens: number; age: string; tier: Tier; score: number; pressure: number; matching: number; serving: number } | null;
  factors: { matchedTokens: number; freshness: number; pressureFactor: number; sloBias: number; distinguishing: number } | null;
  strip: { state: "matched" | "stranded" | "stale" | "missing"; blocks: number }[];
  remedy: Remedy | null;
}

export interface Lookup {
  /** Its position in `steps`, from 0. */
  step: number;
  at: string;
  summary: string;
  request: {
    tenantId: string;
    modelId: string;
    hashScheme: string;
    adapterId: string;
    form: "chain" | "exact" | "tokens";
    tokens: number;
    blocks: number;
    segments: { name: string; tokens: number }[];
  };
  policy: PolicyRef | null;
  response: LookupResponse;
  stages: StageResult[];
  candidates: Candidate[];
  affinity: { digest: string; serving: number; position: number; replicaId: string } | null;
}

export interface Fate {
  droppedAt: DroppingStage | null;
  score: number;
}

export interface Diff extends Result {
  fields: { namespace: string; field: Field; old: Value | null; new: Value | null }[];
  compared: number;
  /** Only those that changed. */
  lookups: { lookup: number; step: number; old: LookupResponse; new: LookupResponse; replicas: { replicaId: string; old: Fate; new: Fate }[] }[];
}

export interface Summary {
  requests: number;
  inputTokens: number;
  reusedTokens: number;
  reasonCodes: Partial<Record<ReasonCode, number>>;
  requestsByReplica: Record<string, number>;
  peakEntries: number;
  index: IndexTotals;
}

export interface Period {
  endSeconds: number;
  requests: number;
  inputTokens: number;
  reusedTokens: number;
  roundRobinReusedTokens: number;
  idealReusedTokens: number;
  reasonCodes: Partial<Record<ReasonCode, number>>;
  entries: number;
  evictions: Evictions;
  tellingRequest: number | null;
}

export interface Analysis {
  roundRobinReusedTokens: number;
  idealReusedTokens: number;
  imbalance: number;
  bestReplicaLostAt: Partial<Record<DroppingStage | "outranked" | "notFollowed", number>>;
  timeline: Period[];
  sizing: { heapMib: number; podMib: number; maxEntries: number | bigint; capReachedSeconds: number | null };
}

export interface Replayed extends Result {
  summary: Summary | null;
  analysis: Analysis | null;
}

export interface Swept extends Result {
  field: Field | null;
  points: { value: Value; reuse: number; imbalance: number; peakEntries: number }[];
}
