# shellcheck shell=bash
# One more linker, and a current gdb beside Debian's.
need_packages mold
need_conda_environment gdb gdb=18.1
