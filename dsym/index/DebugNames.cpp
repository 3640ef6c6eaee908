// .debug_names is a header, the lists of units, a hash table of names, abbreviations, and a pool
// that holds each name's entries. DW_IDX_parent is the offset of another entry in that pool, as
// likely ahead as behind. An entry's size depends only on whether its parent is indexed, so one
// pass gives every entry its offset, and a second writes parents as plain integers.

#include "index/DebugNames.h"

#include "index/HashTable.h"
#include "support/IntegerMap.h"

#include "llvm/BinaryFormat/Dwarf.h"

#include <mutex>
#include <set>

namespace dsymkit {
namespace {

using namespace llvm::dwarf;

enum class ParentForm : uint8_t { Reference, Flag, Absent };

/// All that an entry's abbreviation depends on.
struct Shape {
  uint16_t tag;
  IndexedUnit::Kind unitKind;
  ParentForm parent;

  Shape(const IndexedUnit &unit, const IndexEntry &entry)
      : tag(entry.tag), unitKind(unit.kind),
        parent(entry.parent == IndexEntry::unindexedParent  ? ParentForm::Flag
               : entry.parent == IndexEntry::unstatedParent ? ParentForm::Absent
                                                            : ParentForm::Reference) {}
  uint32_t key() const { return std::bit_cast<uint32_t>(*this); }
  auto operator<=>(const Shape &) const = default;
};

struct Field {
  Index index;
  Form form;
  uint8_t size;
};

struct EntryLayout {
  uint32_t code;
  uint32_t size;
  llvm::SmallVector<Field, 4> fields;
};

Field unitField(Index index, size_t units) {
  if (units <= 0x100)
    return {index, DW_FORM_data1, 1};
  return units <= 0x10000 ? Field{index, DW_FORM_data2, 2} : Field{index, DW_FORM_data4, 4};
}

class Writer {
public:
  Writer(const Workers &workers, std::span<const IndexedUnit> units)
      : workers(workers), units(units), groups(groupByName(workers, units, std::nullopt)),
        rows(groups.partCount()), partStarts(groups.partCount()) {}

  Chunks write(size_t padding) {
    numberUnits();
    Buffer abbreviations = writeAbbreviations();
    abbreviations.zeros(padding);
    placeEntries();
    HashTable table = writeHashTable(workers, rows, partStarts, Accelerator::Dwarf);

    Chunks chunks(3 + groups.partCount());
    chunks[0] = writeHeader(table, abbreviations.size());
    chunks[1] = std::move(table.bytes);
    chunks[2] = std::move(abbreviations);
    writePool(std::span(chunks).subspan(3));
    store<uint32_t>(chunks[0].at(0), totalSize(chunks) - 4);
    return chunks;
  }

private:
  /// Type units share one numbering, with the local ones first.
  void numberUnits() {
    for (const IndexedUnit &unit : units) {
      unitNumbers.push_back(unitCounts[unit.kind]++);
      firstEntries.push_back(unit.entries.size());
    }
    for (size_t i = 0; i < units.size(); ++i)
      if (units[i].kind == IndexedUnit::ForeignType)
        unitNumbers[i] += unitCounts[IndexedUnit::LocalType];
    entryOffsets.resize_for_overwrite(toStartOffsets(firstEntries));
  }

  std::set<Shape> collectShapes() const {
    std::set<Shape> shapes;
    std::mutex mutex;
    workers.forEach(units.size(), [&](size_t unit) {
      IntegerMap seen;
      for (const IndexEntry &entry : units[unit].entries) {
        Shape shape(units[unit], entry);
        seen.findOrAdd(shape.key(), [&] {
          std::scoped_lock lock(mutex);
          return shapes.insert(shape).second;
        });
      }
    });
    return shapes;
  }

  llvm::SmallVector<Field, 4> fieldsOf(Shape shape) const {
    size_t compileUnits = unitCounts[IndexedUnit::Compile];
    llvm::SmallVector<Field, 4> fields;
    if (shape.unitKind != IndexedUnit::Compile)
      fields.push_back(unitField(DW_IDX_type_unit, units.size() - compileUnits));
    if (shape.unitKind != IndexedUnit::LocalType && compileUnits > 1)
      fields.push_back(unitField(DW_IDX_compile_unit, compileUnits));
    fields.push_back({DW_IDX_die_offset, DW_FORM_ref4, 4});
    if (shape.parent == ParentForm::Reference)
      fields.push_back({DW_IDX_parent, DW_FORM_ref4, 4});
    else if (shape.parent == ParentForm::Flag)
      fields.push_back({DW_IDX_parent, DW_FORM_flag_present, 0});
    return fields;
  }

