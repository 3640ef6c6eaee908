# shellcheck shell=bash
# Two more readers of shrunk programs.
need_packages valgrind
need_conda_environment delve --no-deps delve=1.26.0
