#include "reindex/NameOffsets.h"

#include <bitset>

namespace dsymkit {
namespace {

using Name = StringList::Item;

/// A priority is an offset in the section, or else a larger number that says who first used the
/// name.
constexpr uint64_t homeless = uint64_t(1) << 63;

uint64_t homelessPriority(size_t unit, StringId id) { return homeless | uint64_t(unit) << 32 | id; }

/// Offset 0 is never used, because it ends a list in the Apple tables.
std::optional<uint64_t> offsetIn(Bytes section, const Name &name) {
  uint64_t offset =
      reinterpret_cast<uintptr_t>(name.data) - reinterpret_cast<uintptr_t>(section.data());
  if (offset == 0 || offset >= section.size() || name.size >= section.size() - offset ||
      section[offset + name.size] != 0)
    return std::nullopt;
  return offset;
}

/// Each name that no DIE has in the section, once, in order of unit.
std::vector<Name> homelessNames(const Workers &workers, std::span<const ScannedUnit> units,
                                const Resolution &offsets) {
  std::vector<std::vector<Name>> byUnit(units.size());
  workers.forEach(units.size(), [&](size_t unit) {
    const std::vector<Name> &names = units[unit].strings.items;
    for (StringId id = 0; id < names.size(); ++id)
      if (offsets.leader(names[id].slot) == homelessPriority(unit, id))
        byUnit[unit].push_back(names[id]);
  });
  std::vector<Name> all;
  for (const std::vector<Name> &names : byUnit)
    llvm::append_range(all, names);
  return all;
}

/// Offers the offset of each string in `section` that equals one of `wanted`.
void searchSection(const Workers &workers, Bytes section, std::span<const Name> wanted,
                   Resolution &offsets) {
  // Most bytes belong to long linkage names, which a test of the length spares from hashing.
  std::bitset<4096> wantedSizes;
  IntegerMap byHash;
  byHash.reset(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    wantedSizes.set(wanted[i].size % wantedSizes.size());
    byHash.set(llvm::xxh3_64bits(wanted[i].text()), i);
  }

  constexpr size_t batchSize = 1 << 20;
  StringRef text = asText(section);
  workers.forEach(llvm::divideCeil(text.size(), batchSize), [&](size_t batch) {
    // A batch takes the strings that follow its own zero bytes.
    size_t batchEnd = std::min(text.size(), (batch + 1) * batchSize);
    size_t zero = text.take_front(batchEnd).find('\0', batch * batchSize);
    while (zero < batchEnd) {
      size_t start = zero + 1;
      zero = text.find('\0', start);
      StringRef string = text.slice(start, zero);
      if (zero == StringRef::npos || !wantedSizes[string.size() % wantedSizes.size()])
        continue;
      uint32_t found = byHash.find(llvm::xxh3_64bits(string));
      if (found != IntegerMap::absent && wanted[found].text() == string)
        offsets.offer(wanted[found].slot, start);
    }
  });
}

} // namespace

Buffer assignNameOffsets(const Workers &workers, std::span<ScannedUnit> units,
                         const KeyTable &table, Bytes section) {
  Resolution offsets(table.slotLimit());
  workers.forEach(units.size(), [&](size_t unit) {
    for (StringId id : units[unit].collected.strings) {
      const Name &name = units[unit].strings.items[id];
      offsets.offer(name.slot, offsetIn(section, name).value_or(homelessPriority(unit, id)));
    }
  });

  std::vector<Name> wanted = homelessNames(workers, units, offsets);
  Buffer appended;
  if (!wanted.empty()) {
    searchSection(workers, section, wanted, offsets);
    if (section.empty() || section.back() != 0)
      appended.u8(0);
  }
  for (const Name &name : wanted) {
    if (offsets.leader(name.slot) >= homeless) {
      offsets.offer(name.slot, section.size() + appended.size());
      appended.string(name.text());
    }
  }

  workers.forEach(units.size(), [&](size_t unit) {
    CollectedEntries &collected = units[unit].collected;
    for (auto [name, string] : llvm::zip(collected.names, collected.strings))
      name.offset = StringOffset(offsets.leader(units[unit].strings.items[string].slot));
  });
  return appended;
}

} // namespace dsymkit
