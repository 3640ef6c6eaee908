#include "fs/Cleanup.h"

#include "fs/Descriptor.h"
#include "fs/SystemCalls.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <mutex>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace dsymkit {
namespace {

// The list changes only under a SignalDelay, so that a handler never sees it half changed. It is
// never destroyed, because a signal can come while the process exits.
std::list<std::string> &scratchPaths = *new std::list<std::string>;
std::mutex scratchMutex;

std::atomic<unsigned> delays = 0;
std::atomic<int> receivedSignal = 0;
std::atomic<pid_t> runningGroup = 0;
std::atomic<bool (*)(const void *)> crashExplainer = nullptr;
std::atomic<int> explainedCrashStatus = 1;

/// Follows no symbolic link, and is safe in a signal handler.
void removeTree(int parent, const char *name) {
  if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
    return;
  Descriptor folder(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (folder >= 0) {
    fchmod(folder, S_IRWXU); // a read-only folder cannot be emptied
    forEachName(folder, [&](const char *child) { removeTree(folder, child); });
  }
  unlinkat(parent, name, AT_REMOVEDIR);
}

/// Waits until `isDone`, or for a second.
template <typename Test> void waitBriefly(Test isDone) {
  for (int hundredths = 0; hundredths < 100 && !isDone(); ++hundredths)
    poll(nullptr, 0, 10);
}

/// Returns only to the first thread that calls it. That one ends the process.
void cleanUp() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  static std::atomic<bool> hasStarted = false;
  while (hasStarted.exchange(true))
    pause();
  if (pid_t group = runningGroup) {
    // The program gets a moment to remove scratch files of its own.
    kill(-group, SIGTERM);
    waitBriefly([&] { return waitpid(-group, nullptr, WNOHANG) != 0; });
    killProcessGroup(group);
  }
  for (const std::string &path : scratchPaths)
    removeTree(AT_FDCWD, path.c_str());
}

[[noreturn]] void dieOf(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(number);
  _exit(128 + number); // a container's first process survives its own signals
}

void actOnReceivedSignal() {
  if (int number = receivedSignal; number != 0 && delays == 0) {
    cleanUp();
    dieOf(number);
  }
}

void onInterruption(int number, siginfo_t *, void *) {
  receivedSignal = number;
  actOnReceivedSignal();
}

void onCrash(int number, siginfo_t *info, void *) {
  cleanUp();
  auto *explain = crashExplainer.load();
  if (explain && explain(number == SIGBUS ? info->si_addr : nullptr))
    _exit(explainedCrashStatus);
  dieOf(number);
}

void handle(std::initializer_list<int> numbers, void (*handler)(int, siginfo_t *, void *)) {
  for (int number : numbers) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
      continue;
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigfillset(&action.sa_mask);
    sigaction(number, &action, nullptr);
  }
}

void installHandlers() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    handle({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU},
           onInterruption);
    handle({SIGBUS, SIGSEGV, SIGABRT, SIGILL, SIGFPE, SIGTRAP}, onCrash);
    // A write past `ulimit -f` then fails, and the error can name the file.
    handle({SIGXFSZ}, [](int, siginfo_t *, void *) {});
  });
}

} // namespace

ScratchPath::ScratchPath(StringRef folder, const Twine &action,
                         llvm::function_ref<int(const char *)> create) {
  SignalDelay delay;
  std::scoped_lock lock(scratchMutex);
  // Whatever allocates comes first, so that nothing can fail once the file exists.
  std::list<std::string> made(1);
  for (uint64_t serial = std::chrono::steady_clock::now().time_since_epoch().count();; ++serial) {
    llvm::SmallString<256> name = folder;
    llvm::sys::path::append(name, ".dsymkit-" + Twine(getpid()) + "-" +
                                      Twine::utohexstr(uint32_t(serial)) + ".tmp");
    made.front() = name.str();
    if (create(made.front().c_str()) != -1)
      break;
    if (errno != EEXIST)
      checkCall(-1, action);
  }
  entry = made.begin();
  scratchPaths.splice(scratchPaths.end(), made);
}

ScratchPath::~ScratchPath() {
  SignalDelay delay;
  std::scoped_lock lock(scratchMutex);
  removeTree(AT_FDCWD, entry->c_str());
  scratchPaths.erase(entry);
}

void ScratchPath::keep() {
  SignalDelay delay;
  std::scoped_lock lock(scratchMutex);
  entry->clear();
}

ScratchFolder::ScratchFolder()
    : ScratchFolder(systemScratchFolder(),
                    "cannot create a folder in '" + systemScratchFolder() + "'") {}

ScratchFolder::ScratchFolder(StringRef parent, const Twine &action)
    : ScratchPath(parent, action, [](const char *fresh) { return mkdir(fresh, S_IRWXU); }) {}

bool isScratch(StringRef path) {
  if (!path.contains(".dsymkit-"))
    return false;
  std::scoped_lock lock(scratchMutex);
  return llvm::any_of(scratchPaths,
                      [&](StringRef root) { return !root.empty() && path.starts_with(root); });
}

std::string systemScratchFolder() {
  llvm::SmallString<128> folder;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  return std::string(folder);
}

SignalDelay::SignalDelay() {
  installHandlers();
  // A handler on another thread may have found no delay just now, and be at work.
  if (delays++ == 0 && receivedSignal != 0) {
    cleanUp();
    dieOf(receivedSignal);
  }
}

SignalDelay::~SignalDelay() {
  --delays;
  actOnReceivedSignal();
}

void setRunningGroup(pid_t group) { runningGroup = group; }

void killProcessGroup(pid_t group) {
  kill(-group, SIGKILL);
  while (waitpid(-group, nullptr, 0) > 0 || errno == EINTR)
    ;
  // The others are not our children, and each may still finish the system call that it is in.
  waitBriefly([&] { return kill(-group, 0) != 0; });
}

void setCrashExplainer(bool (*explain)(const void *)) {
  installHandlers();
  crashExplainer = explain;
}

void setExplainedCrashStatus(int status) { explainedCrashStatus = status; }

} // namespace dsymkit
