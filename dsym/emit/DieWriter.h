#pragma once

#include "emit/Attributes.h"

namespace dsymkit {

/// Writes DIEs of the builder's input unit, wherever they are to go, and collects their index
/// entries. It leaves out the addresses of what is dead, and any attribute that is damaged.
class DieWriter {
public:
  explicit DieWriter(ShardBuilder &builder) : builder(builder) {}

  /// Call it whenever the builder has a new shard.
  void reset();
  /// For moved DIEs: the next go to a unit of this version.
  void setVersion(uint16_t version);

  /// Opens a level if the DIE is written with children. Returns where its values end.
  InputOffset writeDie(InputOffset offset, unsigned changes);
  /// Opens a level for the children of a DIE that another shard has.
  void openLevel() { levels.add(); }
  /// Ends the children of the last DIE that is open.
  void closeLevel() { closeLevelsAbove(levels.size() - 1); }
  /// That of the last DIE that is open.
  IndexScope &scope() { return levels.back().scope; }

  /// Writes a subtree, and its next siblings as far as they start before `until`.
  InputOffset writeSubtrees(InputOffset offset, InputOffset until = {});
  void writeBacktraceDies(InputOffset subtree);
  /// The values for AddBounds.
  void writeBounds(AddressRange range);

private:
  /// What a DIE's children inherit.
  struct Level {
    IndexScope scope;
    FunctionCode function;
    bool isInFunction = false;
  };

  void closeLevelsAbove(size_t count);
  void writeDie(InputOffset offset, const Abbreviation &abbreviation, Cursor &cursor,
                unsigned changes);
  /// Returns how many bytes the input values take.
  size_t writeFunction(InputOffset offset, const Abbreviation &abbreviation, size_t valuesOffset,
                       unsigned changes = 0);
  IndexScope writeValues(InputOffset offset, const Abbreviation &abbreviation, Cursor &cursor,
                         unsigned changes, const Level &level);
  IndexScope writeAllValues(InputOffset offset, const Abbreviation &abbreviation, Cursor &cursor,
                            unsigned changes, const Level &level);
  IndexScope writeSoundValues(InputOffset offset, unsigned changes, const Level &level);
  /// Those that take a look at a DIE's values, for which only a shrunk file has the time.
  unsigned withChangesByValues(Die die, InputOffset offset, unsigned changes,
                               const Level &level) const;
  bool hasListForOtherCode(const Abbreviation &die, const Level &level) const;
  /// Adds to `changes` if the location must go.
  static DieStatus judge(const Abbreviation &abbreviation, AddressUse location, const Level &level,
                         unsigned &changes);

  FunctionCode findCodeOf(const Die &die) const;
  const CodeRange *codeStartingAt(uint64_t address) const;
  StringId inheritedLinkageNameOf(const Die &die);
  AddressUse locationOf(const Die &die) const;

  ShardBuilder &builder;
  Planner planner{builder};
  AttributeWriter attributes{builder};
  List<Level> levels;
  List<BacktraceDie> backtraceDies;
};

} // namespace dsymkit
