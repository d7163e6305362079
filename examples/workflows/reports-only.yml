# Keeps your own Gradle step, and only reports on what it wrote. The merge needs no JDK.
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
      - run: ./gradlew check --continue
      - uses: kmp-test-action/kmp-test-action@v1
        if: always()
        with:
          command: merge
