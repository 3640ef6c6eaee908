// The records that accelerator tables are written from.
#pragma once

#include "support/Buffer.h"
#include "support/Offset.h"

#include <vector>

namespace dsymkit {

enum class Accelerator : uint8_t { None, Dwarf, Apple };

/// Which of the four Apple tables holds an entry. .debug_names holds all but ObjC.
enum class AppleTable : uint8_t { Names, Types, Namespaces, ObjC };

/// A name that some entries of one unit have. One function is inlined in many places, so a unit
/// may have far fewer names than entries.
struct IndexName {
  StringOffset offset;
  uint32_t hash = 0;
};

/// One name of one DIE.
struct IndexEntry {
  /// The parent DIE is the unit, or has no entry.
  static constexpr uint32_t unindexedParent = ~0U;
  /// The parent DIE is a declaration. Debuggers would take "not indexed" to mean that the entry is
  /// at the top level, so nothing is said about such a parent.
  static constexpr uint32_t unstatedParent = ~0U - 1;

  /// Its position among the unit's names.
  uint32_t name = 0;
  UnitOffset die;
  /// The position of an entry of the parent DIE, earlier in the same unit, or a constant above.
  uint32_t parent = unindexedParent;
  uint32_t qualifiedNameHash = 0;
  uint16_t tag = 0;
  AppleTable table = AppleTable::Names;
  bool isObjCImplementation = false;

  bool hasIndexedParent() const { return parent < unstatedParent; }
};

struct IndexedUnit {
  enum Kind : uint8_t { Compile, LocalType, ForeignType };

  Kind kind = Compile;
  /// Where the unit starts in .debug_info, or a foreign type unit's signature.
  uint64_t offsetOrSignature = 0;
  /// For a foreign type unit, the number among compile units of the skeleton that leads to it.
  uint32_t skeleton = 0;
  std::span<const IndexEntry> entries = {};
  /// Each has an entry. One spelling may be here several times.
  std::span<const IndexName> names = {};
  /// If it is not 0, this is a further shard of the unit before, and begins so far into that.
  /// The offsets of its DIEs count from its own start.
  uint32_t offsetInUnit = 0;
};

} // namespace dsymkit
