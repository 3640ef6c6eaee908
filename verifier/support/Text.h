// Building messages, and the exceptions that carry them.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace dsymkit::verify {

/// Prints as 0x1f.
struct Hex {
  uint64_t value;
};

/// Prints as "1 entry" or "2 entries".
struct Counted {
  uint64_t count;
  std::string_view singular;
  std::string_view plural;
};

void appendTo(std::string &out, std::string_view text);
void appendTo(std::string &out, uint64_t number);
void appendTo(std::string &out, Hex number);
void appendTo(std::string &out, const Counted &counted);

template <typename... Parts> std::string concat(const Parts &...parts) {
  std::string out;
  (appendTo(out, parts), ...);
  return out;
}

/// Input that cannot be read. Whoever catches it adds the file's name.
class InputError : public std::runtime_error {
public:
  template <typename... Parts>
  explicit InputError(std::string_view first, const Parts &...rest)
      : std::runtime_error(concat(first, rest...)) {}
};

/// A file that cannot be opened, which says nothing about its contents.
class OpenError : public InputError {
public:
  using InputError::InputError;
};

/// The machine has run out of something. That says nothing about the input, so it is no InputError.
class ResourceError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace dsymkit::verify
