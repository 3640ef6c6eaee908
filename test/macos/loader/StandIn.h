// What the files of the stand-in for libSystem share. They are compiled for Darwin with Darwin's
// headers, and so have its structures, flag values and way of passing variable arguments.
#pragma once

#include "Constants.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// glibc's function of this name, with Darwin's prototype. Declare linux_NAME where that differs.
#define LINUX(name)                                                                                \
  ({                                                                                               \
    extern __typeof__(name) linux_##name;                                                          \
    linux_##name;                                                                                  \
  })

enum { PageSize = 16 << 10 };

extern const struct Constants linux_constants[KindCount];
extern char *linux_programPath, *linux_loaderFolder;

/// These end the program if Constants.h does not list the value.
int toLinux(enum Kind kind, int value);
int toDarwin(enum Kind kind, int value);
int flagsToLinux(enum Kind kind, int flags);

_Noreturn void unsupported(const char *what, long value);

static inline int failWith(int error) {
  errno = error;
  return -1;
}
