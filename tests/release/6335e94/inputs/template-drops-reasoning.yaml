apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A template that drops earlier reasoning
description: >
  The second request only adds to the first, so it should reuse all of it. But
  this template, like those of many reasoning models, keeps reasoning only
  since the last question. A new question rewrites the turn before it.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [earlier], age: 1m}
steps:
  - lookup: {prompt: [later]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: minimumMatchedTokens}}
chatTemplate: |
  {% set last = namespace(question=0) %}
  {% for message in messages %}
    {% if message.role == "user" %}{% set last.question = loop.index0 %}{% endif %}
  {% endfor %}
  {% for message in messages %}
  <|im_start|>{{ message.role }}
  {% if message.reasoning and loop.index0 > last.question %}
  <think>{{ message.reasoning }}</think>
  {% endif %}
  {{ message.content }}<|im_end|>
  {% endfor %}
  <|im_start|>assistant
segments:
  earlier:
    messages:
      - &rules {role: system, content: You help people with their parcels.}
      - &question {role: user, content: "My parcel was due on Friday. Where is it?"}
      - &thought
        role: assistant
        reasoning: It is late, so I should read its scans before I answer.
        content: Let me look at its journey.
      - &scans
        role: tool
        content: |-
          Collected from the sender, and weighed at 2.4 kg.
          Sorted at the northern hub, and loaded on the night lorry.
          Unloaded at the southern hub. The label could not be read.
          Taken off the belt for a check by hand. A new label was printed.
          Missed the morning lorry to the local depot, which was full.
          Loaded on the evening lorry to the local depot.
          Arrived at the local depot after the vans had left.
          Held over the weekend, as the depot was closed.
          Loaded on the delivery van, as stop 41 of 118.
          Nobody was at home, and there was no safe place. A card was left.
          Taken to the pickup point at the railway station.
  later:
    messages:
      - *rules
      - *question
      - *thought
      - *scans
      - {role: assistant, content: It is waiting at the railway station.}
      - {role: user, content: "How long will they keep it?"}
