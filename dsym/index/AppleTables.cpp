// An Apple table is a header that describes an entry's fields ("atoms"), a hash table with one row
// for each distinct hash, and for each row a zero-terminated list of names with their entries.

#include "index/AppleTables.h"

#include "index/HashTable.h"

#include "llvm/BinaryFormat/Dwarf.h"

namespace dsymkit {
namespace {

using namespace llvm::dwarf;

struct AtomSpec {
  uint16_t type;
  uint16_t form;
};

constexpr AtomSpec typeAtoms[] = {{DW_ATOM_die_offset, DW_FORM_data4},
                                  {DW_ATOM_die_tag, DW_FORM_data2},
                                  {DW_ATOM_type_type_flags, DW_FORM_data1},
                                  {DW_ATOM_qual_name_hash, DW_FORM_data4}};

void writeName(Buffer &out, std::span<const IndexedUnit> units, std::span<const NameUse> uses) {
  out.u32(uses[0].string().value);
  out.u32(uses.size());
  for (const NameUse &use : uses) {
    const IndexEntry &entry = units[use.unit()].entries[use.number()];
    out.u32(units[use.unit()].offsetOrSignature + entry.die.value);
    if (entry.table == AppleTable::Types) {
      out.u16(entry.tag);
      out.u8(entry.isObjCImplementation ? DW_FLAG_type_implementation : 0);
      out.u32(entry.qualifiedNameHash);
    }
  }
}

Buffer writeHeader(uint32_t rowCount, AppleTable table) {
  auto atoms = std::span(typeAtoms).first(table == AppleTable::Types ? std::size(typeAtoms) : 1);
  Buffer out;
  out.append(asBytes("HSAH"));
  out.u16(1);
  out.u16(DW_hash_function_djb);
  out.u32(bucketCountFor(rowCount));
  out.u32(rowCount);
  size_t description = out.beginLength();
  out.u32(0); // what to add to each DIE offset
  out.u32(atoms.size());
  for (const AtomSpec &atom : atoms)
    out.write(atom);
  out.endLength(description);
  return out;
}

} // namespace

Chunks writeAppleTable(const Workers &workers, std::span<const IndexedUnit> units,
                       AppleTable table) {
  size_t entries = 0;
  for (const IndexedUnit &unit : units)
    entries += unit.entries.size();
  auto groups = groupByName(workers, units.size(), entries, [&](size_t unit, auto visit) {
    for (auto [number, entry] : llvm::enumerate(units[unit].entries))
      if (entry.table == table)
        visit(NameUse::of(units[unit].names[entry.name], unit, number));
  });
  Chunks chunks(2 + groups.shardCount());
  std::vector<std::vector<HashRow>> rows(groups.shardCount());
  workers.forEach(groups.shardCount(), [&](size_t shard) {
    // A shard's entries lie all over the units, and fit in the cache.
    for (const NameUse &use : groups[shard])
      __builtin_prefetch(&units[use.unit()].entries[use.number()]);
    Buffer out;
    forEachEqualRange(
        groups[shard], std::mem_fn(&NameUse::hash), [&](std::span<const NameUse> row) {
          rows[shard].push_back({row[0].hash(), {}, uint32_t(out.size())});
          forEachEqualRange(row, std::mem_fn(&NameUse::name),
                            [&](std::span<const NameUse> name) { writeName(out, units, name); });
          out.u32(0);
        });
    chunks[2 + shard] = std::move(out);
  });

  uint32_t rowCount = 0;
  for (const auto &shard : rows)
    rowCount += shard.size();
  chunks[0] = writeHeader(rowCount, table);

  // Data offsets count from the start of the section.
  std::vector<uint64_t> shardStarts{chunks[0].size() + 4ULL * bucketCountFor(rowCount) +
                                    8ULL * rowCount};
  for (const Buffer &data : std::span(chunks).subspan(2))
    shardStarts.push_back(shardStarts.back() + data.size());
  chunks[1] = writeHashTable(workers, rows, shardStarts, Accelerator::Apple).bytes;
  return chunks;
}

} // namespace dsymkit
