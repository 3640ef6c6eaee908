// Runs the linker's passes over DWARF that is already linked, whatever file format holds it.
#pragma once

#include "bundle/RelocationMap.h"
#include "reindex/ElfReindex.h"
#include "reindex/MachOReindex.h"
#include "shrink/LinkedSource.h"

namespace dsymkit {

struct ShrinkRequest {
  bool keepsOnlyBacktraces = false;
  PrefixMap prefixMap;
  bool allowsGrowth = false;
  /// If it is not null, the input, whose pages are given back between the passes.
  const MappedFile *file = nullptr;

  /// Whether something must go from the file, so that no old byte of DWARF may stay in it.
  bool removesContents() const { return keepsOnlyBacktraces || !prefixMap.empty(); }
  /// Whether the old DWARF will not do at any size.
  bool needsNewDwarf() const { return allowsGrowth || removesContents(); }
};

/// In order of how much was done.
enum class ShrinkOutcome : uint8_t {
  ShrunkAlready,
  /// New DWARF would have made the file larger, so it keeps the old.
  NoGain,
  Shrunk,
  /// Shrunk, and the old DWARF had a fault that is worse than any size.
  Repaired,
};

/// Replaces the DWARF of a linked file and empties its indexes, unless it is shrunk already.
ShrinkOutcome shrinkElf(const Workers &workers, ElfImage &image, const ShrinkRequest &request,
                        Diagnostics &diagnostics);

/// Sees to it that the rest of the file keeps nothing that the request removes from the DWARF.
void eraseTraces(ElfImage &image, const ShrinkRequest &request);

struct ShrunkSlice {
  uint64_t size = 0;
  /// Nothing for a slice without DWARF.
  std::optional<ShrinkOutcome> outcome;
};

/// Writes one slice of a dSYM to `out`, shrunk and indexed.
ShrunkSlice shrinkSlice(const Workers &workers, const MachOFile &dsym, const ShrinkRequest &request,
                        Accelerator accelerator, FileRegion out, Diagnostics &diagnostics);

/// The relocation map of `shrunk`, from that of `old`. Unless it has only backtraces, throws if a
/// function or a variable that the old map has cannot be listed again.
Buffer rewriteRelocationMap(const RelocationMap &map, const MachOFile &old, const MachOFile &shrunk,
                            bool hasOnlyBacktraces);

// The steps that both file formats share.

/// Whether shrinking has nothing left to do.
bool isShrunk(const DwarfSections &sections, const ShrinkRequest &request);

/// Whether any release has shrunk the file.
bool wasEverShrunk(const DwarfSections &sections);

struct NewSection {
  /// As ELF spells it.
  StringRef name;
  Buffer contents;
};

struct ShrunkDwarf {
  /// Every section that shrinking rewrites or outdates. One that is left with nothing is empty.
  std::vector<NewSection> sections;
  /// Whether readers could take an address of the program for one of a discarded function.
  bool hadDiscardedCodeOverLiveCode = false;
};

/// Throws if anything would be lost that describes the program. Each unit gets its own copy of a
/// list, so there is no result if many units share long ones.
std::optional<ShrunkDwarf> shrinkDwarf(const Workers &workers, LinkedDwarf dwarf,
                                       const ShrinkRequest &request, Diagnostics &diagnostics);

/// The sections that shrinking knows, as ELF spells them. Any other may point into those.
std::vector<StringRef> knownDebugSections();
[[noreturn]] void refuseUnknownSection(StringRef name);

} // namespace dsymkit
