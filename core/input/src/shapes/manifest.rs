//! The fields of CachePolicy and CacheTenant.

use cpol_server::Eviction;
use cpol_syntax::shape::{Property, Shape, Type, property};

pub const ENABLED: &str = "Enabled";
pub const DISABLED: &str = "Disabled";

pub static MINIMUM_PREFIX_TOKENS: Property = property(
    "minimumPrefixTokens",
    Type::COUNT32,
    "Requests shorter than this get no prefix match. Unset or 0: no gate.",
);
pub static MINIMUM_MATCHED_TOKENS: Property = property(
    "minimumMatchedTokens",
    Type::COUNT32,
    "Drops each replica that matches fewer tokens, shared ones included. 0 turns it off.",
)
.or("64");
pub static ROUTING_FLOOR_SCORE: Property = property(
    "routingFloorScore",
    Type::Score,
    "If the top score is below this, no replica is offered. Scores are in tokens. \"0\" turns \
     it off.",
)
.or("0.1")
.backstop(
    "the server clamps it to 0, as cpol does (the real controller would send the \
             default, \"0.1\", instead)",
);
pub static EVICTION_TTL: Property = property(
    "evictionTTL",
    Type::POSITIVE_DURATION,
    "How long an entry can match after its last report. Lookups do not refresh it.",
)
.or("30m");
pub static EVICTION: Property = property(
    "eviction",
    Type::Choice(Eviction::NAMES),
    "What goes first at the index's cap: the least recently reported, or the least used.",
)
.or("LRU");
pub static LOOKUP_TIMEOUT_MS: Property = property(
    "lookupTimeoutMs",
    Type::COUNT32,
    "A lookup that takes this long answers TIMEOUT. Unset or 0: unbounded.",
)
.backstop("the server treats it as unbounded");
pub static AFFINITY_ROUTING: Property = property(
    "affinityRouting",
    Type::Choice(&[ENABLED, DISABLED]),
    "With no better answer, pick a serving replica by hashing the prompt.",
)
.or("Enabled");
pub static STRATEGY: Property = property(
    "strategy",
    Type::Object(&STRATEGY_SHAPE),
    "Which ways of matching are allowed.",
);
pub static POLICY_SPEC_SHAPE: Shape = Shape::of(&[
    &MINIMUM_PREFIX_TOKENS,
    &MINIMUM_MATCHED_TOKENS,
    &ROUTING_FLOOR_SCORE,
    &EVICTION_TTL,
    &EVICTION,
    &LOOKUP_TIMEOUT_MS,
    &AFFINITY_ROUTING,
    &STRATEGY,
]);

pub static ENABLE_CHAIN_MATCHING: Property = property(
    "enableChainMatching",
    Type::Bool,
    "Match the longest run of leading blocks. Off: only a whole exact key matches.",
)
.or("true");
pub static REQUIRE_CHAIN: Property = property(
    "requireChain",
    Type::Bool,
    "Refuse requests that carry no block hashes, token requests included.",
)
.or("false");
pub static ENABLE_TENANT_HOT: Property = property(
    "enableTenantHot",
    Type::Bool,
    "When an exact lookup misses, offer replicas with a good recent hit rate.",
)
.or("true");
pub static STRATEGY_SHAPE: Shape =
    Shape::of(&[&ENABLE_CHAIN_MATCHING, &REQUIRE_CHAIN, &ENABLE_TENANT_HOT]);

pub static TENANT_ID: Property = property(
    "tenantID",
    Type::Text,
    "Name the tenant as the gateway does in `tenantId`.",
)
.required();
pub static QUOTA: Property = property(
    "quota",
    Type::Object(&QUOTA_SHAPE),
    "Limits on this tenant's share of the index.",
);
pub static ISOLATION_MODE: Property = property(
    "isolationMode",
    Type::Choice(&["Fairness"]),
    "The only mode is Fairness.",
)
.or("Fairness");
pub static CRYPTO: Property = property(
    "crypto",
    Type::Object(&Shape::of(&[])),
    "Reserved; it may only be empty.",
);
static TENANT_SPEC_SHAPE: Shape = Shape::of(&[&TENANT_ID, &QUOTA, &ISOLATION_MODE, &CRYPTO]);

