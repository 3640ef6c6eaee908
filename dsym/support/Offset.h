#pragma once

#include <compare>
#include <cstdint>

namespace dsymkit {

/// A position in one kind of space. Positions in different spaces do not mix.
template <typename Space> struct Offset {
  uint32_t value = 0;

  constexpr Offset() = default;
  constexpr explicit Offset(uint32_t value) : value(value) {}
  auto operator<=>(const Offset &) const = default;
};

/// In an input's .debug_info.
using InputOffset = Offset<struct InputInfoSpace>;
/// From the start of a unit that we write or index.
using UnitOffset = Offset<struct UnitSpace>;
/// In the string section that we write.
using StringOffset = Offset<struct StringSpace>;

} // namespace dsymkit
