# shellcheck shell=bash
# Checks for the tools of scripts/tools.sh, and installs those that are missing. Sourced by ./dev.
# They go to the user's cache folder, outside the checkout, so that a second clone finds them.

# shellcheck source=scripts/tools.sh
. scripts/tools.sh

CACHE="${CPOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cpol}"
RELEASES="${CPOL_RELEASES:-https://github.com}"
# Only what was missing or unfit is ever put here, so it comes first.
export PATH="$CACHE/bin:$CACHE/toolchain/bin:$PATH"

say() { printf 'dev: %s\n' "$*" >&2; }

# Whether a way of getting tools is open on this machine.
can_use() {
  case "$1" in
    conda | conda_toolchain) has micromamba ;;
    release) has curl && has tar ;;
    apt) has apt-get && [ "$EUID" = 0 ] ;;
    rustup) has rustup ;;
    # These come through Rust and Node, which are checked for by themselves.
    cargo | playwright) true ;;
  esac
}

from_rustup() { RUSTUP_MAX_RETRIES=0 rustup "$@"; }
from_conda_toolchain() { micromamba create -y -q -p "$CACHE/toolchain" -c conda-forge "$@"; }
from_apt() { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1"; }
from_playwright() { need_packages && npx playwright install chromium; }

# from_conda COMMAND[,COMMAND...] PACKAGE...
from_conda() {
  local prefix="$CACHE/conda/${1%%,*}" name
  micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}" || return
  for name in ${1//,/ }; do ln -sf "$prefix/bin/$name" "$CACHE/bin/$name"; done
}

# from_release COMMAND REPOSITORY TAG/STEM: its makers' own build for this platform.
from_release() {
  local folder="$CACHE/release/$1" machine platform
  machine=$(uname -m)
  case "$1 $(uname -s)" in
    "wasm-opt Darwin") platform=$machine-macos ;;
    wasm-opt*) platform=$machine-linux ;;
    *Darwin) platform=${machine/arm64/aarch64}-apple-darwin ;;
    *) platform=$machine-unknown-linux-musl ;;
  esac
  rm -rf "$folder" && mkdir -p "$folder" &&
    curl -fsL --connect-timeout 5 "$RELEASES/$2/releases/download/$3-$platform.tar.gz" |
    tar -xzf - -C "$folder" 2>/dev/null &&
    ln -sf "$(find "$folder" -type f -name "$1")" "$CACHE/bin/$1" && "$CACHE/bin/$1" --version
}

# from_cargo CRATE VERSION [FLAG...]. An unoptimised build of a tool is ready in a third of the time.
from_cargo() {
  CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false CARGO_PROFILE_DEV_OVERFLOW_CHECKS=false \
    cargo install "$1" --version "$2" --locked --debug --force --quiet --root "$CACHE" "${@:3}"
}

open_sources() {
  local source
  while read -r source; do ! can_use "${source%% *}" || echo "$source"; done < <("sources_$1")
}

refuse() {
  local tool
  say "$1"
  for tool in "${@:2}"; do printf '  - %s\n' "$("about_$tool")" >&2; done
  has micromamba || say "with micromamba on PATH, this script gets all but the C compiler by itself"
  exit 1
}

# Stops, naming them all, if any of these tools is unfit and cannot be installed from here.
require() {
  local tool missing=()
  for tool in "$@"; do "has_$tool" || [ -n "$(open_sources "$tool")" ] || missing+=("$tool"); done
  [ ${#missing[@]} = 0 ] || refuse "install these, and run this again:" "${missing[@]}"
}

provide_one() {
  local source
  "has_$1" && return
  mkdir -p "$CACHE/bin"
  while read -r -u 3 -a source; do
    say "getting $("about_$1") through ${source[0]%_*}, into $CACHE unless it has a place of its own"
    # The second call is for what it exports.
    "from_${source[0]}" "${source[@]:1}" >&2 && hash -r && { "has_$1" || true; } && return
  done 3< <(open_sources "$1")
  return 1
}

provide() {
  local tool failed=()
  for tool in "$@"; do provide_one "$tool" || failed+=("$tool"); done
  [ ${#failed[@]} = 0 ] || refuse "these could not be installed; install them, and run this again:" "${failed[@]}"
}

# For a tool that the work can do without.
offer() { provide_one "$1" || say "going on without $("about_$1")"; }

need_packages() {
  [ node_modules/.package-lock.json -nt package-lock.json ] && return
  say "installing npm packages into $PWD/node_modules"
  npm ci --no-audit --no-fund >&2
}

# need TOOL...: those, and what every build for the browser takes. wasm-bindgen may have to be
# compiled, so it comes in the background, until `wait_for_bindgen`.
need() {
  require linker rust node trunk bindgen "$@"
  provide rust
  provide bindgen &
  BINDGEN_JOB=$!
  provide node trunk "$@"
  need_packages
}

wait_for_bindgen() {
  [ -z "${BINDGEN_JOB:-}" ] || wait "$BINDGEN_JOB"
  BINDGEN_JOB=
}
