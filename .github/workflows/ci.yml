name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, scripts/test-packages --from-git]
    steps:
      - uses: actions/checkout@v4
        with:
          # The installers clone this checkout.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the oldest Rust that must build iotrace
        run: rustup toolchain install 1.94 --profile minimal --component clippy,rustfmt && rustup default 1.94
      - run: ${{ matrix.command }}
