// Runs the linker's passes over DWARF that is already linked, whatever file format holds it.
#pragma once

#include "shrink/LinkedSource.h"
#include "support/Workers.h"

namespace dsymkit {

struct NewSection {
  /// As ELF spells it.
  StringRef name;
  Buffer contents;
};

/// Every section that shrinking rewrites or outdates. One that is left with nothing is empty.
/// Throws if anything would be lost that describes the program.
std::vector<NewSection> shrinkDwarf(const Workers &workers, const LinkedDwarf &dwarf,
                                    bool keepsOnlyBacktraces, Diagnostics &diagnostics);

/// The sections that shrinking knows, as ELF spells them. Any other may point into those.
std::vector<StringRef> knownDebugSections();
[[noreturn]] void refuseUnknownSection(StringRef name);

} // namespace dsymkit
