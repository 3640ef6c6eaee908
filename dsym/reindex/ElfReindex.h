#pragma once

#include "elf/ElfImage.h"

namespace dsymkit {

struct ElfIndexReport {
  /// Units that lldb would not find through an index. It reads unlisted units itself.
  size_t unlistedTypeUnits = 0;
  size_t unlistedCompileUnits = 0;
  /// The old .debug_names was gdb's own.
  bool replacesGdbNames = false;
};

/// Gives the linked file that was read from `path` one .debug_names. `package` is a .dwp file.
ElfIndexReport reindexElf(const Workers &workers, ElfImage &image, const std::string &path,
                          const std::optional<std::string> &package);

} // namespace dsymkit
