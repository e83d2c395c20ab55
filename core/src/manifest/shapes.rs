//! The fields of CachePolicy and CacheTenant.

use crate::shape::{Shape, Type, property};

pub(super) static POLICY_SPEC: Shape = Shape::of(&[
    property("minimumPrefixTokens", Type::COUNT32, "Requests shorter than this get no prefix match. Unset or 0: no gate."),
    property("minimumMatchedTokens", Type::COUNT32, "Drops each replica that matches fewer tokens, shared ones included. 0 turns it off.").or("64"),
    property("routingFloorScore", Type::Score, "If the top score is below this, no replica is offered. Scores are in tokens. \"0\" turns it off.")
        .or("0.1")
        .backstop("the server clamps it to 0, as cpol does (the real controller would send the default, \"0.1\", instead)"),
    property("evictionTTL", Type::POSITIVE_DURATION, "How long an entry can match after its last report. Lookups do not refresh it.").or("30m"),
    property("eviction", Type::Choice(&["LRU", "LFU"]), "What goes first at the index's cap: the least recently reported, or the least used.").or("LRU"),
    property("lookupTimeoutMs", Type::COUNT32, "A lookup that takes this long answers TIMEOUT. Unset or 0: unbounded.")
        .backstop("the server treats it as unbounded"),
    property("affinityRouting", Type::Choice(&["Enabled", "Disabled"]), "With no better answer, pick a serving replica by hashing the prompt.").or("Enabled"),
    property("strategy", Type::Object(&STRATEGY), "Which ways of matching are allowed."),
]);

pub(super) static STRATEGY: Shape = Shape::of(&[
    property(
        "enableChainMatching",
        Type::Bool,
        "Match the longest run of leading blocks. Off: only a whole exact key matches.",
    )
    .or("true"),
    property(
        "requireChain",
        Type::Bool,
        "Refuse requests that carry no block hashes, token requests included.",
    )
    .or("false"),
    property(
        "enableTenantHot",
        Type::Bool,
        "When an exact lookup misses, offer replicas with a good recent hit rate.",
    )
    .or("true"),
]);

static TENANT_SPEC: Shape = Shape::of(&[
    property("tenantID", Type::Text, "Name the tenant as the gateway does in `tenantId`.").required(),
    property("quota", Type::Object(&QUOTA), "Limits on this tenant's share of the index."),
    property("isolationMode", Type::Choice(&["Fairness"]), "The only mode is Fairness.").or("Fairness"),
    property("crypto", Type::Object(&Shape::of(&[])), "Reserved; it may only be empty."),
]);

static QUOTA: Shape = Shape::of(&[property(
    "maxIndexEntries",
    Type::COUNT64,
    "The most prefixes that the tenant may have. Past it the oldest goes, with all its holders.",
)]);

static OWNER: Shape = Shape::of(&[
    property("apiVersion", Type::Text, "Give the owner's API version.").required(),
    property("kind", Type::Text, "Give the owner's kind.").required(),
    property("name", Type::Text, "Give the owner's name.").required(),
    property("uid", Type::Text, "Give the owner's uid.").required(),
    property("controller", Type::Bool, "Whether the owner manages this object."),
    property("blockOwnerDeletion", Type::Bool, "Whether the owner waits for this object to be deleted."),
]);

const SET_BY_CLUSTER: &str = "Set by the cluster.";

static METADATA: Shape = Shape::of(&[
    property("name", Type::Text, "Give the object a name, such as `default`.").required(),
    property(
        "namespace",
        Type::Text,
        "A CachePolicy governs the lookups whose `tenantId` equals its namespace.",
    )
    .or("default"),
    property("labels", Type::Map(&Type::Text), "Labels for selecting the object."),
    property("annotations", Type::Map(&Type::Text), "Notes for people and tools."),
    property("finalizers", Type::List(&Type::Text), "What must happen before the object is deleted."),
    property("ownerReferences", Type::List(&Type::Object(&OWNER)), "The objects that this one depends on."),
    property("generateName", Type::Text, "Not used by `kubectl apply`."),
    property("uid", Type::Text, SET_BY_CLUSTER),
    property("resourceVersion", Type::Text, SET_BY_CLUSTER),
    property("selfLink", Type::Text, SET_BY_CLUSTER),
    property("generation", Type::INT64, SET_BY_CLUSTER),
    property("creationTimestamp", Type::Timestamp, SET_BY_CLUSTER),
    property("deletionTimestamp", Type::Timestamp, SET_BY_CLUSTER),
    property("deletionGracePeriodSeconds", Type::INT64, SET_BY_CLUSTER),
    property("managedFields", Type::List(&Type::Any), SET_BY_CLUSTER),
]);

macro_rules! object_with {
    ($spec:expr, $help:literal) => {
        Shape::of(&[
            property("apiVersion", Type::Text, "Always `inferencecache.io/v1alpha1`."),
            property("kind", Type::Text, "CachePolicy or CacheTenant."),
            property("metadata", Type::Object(&METADATA), "Add `metadata` with a `name` and a `namespace`.")
                .required(),
            property("spec", Type::Object(&$spec), $help).required(),
            property("status", Type::Any, "Reserved for the cluster; what is written here is ignored."),
        ])
    };
}

pub(super) static POLICY: Shape =
    object_with!(POLICY_SPEC, "Write the policy's settings here; `spec: {}` takes every default.");
pub(super) static TENANT: Shape = object_with!(TENANT_SPEC, "Write the tenant's `tenantID` and quota here.");
