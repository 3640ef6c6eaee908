#!/usr/bin/env bash
# The checks of installing that are too slow for the tests, or that change the system.
# usage: check_packages.sh BUILD_DIR [CHECK..]
#   deb    install BUILD_DIR's .deb, build the example with it, and remove it again
#   git    build the example with the last commit, through FetchContent
#   parts  configure each part of the last commit alone, then build and install it
#   macos  audit the Mac packages in BUILD_DIR/dist, and run their programs under the loader
#   llvm21 build the plugin for LLVM 21, and run its tests
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:?usage: check_packages.sh BUILD_DIR [deb|git|parts|macos|llvm21]..}" && pwd)
shift
(($#)) || set -- deb git parts macos llvm21

try_example=$root/test/install/Inputs/try_example.sh
try_tools=$root/test/install/Inputs/try_tools.sh
sudo=()
((EUID == 0)) || sudo=(sudo)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# BUILD_DIR's compilers and libraries. The results need not be fast.
settings=(-DCMAKE_BUILD_TYPE=None)
for name in CMAKE_C_COMPILER CMAKE_CXX_COMPILER LLVM_DIR libdwarf_{INCLUDE_DIR,LIBRARY}; do
  settings+=("-D$name=$(cached "$name")")
done

check_deb() (
  if dpkg-query -W -f '${db:Status-Status}' dsymkit 2>/dev/null | grep -qx installed; then
    echo "check_packages: error: dsymkit is installed, and this check would remove it" >&2
    exit 1
  fi
  cpack --config "$build/CPackConfig.cmake" -B "$work/packages" -G DEB
  trap '"${sudo[@]}" dpkg --purge dsymkit' EXIT
  "${sudo[@]}" dpkg --install "$work"/packages/dsymkit_*.deb
  "$try_example" "$work/deb"
  "$try_tools" /usr/bin "$work/deb-tools"
  # CMake prefers any dsymkit whose bin/ is on PATH.
  diff <(echo dsymkit_DIR:PATH=/usr/lib/cmake/dsymkit) <(grep ^dsymkit_DIR "$work/deb/build/CMakeCache.txt")
  zsh -f -c 'autoload +X _dsymkit-link'
)

check_git() {
  "$try_example" "$work/git" -DDSYMKIT_GIT_URL="file://$root" \
    -DDSYMKIT_GIT_TAG="$(git -C "$root" rev-parse HEAD)" \
    -DDSYMKIT_CMAKE_ARGS="$(IFS=';' && echo "${settings[*]}")"
  "$try_tools" "$work/git/build/_deps/dsymkit-build/host/bin" "$work/git-tools"
}

# usage: check_part PART EXPECTED_FILES [CMAKE_ARG..]
check_part() {
  local part=$1 expected=$2 tree=$work/dsymkit-build/$1
  shift 2
  cmake -S "$work/dsymkit-src" -B "$tree" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    "${settings[@]}" -DDSYMKIT_BUILD_{LINKER,VERIFIER,PLUGIN}=OFF "-DDSYMKIT_BUILD_$part=ON" "$@"
  # The tests have only to configure.
  cmake "$tree" --log-level=WARNING -DDSYMKIT_BUILD_TESTS=OFF
  cmake --build "$tree"
  cmake --install "$tree" --prefix "$work/$part"
  diff <(echo "$expected") <(find "$work/$part" -path "$work/$part/bin/*" -printf '%f\n' -o \
    -name '*.so' -printf '%f\n' | sort | xargs)
}

check_parts() {
  git clone --quiet "$root" "$work/dsymkit-src"
  local without_libdwarf=-DCMAKE_DISABLE_FIND_PACKAGE_libdwarf=ON
  local without_boost=-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON
  check_part LINKER "$(echo dsymkit-{compare,index,link,shrink,size})" "$without_libdwarf"
  check_part VERIFIER dsymkit-verify
  check_part PLUGIN DsymkitPlugin.so "$without_libdwarf" "$without_boost"
}

check_macos() {
  local tools=$root/.deps/wheel/bin wheel=(-q --no-index --find-links "$build/dist" dsymkit)
  for arch in x86_64 arm64; do
    # For another platform pip installs only with --target, which leaves out lib/.
    "$tools/pip" download "${wheel[@]}" --platform "macosx_12_0_$arch" --no-deps -d "$work/wheels"
    "$tools/uv" pip install "${wheel[@]}" --python "$tools/python" --no-cache \
      --python-platform "${arch/arm64/aarch64}-apple-darwin" --prefix "$work/macos/$arch"
  done
  lit -sv --param macos="$work/macos" "$build/test/macos"
}

check_llvm21() { "$root/scripts/check_plugin_llvm21.sh"; }

for check; do
  case $check in
  deb | git | parts | macos | llvm21) "check_$check" ;;
  *)
    echo "check_packages: error: no check is named '$check'" >&2
    exit 2
    ;;
  esac
  echo "check_packages: $check passed"
done
