apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata: {name: default}
spec: {evictionTTL: 2s}
