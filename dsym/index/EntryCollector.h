// Decides which DIEs are indexed, under which names, and with which parent.
#pragma once

#include "index/Entry.h"
#include "index/QualifiedHashes.h"
#include "strings/UnitStrings.h"
#include "support/List.h"

namespace dsymkit {

/// What a DIE's children need to know about it.
struct IndexScope {
  uint32_t entry = IndexEntry::unindexedParent;
  /// Only the Apple tables need it.
  Qualifier qualifier = {};
};

/// What the caller knows about a DIE as it stands in the output.
struct DieStatus {
  /// It has code or data at an address that survived linking, or is a global constant.
  bool isLive = false;
  bool isDeclaration = false;
};

struct CollectedEntries {
  List<IndexEntry> entries;
  /// Their offsets are yet to be filled in.
  List<IndexName> names;
  /// The string of each name, or noString for one that came from addMoved().
  List<StringId> strings;
};

class EntryCollector {
public:
  /// Starts a unit. Names are added to `strings`.
  void reset(Accelerator accelerator, const DebugInfo &info, UnitStrings &strings);

  /// Takes each DIE after its parent, whose result is `parent`. The root's parent is `{}`.
  IndexScope add(const Die &die, UnitOffset offset, DieStatus status, const IndexScope &parent) {
    std::optional<IndexScope> scope = scopeIfUnindexed(die.tag(), status);
    return scope ? *scope : addCandidate(die, offset, status, parent);
  }

  // The two halves of add(), for a caller that would rather not make a Die for the first.
  std::optional<IndexScope> scopeIfUnindexed(uint16_t tag, DieStatus status) const {
    constexpr Qualifier unknown{0, Qualifier::Unknown};
    if (status.isDeclaration && !status.isLive &&
        (accelerator != Accelerator::Apple || tag == DW_TAG_subprogram))
      return IndexScope{IndexEntry::unstatedParent, unknown};
    if (isNeverIndexed(tag) || accelerator == Accelerator::None)
      return IndexScope{IndexEntry::unindexedParent, unknown};
    return std::nullopt;
  }
  IndexScope addCandidate(const Die &die, UnitOffset offset, DieStatus status, IndexScope parent);
  /// Adds an entry that another collector made. Its name is passed on as it is.
  void addMoved(IndexEntry entry, IndexName name);
  std::span<IndexEntry> entries() { return {collected.entries.begin(), collected.entries.end()}; }
  /// For the children of a namespace, a module, a unit or a class.
  Qualifier qualifierInside(const Die &scope, Qualifier outer) const;

  CollectedEntries finish();

private:
  struct Names {
    StringId name = noString, linkageName = noString;
  };

  /// One of the names that a DIE is found under.
  struct Spelling {
    uint32_t name;
    AppleTable table;
  };

  static bool isNeverIndexed(uint16_t tag) {
    return tag == DW_TAG_formal_parameter || tag == DW_TAG_member ||
           tag == DW_TAG_template_type_parameter || tag == DW_TAG_call_site ||
           tag == DW_TAG_call_site_parameter || tag == DW_TAG_lexical_block;
  }

  void spellCode(const Die &die);
  void spell(AppleTable table, StringId name);
  std::span<const Spelling> spellingsOf(const Die &die, DieStatus status);
  std::span<const Spelling> spellingsOfInlined(const Die &die);
  IndexScope addType(const Die &die, UnitOffset offset, bool isDeclaration, IndexScope parent);
  IndexScope addEntries(std::span<const Spelling> found, uint16_t tag, UnitOffset offset,
                        bool isDeclaration, IndexScope parent);
  Names namesFor(const Die &die);

  Accelerator accelerator = Accelerator::None;
  const DebugInfo *info = nullptr;
  UnitStrings *strings = nullptr;
  CollectedEntries collected;
  QualifiedHashes qualifiedHashes;
  llvm::SmallVector<Spelling> spellings;
  static constexpr uint32_t noName = ~0U;
  std::vector<uint32_t> namesByString;
  // One function is inlined in many places, so its names are worked out once.
  IntegerMap originNumbers;
  std::vector<llvm::SmallVector<Spelling, 2>> originSpellings;
};

} // namespace dsymkit
