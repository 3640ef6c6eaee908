// A bundle's Relocations file lists the fields of the DWARF that hold a symbol's address. With it,
// the dSYM of a mergeable library can stand in for the library's objects in a later link.
#pragma once

#include "macho/DebugMap.h"
#include "support/Buffer.h"

namespace dsymkit {

/// Under a bundle's Contents/.
std::string relocationMapPath(Architecture architecture, StringRef binaryName);

// The file is a header, a line for each field of __debug_info, perhaps a second heading and a line
// for each field of __debug_addr, and a footer. Units write their lines in parallel.
Buffer relocationsHeader(const DebugMap &map, bool hasInfoFields);
Buffer addressTableHeading();
void writeRelocation(Buffer &out, uint64_t offset, unsigned size, const MapSymbol &symbol);
Buffer relocationsFooter();

struct RelocatedField {
  uint64_t offset = 0;
  uint32_t size = 0;
  std::string symbolName;
  uint64_t symbolAddress = 0;
  uint64_t addend = 0;
  std::optional<uint64_t> objectAddress;
  uint32_t symbolSize = 0;
};

struct RelocationMap {
  std::string binaryPath;
  std::vector<RelocatedField> inInfo, inAddressTable;
};

RelocationMap readRelocationMap(const std::string &path);

} // namespace dsymkit
