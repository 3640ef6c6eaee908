// The first pass over an object finds the DIEs that its live code and data can reach. Units,
// namespaces and modules are scopes: they are kept only as far as needed. Any other child of a
// scope is kept whole or not at all.
#pragma once

#include "dwarf/DieTree.h"
#include "select/CodeMap.h"

namespace dsymkit {

inline bool isScopeTag(uint16_t tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_module || isUnitType(Tag(tag));
}

/// A worker's view of the object that it is analysing. The next object reuses the memory.
struct Marks {
  struct Reference {
    DieIndex from;
    DieIndex to;
    /// An expression names the DIE by its place in the unit, so no other copy will do.
    bool needsThisCopy;
  };

  /// A kept scope, or a kept child of one, with the references that leave it, in DIE order.
  struct Entry {
    DieIndex die;
    bool isScope;
    uint32_t firstReference = 0;
    uint32_t endReference = 0;

    bool operator<(const Entry &other) const { return die < other.die; }
  };

  DieTree tree;
  /// By number, in one array, which is quicker to index than DebugInfo's.
  std::vector<const Abbreviation *> abbreviations;
  std::vector<uint8_t> isKept;
  /// In DIE order, once marking is over.
  std::vector<Entry> entries;
  llvm::SmallVector<Reference, 0> references;
  /// The DIEs that a debugger looks for without following a reference.
  std::vector<DieIndex> roots;

  const Abbreviation &abbreviationOf(DieIndex die) const {
    return *abbreviations[tree[die].abbreviation];
  }
};

/// Fills `marks`, and returns each unit's live code. Nothing is kept of an object whose addresses
/// are all dead, and everything of a module.
std::vector<CodeMap> markReachable(const InputObject &object, const InputOptions &options,
                                   Marks &marks);

} // namespace dsymkit
