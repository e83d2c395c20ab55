apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: inference
spec:
  minimumMatchedTokens: 32
---
apiVersion: cpol/v1
kind: Scenario
title: The policy is applied and has no effect
description: >
  A policy governs the lookups whose `tenantId` equals its namespace. This one
  lowers the floor to 32, but it lives in `inference` and the gateway sends
  `serving`, which gets the default of 64.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 48, question: 64, other: 128}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [system]}
  - id: vllm-1
    holds:
      - {prompt: [other]}
steps:
  - lookup: {prompt: [system, question]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: minimumMatchedTokens}}
