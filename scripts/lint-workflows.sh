#!/usr/bin/env bash
# Holds the project's workflows, and the one that the manual gives to copy, to actionlint.
set -euo pipefail
cd "$(dirname "$0")/.."

actionlint .github/workflows/*.yml
# actionlint refuses an empty text, so a guide that has lost its workflow fails too.
guide=docs/guide/pipeline.md
awk '/^```/ { inside = /^```yaml/; next } inside' $guide | actionlint -stdin-filename $guide -
