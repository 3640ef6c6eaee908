// An entry of an index goes to the DIE that it lists. What the entries of one name share, such as
// its hash, goes to the first of them. Headers and hash buckets stay unclaimed.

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

/// One contribution to .debug_names.
void chargeNameIndex(Charges &charges, Cursor cursor, uint8_t offsetSize) {
  Account &index = charges.accounts.names;
  if (cursor.u16() != 5)
    cursor.reject("unsupported version of a name index");
  cursor.skip(2);
  uint64_t compileUnits = cursor.u32();
  uint64_t localTypeUnits = cursor.u32();
  uint64_t foreignTypeUnits = cursor.u32();
  uint64_t buckets = cursor.u32();
  uint64_t names = cursor.u32();
  uint64_t abbreviationsSize = cursor.u32();
  cursor.skip(llvm::alignTo(cursor.u32(), 4));
  const Cursor units = cursor.take((compileUnits + localTypeUnits) * offsetSize);
  cursor.skip(foreignTypeUnits * 8 + buckets * 4);
  uint64_t hashSize = buckets ? 4 : 0;
  uint64_t hashes = cursor.take(names * hashSize).offset();
  Cursor strings = cursor.take(names * offsetSize);
  Cursor entryOffsets = cursor.take(names * offsetSize);

  std::map<uint64_t, std::vector<AttributeSpec>> abbreviations;
  Cursor table = cursor.take(abbreviationsSize);
  while (uint64_t code = table.atEnd() ? 0 : table.uleb()) {
    table.uleb(); // the tag
    for (uint64_t name = table.uleb(), form = table.uleb(); name != 0 || form != 0;
         name = table.uleb(), form = table.uleb())
      abbreviations[code].push_back(describeAttribute(name, form, {5, 8, offsetSize}));
  }

  auto readEntry = [&](uint64_t code, Cursor &entry) {
    auto abbreviation = abbreviations.find(code);
    if (abbreviation == abbreviations.end())
      entry.reject("unknown abbreviation code");
    uint64_t compileUnit = 0;
    uint64_t offset = 0;
    std::optional<uint64_t> typeUnit;
    for (const AttributeSpec &spec : abbreviation->second) {
      uint64_t number = readValue(entry, spec).number;
      if (spec.name == DW_IDX_compile_unit)
        compileUnit = number;
      else if (spec.name == DW_IDX_type_unit)
        typeUnit = number;
      else if (spec.name == DW_IDX_die_offset)
        offset = number;
    }
    if (typeUnit ? *typeUnit >= localTypeUnits : compileUnit >= compileUnits)
      return noDie;
    Cursor unit = units;
    unit.skip((typeUnit ? compileUnits + *typeUnit : compileUnit) * offsetSize);
    return listedDie(charges.dies, unit.sized(offsetSize), offset);
  };

  for (uint64_t name = 0; name < names; ++name) {
    uint64_t string = strings.sized(offsetSize);
    Cursor entry = cursor;
    entry.skip(entryOffsets.sized(offsetSize));
    DieIndex first = noDie;
    for (uint64_t begin = entry.offset(); uint64_t code = entry.uleb(); begin = entry.offset()) {
      if (index.isClaimed(begin))
        entry.reject("two names share an entry");
      DieIndex die = readEntry(code, entry);
      chargeIndexBytes(charges, die, index, begin, entry.offset() - begin);
      first = first == noDie ? die : first;
    }
    chargeIndexBytes(charges, first, index, entry.offset() - 1, 1);
    chargeIndexBytes(charges, first, index, hashes + name * hashSize, hashSize);
    chargeIndexBytes(charges, first, index, strings.offset() - offsetSize, offsetSize);
    chargeIndexBytes(charges, first, index, entryOffsets.offset() - offsetSize, offsetSize);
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
          index == &all.names ? chargeNameIndex(charges, part, offsetSize)
                              : chargePublicNames(charges, *index, part, offsetSize);
      }
    });
  }
}

} // namespace dsymkit::sizes
