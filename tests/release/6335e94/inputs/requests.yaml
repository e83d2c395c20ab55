apiVersion: cpol/v1
kind: Scenario
defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
segments:
  monday: {"messages":[{"role":"system","content":"Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Today is Monday."},{"role":"user","content":"Where is it?"}]}
  tuesday: {"messages":[{"role":"system","content":"Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Name the depot that holds the parcel, and never promise a day of delivery. Today is Tuesday."},{"role":"user","content":"Where is it?"}]}
replicas: [{id: vllm-0, holds: [{prompt: [monday]}]}]
steps: [{lookup: {prompt: [tuesday]}}]
