// Where a linked file's code is, by its section headers and its symbol table.
#pragma once

#include "support/AddressSet.h"

#include <string_view>

namespace llvm::object {
class ObjectFile;
class SectionRef;
} // namespace llvm::object

namespace dsymkit::verify {

struct FunctionSymbol {
  /// Mach-O has no sizes, so there it reaches to the next symbol, padding included.
  AddressRange range;
  std::string_view name;   // without Mach-O's leading underscore
  bool isResolver = false; // an ifunc, which stands at a function of another name
};

/// A section's size by its header. LLVM cuts that of a Mach-O section to what the file holds, but
/// a dSYM describes sections that it does not hold.
uint64_t sizeOf(const llvm::object::SectionRef &section);

class CodeMap {
public:
  CodeMap() = default;
  explicit CodeMap(const llvm::object::ObjectFile &object);

  /// Whether an address is what a linker leaves in the DWARF of code that it discarded: 0, 1, -1
  /// or -2, or from gold the function's offset in its section.
  bool isTombstone(uint64_t address) const;

  /// Whether a range starts at a tombstone, and is long enough to reach code that was kept.
  bool isDiscardedOverLiveCode(AddressRange range) const {
    return isTombstone(range.low) && compiledCode.intersects(range);
  }

  /// Whether both ends of a range that is not empty are in sections that can hold code.
  bool holds(AddressRange range) const {
    return sections.contains(range.low) && sections.contains(range.high - 1);
  }

  /// The first symbol that starts at or after an address, or null.
  const FunctionSymbol *firstSymbolFrom(uint64_t address) const;

  /// The symbols that start at an address, by name.
  std::span<const FunctionSymbol> symbolsAt(uint64_t address) const;

  /// False for an object file, whose addresses mean nothing yet.
  bool isLinked = false;
  bool hasSymbolSizes = false;
  bool hasJumpTablesInCode = false;
  /// The sections of instructions, less the linker's own stubs.
  AddressSet compiledCode;
  std::vector<FunctionSymbol> symbols; // by address, then name

private:
  AddressSet sections;
  uint64_t highestAddress = UINT64_MAX;
  uint64_t lowestRealAddress = 2;
};

} // namespace dsymkit::verify
