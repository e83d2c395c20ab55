apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  eviction: LRU
---
apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: batch
spec:
  eviction: LFU
---
apiVersion: cpol/v1
kind: Scenario
title: The cap evicts the prompt that is used most
description: >
  LRU means least recently reported, so lookups do not protect the popular
  prompt. The cap is global, too: the batch tenant's entries are older, but it
  is on LFU and they have been used, so they stay. Switch this policy to LFU
  and the unused prompt goes instead. The cap is small here to show this; in a
  real server it is a constant, 1,000,000.
server: {maxEntries: 48}
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {popular: 256, unused: 256, nightly: 256, newcomer: 256}
replicas:
  - id: batch-0
    tenantId: batch
    holds:
      - {prompt: [nightly], age: 20m}
  - id: vllm-0
    holds:
      - {prompt: [popular], age: 10m}
      - {prompt: [unused], age: 1m}
steps:
  - lookup: {prompt: [popular]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
  - lookup: {prompt: [nightly], tenantId: batch}
    expect: {reasonCode: PREFIX_MATCH, replicas: [batch-0]}
  - report: {replicaId: vllm-1, prefixes: [{prompt: [newcomer]}]}
  - lookup: {prompt: [popular]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: match}}
