#!/usr/bin/env bash
# Builds logdoc from the Action's own checkout, where no Cargo or toolchain file of the user's repository applies.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

if ! command -v cargo >/dev/null; then
    echo "::error::logdoc is built with cargo, which this runner lacks. Install Rust in an earlier step."
    exit 2
fi
cargo build --locked --release --bin logdoc --target-dir "$RUNNER_TEMP/logdoc-target"
install -D "$RUNNER_TEMP/logdoc-target/release/logdoc" "$RUNNER_TEMP/logdoc-bin/logdoc"
