// Formatting, and the C locale, which is the only one.

#include "StandIn.h"

#include <ctype.h>
#include <fnmatch.h>
#include <xlocale.h>

FILE *__stdinp, *__stdoutp, *__stderrp;
_RuneLocale _DefaultRuneLocale;

__attribute__((constructor)) static void setUpText(void) {
  extern FILE *linux_stdin, *linux_stdout, *linux_stderr;
  __stdinp = linux_stdin, __stdoutp = linux_stdout, __stderrp = linux_stderr;
#define CLASS(test, bit) (LINUX(test)(c) ? bit : 0)
  for (int c = 0; c < 128; ++c)
    _DefaultRuneLocale.__runetype[c] =
        CLASS(isalpha, _CTYPE_A) | CLASS(iscntrl, _CTYPE_C) | CLASS(isdigit, _CTYPE_D) |
        CLASS(isgraph, _CTYPE_G) | CLASS(islower, _CTYPE_L) | CLASS(ispunct, _CTYPE_P) |
        CLASS(isspace, _CTYPE_S) | CLASS(isupper, _CTYPE_U) | CLASS(isxdigit, _CTYPE_X) |
        CLASS(isblank, _CTYPE_B) | CLASS(isprint, _CTYPE_R);
}

int __maskrune(int c, unsigned long classes) {
  return (unsigned)c < 128 ? _DefaultRuneLocale.__runetype[c] & classes : 0;
}
int __tolower(int c) { return LINUX(tolower)(c); }
int __toupper(int c) { return LINUX(toupper)(c); }

locale_t newlocale(int mask, const char *name, locale_t base) {
  return (locale_t)&_DefaultRuneLocale;
}
locale_t uselocale(locale_t locale) { return LC_GLOBAL_LOCALE; }
int freelocale(locale_t locale) { return 0; }
double strtod_l(const char *text, char **end, locale_t locale) { return strtod(text, end); }
long long strtoll_l(const char *text, char **end, int base, locale_t locale) {
  return strtoll(text, end, base);
}
unsigned long long strtoull_l(const char *text, char **end, int base, locale_t locale) {
  return strtoull(text, end, base);
}

int fnmatch(const char *pattern, const char *text, int flags) {
  if (flags != 0)
    unsupported("fnmatch with", flags);
  return LINUX(fnmatch)(pattern, text, 0);
}

char *strerror(int error) { return LINUX(strerror)(toLinux(Errors, error)); }
int strerror_r(int error, char *text, size_t size) {
  return (size_t)snprintf(text, size, "%s", strerror(error)) < size ? 0 : ERANGE;
}

// On arm64, Darwin's list is a pointer into the stack. Linux's starts with the same pointer, and
// then says that no argument is left in a register.
#ifdef __arm64__
#define LINUX_LIST(list) ((va_list)(void *[4]){list})
#else
#define LINUX_LIST(list) (list)
#endif

int vsnprintf(char *text, size_t size, const char *format, va_list list) {
  return LINUX(vsnprintf)(text, size, format, LINUX_LIST(list));
}
int vfprintf(FILE *stream, const char *format, va_list list) {
  return LINUX(vfprintf)(stream, format, LINUX_LIST(list));
}

#define PRINT(call)                                                                                \
  {                                                                                                \
    va_list list;                                                                                  \
    va_start(list, format);                                                                        \
    int size = call;                                                                               \
    va_end(list);                                                                                  \
    return size;                                                                                   \
  }

// clang-format off
int fprintf(FILE *stream, const char *format, ...) PRINT(vfprintf(stream, format, list))
int printf(const char *format, ...) PRINT(vfprintf(stdout, format, list))
int sprintf(char *text, const char *format, ...) PRINT(vsnprintf(text, INT32_MAX, format, list))
int snprintf(char *text, size_t room, const char *format, ...)
  PRINT(vsnprintf(text, room, format, list))
int snprintf_l(char *text, size_t room, locale_t locale, const char *format, ...)
  PRINT(vsnprintf(text, room, format, list))
    // clang-format on

    void __assert_rtn(const char *function, const char *file, int line, const char *condition) {
  fprintf(stderr, "Assertion failed: (%s), file %s, line %d.\n", condition, file, line);
  abort();
}
