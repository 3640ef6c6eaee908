#include "dwarf/unit_source.h"

#include "dwarf/workarounds.h"
#include "support/text.h"

#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {
namespace {

/// Die::offset has 32 bits.
constexpr uint64_t maxUnitSize = UINT32_MAX;

UnitSource wholeSections(const Image &image, UnitSection section) {
  UnitSource whole{.section = section, .bytes = image.section(sectionName(section))};
  auto companion = [&](std::string_view name) {
    return image.section(concat(name, whole.isSplit() ? ".dwo" : ""));
  };
  whole.abbreviations = companion(".debug_abbrev");
  whole.strings = companion(".debug_str");
  whole.stringOffsets = companion(".debug_str_offsets");
  whole.lineStrings = companion(".debug_line_str");
  whole.rangeLists = companion(".debug_rnglists");
  return whole;
}

std::vector<UnitSource> cutAtLengths(const UnitSource &whole, ByteOrder order) {
  std::vector<UnitSource> sources;
  for (Cursor cursor(whole.bytes, order); !cursor.atEnd();) {
    uint64_t start = cursor.position();
    uint64_t length = cursor.initialLength().length;
    if (length > std::min(cursor.remaining(), maxUnitSize))
      throw InputError("the unit at ", Hex{start}, " has length ", Hex{length}, ", which exceeds ",
                       length > cursor.remaining() ? "the section" : "the limit of 4 GiB");
    cursor.skip(length);
    if (length == 0) // padding
      continue;
    UnitSource &source = sources.emplace_back(whole);
    source.offset = start;
    source.size = cursor.position() - start;
    source.bytes = whole.bytes.substr(start, source.size);
  }
  return sources;
}

/// Narrows each source to the contributions that its row in a .dwp's index gives it (DWARF 5,
/// section 7.3.5). libdwarf's reader needs .debug_rnglists.dwo, and fails to load that of a .dwp.
void applyPackageIndex(std::string_view index, ByteOrder order, std::vector<UnitSource> &sources) {
  if (index.empty() || sources.empty())
    return;
  Cursor cursor(index, order);
  bool isVersion5 = cursor.fixed(2) == 5;
  cursor.skip(2);
  uint64_t columnCount = cursor.fixed(4);
  uint64_t rowCount = cursor.fixed(4);
  cursor.skip(12 * cursor.fixed(4)); // the hash table, of no use when every row is read
  std::map<uint64_t, uint64_t> columnOf;
  for (uint64_t column = 0; column < columnCount; ++column)
    columnOf[cursor.fixed(4)] = column;
  uint64_t unitsId = sources.front().isInfo() ? DW_SECT_INFO : DW_SECT_TYPES;
  if (!columnOf.contains(unitsId))
    return;

  for (uint64_t row = 0; row < rowCount; ++row) {
    // A table of offsets is followed by a table of sizes.
    auto cell = [&](uint64_t tableRow, uint64_t id) -> uint64_t {
      if (!columnOf.contains(id))
        return 0;
      return Cursor(index, order, cursor.position() + 4 * (tableRow * columnCount + columnOf[id]))
          .fixed(4);
    };
    auto narrow = [&](std::string_view &section, uint64_t id) {
      section = Cursor(section, order, cell(row, id)).take(cell(rowCount + row, id));
    };
    uint64_t offset = cell(row, unitsId);
    auto source = std::partition_point(sources.begin(), sources.end(),
                                       [&](const UnitSource &s) { return s.offset < offset; });
    if (source == sources.end() || source->offset != offset)
      throw InputError("row ", row + 1, " of the package's index points at no unit");
    narrow(source->abbreviations, DW_SECT_ABBREV);
    narrow(source->stringOffsets, DW_SECT_STR_OFFSETS);
    if (isVersion5)
      narrow(source->rangeLists, DW_SECT_RNGLISTS);
  }
}

} // namespace

const char *sectionName(UnitSection section) {
  constexpr const char *names[] = {".debug_info", ".debug_types", ".debug_info.dwo",
                                   ".debug_types.dwo"};
  return names[size_t(section)];
}

std::vector<UnitSource> findUnitSources(const Image &image, UnitSection section) try {
  std::vector<UnitSource> sources = cutAtLengths(wholeSections(image, section), image.byteOrder);
  mendForLibdwarf(sources, image.byteOrder);
  if (section >= UnitSection::SplitInfo)
    for (std::string_view index : {".debug_cu_index", ".debug_tu_index"})
      applyPackageIndex(image.section(index), image.byteOrder, sources);
  return sources;
} catch (const InputError &error) {
  throw InputError(sectionName(section), ": ", error.what());
}

} // namespace dsymkit::verify
