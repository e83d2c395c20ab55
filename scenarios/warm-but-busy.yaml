apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A warm replica under load loses to an idle one
description: >
  vllm-0 holds the whole prompt, but its pressure of 0.9 leaves it a tenth of
  its score. vllm-1 holds half, in a slower tier, and wins. Pressure is
  request load, not memory, and the tier never changes a score.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {policy: 1024, claim: 1024, question: 32, other: 256}
replicas:
  - id: vllm-0
    pressure: 0.9
    holds:
      - {prompt: [policy, claim]}
  - id: vllm-1
    pressure: 0.05
    holds:
      - {prompt: [policy], tier: T3}
  - id: vllm-2
    holds:
      - {prompt: [other]}
steps:
  - lookup: {prompt: [policy, claim, question]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-1, vllm-0]}
