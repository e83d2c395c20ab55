apiVersion: apps/v1
kind: Deployment
metadata: {name: chat, namespace: prod}
spec:
  replicas: 5
  selector: {matchLabels: {app: chat}}
  template:
    metadata: {labels: {app: chat}}
    spec:
      nodeSelector: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
      containers:
        - name: proxy
          image: example.com/vllm-router:1
        - name: engine
          image: vllm/vllm-openai:v0.25.1
          env: [{name: HF_TOKEN, value: not-for-output}]
          args: [--model, Qwen/Qwen3-32B, --served-model-name, house, --tensor-parallel-size, "2", --max-num-seqs=96, --api-key, not-for-output, --lora-modules, house-legal=/loras/legal]
          resources: {limits: {nvidia.com/gpu: 2}}
