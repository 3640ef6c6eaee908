#pragma once

#include "support/Error.h"

namespace dsymkit {

/// The input is sound, but of a kind that the tool does not take. In a folder it is passed over.
class Unsupported : public Error {
public:
  using Error::Error;
};

[[noreturn, gnu::cold]] inline void refuse(const Twine &message) {
  throw Unsupported(message.str());
}

} // namespace dsymkit
