#pragma once

#include "elf/ElfImage.h"
#include "reindex/UnitScan.h"

namespace dsymkit {

struct ElfIndexRequest {
  /// A .dwp file.
  std::optional<std::string> package;
  bool wantsDebugNames = true;
  bool wantsGdbIndex = false;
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

/// Throws if the file has none, and says where it is if the file does.
void requireDebugInfo(const ElfFile &file);
Liveness livenessOf(const ElfFile &file);

/// Gives the linked file that was read from `path` its indexes.
ElfIndexReport reindexElf(const Workers &workers, ElfImage &image, const std::string &path,
                          const ElfIndexRequest &request);

} // namespace dsymkit
