// Turns LLVM's error values into InputError.
#pragma once

#include "support/Text.h"

#include "llvm/Support/Error.h"

namespace dsymkit::verify {

inline void orThrow(llvm::Error error) {
  if (error)
    throw InputError(llvm::toString(std::move(error)));
}

template <typename T> T orThrow(llvm::Expected<T> value) {
  orThrow(value.takeError());
  return std::move(*value);
}

} // namespace dsymkit::verify
