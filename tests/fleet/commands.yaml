# Each says what the Deployment's container says.
args: [Qwen/Qwen3-32B, -tp, 2, --max_num_seqs, 96, --served-model-name=house, --lora-modules=house-legal=/l]
---
command: [sh, -c]
env: [{name: TP, value: "2"}, {name: MODEL, value: Qwen/Qwen3-32B}]
args:
  - |
    pip list --max-num-seqs 1
    exec vllm serve $(MODEL) \
      --tensor-parallel-size $TP \
      --max-num-seqs "${SEQS:-96}" --served_model_name house \
      --lora-modules '{"name": "house-legal"}' # --block-size 8
    echo --max-num-seqs 2
---
command: [bash, -c]
args:
  - python3 -m vllm.entrypoints.openai.api_server --model Qwen/Qwen3-32B -tp 2 --max-num-seqs 96 --served-model-name house --lora-modules house-legal=/l > /log && true
