#pragma once

#include "emit/FileTable.h"
#include "emit/LineProgram.h"

namespace dsymkit {

/// Writes one line table, for all the units that use it.
class LineTableWriter {
public:
  /// Reads the header. `users` are the shards of those units.
  LineTableWriter(Shard &output, std::span<Shard *const> users, const EmitContext &context);

  bool isReadable() const { return header.has_value(); }
  /// Whether the users' DIEs depend on what write() finds: the numbers of the files that moved DIEs
  /// bring, or where sequences start. Otherwise they can be written meanwhile.
  bool precedesDies() const { return takesFiles || namesSequences; }

  void write(ShardBuilder &builder);
  /// After write(): where in the table the rows of a function start.
  std::optional<uint32_t> sequenceOf(const CodeRange &function) const;

private:
  const CodeMap &code() const { return mergedCode ? *mergedCode : output.graph->code; }

  Shard &output;
  const EmitContext &context;
  /// Their first shards.
  std::vector<const Shard *> units;
  std::optional<LineHeader> header;
  bool takesFiles = false;
  bool namesSequences = false;
  /// If several units use the table.
  std::optional<CodeMap> mergedCode;
  /// By code range, from the start of the program.
  std::vector<uint32_t> sequences;
  uint32_t programStart = 0;
};

} // namespace dsymkit
