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
---
command: [/bin/bash, -ec]
args:
  - |
    # was: vllm serve Qwen/Qwen3-8B --max-num-seqs 64
    export MODEL=Qwen/Qwen3-32B; MORE="-tp 2 --max-num-seqs 96"
    echo vllm serve starts; echo "vllm serve; starts"
    until vllm serve "$MODEL" $MORE \
      `# don't raise this` \
      --lora-modules house-legal=/l --served-model-name house; do sleep 5; done
---
command: [sh, -c, 'vllm serve "$@" 2>&1 | tee /log', --]
args: [--port, 1, Qwen/Qwen3-32B, -tp, 2, --max-num-seqs, 96, --served-model-name, house, --lora-modules, house-legal=/l]
---
command: [sh, -c]
args: ["/opt/start.sh --model Qwen/Qwen3-32B -tp 2 --max-num-seqs 96 --lora-modules house-legal=/l --served-model-name house&"]
---
command: [/entry.sh]
args: [serve, Qwen/Qwen3-32B, -tp, 2, --max-num-seqs, 96, --served-model-name, house, --lora-modules, house-legal=/l]
