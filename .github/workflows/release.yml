name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      image: debian:12
      # The checks run strace.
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
      - run: ./dev package wheel
      - name: Cross-build for macOS, and run the programs under the loader
        run: ./dev check-packages macos
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: build/dist/

  run-on-mac:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Install the wheel, and try it with Xcode's lldb and atos
        run: |
          python3 -m venv kit
          kit/bin/pip install --no-index --find-links dist dsymkit
          for program in kit/bin/dsym* kit/lib/dsymkit/*; do codesign --verify --strict "$program"; done
          sudo DevToolsSecurity -enable
          scripts/check_on_mac.sh kit/bin
      - name: Make a dSYM for the action
        run: xcrun clang++ -std=c++20 -g -B kit/libexec/dsymkit examples/*.cpp -o ledger
      - uses: ./
        with:
          paths: ledger.dSYM
          options: --require-index
          wheels: dist

  upload:
    needs: run-on-mac
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
