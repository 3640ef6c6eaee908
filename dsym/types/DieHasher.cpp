#include "types/DieHasher.h"

#include "dwarf/Expression.h"
#include "dwarf/LineTable.h"
#include "live/Languages.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

/// Beside the bits of DieHasher::Ignored.
constexpr uint8_t alwaysIgnored = 0x80;

constexpr uint8_t reasonToIgnore(uint16_t name) {
  switch (name) {
  case DW_AT_sibling:
  // Whether a template argument counts as defaulted depends on how the unit first spelled it.
  case DW_AT_default_value:
  // On a declaration, this only says how the unit was compiled.
  case DW_AT_APPLE_optimized:
    return alwaysIgnored;
  case DW_AT_name:
    return DieHasher::Name;
  case DW_AT_decl_file:
    return DieHasher::File;
  case DW_AT_decl_line:
    return DieHasher::Line;
  case DW_AT_linkage_name:
  case DW_AT_MIPS_linkage_name:
    return DieHasher::LinkageName;
  default:
    return 0;
  }
}

/// A table for the standard attributes spares each of them a jump that is hard to predict.
[[gnu::always_inline]] inline bool isIgnored(uint16_t name, unsigned ignored) {
  static constexpr auto reasons = [] {
    std::array<uint8_t, 256> table{};
    for (size_t i = 0; i < table.size(); ++i)
      table[i] = reasonToIgnore(i);
    return table;
  }();
  return (name < reasons.size() ? reasons[name] : reasonToIgnore(name)) & (ignored | alwaysIgnored);
}

/// Copies a string and its NUL. Most names are short, so this finds the end while it copies.
[[gnu::always_inline]] inline void appendString(Buffer &out, const Section &strings,
                                                uint64_t offset) {
  using Block [[gnu::vector_size(16)]] = uint8_t;
  constexpr size_t shortName = 2 * sizeof(Block);
  if (strings.size() >= shortName && offset <= strings.size() - shortName) {
    size_t start = out.size();
    uint8_t *copy = out.extend(shortName);
    for (size_t at = 0; at < shortName; at += sizeof(Block)) {
      auto block = load<Block>(&strings.bytes[offset + at]);
      store(copy + at, block);
      auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(block == 0);
      if (low | high) {
        unsigned bits = std::countr_zero(low) + (low ? 0 : std::countr_zero(high));
        return out.truncate(start + at + bits / 8 + 1);
      }
    }
    out.truncate(start);
  }
  out.string(Cursor(strings, offset).string());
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

void DieHasher::addValue(const Unit &unit, const Value &value) { spellValue(unit, value); }

[[gnu::always_inline]] inline void DieHasher::spellValue(const Unit &unit, const Value &value) {
  uint16_t name = value.spec->name;
  if (value.spec->kind == ValueKind::Constant) {
    uint64_t number = name == DW_AT_decl_file ? hashOfFile(unit, value.number) : value.number;
    uint8_t *record = bytes.extend(sizeof name + sizeof number);
    store(record, name);
    return store(record + sizeof name, number);
  }
  bytes.u16(name);
  ValueKind kind = value.spec->kind;
  if (kind == ValueKind::String) {
    std::optional<uint64_t> offset = unit.stringOffset(value);
    offset ? appendString(bytes, unit.sections->str, *offset) : bytes.string(unit.string(value));
  } else if (kind == ValueKind::Reference) {
    references.add(unit.target(value));
  } else if (kind == ValueKind::Expression || kind == ValueKind::Block) {
    isUnitLocal |= kind == ValueKind::Expression && !isPlainExpression(value.block());
    bytes.uleb(value.number);
    bytes.append(value.block());
  } else {
    isUnitLocal = true;
  }
}

bool DieHasher::addIfInternal(InputOffset die) {
  const InputOffset *found = llvm::lower_bound(dies, die);
  if (found == dies.end() || *found != die)
    return false;
  bytes.write(Key{uint64_t(found - dies.begin()), 0});
  return true;
}

[[gnu::flatten]] InputOffset DieHasher::addDies(const Unit &unit, InputOffset offset, bool descends,
                                                unsigned ignored) {
  auto addDie = [&](const Abbreviation &abbreviation, Cursor &cursor, uint32_t depth,
                    InputOffset die) {
    uint16_t tag = tagToHash(abbreviation.tag);
    // No attribute is numbered 0, so this also ends the DIE before.
    bytes.u64(uint64_t(depth) << 32 | uint32_t(tag) << 16);
    dies.add(die);
    // A template parameter takes its name from whichever declaration the unit saw first.
    unsigned ignoredHere = (depth == 0 ? ignored : 0) | (isTemplateParameterTag(tag) ? Name : 0);
    for (const AttributeSpec &spec : abbreviation.attributes)
      if (Value value = readValue(cursor, spec); !isIgnored(spec.name, ignoredHere))
        spellValue(unit, value);
  };
  return unit.forEachInSubtree(offset, addDie, descends);
}

} // namespace dsymkit