pub static MAX_INDEX_ENTRIES: Property = property(
    "maxIndexEntries",
    Type::COUNT64,
    "The most prefixes that the tenant may have. Past it the oldest goes, with all its holders.",
);
static QUOTA_SHAPE: Shape = Shape::of(&[&MAX_INDEX_ENTRIES]);

static OWNER_SHAPE: Shape = Shape::of(&[
    &property("apiVersion", Type::Text, "Give the owner's API version.").required(),
    &property("kind", Type::Text, "Give the owner's kind.").required(),
    &property("name", Type::Text, "Give the owner's name.").required(),
    &property("uid", Type::Text, "Give the owner's uid.").required(),
    &property(
        "controller",
        Type::Bool,
        "Whether the owner manages this object.",
    ),
    &property(
        "blockOwnerDeletion",
        Type::Bool,
        "Whether the owner waits for this object to be deleted.",
    ),
]);

const SET_BY_CLUSTER: &str = "Set by the cluster.";

pub static NAME: Property = property(
    "name",
    Type::Text,
    "Give the object a name, such as `default`.",
)
.required();
pub static NAMESPACE: Property = property(
    "namespace",
    Type::Text,
    "A CachePolicy governs the lookups whose `tenantId` equals its namespace.",
)
.or("default");
pub static LABELS: Property = property(
    "labels",
    Type::Map(&Type::Text),
    "Labels for selecting the object.",
);
pub static ANNOTATIONS: Property = property(
    "annotations",
    Type::Map(&Type::Text),
    "Notes for people and tools.",
);
pub static FINALIZERS: Property = property(
    "finalizers",
    Type::List(&Type::Text),
    "What must happen before the object is deleted.",
);
pub static GENERATE_NAME: Property =
    property("generateName", Type::Text, "Not used by `kubectl apply`.");
pub static UID: Property = property("uid", Type::Text, SET_BY_CLUSTER);
pub static RESOURCE_VERSION: Property = property("resourceVersion", Type::Text, SET_BY_CLUSTER);
static METADATA_SHAPE: Shape = Shape::of(&[
    &NAME,
    &NAMESPACE,
    &LABELS,
    &ANNOTATIONS,
    &FINALIZERS,
    &property(
        "ownerReferences",
        Type::List(&Type::Object(&OWNER_SHAPE)),
        "The objects that this one depends on.",
    ),
    &GENERATE_NAME,
    &UID,
    &RESOURCE_VERSION,
    &property("selfLink", Type::Text, SET_BY_CLUSTER),
    &property("generation", Type::INT64, SET_BY_CLUSTER),
    &property("creationTimestamp", Type::Timestamp, SET_BY_CLUSTER),
    &property("deletionTimestamp", Type::Timestamp, SET_BY_CLUSTER),
    &property("deletionGracePeriodSeconds", Type::INT64, SET_BY_CLUSTER),
    &property("managedFields", Type::List(&Type::Any), SET_BY_CLUSTER),
]);

pub static API_VERSION: Property = property(
    "apiVersion",
    Type::Text,
    "Always `inferencecache.io/v1alpha1`.",
);
pub static KIND: Property = property("kind", Type::Text, "CachePolicy or CacheTenant.");
pub static METADATA: Property = property(
    "metadata",
    Type::Object(&METADATA_SHAPE),
    "Add `metadata` with a `name` and a `namespace`.",
)
.required();
pub static STATUS: Property = property(
    "status",
    Type::Any,
    "Reserved for the cluster; what is written here is ignored.",
);

pub static POLICY_SPEC: Property = property(
    "spec",
    Type::Object(&POLICY_SPEC_SHAPE),
    "Write the policy's settings here; `spec: {}` takes every default.",
)
.required();
pub static POLICY_SHAPE: Shape =
    Shape::of(&[&API_VERSION, &KIND, &METADATA, &POLICY_SPEC, &STATUS]);

pub static TENANT_SPEC: Property = property(
    "spec",
    Type::Object(&TENANT_SPEC_SHAPE),
    "Write the tenant's `tenantID` and quota here.",
)
.required();
pub static TENANT_SHAPE: Shape =
    Shape::of(&[&API_VERSION, &KIND, &METADATA, &TENANT_SPEC, &STATUS]);

/// Of a `List`.
pub static ITEMS: Property = property(
    "items",
    Type::List(&Type::Embedded),
    "The objects in the list.",
);
