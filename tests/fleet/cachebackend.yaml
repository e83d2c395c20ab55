apiVersion: inferencecache.io/v1alpha1
kind: CacheBackend
metadata: {name: chat-cache, namespace: prod}
spec:
  runtime: VLLM
  type: LMCache
  engineSelector: {matchLabels: {app: chat}}
  lmCache:
    topology: PodLocal
    chunkSizeTokens: 512
    podLocal: {server: {l1Capacity: 200Gi}}
  remoteStorage:
    provider: Redis
    ownership: Managed
    redis: {resources: {limits: {memory: 1Ti}}}
