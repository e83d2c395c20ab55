apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata: {name: default, namespace: serving}
spec: {minimumMatchedTokens: 4096}
