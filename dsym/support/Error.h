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

[[noreturn, gnu::cold]] void fail(const Twine &message);

std::string hex(uint64_t value);

inline void check(llvm::Error error) {
  if (error)
    fail(toString(std::move(error)));
}

inline void check(std::error_code code, const Twine &action) {
  if (code)
    fail(action + ": " + code.message());
}

template <typename T> T unwrap(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

/// Runs `work`, and puts `context` in front of the message of any Error that it throws.
template <typename Work> auto withContext(const Twine &context, Work work) {
  try {
    return work();
  } catch (const Error &error) {
    fail(context + ": " + error.what());
  }
}

} // namespace dsymkit
