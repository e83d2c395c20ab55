apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: New pods get no traffic
description: >
  A replica with no entries is invisible to scoring and to affinity. The one
  warm pod is offered for the prompt that it holds and, as the only one
  serving, for every new prompt too. The gateway has to send the new pods
  their first requests itself.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {known: 512, fresh: 512}
replicas:
  - id: vllm-0
    pressure: 0.8
    holds:
      - {prompt: [known]}
  - id: vllm-1
    pressure: 0
  - id: vllm-2
    pressure: 0
steps:
  - lookup: {prompt: [fresh]}
    expect: {reasonCode: AFFINITY_HINT, replicas: [vllm-0], droppedAt: {vllm-1: scope}}
  - lookup: {prompt: [known]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
