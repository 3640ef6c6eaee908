// A Mach-O linker cuts sections into atoms at their symbols, and keeps, drops and moves each atom
// on its own. A function is nearly always one atom. This file deals with those that are not.
#pragma once

#include "input/AddressMap.h"
#include "source/Source.h"

namespace dsymkit {

class Atoms {
public:
  /// `binary` may be null.
  Atoms(const std::optional<MachOFile> &file, const AddressMap &addresses, const Binary *binary)
      : file(file), addresses(addresses), binary(binary) {}

  /// As Source::liveCode(). Thread-safe.
  std::optional<CodeRange> liveCode(AddressRange range, bool isLabel) const;
  /// As Source::liveSymbolsIn().
  std::vector<CodeRange> liveSymbolsIn(AddressRange range) const;
  /// Whether the program has, at `linkedAddress`, the atom that starts at `address`, but for the
  /// bytes that a linker may change. Thread-safe.
  bool hasSameBytes(uint64_t address, uint64_t linkedAddress) const;

private:
  /// The bytes from one symbol to the next.
  struct Atom {
    uint64_t begin, end;
    /// Otherwise the linker may not part it from the one before.
    bool movesAlone;
    bool isExternal;
    const macho::section_64 *section;
  };

  std::span<const Atom> atomsFrom(uint64_t address) const;
  bool followsWithoutStab(const Atom &atom, uint64_t shift) const;
  std::span<const uint64_t> relocatedFields() const;
  void extend(CodeRange &label) const;
  void trim(CodeRange &range, uint64_t symbolEnd) const;

  const std::optional<MachOFile> &file;
  const AddressMap &addresses;
  const Binary *binary;
  // Each list is made at its first use, which most objects never have.
  mutable std::once_flag sorted, relocationsSorted;
  mutable std::vector<Atom> atoms;
  /// The addresses of the object's relocated fields.
  mutable std::vector<uint64_t> relocated;
};

} // namespace dsymkit
