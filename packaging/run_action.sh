#!/usr/bin/env bash
# What action.yml runs: installs the runner's wheel, and ends with the verifier's exit status.
# This has to run in macOS's bash 3.2.
set -eo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

wheels=${INPUT_WHEELS:-$work/wheels}
if [[ -z $INPUT_WHEELS ]] &&
  ! gh release download "$RELEASE_TAG" --repo "$RELEASE_REPOSITORY" --pattern '*.whl' --dir "$wheels"; then
  echo "::error::'$RELEASE_TAG' is not a release of dsymkit with wheels. Name a tag, or set 'wheels'."
  exit 2
fi
python3 -m venv "$work/kit"
"$work/kit/bin/pip" install --quiet --no-index --find-links "$wheels" dsymkit

paths=()
while read -r path; do
  [[ -z $path ]] || paths+=("$path")
done <<<"${INPUT_PATHS//$'\r'/}"
read -rd '' -a options <<<"${INPUT_OPTIONS//$'\r'/}" || true
"$work/kit/bin/dsymkit-verify" "${options[@]}" -- "${paths[@]}"
