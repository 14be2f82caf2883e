name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    name: ${{ matrix.stage }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        stage: [quick, race, modes, self, release, race-tools, oldest, newest, platforms]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the release stage needs earlier commits
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false # it would keep one cache for all, and each stage compiles other things
      - uses: actions/cache@v4
        with:
          path: |
            ~/go/pkg/mod
            ~/.cache/go-build
            ~/.cache/repool-ci
            .cache
          key: ${{ matrix.stage }}-${{ hashFiles('**/go.sum', '.ci/*') }}
          restore-keys: ${{ matrix.stage }}-
      - run: bash .ci/run ${{ matrix.stage }}
