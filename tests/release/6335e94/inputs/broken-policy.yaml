apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata: {name: default, namespace: serving}
spec: {evictionTTL: 1d, eviction: lfu}
