apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: The gateway and the engines disagree on a name
description: >
  A wrong tenant, model or hash scheme each has a reason code of its own, as
  long as the index is not empty. Step through the three lookups.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {context: 512}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [context]}
steps:
  - lookup: {prompt: [context], modelId: meta-llama}
    expect: {reasonCode: UNKNOWN_MODEL, droppedAt: {vllm-0: scope}}
  - lookup: {prompt: [context], hashScheme: vllm-v1}
    expect: {reasonCode: UNKNOWN_HASH_SCHEME}
  - lookup: {prompt: [context], tenantId: default}
    expect: {reasonCode: UNKNOWN_TENANT}
