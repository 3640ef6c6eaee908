#include "reindex/SplitFile.h"

namespace dsymkit {
namespace {

/// How a package's index numbers the sections. Types is only before DWARF 5, and Rnglists from it
/// on.
enum Column : uint32_t { Info = 1, Types = 2, Abbrev = 3, StrOffsets = 6, Rnglists = 8 };

struct Extent {
  uint32_t offset = 0;
  uint32_t size = 0;

  Bytes in(const Section &section) const { return Cursor(section, offset).bytes(size); }
  auto operator<=>(const Extent &) const = default;
};

/// What one unit of a package has of each section.
struct PackageRow {
  bool isInTypesSection = false;
  Extent units, abbrev, strOffsets, rnglists;

  auto operator<=>(const PackageRow &) const = default;
};

/// An index is a header, a hash table, the section of each column, and tables of offsets and sizes.
void readPackageIndex(const Section &index, std::vector<PackageRow> &rows) {
  if (index.empty())
    return;
  Cursor cursor(index);
  uint32_t version = cursor.u32();
  if (version != 2 && version != 5)
    cursor.reject("unsupported version " + Twine(version));
  uint64_t columnCount = cursor.u32();
  uint64_t rowCount = cursor.u32();
  cursor.skip(uint64_t(cursor.u32()) * 12);
  Cursor columns = cursor.take(columnCount * 4);
  if (rowCount > cursor.remaining() / 8 / std::max<uint64_t>(columnCount, 1))
    cursor.reject("the table is smaller than its header says");
  Cursor offsets = cursor.take(rowCount * columnCount * 4);

  for (uint64_t number = 0; number < rowCount; ++number) {
    PackageRow &row = rows.emplace_back();
    for (Cursor column = columns; !column.atEnd();) {
      Extent extent{offsets.u32(), cursor.u32()};
      uint32_t kind = column.u32();
      if ((kind == Info || kind == Types) && extent.size != 0) {
        row.units = extent;
        row.isInTypesSection = kind == Types;
      } else if (kind == Abbrev) {
        row.abbrev = extent;
      } else if (kind == StrOffsets) {
        row.strOffsets = extent;
      } else if (kind == Rnglists && version == 5) {
        row.rnglists = extent;
      }
    }
  }
}

/// Joins the units that came from one .dwo file, so that its abbreviations are read once.
std::vector<PackageRow> joinNeighbours(std::vector<PackageRow> rows) {
  llvm::sort(rows);
  std::vector<PackageRow> joined;
  for (const PackageRow &row : rows) {
    PackageRow *last = joined.empty() ? nullptr : &joined.back();
    if (!last || last->isInTypesSection != row.isInTypesSection) {
      joined.push_back(row);
      continue;
    }
    uint64_t end = uint64_t(last->units.offset) + last->units.size;
    if (end > row.units.offset)
      fail("the package's units overlap at " + hex(row.units.offset));
    if (end == row.units.offset && last->abbrev == row.abbrev &&
        last->strOffsets == row.strOffsets &&
        (last->rnglists == row.rnglists || last->rnglists.size == 0 || row.rnglists.size == 0)) {
      last->units.size += row.units.size;
      last->rnglists = row.rnglists.size ? row.rnglists : last->rnglists;
    } else {
      joined.push_back(row);
    }
  }
  return joined;
}

} // namespace

SplitFile::SplitFile(const Workers &workers, const std::string &path, const DwarfSections &program)
    : file(path), image(file.bytes()) {
  std::vector<Part> found = findParts(workers, program);
  parts.resize(found.size());
  workers.forEach(found.size(), [&](size_t part) {
    parts[part] = std::make_unique<DebugInfo>(found[part].sections, found[part].isTypesSection);
  });
  for (const auto &info : parts) {
    for (Unit &unit : info->units()) {
      if (unit.isTypeUnit())
        types.push_back({info.get(), &unit});
      else
        compileUnits.try_emplace(unit.signature, Member{info.get(), &unit});
    }
  }
}

std::vector<SplitFile::Part> SplitFile::findParts(const Workers &workers,
                                                  const DwarfSections &program) {
  DwarfSections whole;
  whole.info.name = ".debug_info.dwo";
  whole.abbrev.name = ".debug_abbrev.dwo";
  whole.str.name = ".debug_str.dwo";
  whole.strOffsets.name = ".debug_str_offsets.dwo";
  whole.rnglists.name = ".debug_rnglists.dwo";
  whole.addr = program.addr;
  whole.ranges = program.ranges;
  Section typesSection{".debug_types.dwo"};
  Section unitIndex{".debug_cu_index"};
  Section typeIndex{".debug_tu_index"};
  image.load(workers, {&whole.info, &whole.abbrev, &whole.str, &whole.strOffsets, &whole.rnglists,
                       &typesSection, &unitIndex, &typeIndex});
  if (std::max(whole.info.size(), typesSection.size()) > UINT32_MAX)
    fail("its units are larger than the limit of 4 GiB");

  std::vector<Part> found;
  if (unitIndex.empty()) {
    found.push_back({whole, false});
    found.emplace_back(Part{whole, true}).sections.info = typesSection;
    return found;
  }
  std::vector<PackageRow> rows;
  readPackageIndex(unitIndex, rows);
  readPackageIndex(typeIndex, rows);
  for (const PackageRow &row : joinNeighbours(std::move(rows))) {
    DwarfSections &own = found.emplace_back(Part{whole, row.isInTypesSection}).sections;
    own.info = row.isInTypesSection ? typesSection : whole.info;
    own.info.bytes = row.units.in(own.info);
    own.abbrev.bytes = row.abbrev.in(whole.abbrev);
    own.strOffsets.bytes = row.strOffsets.in(whole.strOffsets);
    own.rnglists.bytes = row.rnglists.in(whole.rnglists);
  }
  return found;
}

SplitFile::Member SplitFile::attach(const Unit &skeleton) {
  auto found = compileUnits.find(skeleton.signature);
  if (found == compileUnits.end())
    fail("it is from another build: it has no unit with id " + hex(skeleton.signature));
  Unit &unit = *found->second.unit;
  unit.addrBase = skeleton.addrBase;
  unit.baseAddress = skeleton.baseAddress;
  // The table of lists follows a header: the length, and then eight bytes.
  unit.rnglistsBase = (unit.encoding.offsetSize == 8 ? 12 : 4) + 8;
  if (Value base = skeleton.root().find(DW_AT_GNU_ranges_base, ValueKind::SectionOffset)) {
    DwarfSections &view = views.emplace_back(found->second.info->sections());
    Cursor ranges(view.ranges, base.number);
    view.ranges.bytes = ranges.bytes(ranges.remaining());
    unit.sections = &view;
  }
  return found->second;
}

} // namespace dsymkit
