apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  minimumMatchedTokens: 64
  routingFloorScore: "0.1"
---
apiVersion: cpol/v1
kind: Scenario
title: Four replicas, and only one is offered
description: >
  The gateway asks who has this prompt cached. One replica holds nearly all of
  it, one only the system prompt, one reported it too long ago, and one runs
  another engine. Pick a lane to see why, or move a knob.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 48, contract: 2048, question: 40} # in tokens
replicas:
  - id: vllm-0
    pressure: 0.2
    holds:
      - {prompt: [system, contract], age: 2m}
  - id: vllm-1
    holds:
      - {prompt: [system]}
  - id: vllm-2
    holds:
      - {prompt: [system, contract], age: 30m20s}
  - id: vllm-3
    hashScheme: sglang
    holds:
      - {prompt: [system, contract]}
steps:
  - lookup: {prompt: [system, contract, question]}
    expect:
      reasonCode: PREFIX_MATCH
      replicas: [vllm-0]
      droppedAt: {vllm-1: minimumMatchedTokens, vllm-2: freshness, vllm-3: scope}
