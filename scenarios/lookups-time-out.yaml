apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  lookupTimeoutMs: 5
---
apiVersion: cpol/v1
kind: Scenario
title: Lookups time out under a tight budget
description: >
  The index takes 8 ms and the policy allows 5, so a perfect match is thrown
  away. Setting `lookupTimeoutMs` to 0 does not make lookups instant; it makes
  them unbounded. The second caller's own deadline is too short whatever the
  policy says.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {context: 2048, other: 128}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [context]}
  - id: vllm-1
    holds:
      - {prompt: [other]}
steps:
  - lookup: {prompt: [context]}
    latency: 8ms
    expect: {reasonCode: TIMEOUT, droppedAt: {vllm-0: timeout}}
  - lookup: {prompt: [context]}
    latency: 4ms
    deadline: 3ms
    expect: {reasonCode: TIMEOUT}
