# shellcheck shell=bash
# A linker and a compressor whose output must raise no alarm.
need_packages mold dwz
