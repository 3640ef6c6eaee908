// The writers of the accelerator tables. Equal names must have equal string offsets. The caller
// checks that each result is smaller than 4 GiB.
#pragma once

#include "index/Entry.h"
#include "support/Workers.h"

namespace dsymkit {

/// A Mach-O section that is made in one go, not unit by unit.
struct WholeSection {
  llvm::StringRef name;
  Chunks chunks;
};

/// As dsymutil chooses.
inline Accelerator defaultAccelerator(bool hasDwarf5) {
  return hasDwarf5 ? Accelerator::Dwarf : Accelerator::Apple;
}

bool isAcceleratorSection(llvm::StringRef machOName);

/// One 32-bit index over `units`. `padding` zeros follow the abbreviations.
Chunks writeDebugNames(const Workers &workers, std::span<const IndexedUnit> units,
                       size_t padding = 0);
/// No name's string offset may be 0.
Chunks writeAppleTable(const Workers &workers, std::span<const IndexedUnit> units,
                       AppleTable table);

/// The sections of one kind of index.
std::vector<WholeSection> writeTables(const Workers &workers, std::span<const IndexedUnit> units,
                                      Accelerator accelerator);

} // namespace dsymkit
