// .debug_names is a header, the lists of units, a hash table of names, abbreviations, and a pool
// that holds each name's entries. DW_IDX_parent is the offset of another entry in that pool, as
// likely ahead as behind. An entry's size depends only on whether its parent is indexed, so every
// name has its offset before a byte is written. Each unit writes its entries in the order of
// their DIEs, which puts a parent's offset at hand before its children.

#include "index/HashTable.h"
#include "index/Tables.h"
#include "support/IntegerMap.h"
#include "support/List.h"

#include "llvm/BinaryFormat/Dwarf.h"

#include <mutex>
#include <set>

namespace dsymkit {
namespace {

using namespace llvm::dwarf;

enum class ParentForm : uint8_t { Reference, Flag, Absent };

/// All that an entry's abbreviation depends on.
class EntryFormat {
public:
  EntryFormat(const IndexedUnit &unit, const IndexEntry &entry)
      : bits(entry.tag << 16 | unit.kind << 8 |
             uint8_t(entry.parent == IndexEntry::unindexedParent  ? ParentForm::Flag
                     : entry.parent == IndexEntry::unstatedParent ? ParentForm::Absent
                                                                  : ParentForm::Reference)) {}

  uint16_t tag() const { return bits >> 16; }
  IndexedUnit::Kind unitKind() const { return IndexedUnit::Kind(uint8_t(bits >> 8)); }
  ParentForm parent() const { return ParentForm(uint8_t(bits)); }
  uint32_t key() const { return bits; }
  auto operator<=>(const EntryFormat &) const = default;

private:
  uint32_t bits;
};

struct Field {
  Index index;
  Form form;
  uint8_t size;
};

/// The entries of one unit that have one format all begin with the same bytes.
struct EntryLayout {
  /// The abbreviation's code, and the numbers of units.
  std::array<uint8_t, 16> prefix;
  uint8_t prefixSize;
  uint8_t size;
};

/// Something for each format that a unit's entries have. Standard tags need no hashing.
template <typename Item> class ByEntryFormat {
public:
  template <typename Make> const Item &findOrAdd(EntryFormat format, Make make) {
    auto add = [&] {
      items.push_back(make());
      return items.size();
    };
    if (format.tag() >= standard.size()) [[unlikely]]
      return items[others.findOrAdd(format.key(), add) - 1];
    uint32_t &number = standard[format.tag()][size_t(format.parent())];
    if (number == 0) [[unlikely]]
      number = add();
    return items[number - 1];
  }

private:
  std::vector<Item> items;
  // Both count items from 1.
  std::array<std::array<uint32_t, 3>, DW_TAG_immutable_type + 1> standard{};
  IntegerMap others;
};

Field unitField(Index index, size_t units) {
  if (units <= 0x100)
    return {index, DW_FORM_data1, 1};
  return units <= 0x10000 ? Field{index, DW_FORM_data2, 2} : Field{index, DW_FORM_data4, 4};
}

class Writer {
public:
  Writer(const Workers &workers, std::span<const IndexedUnit> units)
      : workers(workers), units(units) {}

  Chunks write(size_t padding) {
    numberUnits();
    Buffer abbreviations = writeAbbreviations();
    abbreviations.zeros(padding);
    EntryPool pool(workers, units, 0, [&](size_t unit, std::span<uint32_t> sizes) {
      forEachEntry(unit, [&](size_t, const IndexEntry &entry, const EntryLayout &layout) {
        sizes[entry.name] += layout.size;
      });
    });
    forEachIndexedUnit(workers, units, [&](size_t unit) { writeEntries(unit, pool); });

    Chunks chunks(3);
    chunks[0] = writeHeader(pool.rowCount(), abbreviations.size());
    chunks[1] = pool.writeHashTable(0);
    chunks[2] = std::move(abbreviations);
    llvm::move(pool.shards, std::back_inserter(chunks));
    store<uint32_t>(chunks[0].at(0), totalSize(chunks) - 4);
    return chunks;
  }

private:
  /// Type units share one numbering, with the local ones first.
  void numberUnits() {
    for (const IndexedUnit &unit : units)
      unitNumbers.push_back(unit.offsetInUnit ? unitNumbers.back() : unitCounts[unit.kind]++);
    for (size_t i = 0; i < units.size(); ++i)
      if (units[i].kind == IndexedUnit::ForeignType)
        unitNumbers[i] += unitCounts[IndexedUnit::LocalType];
  }

  std::set<EntryFormat> collectFormats() const {
    std::set<EntryFormat> formats;
    std::mutex mutex;
    workers.forEach(units.size(), [&](size_t unit) {
      ByEntryFormat<char> seen;
      for (const IndexEntry &entry : units[unit].entries) {
        EntryFormat format(units[unit], entry);
        seen.findOrAdd(format, [&] {
          std::scoped_lock lock(mutex);
          return formats.insert(format).second;
        });
      }
    });
    return formats;
  }

