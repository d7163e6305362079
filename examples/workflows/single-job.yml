# Runs every test that one Linux runner can, on the runner's own JDK. Add your JDK and cache steps before the action.
name: Tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  checks: write
  pull-requests: write
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: kmp-test-action/kmp-test-action@v1
