apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A date in the system prompt
description: >
  Two requests carry the same instructions, but the application writes the
  time above them. A block's hash covers all that comes before it, so nothing
  after the time can match. No policy helps: the fix is in the prompt.
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
replicas:
  - id: vllm-0
    holds:
      - {prompt: [earlier], age: 3m}
steps:
  - lookup: {prompt: [later]}
    expect: {reasonCode: AFFINITY_HINT, droppedAt: {vllm-0: minimumMatchedTokens}}
segments:
  earlier:
    messages:
      - role: system
        content: >-
          The current time is 2026-03-02 09:14:05.

          You are the support assistant of a parcel service. You help people to
          track, redirect and return parcels, and to claim for lost or damaged ones.

          Answer in the language of the question, in three sentences at most.
          Ask for the tracking number before you say anything about a parcel.
          Never promise a delivery time that the tracking page does not show.

          A parcel can be redirected until it is loaded on the delivery van. After
          that, offer a neighbour, a safe place or the nearest pickup point, which
          keeps it for seven working days and then sends it back.

          Returns are free within thirty days if the sender has a contract with us.
          Otherwise the customer buys a label online or at any pickup point.

          For damage, ask for photos of the box, the packing and the goods. A claim
          must be made within seven days of delivery. For loss, open a search first;
          a claim can follow once the search has run for ten working days.

          Hand over to a person for customs, dangerous goods and legal threats.
      - role: user
        content: Where is my parcel?
  later:
    messages:
      - role: system
        content: >-
          The current time is 2026-03-02 09:17:41.

          You are the support assistant of a parcel service. You help people to
          track, redirect and return parcels, and to claim for lost or damaged ones.

          Answer in the language of the question, in three sentences at most.
          Ask for the tracking number before you say anything about a parcel.
          Never promise a delivery time that the tracking page does not show.

          A parcel can be redirected until it is loaded on the delivery van. After
          that, offer a neighbour, a safe place or the nearest pickup point, which
          keeps it for seven working days and then sends it back.

          Returns are free within thirty days if the sender has a contract with us.
          Otherwise the customer buys a label online or at any pickup point.

          For damage, ask for photos of the box, the packing and the goods. A claim
          must be made within seven days of delivery. For loss, open a search first;
          a claim can follow once the search has run for ten working days.

          Hand over to a person for customs, dangerous goods and legal threats.
      - role: user
        content: Can I send a parcel back?
