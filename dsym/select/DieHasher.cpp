#include "select/DieHasher.h"

#include "dwarf/Expression.h"
#include "dwarf/LineTable.h"
#include "select/Languages.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

bool isIgnored(uint16_t name, unsigned ignored) {
  switch (name) {
  case DW_AT_sibling:
  // Whether a template argument counts as defaulted depends on how the unit first spelled it.
  case DW_AT_default_value:
  // On a declaration, this only says how the unit was compiled.
  case DW_AT_APPLE_optimized:
    return true;
  case DW_AT_name:
    return ignored & DieHasher::Name;
  case DW_AT_decl_file:
    return ignored & DieHasher::File;
  case DW_AT_decl_line:
    return ignored & DieHasher::Line;
  case DW_AT_linkage_name:
  case DW_AT_MIPS_linkage_name:
    return ignored & DieHasher::LinkageName;
  default:
    return false;
  }
}

} // namespace

std::span<const uint64_t> FileHashes::of(const Unit &unit) {
  std::scoped_lock lock(mutex);
  std::vector<uint64_t> &hashes = tables[unit.lineTable];
  if (!hashes.empty())
    return hashes;
  try {
    // Only the last component counts, because units reach one header by different paths.
    if (unit.lineTable)
      for (const SourceFile &file : LineHeader(unit, *unit.lineTable).files)
        hashes.push_back(llvm::xxh3_64bits(llvm::sys::path::filename(file.name)));
  } catch (const Error &) {
    hashes.clear(); // The damage is reported when the table is written.
  }
  hashes.push_back(0);
  return hashes;
}

uint64_t DieHasher::hashOfFile(const Unit &unit, uint64_t number) {
  if (lastUnit != &unit) [[unlikely]] {
    lastFiles = files.of(unit);
    lastUnit = &unit;
  }
  return lastFiles[std::min<uint64_t>(number, lastFiles.size() - 1)];
}

void DieHasher::addValue(const Unit &unit, const Value &value) {
  uint16_t name = value.spec->name;
  if (value.spec->kind == ValueKind::Constant) {
    uint64_t number = name == DW_AT_decl_file ? hashOfFile(unit, value.number) : value.number;
    uint8_t *record = text.extend(sizeof name + sizeof number);
    store(record, name);
    return store(record + sizeof name, number);
  }
  text.u16(name);
  switch (value.spec->kind) {
  case ValueKind::String:
    return text.string(unit.string(value));
  case ValueKind::Reference:
    references.add(unit.target(value));
    return;
  case ValueKind::Expression:
    isUnitBound |= !isPlainExpression(value.block());
    [[fallthrough]];
  case ValueKind::Block:
    text.uleb(value.number);
    return text.append(value.block());
  default:
    isUnitBound = true;
  }
}

bool DieHasher::addIfInternal(InputOffset die) {
  const InputOffset *found = llvm::lower_bound(dies, die);
  if (found == dies.end() || *found != die)
    return false;
  text.write(Key{uint64_t(found - dies.begin()), 0});
  return true;
}

[[gnu::flatten]] InputOffset DieHasher::addDies(const Unit &unit, InputOffset offset, bool descends,
                                                unsigned ignored) {
  auto addDie = [&](const Abbreviation &abbreviation, Cursor &cursor, uint32_t depth,
                    InputOffset die) {
    uint16_t tag = tagToHash(abbreviation.tag);
    // No attribute is numbered 0, so this also ends the DIE before.
    text.u64(uint64_t(depth) << 32 | uint32_t(tag) << 16);
    dies.add(die);
    // A template parameter takes its name from whichever declaration the unit saw first.
    unsigned ignoredHere = (depth == 0 ? ignored : 0) | (isTemplateParameterTag(tag) ? Name : 0);
    for (const AttributeSpec &spec : abbreviation.attributes)
      if (Value value = readValue(cursor, spec); !isIgnored(spec.name, ignoredHere))
        addValue(unit, value);
  };
  return unit.forEachInSubtree(offset, addDie, descends);
}

} // namespace dsymkit
