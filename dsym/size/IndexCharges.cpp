// An entry of an index goes to the DIE that it lists. What the entries of one name share, such as
// its hash, goes to the first of them. Headers and hash buckets stay unclaimed.

#include "dwarf/LookupTables.h"
#include "size/Charges.h"

namespace dsymkit::sizes {
namespace {

/// noDie unless a DIE of that very unit is there. The DIEs of a split unit are in another file.
DieIndex listedDie(const DieTable &dies, uint64_t unitOffset, uint64_t offsetInUnit) {
  DieIndex die = dies.at(unitOffset + offsetInUnit);
  return die != noDie && dies.unitOf(die).begin.value == unitOffset ? die : noDie;
}

void chargeIndexBytes(Charges &charges, DieIndex die, Account &index, uint64_t begin,
                      uint64_t size) {
  if (die != noDie)
    charges.toDie(die, index.claim(begin, begin + size));
}

void chargeNameIndex(Charges &charges, NameIndex table) {
  Account &index = charges.accounts.names;
  uint64_t offsetSize = table.offsetSize;
  uint64_t hashSize = table.hashes.atEnd() ? 0 : 4;
  while (!table.strings.atEnd()) {
    uint64_t string = table.strings.sized(offsetSize);
    Cursor entry = table.entries;
    entry.skip(table.entryOffsets.sized(offsetSize));
    DieIndex first = noDie;
    for (uint64_t begin = entry.offset(); uint64_t code = entry.uleb(); begin = entry.offset()) {
      if (index.isClaimed(begin))
        entry.reject("two names share an entry");
      std::optional<NameIndex::Entry> listed = table.readEntry(code, entry);
      DieIndex die = listed ? listedDie(charges.dies, listed->unit, listed->offsetInUnit) : noDie;
      chargeIndexBytes(charges, die, index, begin, entry.offset() - begin);
      first = first == noDie ? die : first;
    }
    chargeIndexBytes(charges, first, index, entry.offset() - 1, 1);
    chargeIndexBytes(charges, first, index, table.hashes.take(hashSize).offset(), hashSize);
    chargeIndexBytes(charges, first, index, table.strings.offset() - offsetSize, offsetSize);
    chargeIndexBytes(charges, first, index, table.entryOffsets.offset() - offsetSize, offsetSize);
    if (first != noDie)
      charges.stringToDie(first, charges.accounts.str.claimString(string));
  }
}

void chargeAppleTable(Charges &charges, Account &index) {
  Cursor cursor(index.section);
  if (asText(cursor.bytes(4)) != "HSAH")
    cursor.reject("not an accelerator table");
  cursor.skip(4); // the version and the hash function
  uint64_t buckets = cursor.u32();
  uint64_t rows = cursor.u32();
  Cursor description = cursor.take(cursor.u32());
  uint64_t base = description.u32();
  std::vector<AttributeSpec> atoms;
  for (uint32_t count = description.u32(); count > 0; --count) {
    uint16_t type = description.u16();
    atoms.push_back(describeAttribute(type, description.u16(), {4, 8, 4}));
    if (atoms.back().layout == Layout::Implicit)
      description.reject("an atom holds no data");
  }
  if (atoms.empty())
    description.reject("the table's entries have no atoms");
  cursor.skip(buckets * 4);
  uint64_t hashes = cursor.take(rows * 4).offset();

  for (uint64_t row = 0; row < rows; ++row) {
    Cursor data(index.section, cursor.u32());
    DieIndex first = noDie;
    // Names whose hashes collide follow each other. Some linkers give each a row all the same.
    while (!index.isClaimed(data.offset())) {
      uint64_t name = data.offset();
      uint32_t string = data.u32();
      if (string == 0) {
        chargeIndexBytes(charges, first, index, name, 4);
        break;
      }
      first = noDie;
      for (uint32_t count = data.u32(); count > 0; --count) {
        uint64_t begin = data.offset();
        DieIndex die = noDie;
        for (const AttributeSpec &atom : atoms)
          if (Value value = readValue(data, atom); atom.name == DW_ATOM_die_offset)
            die = charges.dies.at(base + value.number);
        chargeIndexBytes(charges, die, index, begin, data.offset() - begin);
        first = first == noDie ? die : first;
      }
      chargeIndexBytes(charges, first, index, name, 8);
      if (first != noDie)
        charges.stringToDie(first, charges.accounts.str.claimString(string));
    }
    chargeIndexBytes(charges, first, index, hashes + row * 4, 4);
    chargeIndexBytes(charges, first, index, cursor.offset() - 4, 4);
  }
}

/// One contribution to .debug_pubnames or its like.
void chargePublicNames(Charges &charges, Account &index, Cursor set, uint8_t offsetSize) {
  bool hasFlags = StringRef(index.section.name).contains("gnu");
  set.skip(2); // the version
  uint64_t unit = set.sized(offsetSize);
  set.skip(offsetSize);
  while (!set.atEnd()) {
    uint64_t begin = set.offset();
    uint64_t offset = set.sized(offsetSize);
    if (offset == 0)
      return;
    set.skip(hasFlags);
    set.string();
    chargeIndexBytes(charges, listedDie(charges.dies, unit, offset), index, begin,
                     set.offset() - begin);
  }
}

} // namespace

void chargeIndexes(Charges &charges) {
  Accounts &all = charges.accounts;
  for (Account *index : {&all.appleNames, &all.appleTypes, &all.appleNamespaces, &all.appleObjC})
    if (!index->section.empty())
      charges.attempt(*index, [&] { chargeAppleTable(charges, *index); });

  for (Account *index :
       {&all.names, &all.pubnames, &all.pubtypes, &all.gnuPubnames, &all.gnuPubtypes}) {
    charges.attempt(*index, [&] {
      for (Cursor cursor(index->section); cursor.remaining() >= 4;) {
        uint8_t offsetSize = 0;
        Cursor part = takeContribution(cursor, offsetSize);
        if (!part.atEnd())
          index == &all.names ? chargeNameIndex(charges, NameIndex::read(part, offsetSize))
                              : chargePublicNames(charges, *index, part, offsetSize);
      }
    });
  }
}

} // namespace dsymkit::sizes
