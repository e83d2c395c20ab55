apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A shared system prompt is not a hint
description: >
  Every replica holds the 512-token system prompt, so all pass
  `minimumMatchedTokens`, which counts shared tokens too. But a prefix that
  everyone holds scores 0, and the score floor drops them all. The answer is
  then `AFFINITY_HINT`, not `NO_HINT`. The second lookup goes further, into a
  document that one replica holds.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 512, manual: 1024, question: 64}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [system]}
  - id: vllm-1
    holds:
      - {prompt: [system, manual]}
  - id: vllm-2
    holds:
      - {prompt: [system]}
steps:
  - lookup: {prompt: [system, question]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: routingFloorScore}}
  - lookup: {prompt: [system, manual, question]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-1, vllm-0, vllm-2]}
