# shellcheck shell=bash
# Makes system calls fail, for test/accidents.
need_packages strace
# Go, without the C compiler that conda would add: the test runs cgo with clang.
need_conda_environment go go-nocgo=1.26.3
