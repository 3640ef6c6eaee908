#!/usr/bin/env bash
# Runs every linter over the tracked files.
# usage: lint.sh BUILD_DIR
set -euo pipefail
build=$1

tracked() { git ls-files -z -- "$@"; }

tracked '*.cpp' '*.h' '*.c' | xargs -0 clang-format --dry-run --Werror
tracked '*.py' | xargs -0 ruff check --quiet
tracked '*.py' | xargs -0 ruff format --quiet --diff
tracked '*.py' ':!test' | xargs -0 mypy --cache-dir "$build/mypy"
tracked '*.sh' dev .ci/run | xargs -0 shellcheck --external-sources
tracked '.github/workflows/*' | xargs -0 actionlint
ruby -wc Formula/dsymkit.rb >/dev/null
run-clang-tidy -quiet -hide-progress -p "$build" -j "$(getconf _NPROCESSORS_ONLN)"
echo "lint: clean"
