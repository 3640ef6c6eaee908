// The one way to report a fault: throw an Error. Whoever knows the file's name catches it.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <stdexcept>

namespace dsymkit {

using llvm::StringRef;
using llvm::Twine;

class Error : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

/// The input is sound, but of a kind that the tool does not take. In a folder it is passed over.
class Unsupported : public Error {
public:
  using Error::Error;
};

/// The system ran out of memory, descriptors or disk, or a device failed. It is no Error, because
/// whoever catches one of those takes the input for damaged, and goes on without it.
class ResourceError : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

[[noreturn, gnu::cold]] void fail(const Twine &message);
/// Throws an Unsupported.
[[noreturn, gnu::cold]] void refuse(const Twine &message);

// These two throw a ResourceError if that is what the code stands for, and otherwise an Error.
[[noreturn, gnu::cold]] void fail(std::error_code code, const Twine &action);
[[noreturn, gnu::cold]] void fail(llvm::Error error);

/// For a catch block: throws again, with `context` in front if it is an error of ours.
[[noreturn, gnu::cold]] void rethrowWithContext(const Twine &context);

std::string hex(uint64_t value);

inline void check(llvm::Error error) {
  if (error)
    fail(std::move(error));
}

inline void check(std::error_code code, const Twine &action) {
  if (code)
    fail(code, action);
}

/// Returns what a system call returned, unless that is -1.
int64_t checkCall(int64_t result, const Twine &action);

template <typename T> T unwrap(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

/// Runs `work`, and puts `context` in front of the message of any error that it throws.
template <typename Work> auto withContext(const Twine &context, Work work) {
  try {
    return work();
  } catch (...) {
    rethrowWithContext(context);
  }
}

} // namespace dsymkit
