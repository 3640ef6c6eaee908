#pragma once

#include "support/Error.h"

#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace dsymkit {

/// Owns a file descriptor, or -1.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor() { close(); }

  operator int() const { return number; }
  /// Returns -1 on failure. A network file system may report a failed write only now.
  int close() { return number < 0 ? 0 : ::close(std::exchange(number, -1)); }

private:
  int number;
};

/// The same file under a number above 2, closed on exec. If we were started with a standard stream
/// closed, a new file takes its number, and messages would land there.
inline Descriptor aboveStandardStreams(const Descriptor &file, const Twine &action) {
  return Descriptor(checkCall(fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), action));
}

} // namespace dsymkit
