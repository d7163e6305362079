name: CI
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    # The rig borrows Debian 12's LLVM for Kotlin/Native, and needs a network namespace of its own.
    container:
      image: golang:1.26-bookworm
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 openjdk-17-jdk-headless
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run
