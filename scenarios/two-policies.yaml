apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: base
  namespace: serving
spec:
  minimumMatchedTokens: 128
---
apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: tuned
  namespace: serving
spec:
  evictionTTL: 2h
---
apiVersion: cpol/v1
kind: Scenario
title: A second policy in the namespace is ignored
description: >
  Admission refuses a second CachePolicy, but it is best-effort. If one slips
  past, the smallest name wins whole and nothing is merged: `base` hides the
  two-hour TTL of `tuned` until it is deleted.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {context: 1024, other: 128}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [context], age: 45m}
  - id: vllm-1
    holds:
      - {prompt: [other]}
steps:
  - lookup: {prompt: [context]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: freshness}}
  - delete: {kind: CachePolicy, namespace: serving, name: base}
  - lookup: {prompt: [context]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
