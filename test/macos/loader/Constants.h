// The constants whose values may differ between Darwin and Linux. The loader compiles these lists
// with Linux's headers and the stand-in with Darwin's, so no value is written down here.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum Kind {
  Errors,
  Signals,
  SignalFlags,
  MaskChanges,
  OpenFlags,
  AtFlags,
  Folders,
  FileCommands,
  MapFlags,
  Clocks,
  Limits,
  Settings,
  KindCount
};

struct Constants {
  int count;
  int values[48];
};

#define LIST(...)                                                                                  \
  {                                                                                                \
    sizeof((int[]){__VA_ARGS__}) / sizeof(int), { __VA_ARGS__ }                                    \
  }

#define CONSTANTS                                                                                  \
  {[Errors] = LIST(0, EPERM, ENOENT, ESRCH, EINTR, EIO, ENXIO, E2BIG, ENOEXEC, EBADF, ECHILD,      \
                   EAGAIN, ENOMEM, EACCES, EFAULT, EBUSY, EEXIST, EXDEV, ENODEV, ENOTDIR, EISDIR,  \
                   EINVAL, ENFILE, EMFILE, ENOTTY, ETXTBSY, EFBIG, ENOSPC, ESPIPE, EROFS, EMLINK,  \
                   EPIPE, EDOM, ERANGE, EDEADLK, ENAMETOOLONG, ENOSYS, ENOTEMPTY, ELOOP, ENOTSUP,  \
                   ETIMEDOUT, EDQUOT, EOVERFLOW, EILSEQ, ENODATA, ENOLCK, ESTALE),                 \
   [Signals] = LIST(0, SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, \
                    SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGCHLD, SIGCONT,        \
                    SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGXCPU, SIGXFSZ, SIGSYS),                 \
   [SignalFlags] = LIST(SA_ONSTACK, SA_RESTART, SA_RESETHAND, SA_NODEFER, SA_SIGINFO),             \
   [MaskChanges] = LIST(SIG_BLOCK, SIG_UNBLOCK, SIG_SETMASK),                                      \
   [OpenFlags] = LIST(O_WRONLY, O_RDWR, O_APPEND, O_CREAT, O_EXCL, O_TRUNC, O_NONBLOCK, O_NOCTTY,  \
                      O_NOFOLLOW, O_DIRECTORY, O_CLOEXEC),                                         \
   [AtFlags] = LIST(AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_REMOVEDIR, AT_EACCESS),             \
   [Folders] = LIST(AT_FDCWD),                                                                     \
   [FileCommands] = LIST(F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD),                              \
   [MapFlags] = LIST(MAP_SHARED, MAP_PRIVATE, MAP_FIXED, MAP_ANON, MAP_NORESERVE),                 \
   [Clocks] = LIST(CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW),                          \
   [Limits] =                                                                                      \
       LIST(RLIMIT_AS, RLIMIT_CORE, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_STACK),       \
   [Settings] = LIST(_SC_ARG_MAX, _SC_NPROCESSORS_ONLN, _SC_NPROCESSORS_CONF, _SC_OPEN_MAX)}
