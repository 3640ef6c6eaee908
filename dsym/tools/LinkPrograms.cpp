#include "tools/LinkPrograms.h"

#include "tools/LinkChild.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

namespace dsymkit {
namespace fs = llvm::sys::fs;
namespace {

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

std::string findDsymutil(const LinkOptions &options) {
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

} // namespace

void runDsymutil(const LinkOptions &options, const std::string &input, const std::string &output,
                 Diagnostics &diagnostics) {
  std::string program = findDsymutil(options);
  std::vector<StringRef> command{program, input, "-o", output};
  // Under --werror we have to see its warnings. Our own output is quiet anyway.
  for (StringRef word : options.forwarded)
    if (word != "--quiet" || !options.warningsAreErrors)
      command.push_back(word);
  // dsymutil takes a % in this path for a place to put a random digit.
  if (StringRef(systemScratchFolder()).contains('%'))
    setenv("TMPDIR", "/tmp", /*overwrite=*/1);
  auto [status, messages] = runProgram(command, Stream::Errors);
  for (StringRef line : llvm::split(messages, '\n')) {
    if (line.consume_front("warning: "))
      diagnostics.warning(line);
    else if (!line.empty() && (!options.quiet || status != 0))
      llvm::errs() << line << "\n";
  }
  if (status != 0)
    fail("'" + program + "' failed on '" + input + "' with exit status " + Twine(status));
}

void runVerifier(const std::string &path, const std::string &shownPath,
                 const LinkOptions &options) {
  constexpr StringRef name = "dsymkit-verify";
  std::string self = fs::getMainExecutable("dsymkit-link", reinterpret_cast<void *>(&runVerifier));
  auto program = llvm::sys::findProgramByName(name, llvm::sys::path::parent_path(self));
  if (!program)
    program = llvm::sys::findProgramByName(name);
  if (!program)
    fail("cannot verify '" + shownPath + "': " + name +
         " is neither beside this program nor on PATH");
  auto [status, report] = runProgram({*program, "--", path}, Stream::Output);
  if (status != 0 || options.verbose)
    llvm::errs() << llvm::join(llvm::split(report, path), shownPath);
  if (status != 0)
    fail("output verification failed for '" + shownPath + "', so it was not written");
}

} // namespace dsymkit
