# shellcheck shell=bash
# Makes system calls fail, for test/accidents.
need_packages strace
