apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: The document is cached, but does not count
description: >
  Each block's hash covers everything before it. vllm-0 holds the same
  2,048-token document behind another greeting, so none of its blocks match.
  vllm-1 holds this very prompt but has evicted one early block, and only the
  run before the gap counts.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {hello: 32, welcome: 32, rules: 16, document: 2048, question: 32}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [welcome, rules, document]}
  - id: vllm-1
    holds:
      - {prompt: [hello, rules, document]}
steps:
  - event: {type: PREFIX_EVICTED, replicaId: vllm-1, prompt: [hello, rules]}
  - lookup: {prompt: [hello, rules, document, question]}
    expect:
      reasonCode: AFFINITY_HINT
      droppedAt: {vllm-0: match, vllm-1: minimumMatchedTokens}
