// Units may share a macro table, and gcc gives each header's macros a table of their own, which
// every unit that includes the header imports. The first such unit has the table in its shard, and
// the others point to that copy.

#pragma once

#include "emit/ShardBuilder.h"

namespace dsymkit {

struct MacroTables {
  struct Table {
    uint64_t inputOffset;
    bool isInMacinfo;
    /// The position of the shard that has it, and its place in that shard's contribution.
    uint32_t owner;
    uint32_t start = 0;

    SectionId section() const { return isInMacinfo ? SectionId::Macinfo : SectionId::Macro; }
  };

  /// Finds the tables, and sets `macroTables` of each shard.
  void collect(std::span<Shard> shards);

  /// In the order of their owners.
  std::vector<Table> tables;
  /// Their positions, by source, section and offset.
  std::map<std::tuple<const Source *, bool, uint64_t>, uint32_t> numbers;
};

/// Appends the tables that the builder's shard has, and records where each starts.
void copyMacroTables(ShardBuilder &builder);
/// Appends to `section` the new offset of the table that is at `offset` in the input.
void writeOffsetOfMacros(ShardBuilder &builder, SectionId section, uint64_t offset,
                         bool isInMacinfo);

} // namespace dsymkit
