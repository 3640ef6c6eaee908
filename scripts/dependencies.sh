# shellcheck shell=bash
# Installs what ./dev needs and does not find: Debian packages through apt, and what Debian 12
# lacks from conda-forge into the ignored folder .deps/.

llvm=${DSYMKIT_LLVM:-/usr/lib/llvm-22}
deps=$PWD/.deps
libdwarf=

cannot_install() {
  echo "dev: error: please install $*" >&2
  exit 1
}

need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    [[ -x $llvm/bin/clang ]] ||
      cannot_install "your system's equivalents of these Debian packages, and set DSYMKIT_LLVM to LLVM 22's prefix: $*"
    return
  fi
  local missing=() package sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "dev: installing ${missing[*]}"
  { "${sudo[@]}" apt-get update -qq &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; } ||
    cannot_install "these Debian packages: ${missing[*]}"
}

# usage: need_conda_environment NAME PACKAGE..
need_conda_environment() {
  local prefix=$deps/$1 conda
  shift
  [[ -e $prefix/.complete ]] && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    cannot_install "micromamba or conda, which fetches $* from conda-forge"
  echo "dev: installing $* into $prefix"
  rm -rf "$prefix"
  "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null ||
    cannot_install "$* from conda-forge into $prefix"
  touch "$prefix/.complete"
}

need_build_tools() {
  need_packages cmake ninja-build g++ pkg-config python3 clang-22 lld-22 llvm-22 llvm-22-dev \
    libboost-program-options-dev libplist-dev zlib1g-dev libzstd-dev
  if ! pkg-config --atleast-version=2.1 libdwarf; then
    # Its own zlib and zstd would shadow the system's, which LLVM uses.
    need_conda_environment libdwarf --no-deps libdwarf=2.1.0 libdwarf-dev=2.1.0
    # shellcheck disable=SC2034 # read by ./dev
    libdwarf=$deps/libdwarf
  fi
}

need_test_tools() {
  need_packages lldb-22 llvm-22-tools libclang-rt-22-dev libgtest-dev googletest gdb binutils
  need_packages qemu-user libstdc++-12-dev-arm64-cross binutils-aarch64-linux-gnu
  need_packages dwz elfutils
  # Apple's linker, and a Rust compiler for macOS.
  need_conda_environment ld64 ld64_osx-arm64=956.6
  need_conda_environment rust rust=1.96.0 rust-std-aarch64-apple-darwin=1.96.0
  # What only the tests of one part need.
  local needs
  for needs in scripts/needs/*.sh; do
    # shellcheck disable=SC1090
    source "$needs"
  done
}

need_lint_tools() {
  need_packages git clang-format-22 clang-tidy-22 shellcheck
  if ! { command -v ruff && command -v mypy; } >/dev/null; then
    need_conda_environment lint ruff mypy
    PATH=$PATH:$deps/lint/bin
  fi
}

need_package_tools() { need_packages dpkg-dev file git; }

need_bench_tools() {
  need_test_tools
  need_packages libclang-22-dev valgrind time make
  need_packages binutils-source librust-regex-dev librust-serde-json-dev librust-syn-dev
}
