# Add the same JDK and set-up steps to plan and shard. Give scope and the coverage gates to the plan step.
name: Tests
on:
  pull_request:
  merge_group:
  push: { branches: [main] }
permissions: { contents: read }
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      has-shards: ${{ steps.plan.outputs.has-shards }}
    steps:
      - { uses: actions/checkout@v7, with: { persist-credentials: false } }
      - uses: kmp-test-action/kmp-test-action@v1
        id: plan
        with: { command: plan }
  shard:
    needs: plan
    if: needs.plan.outputs.has-shards == 'true'
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ${{ matrix.runner }}
    steps:
      - { uses: actions/checkout@v7, with: { persist-credentials: false } }
      - uses: kmp-test-action/kmp-test-action@v1
        with:
          command: run
          shard: ${{ matrix.id }}
  tests: # Require only this job. It also fails when the plan or a shard is missing.
    needs: [plan, shard]
    if: always()
    runs-on: ubuntu-latest
    permissions: { contents: read, checks: write, pull-requests: write }
    steps:
      - { uses: actions/checkout@v7, with: { persist-credentials: false } }
      - uses: kmp-test-action/kmp-test-action@v1
        with: { command: merge }
