// lldb parses every abbreviation table when it opens a file, so units share one. But they are
// written at the same time, and the size of a code moves every DIE after it. So the commonest codes
// are settled beforehand, from a sample of the input. A shard numbers its other abbreviations
// itself, and those are renumbered once all are done. A unit whose codes would change size by that
// starts a new table.
//
// gdb parses a table again for each unit that it reads, and it reads many shared units. So those
// have no common codes, and their tables stay small.

#pragma once

#include "emit/Shard.h"
#include "support/Workers.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

class SharedAbbreviations {
public:
  /// The moved DIEs must have been encoded.
  SharedAbbreviations(const Workers &workers, std::span<const Shard> shards,
                      const PrefixMap &prefixMap);

  /// 0 unless the declaration has one of the common codes, which take one byte.
  uint32_t commonCodeOf(llvm::StringRef declaration) const { return codes.lookup(declaration); }
  /// A shard's own codes follow these.
  uint32_t commonCountIn(const Shard &shard) const {
    return shard.kind == Shard::SharedUnit ? 0 : count;
  }

  /// Writes the contributions to .debug_abbrev, and gives each shard its table and its final codes.
  void writeTables(std::span<Shard> shards) const;

private:
  llvm::StringMap<uint32_t> codes;
  uint32_t count = 0;
  Buffer commonDeclarations;
};

} // namespace dsymkit
