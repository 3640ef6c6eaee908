// What the checks know about units and DIEs.
#pragma once

#include "dwarf/UnitTables.h"

namespace dsymkit::verify {

/// A DIE that an entry can name, or that encloses one. Parameters, call sites and most nameless
/// leaves are left out.
struct Die {
  uint32_t offset = 0; // from the start of the unit
  uint32_t parent = 0; // position in Unit::dies. The unit DIE is its own parent
  uint16_t tag = 0;
  bool isDeclaration = false;
  /// DWARF 5 demands an entry for it, provided that it has or inherits a name.
  bool needsEntry = false;
  /// Of a function: it is artificial or a trampoline, and it names the line of its declaration.
  bool isArtificial = false;
  bool hasLine = false;
  const char *name = nullptr;
  const char *linkageName = nullptr;
  /// Its specification or abstract origin, from the start of the unit modulo 2^64. Zero if none.
  uint64_t origin = 0;
};

struct Unit {
  uint64_t offset = 0; // in its section
  uint64_t size = 0;
  bool isTypeUnit = false;
  uint16_t language = 0;
  bool isDart = false; // by its producer, since it names no language
  /// No definition has a type, a source file or a linkage name, as after -gline-tables-only.
  bool isLineTablesOnly = true;
  uint64_t signature = 0; // of the type, or the id that pairs a skeleton with its split unit
  uint64_t dieCount = 0;  // those left out included
  std::vector<Die> dies;  // in file order, from the unit DIE. Empty if the unit has none to read
  std::vector<bool> dieStarts; // for each byte of the unit

  UnitSource source;
  UnitTables tables;

  /// The .dwo file that holds a skeleton's contents, or that a split type unit was written to.
  std::string dwoPath;
  /// Of a split unit: the file in which it was found, and for a compile unit its skeleton.
  std::string_view splitFile;
  const Unit *skeleton = nullptr;

  /// The units that DW_FORM_ref_addr can reach.
  std::span<const Unit> neighbours;

  /// For each page of the unit's bytes, the position of the first DIE at or after its start.
  /// Entries come in hash order, and a search of all DIEs would miss the cache at every step.
  std::vector<uint32_t> firstDieOfPage;

  /// Prepares for findDie, once `dies` is complete.
  void finish();
  bool isSkeleton() const { return !isTypeUnit && !dwoPath.empty() && signature != 0; }
  /// What stands for this unit in the program's own tables.
  const Unit &skeletonOrSelf() const { return skeleton ? *skeleton : *this; }
  bool isUnreadable() const { return source.fault != nullptr; }
  /// Its source file, for messages. May be empty.
  const char *name() const { return dies.empty() || !dies.front().name ? "" : dies.front().name; }
  Place placeOf(uint64_t unitOffset) const {
    return {sectionName(source.section), offset + unitOffset};
  }
};

/// A DIE with its unit. False when there is no such DIE.
struct DieRef {
  const Unit *unit = nullptr;
  const Die *die = nullptr;

  explicit operator bool() const { return die != nullptr; }
  bool operator==(const DieRef &) const = default;
  const Die *operator->() const { return die; }

  size_t position() const { return die - unit->dies.data(); }
  bool isUnitDie() const { return position() == 0; }
  uint64_t sectionOffset() const { return unit->offset + die->offset; }
  DieRef parent() const { return {unit, &unit->dies[die->parent]}; }
  DieRef origin() const;
  /// The end of the chain of origins: the DIE that sits in the scope of the source code.
  DieRef firstDeclaration() const;
};

/// The unit that holds a section offset, or null.
const Unit *findUnit(std::span<const Unit> units, uint64_t sectionOffset);
DieRef findDie(const Unit &unit, uint64_t unitOffset);
DieRef findDie(std::span<const Unit> units, uint64_t sectionOffset);

/// The names that a DIE has or inherits. Either may be null.
struct DieNames {
  const char *name = nullptr;
  const char *linkageName = nullptr;
};
DieNames namesOf(DieRef die);

/// Whether a flag is set in a DIE, or in one of its origins.
bool inherits(DieRef die, bool Die::*flag);

/// The name with its scopes, as in `n::A::f`, for messages.
std::string qualifiedName(DieRef die);

bool isUnitTag(uint16_t tag);
bool isTypeTag(uint16_t tag);
bool isFunctionTag(uint16_t tag);

} // namespace dsymkit::verify
