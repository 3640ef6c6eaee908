#include "cli/LinkChild.h"

#include "fs/Cleanup.h"
#include "fs/StandardStreams.h"

#include "llvm/Support/Errno.h"

#include <chrono>
#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>

namespace dsymkit {
namespace {

#ifdef __APPLE__
constexpr uint64_t residentSizeUnit = 1;
#else
constexpr uint64_t residentSizeUnit = 1024;
#endif

struct Pipe {
  explicit Pipe(const Twine &action) {
    int ends[2];
    checkCall(pipe(ends), action);
    Descriptor first(ends[0]);
    Descriptor second(ends[1]);
    reader = aboveStandardStreams(first, action);
    writer = aboveStandardStreams(second, action);
  }

  std::string readToEnd(const Twine &action) {
    writer.close();
    std::string text;
    char block[4096];
    while (size_t size = checkCall(read(reader, block, sizeof block), action))
      text.append(block, size);
    return text;
  }

  Descriptor reader, writer;
};

/// Holds a program and all that it starts, so that they can be ended together. A script's dsymutil,
/// or dsymutil's lipo, would otherwise go on writing into a scratch folder that we are removing.
///
/// The group's first process only waits for this process to end, and then kills the group. That
/// covers `kill -9`, which we cannot handle.
class ProcessGroup {
public:
  explicit ProcessGroup(const Twine &action) : lifeline(action) {
    SignalDelay delay; // It never ends in the new process, which so outlasts a SIGTERM.
    id = checkCall(fork(), action);
    if (id == 0) {
      lifeline.writer.close();
      char nothing = 0;
      llvm::sys::RetryAfterSignal(-1, read, int(lifeline.reader), &nothing, 1);
      kill(-getpid(), SIGKILL);
      _exit(1);
    }
    setpgid(id, id);
    setRunningGroup(id);
  }
  ProcessGroup(const ProcessGroup &) = delete;
  ProcessGroup &operator=(const ProcessGroup &) = delete;

  ~ProcessGroup() {
    SignalDelay delay;
    killProcessGroup(id);
    setRunningGroup(0);
  }

  /// Like fork(). Both processes move the new one, since either may run first.
  pid_t addProcess(const Twine &action) const {
    pid_t child = checkCall(fork(), action);
    setpgid(child, id);
    return child;
  }

private:
  Pipe lifeline;
  pid_t id = 0;
};

/// Runs after fork(), and so must not allocate. If the program cannot start, errno goes to
/// `failure`.
[[noreturn]] void become(char *const *arguments, Stream collected, int collector, int failure) {
  // A terminal would stop a program of another process group for using it.
  signal(SIGTTIN, SIG_IGN);
  signal(SIGTTOU, SIG_IGN);
  if (dup2(collector, int(collected)) != -1)
    execv(arguments[0], arguments);
  char cause = char(errno);
  std::ignore = write(failure, &cause, 1);
  _exit(1);
}

} // namespace

Outcome runProgram(llvm::ArrayRef<StringRef> command, Stream collected) {
  std::string action = ("cannot run '" + command[0] + "'").str();
  std::vector<std::string> words(command.begin(), command.end());
  std::vector<char *> arguments(words.size() + 1);
  llvm::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });
  signal(SIGCHLD, SIG_DFL); // while it is ignored, a child leaves no exit status
  ProcessGroup group(action);
  Pipe output(action);
  Pipe failure(action);

  auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  {
    SignalDelay delay;
    child = group.addProcess(action);
    if (child == 0)
      become(arguments.data(), collected, output.writer, failure.writer);
  }
  if (std::string cause = failure.readToEnd(action); !cause.empty())
    fail(std::error_code(uint8_t(cause[0]), std::generic_category()), action);
  std::string text = output.readToEnd(action);
  int status = 0;
  rusage usage = {};
  checkCall(llvm::sys::RetryAfterSignal(-1, wait4, child, &status, 0, &usage), action);
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (WIFSIGNALED(status)) {
    llvm::errs() << text;
    fail("'" + command[0] + "' was ended by a signal: " + strsignal(WTERMSIG(status)));
  }
  return {WEXITSTATUS(status), std::move(text), elapsed.count(),
          usage.ru_maxrss * residentSizeUnit};
}

} // namespace dsymkit
