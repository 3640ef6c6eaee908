#!/usr/bin/env bash
# Unpacks the libraries' sources from Debian's source packages, one folder each, unless they are
# there. It asks the mirror that apt already uses, and changes nothing of apt's own state.
# usage: fetch_sources.sh DIR
set -euo pipefail
mkdir -p "${1:?usage: fetch_sources.sh DIR}"
cd "$1"
work=$PWD/.download
trap 'rm -rf "$work"' EXIT
apt=(-qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
  -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o APT::Sandbox::User="$(id -un)")

fail() {
  echo "fetch_sources: error: $1. Set DSYMKIT_SOURCES to a folder of sources instead." >&2
  exit 1
}

read_package_lists() {
  [[ ! -d $work/lists ]] || return 0
  local mirror
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') ||
    fail "apt uses no Debian mirror"
  mkdir -p "$work"/{lists,cache/archives}/partial
  printf 'deb-src %s %s main\n' "$mirror" bookworm "$mirror" trixie >"$work/sources.list"
  apt-get "${apt[@]}" update
}

# Takes Debian's newest revision of the version, with its patches. With MEMBERs, it unpacks only
# those of the upstream archive, which for the two large packages saves minutes.
# usage: fetch FOLDER PACKAGE VERSION [MEMBER..]
fetch() {
  local folder=$1 package=$2 version=$3 revision
  shift 3
  [[ ! -d $folder ]] || return 0
  echo "fetch_sources: $package $version"
  read_package_lists
  revision=$(apt-cache "${apt[@]}" showsrc --only-source "$package" | sed -n 's/^Version: //p' |
    grep -F "$version" | sort -V | tail -1) || fail "Debian no longer lists $package $version"
  mkdir -p "$work/$folder"
  (
    cd "$work/$folder"
    apt-get "${apt[@]}" source --download-only --only-source "$package=$revision" >/dev/null ||
      fail "Debian lists $package $revision, but the mirror does not serve it"
    if (($#)); then
      mkdir tree
      tar -xf ./*.orig.tar.xz -C tree --strip-components=1 --wildcards \
        --no-wildcards-match-slash --exclude='*/*/test' "${@/#/*/}"
    else
      dpkg-source -q --no-check --extract ./*.dsc tree # apt has checked the signed sums
    fi
  )
  mv "$work/$folder/tree" "$folder"
}

fetch libdwarf dwarfutils 0.11.1
fetch expat expat 2.5.0
fetch zlib zlib 1.2.13
fetch zstd libzstd 1.5.4
fetch boost boost1.74 1.74.0 libs/program_options/src 'libs/*/include' 'libs/numeric/*/include'
fetch llvm-project llvm-toolchain-22 22.1.8 llvm/{cmake,include,lib,utils/llvm-lit} cmake runtimes \
  third-party/siphash libc libcxx libcxxabi libunwind
