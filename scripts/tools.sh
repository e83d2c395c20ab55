# shellcheck shell=bash
# The tools that ./dev uses: how to tell that each is fit, and where each can be had.
#
#   has_TOOL      succeeds if a fit one is at hand
#   sources_TOOL  prints the ways to get it, ready-built ones first; scripts/setup.sh has each way
#   about_TOOL    prints what to install by hand

RUST=1.95
NODE=20.19
TRUNK=0.21.14
WASM_PACK=0.14.0
BINARYEN=121
# Must equal the wasm-bindgen version in Cargo.toml.
BINDGEN=0.2.129
# What Docsy needs, in the tests.
HUGO=0.161
WASM=wasm32-unknown-unknown

has() { command -v "$1" >/dev/null 2>&1; }

# is_at_least VERSION COMMAND...: whether the first number with a dot that it prints is that high.
is_at_least() {
  local printed major minor
  IFS=. read -r major minor _ <<<"$1"
  printed=$("${@:2}" 2>/dev/null) && [[ $printed =~ ([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] >= major * 1000 + minor))
}

has_linker() { has cc; }
sources_linker() { :; }
about_linker() { echo "a C compiler as cc, which Rust links with (build-essential, or Xcode's tools)"; }

has_rust() {
  is_at_least $RUST rustc --version && [ -d "$(rustc --print target-libdir --target $WASM)" ]
}
sources_rust() {
  ! is_at_least $RUST rustc --version || echo "rustup target add $WASM"
  echo "conda_toolchain rust=1.96.0 rust-std-$WASM=1.96.0"
}
about_rust() { echo "Rust $RUST or later, with the $WASM target (rustup.rs)"; }

has_linters() { { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1; }
sources_linters() { echo "rustup component add rustfmt clippy"; sources_rust | grep conda; }
about_linters() { echo "rustfmt and clippy"; }

has_node() { is_at_least $NODE node --version && has npm; }
sources_node() { echo "conda node,npm,npx nodejs=22"; }
about_node() { echo "Node.js $NODE or later, with npm (nodejs.org)"; }

has_trunk() { is_at_least $TRUNK trunk --version; }
sources_trunk() {
  echo "conda trunk trunk=$TRUNK"
  echo "release trunk trunk-rs/trunk v$TRUNK/trunk"
  echo "cargo trunk $TRUNK"
}
about_trunk() { echo "Trunk $TRUNK (trunkrs.dev)"; }

has_bindgen() { [[ "$(wasm-bindgen --version 2>/dev/null) " == "wasm-bindgen $BINDGEN "* ]]; }
sources_bindgen() {
  echo "release wasm-bindgen wasm-bindgen/wasm-bindgen $BINDGEN/wasm-bindgen-$BINDGEN"
  echo "cargo wasm-bindgen-cli $BINDGEN --no-default-features --bin wasm-bindgen"
}
about_bindgen() { echo "wasm-bindgen $BINDGEN exactly (the crate wasm-bindgen-cli)"; }

has_wasm_opt() { has wasm-opt; }
sources_wasm_opt() {
  echo "conda wasm-opt binaryen=$BINARYEN"
  echo "release wasm-opt WebAssembly/binaryen version_$BINARYEN/binaryen-version_$BINARYEN"
}
about_wasm_opt() { echo "wasm-opt (binaryen)"; }

has_wasm_pack() { is_at_least $WASM_PACK wasm-pack --version; }
sources_wasm_pack() {
  echo "conda wasm-pack wasm-pack=$WASM_PACK"
  echo "release wasm-pack wasm-bindgen/wasm-pack v$WASM_PACK/wasm-pack-v$WASM_PACK"
  echo "cargo wasm-pack $WASM_PACK"
}
about_wasm_pack() { echo "wasm-pack $WASM_PACK"; }

has_hugo() { is_at_least $HUGO hugo version; }
sources_hugo() { echo "conda hugo hugo>=$HUGO"; }
about_hugo() { echo "Hugo $HUGO or later (gohugo.io)"; }

has_mkdocs() { mkdocs new --help >/dev/null 2>&1; }
sources_mkdocs() { echo "conda mkdocs mkdocs-material=9"; }
about_mkdocs() { echo "MkDocs with the Material theme, version 9"; }

has_actionlint() { is_at_least 1.7 actionlint -version; }
sources_actionlint() { echo "conda actionlint actionlint>=1.7"; }
about_actionlint() { echo "actionlint 1.7 or later"; }

has_firefox() { has firefox && has geckodriver; }
sources_firefox() { echo "conda firefox,geckodriver firefox geckodriver"; }
about_firefox() { echo "Firefox and geckodriver"; }

has_chromium() {
  local name
  for name in "${CPOL_CHROMIUM:-}" chromium chromium-browser google-chrome; do
    has "$name" && CPOL_CHROMIUM=$(command -v "$name") && export CPOL_CHROMIUM && return
  done
  return 1
}
sources_chromium() { echo "apt chromium"; echo playwright; }
about_chromium() { echo "Chromium, on PATH or named in CPOL_CHROMIUM"; }

has_fuzz() { has cargo-fuzz; }
sources_fuzz() { echo "cargo cargo-fuzz 0.13.2"; }
about_fuzz() { echo "cargo-fuzz"; }
