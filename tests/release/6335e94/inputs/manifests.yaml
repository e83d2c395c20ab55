apiVersion: v1
items:
- apiVersion: inferencecache.io/v1alpha1
  kind: CachePolicy
  metadata:
    name: chat
    namespace: serving
    resourceVersion: "4711"
    uid: 0b0e3c52-5d0c-4f0b-9d43-1f6f0a7a9e11
  spec:
    evictionTTL: 20m
    minimumMatchedTokens: 512
- apiVersion: inferencecache.io/v1alpha1
  kind: CacheBackend
  metadata:
    name: llama
    namespace: serving
  spec:
    integration:
      mode: EventsOnly
    observation:
      modelID: llama
  status:
    indexParticipation:
      prefixCount: 39400
    matchedEnginePods: 3
kind: List
metadata:
  resourceVersion: ""
