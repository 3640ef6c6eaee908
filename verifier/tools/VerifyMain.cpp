#include "plumbing/Files.h"
#include "tools/VerifyJob.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

using namespace dsymkit::verify;

namespace {

/// LLVM would abort. Nothing here may allocate.
[[noreturn]] void exitOutOfMemory(void *, const char *, bool /*wantsCrashReport*/) {
  llvm::errs() << "dsymkit-verify: error: out of memory\n";
  std::_Exit(exitTrouble);
}

} // namespace

int main(int argc, char **argv) {
  llvm::install_bad_alloc_error_handler(exitOutOfMemory);
  std::optional<VerifyOptions> options;
  try {
    options = parseVerifyOptions(argc, argv);
    return verifyFiles(*options);
  } catch (const std::exception &error) {
    printError(describeFailure(error) + (options ? "" : "; see dsymkit-verify --help"));
    return exitTrouble;
  }
}
