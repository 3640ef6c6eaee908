#pragma once

#include "emit/Attributes.h"
#include "emit/GraftWriter.h"
#include "index/Liveness.h"
#include "select/Backtraces.h"

namespace dsymkit {

/// What all the units of a link have in common.
struct EmitContext {
  Accelerator accelerator;
  const SharedAbbreviations &abbreviations;
  const Excerpts &excerpts;
  KeyTable &stringSlots;
  KeyTable &lineStringSlots;
  /// Each unit records where its own tables start.
  MacroImports &macroImports;
};

/// Writes the kept pieces of a unit, and everything that they point to in other sections. A worker
/// uses one for all its units.
class UnitWriter {
public:
  /// One unit of each source `carriesFrames`, which belong to no unit.
  void write(OutputUnit &output, const EmitContext &context, bool carriesFrames);

  // For a unit in stretches. They throw on damage. The head is begun together with the others,
  // and finished once those have added their files.
  void beginHead(const OutputUnit &head, const EmitContext &context);
  void writeStretch(OutputUnit &stretch, const EmitContext &context);
  FileTable *files() { return builder.files ? &*builder.files : nullptr; }
  void finish(OutputUnit &output, bool carriesFrames);

private:
  /// What a DIE's children inherit.
  struct Level {
    IndexScope scope;
    FunctionCode function;
    bool isInFunction = false;
  };
  /// A scope or a class whose children are being written.
  struct OpenPiece {
    const Piece *piece;
    PieceIndex nextPiece;
    /// Only for a class, which also has children that are no pieces.
    InputOffset nextChild;
  };

  void writeOnce(OutputUnit &output, bool carriesFrames);
  void reset(const OutputUnit &output);
  void beginUnit(const OutputUnit &output);
  void reopenScopes();
  void openLineTable();
  void writeHeader();
  void writeRoot();
  void writePieces();
  void writePiece(PieceIndex index);
  void openPiece(PieceIndex index);
  void closePiece();
  std::span<const Excerpt> graftsOf(const Piece &piece) const;
  void writeOwnChildren(const Piece &owner, InputOffset from, InputOffset until);
  /// Writes a subtree, and its next siblings as far as they start before `until`.
  InputOffset writeSubtrees(InputOffset offset, InputOffset until = {});
  void writeBacktraceDies(InputOffset subtree);
  void closeLevelsAbove(size_t count);
  /// Adds a level if the DIE is written with children.
  void writeDie(InputOffset offset, const Abbreviation &abbreviation, Cursor &cursor,
                unsigned changes);
  /// Returns how many bytes the input values take.
  size_t writeFunction(InputOffset offset, const Abbreviation &abbreviation, size_t valuesOffset,
                       unsigned changes = 0);
  IndexScope writeValues(InputOffset offset, const Abbreviation &abbreviation, Cursor &cursor,
                         unsigned changes, const Level &level);
  IndexScope writeSoundValues(InputOffset offset, unsigned changes, const Level &level);
  /// Adds to `changes` if the location must go.
  static DieStatus judge(const Abbreviation &abbreviation, AddressUse location, const Level &level,
                         unsigned &changes);
  FunctionCode findCodeOf(const Die &die) const;
  const CodeRange *codeStartingAt(uint64_t address) const;
  struct InheritedNames {
    StringId linkageName = noString, name = noString;
  };
  /// `wanted` is what namesToInherit() gave.
  InheritedNames inheritedNamesOf(const Die &die, unsigned wanted);
  AddressUse locationOf(const Die &die) const;
  void writeBounds(AddressRange range);

  const EmitContext *context = nullptr;
  /// The unit has damage, so each attribute is tried before it is written.
  bool isCareful = false;
  bool isLinked = false;
  UnitBuilder builder;
  Planner planner;
  AttributeWriter attributes{builder};
  EntryCollector collector;
  GraftWriter grafts{builder, planner, collector};
  Buffer lineProgram;
  List<Level> levels;
  List<OpenPiece> openPieces;
  List<BacktraceDie> backtraceDies;
};

} // namespace dsymkit