  Buffer writeAbbreviations() {
    Buffer out;
    for (Shape shape : collectShapes()) {
      uint32_t code = layouts.size() + 1;
      layoutNumbers.set(shape.key(), layouts.size());
      EntryLayout &layout =
          layouts.emplace_back(EntryLayout{code, llvm::getULEB128Size(code), fieldsOf(shape)});
      out.uleb(code);
      out.uleb(shape.tag);
      for (const Field &field : layout.fields) {
        out.uleb(field.index);
        out.uleb(field.form);
        layout.size += field.size;
      }
      out.u16(0);
    }
    out.u8(0);
    return out;
  }

  /// Going unit by unit reads entries in the order they lie in. Name by name, each is a cache miss.
  template <typename Visit> void forEachEntry(Visit visit) const {
    workers.forEach(units.size(), [&](size_t unit) {
      for (auto [number, entry] : llvm::enumerate(units[unit].entries))
        visit(unit, firstEntries[unit] + number, entry,
              layouts[layoutNumbers.find(Shape(units[unit], entry).key())]);
    });
  }

  template <typename Visit> void forEachName(size_t part, Visit visit) const {
    forEachRun(groups[part], [](const EntryRef &ref) { return ref.name; }, visit);
  }

  void placeEntries() {
    std::vector<uint8_t> sizes(entryOffsets.size());
    forEachEntry([&](size_t, size_t number, const IndexEntry &, const EntryLayout &layout) {
      sizes[number] = layout.size;
    });
    workers.forEach(groups.partCount(), [&](size_t part) {
      uint64_t offset = 0;
      forEachName(part, [&](std::span<const EntryRef> refs) {
        rows[part].push_back({refs[0].hash(), refs[0].string(), uint32_t(offset)});
        for (const EntryRef &ref : refs) {
          size_t number = firstEntries[ref.unit()] + ref.entry();
          entryOffsets[number] = offset;
          offset += sizes[number];
        }
        ++offset; // the zero that ends a name's entries
      });
      partStarts[part] = offset;
    });
    partStarts.push_back(toStartOffsets(partStarts));
  }

  size_t partOf(const IndexEntry &entry) const {
    return partOfHash(entry.hash, groups.partCount());
  }

  uint32_t valueOf(const Field &field, size_t unitNumber, const IndexEntry &entry) const {
    const IndexedUnit &unit = units[unitNumber];
    if (field.index == DW_IDX_die_offset)
      return entry.die.value;
    if (field.index == DW_IDX_parent && field.size > 0)
      return partStarts[partOf(unit.entries[entry.parent])] +
             entryOffsets[firstEntries[unitNumber] + entry.parent];
    bool namesSkeleton = field.index == DW_IDX_compile_unit && unit.kind != IndexedUnit::Compile;
    return namesSkeleton ? unit.skeleton : unitNumbers[unitNumber];
  }

  void writePool(std::span<Buffer> parts) const {
    workers.forEach(parts.size(), [&](size_t part) {
      parts[part].zeros(partStarts[part + 1] - partStarts[part]);
    });
    forEachEntry(
        [&](size_t unit, size_t number, const IndexEntry &entry, const EntryLayout &layout) {
          uint8_t *out = parts[partOf(entry)].at(entryOffsets[number]);
          out += llvm::encodeULEB128(layout.code, out);
          for (const Field &field : layout.fields)
            for (uint32_t value = valueOf(field, unit, entry), i = 0; i < field.size; ++i)
              *out++ = value >> 8 * i;
        });
  }

  Buffer writeHeader(const HashTable &table, uint32_t abbreviationsSize) const {
    // Readers go by this string to learn what DW_IDX_parent means, and ours means what LLVM's does.
    constexpr llvm::StringRef augmentation = "LLVM0700";
    Buffer out;
    out.beginLength();
    out.u16(5);
    out.u16(0);
    for (uint32_t count : unitCounts)
      out.u32(count);
    out.u32(table.bucketCount);
    out.u32(table.rowCount);
    out.u32(abbreviationsSize);
    out.u32(augmentation.size());
    out.append(asBytes(augmentation));
    for (auto kind : {IndexedUnit::Compile, IndexedUnit::LocalType, IndexedUnit::ForeignType})
      for (const IndexedUnit &unit : units)
        if (unit.kind == kind)
          out.sized(unit.offsetOrSignature, kind == IndexedUnit::ForeignType ? 8 : 4);
    return out;
  }

  const Workers &workers;
  std::span<const IndexedUnit> units;
  Partition<EntryRef> groups;
  std::vector<std::vector<HashRow>> rows;
  std::vector<uint64_t> partStarts;
  std::array<uint32_t, 3> unitCounts{};
  std::vector<uint32_t> unitNumbers;
  std::vector<uint64_t> firstEntries;
  /// Each entry's offset from the start of its part of the pool.
  llvm::SmallVector<uint32_t, 0> entryOffsets;
  std::vector<EntryLayout> layouts;
  IntegerMap layoutNumbers;
};

} // namespace

Chunks writeDebugNames(const Workers &workers, std::span<const IndexedUnit> units, size_t padding) {
  return Writer(workers, units).write(padding);
}

} // namespace dsymkit
