// The other programs that dsymkit-link may run.
#pragma once

#include "driver/Options.h"

namespace dsymkit {

enum class Stream : uint8_t { Output = 1, Errors = 2 };

struct Outcome {
  int status;
  std::string text;
  double seconds;
  /// The most that it had resident at once, in bytes.
  uint64_t peakMemory;
};

/// Runs a program to its end, and collects one of its streams. The other stays ours. Neither the
/// program nor its children outlive the call, and signals to our process group do not reach them.
Outcome runProgram(llvm::ArrayRef<StringRef> command, Stream collected);

std::string ownPath();

/// Another program of ours, beside this one or else on PATH.
std::string findSibling(StringRef name);

/// An installed dsymutil, which is not this program under another name.
std::string findDsymutil(const Options &options);

/// Runs that one on `input`, with the flags that it understands. Throws if it fails.
Outcome runDsymutil(const Options &options, const std::string &input, const std::string &output,
                    Diagnostics &diagnostics);

/// Throws if dsymkit-verify finds a fault in `path`, which messages call `shownPath`.
void runVerifier(const std::string &path, const std::string &shownPath, const Options &options,
                 Diagnostics &diagnostics);

} // namespace dsymkit
