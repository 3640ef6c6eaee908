// A linker that is given -remove_swift_reflection_metadata_sections leaves the names and types of
// Swift's fields out of the program. A debugger then needs them from the dSYM, so we link those
// sections ourselves.
//
// Their pointers are 32-bit distances, each described by a pair of relocations:
//
//     field = target + addend - base
//
// The base is in the section that we copy. The target is in another that we copy, such as a field's
// name, or stayed in the program, such as a field's mangled type.
#pragma once

#include "input/Objects.h"
#include "macho/Companion.h"

namespace dsymkit {

class SwiftReflection {
public:
  /// Copies nothing if the program has any of the sections.
  SwiftReflection(const DebugMap &map, const InputObjects &objects);

  /// One for each of `reflectionSectionNames`, perhaps empty.
  std::span<const DwarfSectionSpec> sections() const { return specs; }

  /// `firstSection` is the number that the first of sections() has in `companion`.
  void write(const Companion &companion, size_t firstSection, FileRegion out,
             Diagnostics &diagnostics) const;

private:
  static constexpr size_t kindCount = reflectionSectionNames.size();

  /// One object's sections, and their offsets in the linked ones.
  struct Share {
    const InputObject *object;
    std::array<const macho::section_64 *, kindCount> headers{};
    std::array<uint64_t, kindCount> offsets{};
  };
  class PointerResolver;

  void add(const InputObject &object);

  std::array<DwarfSectionSpec, kindCount> specs;
  std::vector<Share> shares;
};

} // namespace dsymkit
