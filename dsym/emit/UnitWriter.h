#pragma once

#include "emit/Attributes.h"

namespace dsymkit {

/// What all the units of a link have in common.
struct EmitContext {
  const InputOptions &options;
  Accelerator accelerator;
  const SharedAbbreviations &abbreviations;
  KeyTable &stringSlots;
  KeyTable &lineStringSlots;
};

/// Writes the kept pieces of a unit, and everything that they point to in other sections. A worker
/// uses one for all its units.
class UnitWriter {
public:
  /// One unit of each object `carriesFrames`, which belong to no unit.
  void write(OutputUnit &output, const EmitContext &context, bool carriesFrames);

private:
  /// What a DIE's children inherit.
  struct Level {
    IndexScope scope;
    FunctionCode function;
    bool isInFunction = false;
    /// For a piece that holds pieces: where its children end.
    PieceIndex end = 0;
  };

  void writeHeader();
  void writeRoot(const Piece &root);
  void writePieces(PieceIndex root);
  void writeHolder(const Piece &piece);
  void writeSubtrees(InputOffset offset, unsigned count);
  /// Adds a level if the DIE is written with children.
  void writeDie(InputOffset offset, const Abbreviation &abbreviation, Cursor &cursor,
                unsigned changes);
  /// Returns how many bytes the input values take.
  size_t writeFunction(InputOffset offset, const Abbreviation &abbreviation, size_t valuesOffset);
  IndexScope writeValues(InputOffset offset, const Abbreviation &abbreviation, Cursor &cursor,
                         unsigned changes, const Level &level);
  FunctionCode findCodeOf(const Die &die) const;
  const CodeRange *codeStartingAt(uint64_t address) const;
  unsigned judgeLocation(const Die &die, const Level &level, DieStatus &status) const;
  void writeBounds(AddressRange range);

  Draft draft;
  Planner planner;
  AttributeWriter attributes{draft};
  EntryCollector collector;
  llvm::SmallVector<Level, 0> levels;
};

} // namespace dsymkit
