// The format is in gdb's manual, under "Index Section Format". It is little-endian everywhere.

#include "index/GdbIndex.h"

#include "support/Cursor.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

namespace dsymkit::verify {
namespace {

constexpr uint64_t slotSize = 8;

uint32_t hashOf(std::string_view name) {
  uint32_t hash = 0;
  for (char letter : name)
    hash = hash * 67 + uint8_t(llvm::toLower(letter)) - 113;
  return hash;
}

class Decoder {
public:
  Decoder(std::string_view section, Findings &findings) : section(section), findings(findings) {}

  std::optional<GdbIndex> decode() {
    Cursor header(section, ByteOrder::Little);
    uint64_t version = header.fixed(4);
    if (version >= 4 && version < 7) {
      findings.noteIndex(placeOf(0), "version ", version, " is obsolete");
      return std::nullopt;
    }
    if (version < 7 || version > 9)
      throw InputError("version ", version, " is unknown");
    // Version 9 has a table of shortcuts after the symbols.
    std::vector<uint64_t> starts(version == 9 ? 6 : 5);
    for (uint64_t &start : starts)
      start = header.fixed(4);
    if (starts.front() < header.position() || !std::ranges::is_sorted(starts) ||
        starts.back() > section.size())
      throw InputError("its parts are out of order, or exceed the section");
    auto part = [&](size_t i, uint64_t rowSize) {
      if ((starts[i + 1] - starts[i]) % rowSize != 0)
        throw InputError("the part at ", Hex{starts[i]}, " ends in the middle of a row");
      return Cursor(section.substr(0, starts[i + 1]), ByteOrder::Little, starts[i]);
    };
    if (starts[3] == starts[4]) { // as gold writes for DWARF 5
      findings.noteIndex(placeOf(0), "gdb ignores an index without a symbol table");
      return std::nullopt;
    }
    poolStart = starts.back();
    readUnits(part(0, 16), part(1, 24));
    readAddresses(part(2, 20));
    checkAddressesAreDistinct();
    readSymbols(part(3, slotSize));
    return std::move(index);
  }

private:
  static Place placeOf(uint64_t offset) { return {GdbIndex::sectionName, offset}; }

  void readUnits(Cursor compileUnits, Cursor typeUnits) {
    while (!compileUnits.atEnd())
      index.compileUnits.push_back({compileUnits.fixed(8), compileUnits.fixed(8)});
    while (!typeUnits.atEnd()) {
      typeUnits.skip(16);
      index.typeSignatures.push_back(typeUnits.fixed(8));
    }
  }

  void readAddresses(Cursor rows) {
    while (!rows.atEnd()) {
      GdbIndex::Address row{
          rows.position(), {rows.fixed(8), rows.fixed(8)}, uint32_t(rows.fixed(4))};
      if (row.unit >= index.compileUnits.size())
        findings.add(Check::IndexAddress, placeOf(row.offset), row.range, " is given to unit ",
                     row.unit, ", which is not listed");
      else if (row.range.low > row.range.high)
        findings.add(Check::IndexAddress, placeOf(row.offset), row.range, " ends before it starts");
      else
        index.addresses.push_back(row);
    }
  }

  /// Newer versions of gdb ignore the whole index if two rows overlap, even rows of one unit.
  void checkAddressesAreDistinct() {
    std::vector<GdbIndex::Address> rows = index.addresses;
    std::ranges::sort(rows, {}, [](const auto &row) { return std::pair(row.range, row.offset); });
    AddressRange longest; // of those so far, the one that ends last
    for (const GdbIndex::Address &row : rows) {
      if (row.range.low < longest.high && row.range.size() != 0)
        findings.add(Check::IndexAddress, placeOf(row.offset), row.range, " overlaps ", longest);
      if (row.range.high > longest.high)
        longest = row.range;
    }
  }

  void readSymbols(Cursor slots) {
    table = section.substr(slots.position(), slots.remaining());
    uint64_t slotCount = table.size() / slotSize;
    if (!std::has_single_bit(slotCount))
      throw InputError("the symbol table has ", slotCount, " slots, which is no power of two");
    std::unordered_set<std::string_view> names;
    uint64_t usedCount = 0;
    for (uint64_t slot = 0; slot < slotCount; ++slot) {
      Place place = placeOf(slots.position());
      uint64_t nameOffset = slots.fixed(4);
      uint64_t listOffset = slots.fixed(4);
      if (nameOffset == 0 && listOffset == 0)
        continue;
      ++usedCount;
      std::string_view name;
      try {
        name = readName(nameOffset);
        if (!names.insert(name).second)
          throw Fault(Check::NameDuplicate, "the name is in the index twice");
        index.symbols.push_back({place.offset, name, readList(listOffset)});
        if (!isReachable(name, slot))
          findings.addLazily(Check::GdbIndexHash, [&] {
            return Finding{place, "a search by the name's hash does not reach its slot",
                           std::string(name)};
          });
      } catch (const InputError &error) {
        index.isDamaged = true;
        findings.addLazily(checkOf(error, Check::EntryList),
                           [&] { return Finding{place, error.what(), std::string(name)}; });
      }
    }
    if (usedCount == slotCount)
      findings.add(Check::Bucket, placeOf(0), "no slot is empty, so a search may never end");
  }

  std::string_view readName(uint64_t offset) const try {
    return Cursor(section, ByteOrder::Little, poolStart + offset).string();
  } catch (const InputError &) {
    throw Fault(Check::StringOffset, "the name at ", Hex{offset}, " runs past the constant pool");
  }

  uint32_t readList(uint64_t offset) {
    auto [known, isNew] = listAt.try_emplace(offset, index.lists.size());
    if (!isNew)
      return known->second;
    std::vector<GdbIndex::Entry> &list = index.lists.emplace_back();
    Cursor pool(section, ByteOrder::Little, poolStart + offset);
    Cursor entries = pool.split(4 * pool.fixed(4));
    while (!entries.atEnd()) {
      constexpr uint64_t functionKind = 3;
      uint64_t word = entries.fixed(4);
      uint32_t unit = word & 0xffffff;
      if (unit >= index.compileUnits.size() + index.typeSignatures.size())
        throw Fault(Check::EntryUnit, "an entry names unit ", unit, ", which is not listed");
      list.push_back({unit, (word >> 28 & 7) == functionKind});
    }
    return known->second;
  }

  bool isReachable(std::string_view name, uint64_t slot) const {
    // At the load that writers allow, chance never makes a search this long.
    constexpr int maxProbes = 4096;
    uint32_t hash = hashOf(name);
    uint32_t mask = table.size() / slotSize - 1;
    uint32_t at = hash & mask;
    for (int probes = 0; at != slot; at = (at + ((hash * 17 & mask) | 1)) & mask)
      if (++probes > maxProbes || Cursor(table, ByteOrder::Little, at * slotSize).fixed(8) == 0)
        return false;
    return true;
  }

  std::string_view section;
  Findings &findings;
  uint64_t poolStart = 0;
  std::string_view table;
  std::unordered_map<uint64_t, uint32_t> listAt;
  GdbIndex index;
};

} // namespace

std::optional<GdbIndex> decodeGdbIndex(std::string_view section, Findings &findings) try {
  return Decoder(section, findings).decode();
} catch (const InputError &error) {
  findings.add(Check::IndexHeader, {GdbIndex::sectionName}, error.what());
  return std::nullopt;
}

} // namespace dsymkit::verify
