// .gdb_index is a header of offsets and five tables: compile units, type units, address ranges, a
// hash table of names, and a pool with each name's text and its list of units. It names no DIE: gdb
// reads the whole of each unit that a lookup leads to. The gdb manual's "Index Section Format" has
// the details.

#include "index/GdbIndex.h"

#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/StringExtras.h"

#include <queue>

namespace dsymkit {
namespace {

constexpr unsigned unitBits = 24;
constexpr unsigned kindShift = 28;
constexpr unsigned staticShift = 31;

struct ListedName {
  GdbName name;
  /// Each is a unit's number and a symbol's kind, in order of unit.
  llvm::SmallVector<uint32_t, 2> units;
  /// A bit for each role and linkage that one unit already answers for.
  uint16_t rolesSeen = 0;
};

void addUse(ListedName &listed, const GdbSymbol &symbol, uint32_t unit) {
  uint16_t role = 1 << (2 * symbol.role + symbol.isStatic);
  if (symbol.role != GdbSymbol::InEachUnit && (listed.rolesSeen & role))
    return;
  listed.rolesSeen |= role;
  uint32_t use = unit | symbol.kind << kindShift | uint32_t(symbol.isStatic) << staticShift;
  for (uint32_t earlier : llvm::reverse(listed.units)) {
    if (earlier == use)
      return;
    if (earlier % (1 << unitBits) != unit)
      break;
  }
  listed.units.push_back(use);
}

/// In order of first use.
std::vector<ListedName> groupByName(const GdbUnits &units) {
  std::vector<ListedName> names;
  llvm::DenseMap<llvm::CachedHashStringRef, uint32_t> byText;
  // Most symbols share their GdbName with an earlier one, which spares comparing the text.
  llvm::DenseMap<const GdbName *, uint32_t> byAddress;
  std::vector<std::tuple<const GdbSymbol *, uint32_t, uint32_t>> declaredTypes;
  uint32_t number = 0;
  for (const GdbUnit &unit : llvm::concat<const GdbUnit>(units.compileUnits, units.typeUnits)) {
    for (const GdbSymbol &symbol : unit.symbols) {
      auto [known, isNew] = byAddress.try_emplace(symbol.name);
      if (isNew) {
        llvm::CachedHashStringRef text(symbol.name->text, llvm::hash_value(symbol.name->hash));
        known->second = byText.try_emplace(text, names.size()).first->second;
        if (known->second == names.size())
          names.push_back({*symbol.name, {}});
      }
      if (symbol.kind == GdbSymbol::Type && symbol.role == GdbSymbol::Declaration)
        declaredTypes.push_back({&symbol, known->second, number});
      else
        addUse(names[known->second], symbol, number);
    }
    ++number;
  }
  // gdb reads only the first unit that is listed for a class, so a definition must have that place.
  for (auto [symbol, name, unit] : declaredTypes)
    if (names[name].units.empty())
      addUse(names[name], *symbol, unit);
  return names;
}

/// Several units describe a function that the linker folded, or of which it kept one copy. gdb 18
/// ignores an index whose ranges overlap, so each address goes to the first unit that claims it:
/// with [0, 4) in unit 0 and [2, 9) in unit 1, the table has [0, 4) and [4, 9).
void writeAddresses(std::span<const GdbUnit> units, Buffer &out) {
  struct Claim {
    AddressRange range;
    uint32_t unit;
  };
  std::vector<Claim> claims;
  for (auto [number, unit] : llvm::enumerate(units))
    for (AddressRange range : unit.addresses)
      claims.push_back({range, uint32_t(number)});
  std::ranges::sort(claims, {}, [](const Claim &claim) { return claim.range.begin; });

  // The claims that have begun, with the first unit's on top. One that has ended waits its turn.
  auto isLater = [](const Claim &a, const Claim &b) { return a.unit > b.unit; };
  std::priority_queue<Claim, std::vector<Claim>, decltype(isLater)> begun;
  std::vector<Claim> rows;
  uint64_t address = 0;
  for (auto next = claims.begin(); next != claims.end() || !begun.empty();) {
    if (begun.empty())
      address = next->range.begin;
    for (; next != claims.end() && next->range.begin == address; ++next)
      begun.push(*next);
    Claim first = begun.top();
    if (first.range.end <= address) {
      begun.pop();
      continue;
    }
    if (rows.empty() || rows.back().unit != first.unit || rows.back().range.end != address)
      rows.push_back({{address, address}, first.unit});
    address = std::min(first.range.end, next == claims.end() ? UINT64_MAX : next->range.begin);
    rows.back().range.end = address;
  }
  for (const Claim &row : rows) {
    out.u64(row.range.begin);
    out.u64(row.range.end);
    out.u32(row.unit);
  }
}

/// Appends the hash table, and returns the pool that follows it.
Buffer writeNames(std::span<const ListedName> names, Buffer &out) {
  // Lists come first in the pool: they must be aligned, and a name at offset 0 means a free slot.
  Buffer pool;
  std::vector<uint32_t> listOffsets;
  llvm::DenseMap<llvm::ArrayRef<uint32_t>, uint32_t> sharedLists;
  for (const ListedName &listed : names) {
    auto [list, isNew] = sharedLists.try_emplace(listed.units, pool.size());
    listOffsets.push_back(list->second);
    if (!isNew)
      continue;
    pool.u32(listed.units.size());
    for (uint32_t use : listed.units)
      pool.u32(use);
  }

  constexpr size_t slotSize = 8;
  size_t slots = names.empty() ? 0 : llvm::NextPowerOf2(names.size() * 4 / 3);
  size_t table = out.size();
  out.zeros(slots * slotSize);
  for (auto [listed, list] : llvm::zip_equal(names, listOffsets)) {
    uint32_t hash = listed.name.hash;
    size_t slot = hash & (slots - 1);
    while (load<uint32_t>(out.at(table + slot * slotSize)) != 0)
      slot = (slot + (hash * 17 | 1)) & (slots - 1);
    store<uint32_t>(out.at(table + slot * slotSize), pool.size());
    store<uint32_t>(out.at(table + slot * slotSize + 4), list);
    pool.string(listed.name.text);
  }
  return pool;
}

/// A name at offset 0 of the pool means that gdb must look for `main` itself.
void writeMain(std::span<const GdbUnit> units, Buffer &out, Buffer &pool) {
  auto found = llvm::find_if(units, [](const GdbUnit &unit) { return unit.main; });
  out.u32(found == units.end() ? 0 : found->language);
  out.u32(found == units.end() ? 0 : pool.size());
  if (found != units.end())
    pool.string(found->main->text);
}

} // namespace

uint32_t extendGdbHash(uint32_t hash, StringRef text) {
  for (char letter : text)
    hash = hash * 67 + uint8_t(llvm::toLower(letter)) - 113;
  return hash;
}

Buffer writeGdbIndex(const GdbUnits &units) {
  if (units.compileUnits.size() + units.typeUnits.size() > 1 << unitBits)
    fail(".gdb_index cannot list more than " + Twine(1 << unitBits) + " units");
  Buffer out;
  // Versions 7 and 8 have one layout. Given 7, gdb reads a unit's split type units along with it.
  uint32_t version = units.standInForTypeUnits ? 7 : units.namesMain ? 9 : 8;
  out.u32(version);
  size_t tableCount = version == 9 ? 6 : 5;
  out.zeros(4 * tableCount);
  size_t tablesBegun = 0;
  auto beginTable = [&] { store<uint32_t>(out.at(4 * ++tablesBegun), out.size()); };

  beginTable();
  for (const GdbUnit &unit : units.compileUnits) {
    out.u64(unit.offset);
    out.u64(unit.size);
  }
  beginTable();
  for (const GdbUnit &unit : units.typeUnits) {
    out.u64(unit.offset);
    out.u64(unit.typeOffset);
    out.u64(unit.signature);
  }
  beginTable();
  writeAddresses(units.compileUnits, out);
  beginTable();
  Buffer pool = writeNames(groupByName(units), out);
  if (version == 9) {
    beginTable();
    writeMain(units.compileUnits, out, pool);
  }
  beginTable();
  if (out.size() + pool.size() > UINT32_MAX)
    fail(".gdb_index would be larger than the limit of 4 GiB");
  out.append(pool.bytes());
  return out;
}

} // namespace dsymkit
