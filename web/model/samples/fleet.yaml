apiVersion: apps/v1
kind: Deployment
metadata: {name: llama, namespace: serving}
spec:
  replicas: 6
  selector: {matchLabels: {app: llama}}
  template:
    metadata: {labels: {app: llama}}
    spec:
      nodeSelector: {nvidia.com/gpu.product: NVIDIA-H200}
      containers:
        - name: vllm
          image: vllm/vllm-openai:v0.25.1
          args: [meta-llama/Llama-3.3-70B-Instruct, --tensor-parallel-size=4]
          resources: {limits: {nvidia.com/gpu: 4}}
---
apiVersion: inferencecache.io/v1alpha1
kind: CacheBackend
metadata: {name: llama, namespace: serving}
spec:
  runtime: VLLM
  type: LMCache
  engineSelector: {matchLabels: {app: llama}}
  lmCache:
    topology: PodLocal
    podLocal: {server: {l1Capacity: 768Gi}}
