#include "driver/Programs.h"

#include "fs/Cleanup.h"
#include "fs/Descriptor.h"
#include "fs/FileTree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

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

std::vector<std::string> dsymutilCandidates() {
  std::vector<std::string> candidates;
  if (auto xcrun = llvm::sys::findProgramByName("xcrun"))
    candidates.emplace_back(
        StringRef(runProgram({*xcrun, "--find", "dsymutil"}, Stream::Output).text).trim());
  std::string folders = llvm::sys::Process::GetEnv("PATH").value_or("");
  for (const std::string &name :
       {std::string("dsymutil"), "dsymutil-" + llvm::utostr(LLVM_VERSION_MAJOR)})
    for (StringRef folder : llvm::split(folders, ':'))
      candidates.push_back(prepend(folder, name));
  return candidates;
}

/// Asking finds copies of this program too, which comparing files would miss.
bool isDsymkit(StringRef program) {
  return StringRef(runProgram({program, "--version"}, Stream::Output).text).starts_with("dsymkit");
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

std::string ownPath() {
  return fs::getMainExecutable("dsymkit-link", reinterpret_cast<void *>(&ownPath));
}

std::string findSibling(StringRef name) {
  auto program = llvm::sys::findProgramByName(name, parent_path(ownPath()));
  if (!program)
    program = llvm::sys::findProgramByName(name);
  if (!program)
    fail(name + " is neither beside this program nor on PATH");
  return *program;
}

std::string findDsymutil(const Options &options) {
  if (!options.dsymutil.empty()) {
    auto found = llvm::sys::findProgramByName(options.dsymutil);
    check(found.getError(), "cannot run '" + options.dsymutil + "'");
    if (isDsymkit(*found))
      fail("'" + options.dsymutil + "' is dsymkit-link itself, not another dsymutil");
    return *found;
  }
  for (const std::string &candidate : dsymutilCandidates())
    if (fs::can_execute(candidate) && !isDsymkit(candidate))
      return candidate;
  fail("found no other dsymutil through xcrun or PATH; name one with --dsymutil");
}

Outcome runDsymutil(const Options &options, const std::string &input, const std::string &output,
                    Diagnostics &diagnostics) {
  std::string program = findDsymutil(options);
  // dsymutil has no `--` to end its options.
  std::string operand = input.size() > 1 && input.starts_with('-') ? "./" + input : input;
  std::vector<StringRef> command{program, operand, "-o", output};
  // Under --werror we have to see its warnings. Our own output is quiet anyway.
  for (StringRef word : options.forwarded)
    if (word != "--quiet" || !options.warningsAreErrors)
      command.push_back(word);
  // dsymutil takes a % in this path for a place to put a random digit.
  if (StringRef(systemScratchFolder()).contains('%'))
    setenv("TMPDIR", "/tmp", /*overwrite=*/1);
  diagnostics.progress("running dsymutil");
  Outcome outcome = runProgram(command, Stream::Errors);
  diagnostics.clearProgress();
  for (StringRef line : llvm::split(outcome.text, '\n')) {
    if (line.consume_front("warning: "))
      diagnostics.warning(Warning(WarningId::Dsymutil, line).naming(input));
    else if (!line.empty() && (!options.quiet || outcome.status != 0))
      llvm::errs() << line << "\n";
  }
  if (outcome.status != 0)
    fail("'" + program + "' failed on '" + input + "' with exit status " + Twine(outcome.status));
  return outcome;
}

void runVerifier(const std::string &path, const std::string &shownPath, const Options &options,
                 Diagnostics &diagnostics) {
  std::string program = withContext("cannot verify '" + shownPath + "'",
                                    [] { return findSibling("dsymkit-verify"); });
  diagnostics.clearProgress(); // The verifier shows its own.
  Outcome report = runProgram({program, "--", path}, Stream::Output);
  if (report.status != 0 || options.verbose)
    llvm::errs() << llvm::join(llvm::split(report.text, path), shownPath);
  if (report.status != 0)
    fail("output verification failed for '" + shownPath + "', so it was not written");
}

} // namespace dsymkit
