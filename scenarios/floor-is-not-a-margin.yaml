apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  routingFloorScore: "0.2"
---
apiVersion: cpol/v1
kind: Scenario
title: Raising the score floor changes nothing
description: >
  Two replicas score almost alike, and the operator raised `routingFloorScore`
  to "0.2" to ask for a clearer winner. The floor is in tokens and looks only
  at the top score, which is in the hundreds. Once that passes, every survivor
  is offered, however low it scores.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 96, thread: 1024, question: 32}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [system, thread], age: 1m}
  - id: vllm-1
    holds:
      - {prompt: [system, thread], age: 70s}
  - id: vllm-2
    holds:
      - {prompt: [system]}
steps:
  - lookup: {prompt: [system, thread, question]}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0, vllm-1, vllm-2]}
