# Runs every check, as `./dev test` does on a developer's machine.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      # A run builds once, and the runner's disk is small.
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v7
      # The runner's own Rust moves on, and each new clippy has new warnings.
      - name: Use the oldest supported Rust
        run: |
          . scripts/tools.sh
          rustup toolchain install "$RUST" --no-self-update
          rustup default "$RUST"
      # ./dev gets the tools that the runner lacks through it.
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/cpol
            ~/.cache/huggingface
          key: test-tools-${{ hashFiles('scripts/tools.sh') }}
      - run: ./dev test
