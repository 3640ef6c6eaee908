#pragma once

#include "index/Entry.h"
#include "macho/Companion.h"

#include <map>
#include <optional>

namespace dsymkit {

/// New contents for sections of __DWARF, by name. Empty contents remove the section.
using SectionChanges = std::map<std::string, Bytes>;

/// Throws unless the file is a dSYM's.
void requireDsym(const MachOFile &file);

/// Copies one slice of a dSYM to `out` with rebuilt accelerator tables, and returns its size. With
/// no `accelerator`, it gets .debug_names if any unit is DWARF 5, and otherwise the Apple tables.
uint64_t reindexSlice(const Workers &workers, const MachOFile &dsym,
                      std::optional<Accelerator> accelerator, OffsetLimit limit, FileRegion out,
                      const SectionChanges &changes = {});

/// `dsymutil --update` encodes the units anew, but copies __debug_aranges with their old offsets.
/// This corrects its scratch file `result` for the file `original`, and returns whether that was
/// needed.
bool correctAddressRanges(const std::string &original, const std::string &result);

} // namespace dsymkit
