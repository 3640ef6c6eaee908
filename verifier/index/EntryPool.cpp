// The pool holds a zero-terminated list of entries for each name. It may also hold entries that
// no name leads to, which serve as parents. So the pool is cut at the start of every list, and
// each piece is read from end to end: every byte is read once, and damage stays in its piece.

#include "index/EntryPool.h"

#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {
namespace {

class PoolDecoder {
public:
  PoolDecoder(const Abbreviations &abbreviations, Table &table, Findings &findings)
      : abbreviations(abbreviations), table(table), findings(findings) {}

  /// Reads the list of `name`, which may be none, and any nameless entries after it.
  void decodePiece(Cursor cursor, uint32_t name) {
    Entry entry{.offset = cursor.position(), .name = name};
    auto damaged = [&](Check check, const auto &...message) {
      table.report(findings, check, entry, message...);
      table.isDamaged = true;
    };
    try {
      for (bool isFirst = true; name != Entry::none || !cursor.atEnd(); isFirst = false) {
        entry = {.offset = cursor.position(), .name = name};
        uint64_t code = cursor.leb();
        if (code == 0) {
          if (isFirst && name != Entry::none)
            table.report(findings, Check::EntryList, entry, "the name has no entries");
          name = Entry::none;
          continue;
        }
        auto found = abbreviations.find(code);
        if (found == abbreviations.end())
          return damaged(Check::EntryAbbrev, "the entry uses abbreviation ", code,
                         ", which is not defined");
        if (!found->second.isDecodable) {
          table.isDamaged = true;
          return;
        }
        decodeFields(cursor, found->second, entry);
        checkUnit(entry);
        table.entries.push_back(entry);
      }
    } catch (const InputError &) {
      damaged(Check::EntryList, "the list does not end before the next one or the end of the pool");
    }
  }

private:
  static void decodeFields(Cursor &cursor, const Abbreviation &abbreviation, Entry &entry) {
    entry.tag = abbreviation.tag;
    entry.parentKind = abbreviation.parentKind;
    entry.isBroken = !abbreviation.hasDie;
    for (auto [attribute, size] : abbreviation.fields) {
      uint64_t value = size == Abbreviation::Field::leb ? cursor.leb() : cursor.fixed(size);
      uint32_t unit = std::min<uint64_t>(value, Entry::none - 1);
      if (attribute == DW_IDX_compile_unit)
        entry.compileUnit = unit;
      else if (attribute == DW_IDX_type_unit)
        entry.typeUnit = unit;
      else if (attribute == DW_IDX_die_offset)
        entry.die = value;
      else if (attribute == DW_IDX_parent)
        entry.parent = value;
    }
  }

  void checkUnit(Entry &entry) {
    size_t compileUnits = table.compileUnits.size();
    size_t typeUnits = table.localTypeUnits.size() + table.foreignTypeUnits.size();
    auto broken = [&](const auto &...message) {
      table.report(findings, Check::EntryUnit, entry, message...);
      entry.isBroken = true;
    };
    if (entry.compileUnit == Entry::none && compileUnits == 1)
      entry.compileUnit = 0;
    if (entry.typeUnit != Entry::none && entry.typeUnit >= typeUnits)
      broken("the entry is in type unit ", entry.typeUnit, ", but the index lists ",
             Counted{typeUnits, "type unit", "type units"});
    else if (entry.compileUnit != Entry::none && entry.compileUnit >= compileUnits)
      broken("the entry is in compile unit ", entry.compileUnit, ", but the index lists ",
             Counted{compileUnits, "compile unit", "compile units"});
    else if (entry.compileUnit == Entry::none && entry.typeUnit == Entry::none)
      broken("the entry names no unit, and the index lists ", compileUnits, " compile units");
  }

