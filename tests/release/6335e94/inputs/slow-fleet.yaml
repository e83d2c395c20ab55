# Ours.
apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata: {name: default, namespace: serving}
spec: {evictionTTL: 1m}
---
apiVersion: cpol/v2
kind: Replay
server: {blockSize: 512}
fleet: {replicas: 4, prefillTokensPerSecond: 700}
