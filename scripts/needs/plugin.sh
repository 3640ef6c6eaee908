# shellcheck shell=bash
# Clang's headers, which the plugin's build needs.
need_packages libclang-22-dev
# Readers that must name the parts, a compiler cache, and what makes SQLite's one source file.
need_packages valgrind linux-perf ccache tcl make
# One more linker, and a current gdb beside Debian's.
need_packages mold
need_conda_environment gdb gdb=18.1
