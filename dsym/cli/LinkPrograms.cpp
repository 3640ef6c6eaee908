#include "cli/LinkPrograms.h"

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

} // namespace

std::string ownPath() {
  return fs::getMainExecutable("dsymkit-link", reinterpret_cast<void *>(&ownPath));
}

std::string findSibling(StringRef name) {
  auto program = llvm::sys::findProgramByName(name, llvm::sys::path::parent_path(ownPath()));
  if (!program)
    program = llvm::sys::findProgramByName(name);
  if (!program)
    fail(name + " is neither beside this program nor on PATH");
  return *program;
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

Outcome runDsymutil(const LinkOptions &options, const std::string &input, const std::string &output,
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

void runVerifier(const std::string &path, const std::string &shownPath, const LinkOptions &options,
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
