// An Apple table is a header that describes an entry's fields ("atoms"), a hash table with one row
// for each distinct hash, and for each row a zero-terminated list of names with their entries.

#include "index/HashTable.h"
#include "index/Tables.h"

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
  uint32_t entrySize = table == AppleTable::Types ? 11 : 4;
  EntryPool pool(workers, units, entrySize, [&](size_t unit, std::span<uint32_t> sizes) {
    for (const IndexEntry &entry : units[unit].entries)
      sizes[entry.name] += entry.table == table ? entrySize : 0;
  });
  forEachIndexedUnit(workers, units, [&](size_t unit) {
    for (const IndexEntry &entry : units[unit].entries) {
      if (entry.table != table)
        continue;
      uint8_t *out = pool.take(unit, entry.name, entrySize).first;
      store<uint32_t>(out, units[unit].offsetOrSignature + entry.die.value);
      if (table == AppleTable::Types) {
        store(out + 4, entry.tag);
        out[6] = entry.isObjCImplementation ? DW_FLAG_type_implementation : 0;
        store(out + 7, entry.qualifiedNameHash);
      }
    }
  });

  Chunks chunks(2);
  uint32_t rows = pool.rowCount();
  chunks[0] = writeHeader(rows, table);
  // Offsets count from the start of the section.
  chunks[1] = pool.writeHashTable(chunks[0].size() + 4 * bucketCountFor(rows) + 8 * rows);
  llvm::move(pool.shards, std::back_inserter(chunks));
  return chunks;
}

} // namespace dsymkit
