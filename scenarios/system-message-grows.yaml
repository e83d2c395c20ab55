apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A system message that grows
description: >
  The application adds what it learns to the system message. That comes before
  the conversation, so each new note costs all of the turns so far.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [earlier], age: 1m}
steps:
  - lookup: {prompt: [later]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: minimumMatchedTokens}}
segments:
  earlier:
    messages:
      - role: system
        content: |-
          You help people with their parcels.
          Known: the customer is moving house.
      - &question
        role: user
        content: >-
          I sent three boxes of books to my new address last week. Two came on
          Monday, but the third has not moved since it reached the southern hub.
          It is the heaviest, and its label was a little torn at one corner. I
          start work on Thursday, and nobody will be at home after that.
      - &answer
        role: assistant
        content: >-
          Its label could not be read, so it was taken off the belt and given a
          new one. It is now on its way to your local depot. I can send it to a
          neighbour, a safe place or the pickup point at the railway station,
          which would keep it for seven working days.
      - &choice {role: user, content: "The station, please."}
  later:
    messages:
      - role: system
        content: |-
          You help people with their parcels.
          Known: the customer is moving house.
          Known: the customer prefers the pickup point.
      - *question
      - *answer
      - *choice
      - {role: assistant, content: It will wait for you there.}
      - {role: user, content: "What must I bring?"}
