apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  minimumPrefixTokens: 256
  affinityRouting: Disabled
---
apiVersion: cpol/v1
kind: Scenario
title: Short requests never get a match
description: >
  `minimumPrefixTokens` judges the request, before any replica is looked at. A
  128-token prompt is turned away though a replica holds all of it. With
  affinity disabled the answer is `NO_HINT`; enable it, and the same request
  gets a pick by hash.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {greeting: 128, history: 512, other: 256}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [greeting, history]}
  - id: vllm-1
    holds:
      - {prompt: [other]}
steps:
  - lookup: {prompt: [greeting]}
    expect: {reasonCode: NO_HINT, droppedAt: {vllm-0: minimumPrefixTokens}}
  - lookup: {prompt: [greeting, history]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
