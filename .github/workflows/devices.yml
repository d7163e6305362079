# The action on real emulators and simulators, which the tests have only stand-ins for.
name: Devices
on:
  pull_request:
  push:
    branches: [main]
permissions: {}
jobs:
  android:
    strategy:
      fail-fast: false
      matrix:
        api: [26, 34]
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions: { contents: read, checks: write, pull-requests: write }
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          name: android-${{ matrix.api }}
          project-root: examples/android
          gradle-command: ../shop/gradlew
          api-levels: ${{ matrix.api }}

  ios:
    runs-on: macos-latest
    timeout-minutes: 40
    permissions: { contents: read, checks: write, pull-requests: write }
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          name: ios
          project-root: examples/shop
          test-type: ios
