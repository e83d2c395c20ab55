apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: The same tools in another order
description: >
  The template writes the tools near the top, in the order given. This client
  collects them from a set, so the order changes between requests, and the
  prompts part at the first tool that moved.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [earlier], age: 1m}
steps:
  - lookup: {prompt: [later]}
    expect: {reasonCode: AFFINITY_HINT}
segments:
  earlier:
    messages:
      - {role: system, content: You help people with their parcels.}
      - {role: user, content: "Where is my parcel?"}
    tools:
      - &track
        type: function
        function:
          name: track
          description: Says where a parcel is and when it is expected.
          parameters:
            type: object
            properties:
              number: {type: string, description: The tracking number.}
            required: [number]
      - &redirect
        type: function
        function:
          name: redirect
          description: Sends a parcel to a neighbour or a pickup point instead.
          parameters:
            type: object
            properties:
              number: {type: string, description: The tracking number.}
              place: {type: string, description: Where it should go.}
            required: [number]
      - &claim
        type: function
        function:
          name: claim
          description: Opens a claim for a lost or damaged parcel.
          parameters:
            type: object
            properties:
              number: {type: string, description: The tracking number.}
              reason: {type: string, description: What happened in the customer's words.}
            required: [number]
  later:
    messages:
      - {role: system, content: You help people with their parcels.}
      - {role: user, content: "Can you leave it with my neighbour?"}
    tools: [*redirect, *claim, *track]
