apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata: {name: default, namespace: serving}
spec: {evictionTTL: 2h, eviction: LFU}
---
apiVersion: cpol/v2
kind: Replay
tenantId: serving
server: {blockSize: 256, maxEntries: 400, sweepInterval: 30s, ranker: {pressureWeight: 0.5}}
trace: {blockSize: 512, timeUnit: ms}
fleet:
  replicas: 3
  mode: Offload
  cacheTokens: 20000
  offloadTokens: 60000
  maxSeqs: 4
  maxBatchTokens: 2048
  decodeMsPerToken: 20
  prefillTokensPerSecond: 2000
  loadTokensPerSecond: 100000
  maxConcurrency: 8
  reportReuse: true
gateway: {follow: [PREFIX_MATCH, TENANT_HOT], warmup: 2, fallback: leastLoaded, maxInFlight: 3}
events:
  - {at: 1m, scaleTo: 4}
  - {at: 2m, restart: replica-2}
  - {at: 3m, replace: replica-1}
  - {at: 5m, restart: server}
