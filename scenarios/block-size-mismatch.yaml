apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A replica holds the prompt and never matches
description: >
  vllm-1 was started with blocks of 32 tokens, and the gateway hashes blocks
  of 16. No hash is ever the same. The server has no reason code for this: to
  it, the prompt is simply new.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 256, report: 1024, other: 256}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [other]}
  - id: vllm-1
    blockSize: 32
    holds:
      - {prompt: [system, report]}
steps:
  - lookup: {prompt: [system, report]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-1: match}}
