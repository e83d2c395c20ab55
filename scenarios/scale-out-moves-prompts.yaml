apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  affinityRouting: Enabled
---
apiVersion: cpol/v1
kind: Scenario
title: One more replica moves most prompts
description: >
  Affinity is a hash of the prompt modulo the number of serving replicas, not
  consistent hashing. When a fourth replica starts serving, about three
  prompts in four go somewhere new.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {warmup: 64, contract: 512}
replicas:
  - {id: vllm-0, holds: [{prompt: [warmup]}]}
  - {id: vllm-1, holds: [{prompt: [warmup]}]}
  - {id: vllm-2, holds: [{prompt: [warmup]}]}
steps:
  - lookup: {prompt: [contract]}
    expect: {reasonCode: AFFINITY_HINT, replicas: [vllm-0]}
  - report: {replicaId: vllm-3, prefixes: [{prompt: [warmup]}]}
  - lookup: {prompt: [contract]}
    expect: {reasonCode: AFFINITY_HINT, replicas: [vllm-2]}
