// A decoded accelerator table: one index of .debug_names, or one of the four Apple tables.
#pragma once

#include "support/Cursor.h"
#include "support/Findings.h"

namespace dsymkit::verify {

enum class TableKind : uint8_t { DebugNames, AppleNames, AppleTypes, AppleNamespaces, AppleObjC };

constexpr std::string_view sectionName(TableKind kind) {
  constexpr std::array names{".debug_names", ".apple_names", ".apple_types", ".apple_namespaces",
                             ".apple_objc"};
  return names[size_t(kind)];
}

/// gdb writes a .debug_names of its own, and marks the version in the augmentation string.
enum class Dialect : uint8_t {
  Standard,
  Gdb1, // entries name a unit but no DIE
  Gdb2, // DIE offsets count from the section, and a parent is a position in the name table
  Gdb3, // as Gdb2, but a parent is an offset in the entry pool
};

struct Name {
  uint64_t offset = 0;        // of its string offset, in the table's section
  const char *text = nullptr; // null if the string offset is out of range
  uint32_t hash = 0;
};

enum class ParentKind : uint8_t {
  Absent,
  NotIndexed, // DW_FORM_flag_present
  Offset,     // Entry::parent is as stored
  Entry,      // Entry::parent is a position in Table::entries
  Broken,     // and reported
};

struct Entry {
  static constexpr uint32_t none = UINT32_MAX;

  uint64_t offset = 0; // in the table's section
  uint64_t die = 0;
  uint64_t parent = 0;
  uint32_t name = none; // none for an entry that exists only to be a parent
  uint32_t compileUnit = none;
  uint32_t typeUnit = none; // local type units, then foreign ones
  uint32_t qualifiedHash = 0;
  uint16_t tag = 0; // zero if the table has no tags
  ParentKind parentKind = ParentKind::Absent;
  bool isBroken = false; // its unit or DIE is unknown, which has been reported
};

struct Table {
  TableKind kind = TableKind::DebugNames;
  Dialect dialect = Dialect::Standard;
  uint64_t offset = 0;
  uint8_t offsetSize = 4;
  bool hasQualifiedHashes = false;
  /// Some entries could not be decoded, so the absence of one proves nothing.
  bool isDamaged = false;

  std::vector<uint64_t> compileUnits;
  std::vector<uint64_t> localTypeUnits;
  std::vector<uint64_t> foreignTypeUnits; // signatures
  std::vector<Name> names;
  std::vector<Entry> entries;

  Place placeOf(uint64_t sectionOffset) const { return {sectionName(kind), sectionOffset}; }
  const char *nameOf(const Entry &entry) const {
    return entry.name == Entry::none ? nullptr : names[entry.name].text;
  }

  /// A finding about an entry, under the name that the table gives it.
  Finding describe(const Entry &entry, std::string message) const {
    return {placeOf(entry.offset), std::move(message), nameOf(entry) ? nameOf(entry) : ""};
  }

  template <typename... Parts>
  void report(Findings &findings, Check check, const Entry &entry, const Parts &...message) const {
    findings.addLazily(check, [&] { return describe(entry, concat(message...)); });
  }
};

/// The bytes that a table is decoded from.
struct TableInput {
  std::string_view section;
  std::string_view strings; // .debug_str
  ByteOrder order = ByteOrder::Little;
};

} // namespace dsymkit::verify
