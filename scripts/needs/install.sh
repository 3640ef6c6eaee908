# shellcheck shell=bash
# The shells whose completions are tested.
need_packages zsh fish
need_wheel_tools
