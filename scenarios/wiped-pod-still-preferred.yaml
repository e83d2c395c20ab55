apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A restarted pod is still preferred
description: >
  vllm-0 has restarted with an empty cache and reports only its stats. A
  report never removes by omission, and a restarted pod sends no `ALL_CLEARED`,
  so the server keeps sending it this prompt until the TTL runs out. Only a
  deliberate reset of its cache, as in the last steps, clears it sooner.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 256, thread: 2048, other: 128}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [system, thread], age: 3m}
  - id: vllm-1
    holds:
      - {prompt: [system]}
  - id: vllm-2
    holds:
      - {prompt: [other]}
steps:
  - report: {replicaId: vllm-0, stats: {hitRate: 0, pressure: 0}}
  - lookup: {prompt: [system, thread]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0, vllm-1]}
  - advance: 20s
  - event: {type: ALL_CLEARED, replicaId: vllm-0}
  - lookup: {prompt: [system, thread]}
    expect: {replicas: [vllm-1], droppedAt: {vllm-0: scope}}
