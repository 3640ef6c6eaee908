#include "StandIn.h"

#include <crt_externs.h>
#include <dlfcn.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <sys/param.h>
#include <sys/wait.h>

/// A program starts with room for 256 descriptors, and may ask for more.
__attribute__((constructor)) static void limitDescriptors(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = MIN(limit.rlim_cur, 256);
  setrlimit(RLIMIT_NOFILE, &limit);
}

int getrlimit(int kind, struct rlimit *limit) {
  int result = LINUX(getrlimit)(toLinux(Limits, kind), limit);
  *limit =
      (struct rlimit){MIN(limit->rlim_cur, RLIM_INFINITY), MIN(limit->rlim_max, RLIM_INFINITY)};
  return result;
}
int setrlimit(int kind, const struct rlimit *limit) {
  return LINUX(setrlimit)(toLinux(Limits, kind), limit);
}

long sysconf(int name) {
  return name == _SC_PAGESIZE ? PageSize : LINUX(sysconf)(toLinux(Settings, name));
}

size_t confstr(int name, char *text, size_t size) {
  if (name != _CS_DARWIN_USER_TEMP_DIR)
    unsupported("confstr with", name);
  return snprintf(text, size, "/tmp/") + 1;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  return LINUX(clock_gettime)(toLinux(Clocks, clock), now);
}

char ***_NSGetEnviron(void) {
  extern char **linux_environ;
  return &linux_environ;
}

int _NSGetExecutablePath(char *path, uint32_t *size) {
  return (uint32_t)snprintf(path, *size, "%s", linux_programPath) < *size ? 0 : -1;
}

/// A Mac program's child gets a loader of its own.
int execv(const char *path, char *const *arguments) {
  uint32_t magic = 0;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0 || read(file, &magic, sizeof magic) < 0 || magic != MH_MAGIC_64)
    return LINUX(execv)(path, arguments);
  size_t count = 1;
  while (arguments[count])
    ++count;
  char run[PATH_MAX], *command[count + 2];
  snprintf(command[0] = run, sizeof run, "%s/run", linux_loaderFolder);
  command[1] = (char *)path;
  memcpy(command + 2, arguments + 1, count * sizeof *command);
  return LINUX(execv)(run, command);
}

pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) {
  pid_t ended = LINUX(wait4)(child, status, options, usage);
  if (ended > 0 && status && WIFSIGNALED(*status))
    *status = toDarwin(Signals, WTERMSIG(*status));
  if (ended > 0 && usage)
    usage->ru_maxrss *= 1024;
  return ended;
}
pid_t waitpid(pid_t child, int *status, int options) { return wait4(child, status, options, NULL); }

int getrusage(int who, struct rusage *usage) {
  int result = LINUX(getrusage)(who, usage);
  usage->ru_maxrss *= 1024;
  return result;
}

/// libc++ only asks whether GCC's library is loaded.
void *dlopen(const char *path, int mode) {
  if (!(mode & RTLD_NOLOAD))
    unsupported("dlopen with", mode);
  return NULL;
}

// The unwinder, which is LLVM's as it is in libSystem, asks these of dyld.
bool _dyld_find_unwind_sections(void *address, void *found) {
  extern bool linux_findUnwindSections(void *, void *);
  return linux_findUnwindSections(address, found);
}
void _dyld_register_func_for_remove_image(void (*notify)(const struct mach_header *, intptr_t)) {}
