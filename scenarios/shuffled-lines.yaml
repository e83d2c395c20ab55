apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: The same lines in another order
description: >
  Both requests list the same skills, but the application reads them from a set
  that has no order. Every word was sent before, and none of it can be reused.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [earlier], age: 1m}
steps:
  - lookup: {prompt: [later]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: match}}
segments:
  earlier:
    messages:
      - role: system
        content: |-
          Your skills:
          - track: Read the scans of a parcel, and say where it is and what happens next.
          - redirect: Send a parcel to a neighbour, a safe place or a pickup point.
          - return: Make a label for a return, and say whether the sender pays for it.
          - claim: Open a claim for damage, with photos of the box and of the goods.
          - search: Look for a parcel that has had no scan for five working days.
          - customs: Say which duties are owed, and how the receiver can pay them.
          Use one skill at a time, and tell the customer what you have done.
      - {role: user, content: "Where is my parcel?"}
  later:
    messages:
      - role: system
        content: |-
          Your skills:
          - claim: Open a claim for damage, with photos of the box and of the goods.
          - track: Read the scans of a parcel, and say where it is and what happens next.
          - customs: Say which duties are owed, and how the receiver can pay them.
          - redirect: Send a parcel to a neighbour, a safe place or a pickup point.
          - search: Look for a parcel that has had no scan for five working days.
          - return: Make a label for a return, and say whether the sender pays for it.
          Use one skill at a time, and tell the customer what you have done.
      - {role: user, content: "Can I send it back?"}
