name: Tests
on:
  pull_request:
  merge_group:
  push: { branches: [main] }
jobs:
  tests:
    permissions: { contents: read, checks: write, pull-requests: write }
    uses: kmp-test-action/kmp-test-action/.github/workflows/kmp-test.yml@v1
