apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default
  namespace: serving
spec: {}
---
apiVersion: cpol/v1
kind: Scenario
title: A document that moves with the question
description: >
  The application puts its document in the newest message, and takes it out of
  the one before. The replica has computed that very text, but in another
  place, so it computes it again at every turn.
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
      - &rules {role: system, content: Answer from the terms that you are given.}
      - role: user
        content: |-
          Terms of carriage. We carry parcels of up to 30 kg and 150 cm in length.
          The sender packs the goods so that they survive a fall from one metre.
          We try the door twice. After that the parcel waits at a pickup point for
          seven working days, and then goes back at the sender's cost.
          We pay for loss or damage up to 500 euros, or up to the insured value.
          Damage that can be seen must be reported at the door, and other damage
          within seven days. We do not pay for delay, or for lost profit.
          We do not carry cash, live animals, weapons or loose lithium batteries.
          Duties and taxes are paid by the receiver before the parcel is released.

          How heavy may a parcel be?
  later:
    messages:
      - *rules
      - {role: user, content: "How heavy may a parcel be?"}
      - {role: assistant, content: Up to 30 kg.}
      - role: user
        content: |-
          Terms of carriage. We carry parcels of up to 30 kg and 150 cm in length.
          The sender packs the goods so that they survive a fall from one metre.
          We try the door twice. After that the parcel waits at a pickup point for
          seven working days, and then goes back at the sender's cost.
          We pay for loss or damage up to 500 euros, or up to the insured value.
          Damage that can be seen must be reported at the door, and other damage
          within seven days. We do not pay for delay, or for lost profit.
          We do not carry cash, live animals, weapons or loose lithium batteries.
          Duties and taxes are paid by the receiver before the parcel is released.

          Who pays the duties?
