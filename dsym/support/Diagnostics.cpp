#include "support/Diagnostics.h"

#include "support/Error.h"

#include "llvm/Support/WithColor.h"

#include <utility>

namespace dsymkit {
namespace {

constexpr StringRef eraseLine = "\r\033[K";

} // namespace

Diagnostics::Diagnostics(bool quiet)
    : quiet(quiet), wantsProgress(!quiet && llvm::errs().is_displayed()) {}

Diagnostics::~Diagnostics() {
  clearProgress();
  // A message that could not be shown must not change the exit status, as LLVM would have it do.
  llvm::errs().clear_error();
}

void Diagnostics::note(const Twine &message) {
  clearProgress();
  if (!quiet)
    llvm::WithColor::note() << message.str() + "\n";
}

void Diagnostics::warning(const Warning &warning) {
  clearProgress();
  ++warnings;
  if (!quiet)
    llvm::WithColor::warning() << warning.text() + "\n";
}

void Diagnostics::error(const Twine &message) {
  clearProgress();
  llvm::WithColor::error() << message.str() + "\n";
}

void Diagnostics::progress(StringRef stage, size_t done, size_t total) {
  if (!wantsProgress)
    return;
  std::scoped_lock lock(progressMutex);
  if (Clock::now() < nextProgress)
    return;
  nextProgress = Clock::now() + std::chrono::milliseconds(100);
  progressShown = true;
  llvm::errs() << (eraseLine + stage + ": " + Twine(done) + " of " + Twine(total)).str();
}

void Diagnostics::clearProgress() {
  if (std::exchange(progressShown, false))
    llvm::errs() << eraseLine;
}

void flushStandardOutput() {
  llvm::outs().flush();
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  check(code, "cannot write to standard output");
}

} // namespace dsymkit
