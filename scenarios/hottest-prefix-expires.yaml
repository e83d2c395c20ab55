apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  evictionTTL: 30m
---
apiVersion: cpol/v1
kind: Scenario
title: Matches stop after thirty minutes
description: >
  The TTL is a cliff. Lookups do not refresh an entry, and vLLM does not
  report blocks that it reuses, so the shared first blocks expire while they
  are hottest. The conversation behind them is fresh and still cached, but no
  chain can reach it.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 256, chat: 1024, question: 32, other: 256}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [system, chat], age: 1m}
  - id: vllm-1
    holds:
      - {prompt: [other]}
steps:
  # Dates the system prompt's blocks back to when they were first computed.
  - report:
      replicaId: vllm-0
      timestampUs: 1767224100000000 # 25 minutes before the start
      prefixes: [{prompt: [system]}]
  - lookup: {prompt: [system, chat, question]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
  - advance: 6m
  - lookup: {prompt: [system, chat, question]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: match}}
