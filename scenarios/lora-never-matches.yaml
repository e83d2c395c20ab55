apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: LoRA requests never match
description: >
  Entries match only within one adapter. vllm-0 reports this prompt with no
  adapter, and vllm-1 under a name that the gateway spells another way.
  Neither has a reason code of its own. The second lookup uses the replica's
  spelling. In a cluster it is worse: the injected subscriber drops LoRA
  blocks, as it has no `--lora-adapter-names`, so nobody reports them at all.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {schema: 1024, question: 48}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [schema]}
  - id: vllm-1
    holds:
      - {prompt: [schema], adapterId: sql-v2}
steps:
  - lookup: {prompt: [schema, question], adapterId: sql}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: match, vllm-1: match}}
  - lookup: {prompt: [schema, question], adapterId: sql-v2}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-1]}
