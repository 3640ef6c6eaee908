#include "StandIn.h"

static const struct Constants darwinConstants[KindCount] = CONSTANTS;

void unsupported(const char *what, long value) {
  fprintf(stderr, "loader: the stand-in for libSystem lacks %s %#lx\n", what, value);
  _exit(125);
}

static int translate(const struct Constants *from, const struct Constants *to, int value) {
  for (int i = 0; i < from->count; ++i)
    if (from->values[i] == value)
      return to->values[i];
  unsupported("the constant", value);
}

int toLinux(enum Kind kind, int value) {
  return translate(&darwinConstants[kind], &linux_constants[kind], value);
}

int toDarwin(enum Kind kind, int value) {
  return translate(&linux_constants[kind], &darwinConstants[kind], value);
}

int flagsToLinux(enum Kind kind, int flags) {
  int result = 0;
  for (unsigned rest = flags; rest != 0; rest &= rest - 1)
    result |= toLinux(kind, rest & -rest);
  return result;
}

/// Takes over whatever error glibc has had since the last look, so that no function has to.
int *__error(void) {
  extern int *linux___errno_location(void);
  static _Thread_local int error;
  int *pending = linux___errno_location();
  if (*pending != 0)
    error = toDarwin(Errors, *pending);
  *pending = 0;
  return &error;
}
