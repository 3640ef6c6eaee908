#include "cli/LinkChild.h"

#include "fs/Cleanup.h"
#include "fs/StandardStreams.h"
#include "support/Platform.h"

#include "llvm/ADT/ScopeExit.h"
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

/// dsymutil handles even a signal that was ignored, by removing its output. It cannot if the signal
/// is blocked.
void blockIgnoredSignals() {
  sigset_t ignored;
  sigemptyset(&ignored);
  for (int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2})
    if (struct sigaction action;
        sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      sigaddset(&ignored, number);
  sigprocmask(SIG_BLOCK, &ignored, nullptr);
}

/// Runs after fork(), and so must not allocate. If the program cannot start, errno goes to
/// `failure`.
[[noreturn]] void become(char *const *arguments, Stream collected, int collector, int failure) {
  endWithParent();
  blockIgnoredSignals();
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
  Pipe output(action);
  Pipe failure(action);
  signal(SIGCHLD, SIG_DFL); // while it is ignored, a child leaves no exit status

  auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  {
    SignalDelay delay;
    child = checkCall(fork(), action);
    if (child == 0)
      become(arguments.data(), collected, output.writer, failure.writer);
    setRunningChild(child);
  }
  llvm::scope_exit abandon([&] {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    setRunningChild(0);
  });
  if (std::string cause = failure.readToEnd(action); !cause.empty())
    fail(std::error_code(uint8_t(cause[0]), std::generic_category()), action);
  std::string text = output.readToEnd(action);
  int status = 0;
  rusage usage = {};
  checkCall(llvm::sys::RetryAfterSignal(-1, wait4, child, &status, 0, &usage), action);
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  abandon.release();
  setRunningChild(0);
  if (WIFSIGNALED(status)) {
    llvm::errs() << text;
    fail("'" + command[0] + "' was ended by a signal: " + strsignal(WTERMSIG(status)));
  }
  return {WEXITSTATUS(status), std::move(text), elapsed.count(),
          usage.ru_maxrss * residentSizeUnit};
}

} // namespace dsymkit
