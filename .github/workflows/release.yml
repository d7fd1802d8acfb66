# Builds the release files for each system, and keeps them as artifacts of the run. It publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux-x86_64, runner: ubuntu-24.04 }
          - { system: linux-aarch64, runner: ubuntu-24.04-arm }
          - { system: macos-aarch64, runner: macos-15 }
          - { system: windows-x86_64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - name: Keep line ends, since patterns and templates are built in
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: python scripts/package
      - name: Diagnose a log with the wheel and its command
        run: |
          python -m pip install --no-index target/dist/*.whl
          python -m logdoc_gpu corpus/visible-devices-out-of-range.log | grep device.hidden
          python -c 'import logdoc_gpu; assert logdoc_gpu.check("torch==2.4.0", gpu="A100")'
      - uses: actions/upload-artifact@v4
        with:
          name: logdoc-${{ matrix.system }}
          path: target/dist/
          if-no-files-found: error
