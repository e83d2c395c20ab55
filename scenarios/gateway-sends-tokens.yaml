apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec:
  strategy:
    requireChain: true
    enableTenantHot: false
---
apiVersion: cpol/v1
kind: Scenario
title: requireChain refuses a gateway that sends tokens
description: >
  The server could hash these tokens into a chain itself, but `requireChain`
  is checked first and counts only block hashes that the gateway sent. The
  second lookup sends them.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments: {system: 256, ticket: 512, other: 128}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [system, ticket]}
  - id: vllm-1
    holds:
      - {prompt: [other]}
steps:
  - lookup: {prompt: [system, ticket], as: tokens}
    expect: {reasonCode: POLICY_REQUIRES_CHAIN, droppedAt: {vllm-0: requireChain}}
  - lookup: {prompt: [system, ticket], as: chain}
    expect: {reasonCode: PREFIX_MATCH, replicas: [vllm-0]}