  llvm::SmallVector<Field, 4> fieldsOf(EntryFormat format) const {
    size_t compileUnits = unitCounts[IndexedUnit::Compile];
    llvm::SmallVector<Field, 4> fields;
    if (format.unitKind() != IndexedUnit::Compile)
      fields.push_back(unitField(DW_IDX_type_unit, unitCounts[IndexedUnit::LocalType] +
                                                       unitCounts[IndexedUnit::ForeignType]));
    if (format.unitKind() != IndexedUnit::LocalType && compileUnits > 1)
      fields.push_back(unitField(DW_IDX_compile_unit, compileUnits));
    fields.push_back({DW_IDX_die_offset, DW_FORM_ref4, 4});
    if (format.parent() == ParentForm::Reference)
      fields.push_back({DW_IDX_parent, DW_FORM_ref4, 4});
    else if (format.parent() == ParentForm::Flag)
      fields.push_back({DW_IDX_parent, DW_FORM_flag_present, 0});
    return fields;
  }

  Buffer writeAbbreviations() {
    Buffer out;
    uint32_t code = 0;
    for (EntryFormat format : collectFormats()) {
      codes.set(format.key(), ++code);
      out.uleb(code);
      out.uleb(format.tag());
      for (const Field &field : fieldsOf(format)) {
        out.uleb(field.index);
        out.uleb(field.form);
      }
      out.u16(0);
    }
    out.u8(0);
    return out;
  }

  EntryLayout layoutOf(size_t unit, EntryFormat format) const {
    EntryLayout layout{};
    layout.size = layout.prefixSize =
        llvm::encodeULEB128(codes.find(format.key()), layout.prefix.data());
    for (const Field &field : fieldsOf(format)) {
      layout.size += field.size;
      if (field.index != DW_IDX_compile_unit && field.index != DW_IDX_type_unit)
        continue;
      bool isSkeleton =
          field.index == DW_IDX_compile_unit && format.unitKind() != IndexedUnit::Compile;
      store(&layout.prefix[layout.prefixSize],
            isSkeleton ? units[unit].skeleton : unitNumbers[unit]);
      layout.prefixSize += field.size;
    }
    return layout;
  }

  template <typename Visit> void forEachEntry(size_t unit, Visit visit) const {
    ByEntryFormat<EntryLayout> layouts;
    for (auto [number, entry] : llvm::enumerate(units[unit].entries)) {
      EntryFormat format(units[unit], entry);
      visit(number, entry, layouts.findOrAdd(format, [&] { return layoutOf(unit, format); }));
    }
  }

  void writeEntries(size_t unit, EntryPool &pool) const {
    List<uint32_t> offsets;
    offsets.resetTo(units[unit].entries.size());
    forEachEntry(unit, [&](size_t number, const IndexEntry &entry, const EntryLayout &layout) {
      auto [out, offset] = pool.take(unit, entry.name, layout.size);
      offsets[number] = offset;
      // Whole words may run past the prefix, but not past the DIE offset, which overwrites them.
      for (unsigned i = 0; i < layout.prefixSize; i += 4)
        store(out + i, load<uint32_t>(&layout.prefix[i]));
      store(out + layout.prefixSize, units[unit].offsetInUnit + entry.die.value);
      if (entry.hasIndexedParent())
        store(out + layout.prefixSize + 4, offsets[entry.parent]);
    });
  }

  Buffer writeHeader(uint32_t rowCount, uint32_t abbreviationsSize) const {
    // Readers go by this string to learn what DW_IDX_parent means, and ours means what LLVM's does.
    constexpr llvm::StringRef augmentation = "LLVM0700";
    Buffer out;
    out.beginLength();
    out.u16(5);
    out.u16(0);
    for (uint32_t count : unitCounts)
      out.u32(count);
    out.u32(bucketCountFor(rowCount));
    out.u32(rowCount);
    out.u32(abbreviationsSize);
    out.u32(augmentation.size());
    out.append(asBytes(augmentation));
    for (auto kind : {IndexedUnit::Compile, IndexedUnit::LocalType, IndexedUnit::ForeignType})
      for (const IndexedUnit &unit : units)
        if (unit.kind == kind && unit.offsetInUnit == 0)
          out.sized(unit.offsetOrSignature, kind == IndexedUnit::ForeignType ? 8 : 4);
    return out;
  }

  const Workers &workers;
  std::span<const IndexedUnit> units;
  std::array<uint32_t, 3> unitCounts{};
  std::vector<uint32_t> unitNumbers;
  IntegerMap codes;
};

} // namespace

Chunks writeDebugNames(const Workers &workers, std::span<const IndexedUnit> units, size_t padding) {
  return Writer(workers, units).write(padding);
}

} // namespace dsymkit