  const Abbreviations &abbreviations;
  Table &table;
  Findings &findings;
};

void resolveParent(const EntryPool &pool, const Table &table, Entry &entry, Findings &findings) {
  entry.parentKind = ParentKind::Broken;
  uint64_t poolSize = pool.bytes.size() - pool.start;
  if (entry.parent >= poolSize)
    return table.report(findings, Check::ParentRange, entry, "the parent offset ",
                        Hex{entry.parent}, " is outside the entry pool, whose size is ",
                        Hex{poolSize});
  uint64_t target = pool.start + entry.parent;
  auto found = std::partition_point(table.entries.begin(), table.entries.end(),
                                    [&](const Entry &other) { return other.offset < target; });
  if (found != table.entries.end() && found->offset == target) {
    entry.parent = found - table.entries.begin();
    entry.parentKind = ParentKind::Entry;
  } else if (!table.isDamaged) {
    table.report(findings, Check::ParentTarget, entry, "the parent offset ", Hex{entry.parent},
                 " leads to ", Hex{target}, ", where no entry starts");
  }
}

void breakCycles(Table &table, Findings &findings) {
  // Each climb stops at the first entry that any climb has seen, so all of them take linear time.
  constexpr size_t unseen = SIZE_MAX;
  std::vector<size_t> climbOf(table.entries.size(), unseen);
  for (size_t start = 0; start < table.entries.size(); ++start) {
    size_t at = start;
    while (climbOf[at] == unseen && table.entries[at].parentKind == ParentKind::Entry) {
      climbOf[at] = start;
      at = table.entries[at].parent;
    }
    if (climbOf[at] != start)
      continue;
    size_t length = 0;
    for (; table.entries[at].parentKind == ParentKind::Entry; at = table.entries[at].parent) {
      table.entries[at].parentKind = ParentKind::Broken;
      ++length;
    }
    const Entry &entry = table.entries[at];
    if (length == 1)
      table.report(findings, Check::ParentCycle, entry, "the entry is its own parent");
    else
      table.report(findings, Check::ParentCycle, entry, "the entry's parent, at ",
                   Hex{table.entries[entry.parent].offset}, ", leads back to it in a cycle of ",
                   length, " entries");
  }
}

} // namespace

void decodeEntries(const EntryPool &pool, const Abbreviations &abbreviations, Table &table,
                   Findings &findings) {
  std::vector<std::pair<uint64_t, uint32_t>> pieces; // start and name
  for (uint32_t name = 0; name < pool.listOffsets.size(); ++name) {
    if (pool.listOffsets[name] < pool.bytes.size() - pool.start) {
      pieces.emplace_back(pool.start + pool.listOffsets[name], name);
      continue;
    }
    table.report(findings, Check::EntryList, {.offset = table.names[name].offset, .name = name},
                 "the name's list, at offset ", Hex{pool.listOffsets[name]},
                 ", is outside the entry pool");
    table.isDamaged = true;
  }
  std::sort(pieces.begin(), pieces.end());
  pieces.emplace(pieces.begin(), pool.start, Entry::none);

  table.entries.reserve(pieces.size());
  PoolDecoder decoder(abbreviations, table, findings);
  for (size_t i = 0; i < pieces.size(); ++i) {
    uint64_t end = i + 1 < pieces.size() ? pieces[i + 1].first : pool.bytes.size();
    decoder.decodePiece({pool.bytes.substr(0, end), pool.order, pieces[i].first}, pieces[i].second);
  }
}

void linkParents(const EntryPool &pool, Table &table, Findings &findings) {
  constexpr size_t batchSize = 8192;
  findings.collectInParallel(table.entries.size(), batchSize, [&](size_t i, Findings &found) {
    Entry &entry = table.entries[i];
    if (entry.parentKind != ParentKind::Offset)
      return;
    if (table.dialect != Dialect::Gdb2)
      resolveParent(pool, table, entry, found);
    else if (entry.parent == 0 || entry.parent > table.names.size()) // names count from one
      table.report(found, Check::ParentRange, entry, "the parent is name ", entry.parent,
                   ", but the index has ", Counted{table.names.size(), "name", "names"});
  });
  breakCycles(table, findings);
}

} // namespace dsymkit::verify
