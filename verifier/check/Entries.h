// The checks that compare a table's entries with DIEs.
#pragma once

#include "check/UnitMap.h"

namespace dsymkit::verify {

/// The names under which a table holds a DIE.
struct Presence {
  bool hasEntry : 1 = false;
  bool byName : 1 = false; // in .apple_objc, by the name of its class
  bool byLinkageName : 1 = false;
  bool byUnrecordedName : 1 = false; // presumably a linkage name, which the DIE leaves out
};

struct Matches {
  /// For each entry its DIE, or nothing if the entry is wrong or its unit is not at hand.
  std::vector<DieRef> dies;
  uint64_t entriesWithoutUnit = 0;
  uint64_t entriesWithUnrecordedName = 0;
  std::unordered_map<const Unit *, std::vector<Presence>> presence; // parallel to Unit::dies

  void record(DieRef die, Presence found);
  Presence presenceOf(DieRef die) const {
    auto found = presence.find(die.unit);
    return found == presence.end() ? Presence() : found->second[die.position()];
  }
};

/// Checks that each entry's DIE exists, and has the entry's tag and name.
Matches checkEntries(const Table &table, const UnitMap &units, Findings &findings);

/// Checks what each entry says of its parent against the tree of DIEs.
void checkParents(const Table &table, const Matches &matches, Findings &findings);

/// Checks that every DIE that belongs in the table is there, under each of its names.
void checkCompleteness(const Table &table, const UnitMap &units, const Matches &matches,
                       Findings &findings);

/// Checks the hash of the qualified name that dsymutil gives each entry of .apple_types.
void checkQualifiedHashes(const Table &table, const Matches &matches, Findings &findings);

/// A DIE for a message, as in `DW_TAG_class_type n::A at 0x2b`.
std::string describeDie(DieRef die);

/// Whether a table of this kind is the place for a DIE with this tag.
bool belongsIn(TableKind kind, uint16_t tag);

constexpr size_t entryBatchSize = 4096;

} // namespace dsymkit::verify
