apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: inferencecache.io/v1alpha1
kind: CacheTenant
metadata:
  name: serving
  namespace: serving
spec:
  tenantID: serving
  quota:
    maxIndexEntries: 70
---
apiVersion: cpol/v1
kind: Scenario
title: A small overrun of the quota ruins a long prompt
description: >
  The tenant may have 70 prefixes, and a new report takes it to 80. The ten
  that go are the oldest, and among blocks of one age the order is by hash.
  They leave holes all along the 64-block prompt, and only the run before the
  first hole counts.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {handbook: 1024, memo: 256}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [handbook], age: 5m}
steps:
  - lookup: {prompt: [handbook]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
  - report: {replicaId: vllm-1, prefixes: [{prompt: [memo]}]}
  - lookup: {prompt: [handbook]}
    expect: {reasonCode: AFFINITY_HINT}
