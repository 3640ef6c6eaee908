#pragma once

#include "elf/ElfImage.h"
#include "reindex/Reindex.h"

namespace dsymkit {

struct ElfIndexRequest {
  /// A .dwp file, or empty.
  std::string package;
  bool wantsDebugNames = true;
  bool wantsGdbIndex = false;
  /// Writes version 9 of .gdb_index, which gdb 13 ignores.
  bool namesMainForGdb = false;
  /// Lists all that can be listed, even where lldb then finds less.
  bool isComplete = false;
};

struct ElfIndexReport {
  /// Units that lldb would not find through an index. It reads unlisted units itself.
  size_t unlistedTypeUnits = 0;
  size_t unlistedCompileUnits = 0;
  /// Units that are left out because lldb would miss inlined calls in them, and all compile units.
  size_t unitsLeftToLldb = 0;
  size_t compileUnits = 0;
  /// The old .debug_names was gdb's own.
  bool replacesGdbNames = false;
  bool wroteGdbIndex = false;
};

/// Throws unless the file has DWARF that we can read. Says where it is if the file does.
void requireDebugInfo(const ElfFile &file);
/// Throws for the DWARF of a processor with 16-bit addresses, which is no damage.
void requireWideAddresses(const Section &info);
Liveness livenessOf(const ElfFile &file);

/// Whether the indexed file would surely be larger than `size`, judged without building an index.
bool keepsMoreThan(uint64_t size, const Workers &workers, ElfImage &image,
                   std::optional<Compression> format);

/// Gives the linked file that was read from `path` its indexes.
ElfIndexReport reindexElf(const Workers &workers, ElfImage &image, const std::string &path,
                          const ElfIndexRequest &request);

} // namespace dsymkit
