#include "reindex/ListedDies.h"

#include "dwarf/Form.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>

namespace dsymkit {
namespace {

using Visit = llvm::function_ref<void(uint64_t)>;
using Layouts = std::map<uint64_t, std::vector<AttributeSpec>>;

Layouts readLayouts(Cursor cursor, Encoding encoding) {
  Layouts layouts;
  while (uint64_t code = cursor.uleb()) {
    std::vector<AttributeSpec> &fields = layouts[code];
    cursor.uleb(); // the tag
    while (uint64_t index = cursor.uleb())
      if (AttributeSpec field = describeAttribute(index, cursor.uleb(), encoding);
          field.layout != Layout::Implicit)
        fields.push_back(field);
    cursor.uleb();
  }
  return layouts;
}

/// Either visitor may be null.
void readDebugNames(Cursor section, Visit visitUnit, Visit visitDie) {
  struct Counts {
    uint32_t compileUnits, localTypes, foreignTypes, buckets, names, layoutBytes, augmentationBytes;
  };
  while (!section.atEnd()) {
    Encoding encoding{5, 8};
    Cursor cursor = takeContribution(section, encoding.offsetSize);
    uint64_t word = encoding.offsetSize;
    cursor.skip(4); // the version
    auto counts = cursor.read<Counts>();
    cursor.skip(counts.augmentationBytes);
    Cursor units = cursor.take(word * counts.compileUnits);
    for (Cursor unit = units; visitUnit && !unit.atEnd();)
      visitUnit(unit.sized(word));
    if (!visitDie)
      continue;
    cursor.skip(word * counts.localTypes + 8ULL * counts.foreignTypes + 4ULL * counts.buckets +
                (2 * word + (counts.buckets ? 4 : 0)) * counts.names);
    Layouts layouts = readLayouts(cursor.take(counts.layoutBytes), encoding);

    while (!cursor.atEnd()) {
      Cursor unit = units;
      std::optional<uint64_t> die;
      for (const AttributeSpec &field : layouts[cursor.uleb()]) {
        uint64_t value = readValue(cursor, field).number;
        if (field.name == DW_IDX_compile_unit)
          unit.skip(value * word);
        else if (field.name == DW_IDX_die_offset)
          die = value;
      }
      if (die)
        visitDie(unit.sized(word) + *die);
    }
  }
}

void readAppleNames(Cursor cursor, Visit visit) {
  if (cursor.atEnd())
    return;
  cursor.skip(8); // the magic number, the version and the hash function
  uint64_t buckets = cursor.u32();
  uint64_t hashes = cursor.u32();
  cursor.skip(cursor.u32() + 4 * buckets + 8 * hashes);
  while (!cursor.atEnd())
    if (cursor.u32() != 0) // a name
      for (uint32_t entries = cursor.u32(); entries > 0; --entries)
        visit(cursor.u32());
}

} // namespace

std::vector<bool> findListedDies(Bytes debugNames, Bytes appleNames, size_t infoSize) {
  std::vector<bool> listed(infoSize);
  auto mark = [&](uint64_t offset) {
    if (offset < infoSize)
      listed[offset] = true;
  };
  try {
    readDebugNames(Cursor({".debug_names", debugNames}), nullptr, mark);
    readAppleNames(Cursor({"__apple_names", appleNames}), mark);
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): damage is a reason to index again
  }
  return listed;
}

std::vector<uint64_t> findListedUnits(Bytes debugNames) {
  std::vector<uint64_t> units;
  try {
    readDebugNames(
        Cursor({".debug_names", debugNames}), [&](uint64_t unit) { units.push_back(unit); },
        nullptr);
  } catch (const Error &) {
    return {}; // lldb ignores a section that it cannot read.
  }
  llvm::sort(units);
  return units;
}

} // namespace dsymkit
