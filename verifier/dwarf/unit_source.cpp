#include "dwarf/unit_source.h"

#include "dwarf/reader.h"
#include "support/text.h"

#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {
namespace {

/// Die::offset has 32 bits.
constexpr uint64_t maxUnitSize = UINT32_MAX;

UnitSource wholeSections(const Image &image, UnitSection section) {
  UnitSource whole{section, 0, image.section(sectionName(section))};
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
    source.bytes = whole.bytes.substr(start, cursor.position() - start);
  }
  return sources;
}

/// Narrows each source to the contributions that its row in a .dwp's `kind` index gives it.
void applyPackageIndex(const Session &session, const char *kind, ByteOrder order,
                       std::vector<UnitSource> &sources) {
  Dwarf_Xu_Index_Header index = nullptr;
  Dwarf_Unsigned version = 0;
  Dwarf_Unsigned columns = 0;
  Dwarf_Unsigned rows = 0;
  Dwarf_Unsigned slots = 0;
  const char *name = nullptr;
  if (!session.call(dwarf_get_xu_index_header, session.get(), kind, &index, &version, &columns,
                    &rows, &slots, &name))
    return;
  std::unique_ptr<Dwarf_Xu_Index_Header_s, void (*)(Dwarf_Xu_Index_Header)> owner(
      index, dwarf_dealloc_xu_header);

  std::map<Dwarf_Unsigned, Dwarf_Unsigned> columnOf;
  for (Dwarf_Unsigned column = 0; column < columns; ++column) {
    Dwarf_Unsigned id = 0;
    session.call(dwarf_get_xu_section_names, index, column, &id, &name);
    columnOf[id] = column;
  }
  Dwarf_Unsigned unitsId = sources.front().isInfo() ? DW_SECT_INFO : DW_SECT_TYPES;
  for (Dwarf_Unsigned row = 1; row <= rows && columnOf.contains(unitsId); ++row) {
    auto contribution = [&](Dwarf_Unsigned id) {
      std::pair<Dwarf_Unsigned, Dwarf_Unsigned> range;
      if (auto column = columnOf.find(id); column != columnOf.end())
        session.call(dwarf_get_xu_section_offset, index, row, column->second, &range.first,
                     &range.second);
      return range;
    };
    auto narrow = [&](std::string_view &section, Dwarf_Unsigned id) {
      auto [offset, size] = contribution(id);
      section = Cursor(section, order, offset).take(size);
    };
    uint64_t offset = contribution(unitsId).first;
    auto source = std::partition_point(sources.begin(), sources.end(),
                                       [&](const UnitSource &s) { return s.offset < offset; });
    if (source == sources.end() || source->offset != offset)
      throw InputError("row ", row, " of .debug_", kind, "_index points at no unit");
    narrow(source->abbreviations, DW_SECT_ABBREV);
    narrow(source->stringOffsets, DW_SECT_STR_OFFSETS);
    if (version >= 5)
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
  UnitSource whole = wholeSections(image, section);
  std::vector<UnitSource> sources = cutAtLengths(whole, image.byteOrder);
  if (whole.isSplit() && !sources.empty() && !image.section(".debug_cu_index").empty()) {
    Session session({{sectionName(section), whole.bytes},
                     {".debug_abbrev.dwo", whole.abbreviations},
                     {".debug_str.dwo", whole.strings},
                     {".debug_str_offsets.dwo", whole.stringOffsets},
                     {".debug_cu_index", image.section(".debug_cu_index")},
                     {".debug_tu_index", image.section(".debug_tu_index")}},
                    image.byteOrder);
    applyPackageIndex(session, "cu", image.byteOrder, sources);
    applyPackageIndex(session, "tu", image.byteOrder, sources);
  }
  return sources;
} catch (const InputError &error) {
  throw InputError(sectionName(section), ": ", error.what());
}

} // namespace dsymkit::verify
