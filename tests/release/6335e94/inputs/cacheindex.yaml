apiVersion: inferencecache.io/v1alpha1
kind: CacheIndex
metadata:
  name: cluster-default
spec: {}
status:
  lastUpdated: "2026-12-25T07:40:10Z"
  observedServer: http://inference-cache-server:8081/snapshot
  prefixes:
    summary:
      hot: 0
      total: 41230
  replicas:
  - hitRate: "0.62"
    id: llama-7d9f-abcde
    lastUpdate: "2026-12-25T07:40:03Z"
    pressure: "0.09375"
    tenant: serving
  - hitRate: "0.48"
    id: llama-7d9f-fghij
    lastUpdate: "2026-12-25T07:40:02Z"
    pressure: "0.25"
    tenant: serving
  tenants:
  - hitRate: "0.55"
    id: serving
    indexEntries: 41230
    memoryUsed: 0
