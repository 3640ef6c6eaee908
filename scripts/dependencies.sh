# shellcheck shell=bash
# Installs what ./dev needs and does not find. With apt, that is Debian's packages, and what
# Debian 12 lacks from conda-forge and PyPI into the ignored folder .deps/. With Homebrew, it is
# formulae.
# This has to run in macOS's bash 3.2.

cannot_install() {
  echo "dev: error: please install $*" >&2
  exit 1
}

find_package_manager() {
  if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
    echo apt
  elif command -v brew >/dev/null; then
    echo brew
  else
    echo none
  fi
}

package_manager=${DSYMKIT_PACKAGE_MANAGER:-$(find_package_manager)}
case $package_manager in
apt | none) llvm=${DSYMKIT_LLVM:-/usr/lib/llvm-22} ;;
brew) llvm=${DSYMKIT_LLVM:-$(brew --prefix)/opt/llvm@22} ;;
*)
  echo "dev: error: DSYMKIT_PACKAGE_MANAGER is '$package_manager', not apt, brew or none" >&2
  exit 2
  ;;
esac
deps=$PWD/.deps
libdwarf=

# Also puts the formulae's programs on PATH, since Homebrew links some of them nowhere.
need_formulae() {
  [[ $package_manager == brew ]] || return 0
  local missing=() formula opt
  opt=$(brew --prefix)/opt
  for formula; do
    [[ -d $opt/$formula ]] || missing+=("$formula")
    PATH=$opt/$formula/libexec/gnubin:$opt/$formula/bin:$PATH
  done
  ((${#missing[@]})) || return 0
  echo "dev: installing ${missing[*]}"
  brew install --quiet "${missing[@]}" || cannot_install "these formulae: ${missing[*]}"
}

need_packages() {
  if [[ $package_manager != apt ]]; then
    [[ $package_manager == brew || -x $llvm/bin/clang ]] ||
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

# usage: need_python_environment NAME PACKAGE..
need_python_environment() {
  local prefix=$deps/$1
  shift
  [[ -e $prefix/.complete ]] && return
  need_packages python3-venv
  echo "dev: installing $* into $prefix"
  { python3 -m venv --clear "$prefix" && "$prefix/bin/pip" install -q --no-compile "$@"; } ||
    cannot_install "$* from PyPI into $prefix"
  touch "$prefix/.complete"
}

# shellcheck disable=SC2034 # ./dev reads $libdwarf
need_build_tools() {
  need_formulae cmake ninja pkgconf python llvm@22 lld@22 boost zstd dwarfutils
  need_packages cmake ninja-build g++ pkg-config python3 clang-22 lld-22 llvm-22 llvm-22-dev \
    libclang-22-dev libboost-program-options-dev libexpat1-dev zlib1g-dev libzstd-dev
  if [[ $package_manager == brew ]]; then
    libdwarf=$(brew --prefix)/opt/dwarfutils
  elif ! pkg-config --atleast-version=2.1 libdwarf; then
    # Its own zlib and zstd would shadow the system's, which LLVM uses.
    need_conda_environment libdwarf --no-deps libdwarf=2.1.0 libdwarf-dev=2.1.0
    libdwarf=$deps/libdwarf
  fi
}

need_test_tools() {
  if [[ $package_manager == brew ]]; then
    # Xcode has lldb. The tests that need the rest of the list below are for Linux.
    need_formulae googletest lit coreutils diffutils gnu-sed grep
    return
  fi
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
  need_formulae shellcheck ruff mypy actionlint
  need_packages git clang-format-22 clang-tidy-22 shellcheck ruby
  if ! command -v actionlint >/dev/null; then
    need_conda_environment actionlint actionlint
    PATH=$PATH:$deps/actionlint/bin
  fi
  if ! { command -v ruff && command -v mypy; } >/dev/null; then
    need_conda_environment lint ruff mypy
    PATH=$PATH:$deps/lint/bin
  fi
}

need_package_tools() { need_packages dpkg-dev file git; }

need_wheel_tools() {
  # auditwheel refuses Debian 12's patchelf.
  need_python_environment wheel wheel==0.48.0 auditwheel==6.8.2 delocate==0.13.0 uv==0.13.8 \
    patchelf==0.19.3.0
}

# zig ships the headers of Darwin's C library, and those of a libc++.
# shellcheck disable=SC2034 # ./dev reads $zig
need_macos_headers() {
  need_python_environment zig ziglang==0.16.0
  zig=$(echo "$deps"/zig/lib/*/site-packages/ziglang/lib)
}

need_macos_tools() {
  if [[ $(uname -s) != Linux ]]; then
    echo "dev: error: the packages for macOS are cross-built, on Linux" >&2
    exit 1
  fi
  need_build_tools
  need_wheel_tools
  need_macos_headers
  # The last three are for the loader that runs the arm64 programs.
  need_packages dpkg-dev xz-utils bzip2 qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross
}

need_bench_tools() {
  need_test_tools
  need_packages time make
  need_packages binutils-source librust-regex-dev librust-serde-json-dev librust-syn-dev
}
