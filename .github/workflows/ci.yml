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
    # Debian 12, whose MPIs the tests are written for. Some tests mount file systems and make network namespaces.
    container:
      image: rust:1.94-bookworm
      options: --privileged --init --shm-size 2g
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
        with:
          init-shell: none
      # Git refuses a checkout that belongs to the runner's user.
      - run: chown -R root . && rustup component add clippy rustfmt
      - run: ${{ matrix.command }}
