name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # The tests run debuggers and strace.
      options: --cap-add=SYS_PTRACE
    steps:
      - name: Install what the next two steps need
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: dsymkit
          path: |
            build/dsymkit-*.tar.gz
            build/dsymkit_*.deb

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - id: build
        run: ./dev build
      - name: Run a program under lldb with our dSYM, and symbolicate it with atos
        run: |
          sudo DevToolsSecurity -enable
          scripts/check_on_mac.sh build/bin
      - if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: ./dev test

  homebrew:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install the formula from this commit
        run: |
          git checkout -B main
          brew tap dsymkit/dsymkit "$PWD"
          brew install --HEAD dsymkit/dsymkit/dsymkit
          brew test --HEAD dsymkit/dsymkit/dsymkit
