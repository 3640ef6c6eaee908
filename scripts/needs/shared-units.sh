# shellcheck shell=bash
# Two readers that must find the types in shared units.
need_packages pahole abigail-tools
