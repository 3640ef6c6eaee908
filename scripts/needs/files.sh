# shellcheck shell=bash
# Attributes, ACLs and capabilities that a rewritten file must keep, a tool that appends a segment,
# and two more producers of DWARF.
need_packages attr acl libcap2-bin patchelf gfortran nasm
