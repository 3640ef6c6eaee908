# shellcheck shell=bash
# The browser in which the treemap is tested.
need_packages chromium-headless-shell
