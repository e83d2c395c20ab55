apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: chat
  namespace: production
spec:
  evictionTTL: 1h
  minimumMatchedTokens: 32
