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

/// Runs a program to its end, and collects one of its streams. The other stays ours. Neither the
/// program nor its children outlive the call, and signals to our process group do not reach them.
Outcome runProgram(llvm::ArrayRef<StringRef> command, Stream collected);

} // namespace dsymkit
