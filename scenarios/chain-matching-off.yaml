apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  strategy:
    enableChainMatching: false
---
apiVersion: cpol/v1
kind: Scenario
title: Every answer is NO_HINT with chain matching off
description: >
  With `enableChainMatching: false` a request's block hashes are put aside, so
  a gateway that sends only those has sent nothing. Tokens still work, but as
  one exact key: a single extra block makes it a miss.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {article: 1024, question: 32, other: 128}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [article]}
  - id: vllm-1
    holds:
      - {prompt: [other]}
steps:
  - lookup: {prompt: [article]}
    expect: {reasonCode: NO_HINT, droppedAt: {vllm-0: input}}
  - lookup: {prompt: [article], as: tokens}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
  - lookup: {prompt: [article, question], as: tokens}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: match}}
