name: CI
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      # The second is a dry run of the release, and the table of Gradle and Kotlin versions.
      matrix: { command: [.ci/run, make ship] }
    runs-on: ubuntu-latest
    # The rig borrows Debian 12's LLVM for Kotlin/Native, and needs network and mount namespaces of its own.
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
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && sh -c "$COMMAND"
        env:
          COMMAND: ${{ matrix.command }}
  vulnerabilities:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...
