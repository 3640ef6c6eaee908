#!/usr/bin/env bash
# Builds and installs the plugin for conda-forge's LLVM 21, and runs it in that clang and lld.
# usage: check_plugin_llvm21.sh
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
source scripts/dependencies.sh
need_conda_environment llvm21 {clang,clangxx,clangdev,llvmdev,lld}=21.1.8
llvm21=$deps/llvm21
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake -S "$root" -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_C_COMPILER="$llvm/bin/clang" -DCMAKE_CXX_COMPILER="$llvm/bin/clang++" \
  -DLLVM_DIR="$llvm21/lib/cmake/llvm" -DDSYMKIT_WERROR=ON -DDSYMKIT_BUILD_{LINKER,VERIFIER,TESTS}=OFF
cmake --build build -- --quiet
cmake --install build --prefix installed >/dev/null
mv installed kit

PATH=$llvm21/bin:$PATH
inputs=$root/test/plugin/Inputs
clang++ -std=c++20 -O2 "$inputs/exceptions.cpp" -o stock
./stock >expected
split() { clang++ --config=kit/lib/dsymkit.cfg -std=c++20 -O2 -g "$@"; }

for lto in -fno-lto -flto=thin -flto; do
  split "$lto" -Wl,--fatal-warnings "$inputs/exceptions.cpp" -o program
  ./program | diff expected -
  llvm-objdump -h -t program >contents
  for wanted in 'F \.text\.unknown.*callsFromCold\.'{cold,eh}$ '\.debug_names'; do
    grep "$wanted" contents
  done
done

# Options arrive, and build tools learn of the cluster file.
split -MD -mllvm -dsymkit-clusters="$inputs/stops.clusters" -c "$inputs/stops.cpp"
llvm-nm stops.o | grep -F .__part.1
grep -F stops.clusters stops.d

# A link without the plugin says so.
split -flto=thin -c "$inputs/stops.cpp"
clang++ -flto=thin -fuse-ld=lld stops.o 2>&1 | grep 'warning: .*dsymkit: nothing is split'
