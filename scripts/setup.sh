# shellcheck shell=bash
# Finds or installs the tools. Sourced by ./dev. What is installed goes to the user's cache folder,
# outside the checkout, so that a second clone finds it.

CACHE="${CPOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cpol}"
# Must equal the wasm-bindgen version in Cargo.toml.
BINDGEN=0.2.129
WASM=wasm32-unknown-unknown

# A conda-forge Rust has to come before rustup's; the other folders only fill gaps.
export PATH="$CACHE/tools/bin:$CACHE/toolchain/bin:$PATH:$CACHE/wasm/bin:$CACHE/binaryen/bin:$CACHE/hugo/bin:$CACHE/firefox/bin"
[ ! -d "$CACHE/node/bin" ] || export PATH="$CACHE/node/bin:$PATH"

say() { printf 'dev: %s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# from_conda FOLDER PACKAGE...
from_conda() {
  local prefix="$CACHE/$1"
  shift
  has micromamba || return 1
  say "installing $* from conda-forge into $prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2 && hash -r
}

# from_cargo CRATE VERSION [FLAG...]. An unoptimised build of a tool is ready in a third of the time.
from_cargo() {
  say "installing $1 $2 with cargo into $CACHE/tools (a few minutes)"
  CARGO_PROFILE_DEV_DEBUG=0 cargo install "$1" --version "$2" --locked --debug --force --root "$CACHE/tools" "${@:3}" && hash -r
}

has_wasm_target() { has rustc && [ -d "$(rustc --print target-libdir --target $WASM 2>/dev/null)" ]; }

need_rust() {
  has_wasm_target && return
  if has rustup; then
    say "adding the $WASM target with rustup"
    RUSTUP_MAX_RETRIES=0 rustup target add $WASM 2>/dev/null && has_wasm_target && return
    say "rustup could not add it"
  fi
  from_conda toolchain rust=1.96.0 rust-std-$WASM=1.96.0 trunk=0.21.14 wasm-pack=0.14.0 binaryen=121 ||
    fail "Rust with the $WASM target is needed. Install rustup (rustup.rs) or micromamba, and run this again."
}

need_node() {
  if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2019 ? 1 : 0)' 2>/dev/null; then
    from_conda node nodejs=22 || fail "Node.js 20.19 or later is needed. Install it (nodejs.org), and run this again."
    export PATH="$CACHE/node/bin:$PATH"
  fi
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    say "installing npm packages into $PWD/node_modules"
    npm ci --no-audit --no-fund >&2
  fi
}

# need_tool NAME VERSION
need_tool() {
  has "$1" || from_cargo "$1" "$2" || from_conda wasm trunk=0.21.14 wasm-pack=0.14.0 ||
    fail "$1 could not be installed. Run: cargo install $1 --version $2 --locked"
}

need_wasm_tools() {
  need_rust
  need_node
  need_tool trunk 0.21.14
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $BINDGEN" ] ||
    from_cargo wasm-bindgen-cli $BINDGEN --no-default-features --bin wasm-bindgen ||
    fail "wasm-bindgen could not be installed. Run: cargo install wasm-bindgen-cli --version $BINDGEN --locked"
  # With every tool at hand Trunk need not go online; otherwise it fetches wasm-opt by itself.
  if has wasm-opt || from_conda binaryen binaryen=121; then export TRUNK_OFFLINE=true; fi
}

need_linters() {
  { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 && return
  say "adding rustfmt and clippy with rustup"
  rustup component add rustfmt clippy || fail "rustfmt and clippy are needed. Install them for this Rust, and run this again."
}

need_hugo() {
  has hugo || from_conda hugo hugo || fail "Hugo is needed for the manual. Install it (gohugo.io), and run this again."
}

find_chromium() {
  local name
  for name in "${CPOL_CHROMIUM:-}" chromium chromium-browser google-chrome; do
    if has "$name"; then
      CPOL_CHROMIUM=$(command -v "$name")
      export CPOL_CHROMIUM
      return
    fi
  done
  return 1
}

need_chromium() {
  find_chromium && return
  if has apt-get && [ "$(id -u)" = 0 ]; then
    say "installing chromium with apt-get"
    { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium; } >&2 && find_chromium && return
  fi
  say "installing Playwright's Chromium into its own cache"
  npx playwright install chromium >&2 || fail "Chromium is needed. Install it, or name it in CPOL_CHROMIUM, and run this again."
}

need_firefox() {
  { has firefox && has geckodriver; } || from_conda firefox firefox geckodriver ||
    fail "Firefox and geckodriver are needed for the smoke test. Install them or micromamba, and run this again."
}
