#include "StandIn.h"

#include <pthread.h>

typedef struct {
  uint64_t bits[16];
} LinuxSet;

struct LinuxAction {
  void *handler;
  LinuxSet mask;
  int flags;
  void *restorer;
};

extern int linux_sigaction(int, const struct LinuxAction *, struct LinuxAction *);
extern int linux_pthread_sigmask(int, const LinuxSet *, LinuxSet *);

static struct sigaction actions[NSIG];

#define FOR_EACH_SIGNAL(name)                                                                      \
  for (const int *name = linux_constants[Signals].values + 1; *name != 0; ++name)

static LinuxSet setToLinux(sigset_t set) {
  LinuxSet result = {0};
  FOR_EACH_SIGNAL(number) {
    result.bits[0] |= (uint64_t)sigismember(&set, toDarwin(Signals, *number)) << (*number - 1);
  }
  return result;
}

static void deliver(int linuxNumber, void **linuxInfo, void *context) {
  int number = toDarwin(Signals, linuxNumber);
  actions[number].sa_sigaction(number, &(siginfo_t){number, .si_addr = linuxInfo[2]}, NULL);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  struct LinuxAction wanted, before;
  struct sigaction recorded = actions[number];
  if (action) {
    bool isCaught = action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
    wanted = (struct LinuxAction){isCaught ? (void *)deliver : (void *)action->sa_handler,
                                  setToLinux(action->sa_mask),
                                  flagsToLinux(SignalFlags, action->sa_flags | SA_SIGINFO)};
    actions[number] = *action;
  }
  if (linux_sigaction(toLinux(Signals, number), action ? &wanted : NULL, &before) != 0)
    return -1;
  if (old)
    *old = before.handler == deliver ? recorded : (struct sigaction){{before.handler}};
  return 0;
}

sig_t signal(int number, sig_t handler) {
  struct sigaction old, action = {{handler}, .sa_flags = SA_RESTART};
  return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
  LinuxSet before, wanted = setToLinux(set ? *set : 0);
  linux_pthread_sigmask(toLinux(MaskChanges, set ? how : SIG_BLOCK), &wanted, &before);
  if (!old)
    return 0;
  sigemptyset(old);
  FOR_EACH_SIGNAL(number) {
    if (before.bits[0] >> (*number - 1) & 1)
      sigaddset(old, toDarwin(Signals, *number));
  }
  return 0;
}
int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  return pthread_sigmask(how, set, old);
}

int kill(pid_t process, int number) { return LINUX(kill)(process, toLinux(Signals, number)); }
int raise(int number) { return LINUX(raise)(toLinux(Signals, number)); }
char *strsignal(int number) { return LINUX(strsignal)(toLinux(Signals, number)); }
