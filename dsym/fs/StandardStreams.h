#pragma once

#include "fs/Descriptor.h"
#include "support/Error.h"

#include <fcntl.h>

namespace dsymkit {

/// The same file under a number above 2, closed on exec. If we were started with a standard stream
/// closed, a new file takes its number, and messages would land there.
inline Descriptor aboveStandardStreams(const Descriptor &file, const Twine &action) {
  return Descriptor(checkCall(fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), action));
}

} // namespace dsymkit
