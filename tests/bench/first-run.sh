#!/usr/bin/env bash
# Times `./dev serve` to its first page, in a new clone of HEAD with an empty tool cache.
set -euo pipefail
PORT=8139
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
git clone --quiet "$(dirname "$0")/../.." "$folder/cpol"

SECONDS=0
CPOL_CACHE=$folder/cache CARGO_TARGET_DIR=$folder/cpol/target "$folder/cpol/dev" serve --port $PORT &
until curl --silent --fail --output /dev/null "http://127.0.0.1:$PORT/cpol-page_bg.wasm"; do
  kill -0 $!
  sleep 1
done
echo "the first page came after $SECONDS s"
kill $!
wait
times
