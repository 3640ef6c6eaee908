#pragma once

#include "support/Error.h"

#include "llvm/ADT/ArrayRef.h"

namespace dsymkit {

enum class Stream : uint8_t { Output = 1, Errors = 2 };

struct Outcome {
  int status;
  std::string text;
  double seconds;
  /// The most that it had resident at once, in bytes.
  uint64_t peakMemory;
};

/// Runs a program to its end, and collects one of its streams. The other stays ours. The program
/// does not outlive this process, and does not see the signals that this process ignores.
Outcome runProgram(llvm::ArrayRef<StringRef> command, Stream collected);

} // namespace dsymkit
