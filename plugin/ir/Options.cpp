#include "ir/Options.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"

#include <list>

using namespace llvm;

namespace dsymkit::plugin {
namespace {

// LLVM only collects the text, so the command line and the record share one parser.
std::list<cl::opt<std::string>> commandLine = [] {
  std::list<cl::opt<std::string>> flags;
  for (const Option &option : allOptions())
    flags.emplace_back(StringRef(option.name), cl::desc(option.help), cl::ValueOptional);
  return flags;
}();

} // namespace

Expected<Settings> settingsOfThisProcess() {
  if (!sys::Process::GetEnv("DSYMKIT_OPTIONS").value_or("").empty())
    return createStringError("DSYMKIT_OPTIONS is not read, because build tools cannot see it; "
                             "unset it, and give each option as -mllvm -dsymkit-NAME=VALUE");
  Settings settings;
  for (const auto &flag : commandLine) {
    if (flag.getNumOccurrences() == 0)
      continue;
    if (Error error = applyOption(settings, flag.ArgStr, flag))
      return error;
  }
  return settings;
}

} // namespace dsymkit::plugin
