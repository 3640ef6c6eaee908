// The ELF relocations with which one debug section refers to another.
#pragma once

#include <cstdint>
#include <optional>

namespace dsymkit::verify {

struct RelocationKind {
  /// Where the linker may shorten code, a distance can be a pair that adds and subtracts.
  enum Operation : uint8_t { Set, Add, Subtract };

  uint8_t width = 0; // of the field, in bytes
  Operation operation = Set;
};

/// Nothing for a type that cannot stand for an offset in a section.
std::optional<RelocationKind> kindOfRelocation(uint16_t machine, uint64_t type);

} // namespace dsymkit::verify
