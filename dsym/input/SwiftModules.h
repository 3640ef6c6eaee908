// The __swift_ast section: the .swiftmodule files that the debug map's N_AST entries name, from
// which a debugger learns Swift's types.
#pragma once

#include "fs/StagedFile.h"
#include "macho/DebugMap.h"
#include "source/Options.h"
#include "support/Workers.h"

#include <deque>

namespace dsymkit {

class SwiftModules {
public:
  static constexpr uint32_t alignmentLog2 = 5;

  SwiftModules(const DebugMap &map, const InputOptions &options, Diagnostics &diagnostics);

  uint64_t size() const { return totalSize; }
  void write(const Workers &workers, FileRegion out) const;

private:
  struct Module {
    MappedFile file;
    /// A copy with other paths, if --prefix-map asks for that.
    std::optional<std::string> remapped;
    uint64_t offset;
  };

  std::deque<Module> modules;
  uint64_t totalSize = 0;
};

} // namespace dsymkit
