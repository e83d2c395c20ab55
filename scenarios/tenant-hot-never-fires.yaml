apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  strategy:
    enableTenantHot: true
---
apiVersion: cpol/v1
kind: Scenario
title: TENANT_HOT is enabled and never seen
description: >
  The warm-replica fallback answers exact lookups only. The same new prompt
  gets `TENANT_HOT` when it is sent as one key, and never when it is sent as a
  chain or as tokens.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {known: 256, fresh: 512}
replicas:
  - id: vllm-0
    hitRate: 0.7
    holds:
      - {prompt: [known]}
  - id: vllm-1
    hitRate: 0.05
    holds:
      - {prompt: [known]}
steps:
  - lookup: {prompt: [fresh], as: exact}
    expect: {reasonCode: TENANT_HOT, replicas: [vllm-0]}
  - lookup: {prompt: [fresh], as: chain}
    expect: {reasonCode: AFFINITY_HINT}
  - lookup: {prompt: [fresh], as: tokens}
    expect: {reasonCode: AFFINITY_HINT}
