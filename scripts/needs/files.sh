# shellcheck shell=bash
# Attributes, ACLs and capabilities that a rewritten file must keep, a tool that appends a segment,
# and one more language for gdb's index.
need_packages attr acl libcap2-bin patchelf gfortran
