#include "dwarf/UnitSource.h"

#include "plumbing/Parallel.h"

#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {
namespace {

/// Die::offset has 32 bits.
constexpr uint64_t maxUnitSize = UINT32_MAX;

std::string_view upToLastTerminator(std::string_view strings) {
  return strings.substr(0, strings.rfind('\0') + 1);
}

UnitSource wholeSections(const Image &image, UnitSection section) {
  UnitSource whole{
      .section = section, .order = image.byteOrder, .bytes = image.section(sectionName(section))};
  auto companion = [&](std::string_view name) {
    return image.section(concat(name, whole.isSplit() ? ".dwo" : ""));
  };
  whole.abbreviationSection = companion(".debug_abbrev");
  whole.strings = upToLastTerminator(companion(".debug_str"));
  whole.lineStrings = upToLastTerminator(companion(".debug_line_str"));
  whole.stringOffsets = companion(".debug_str_offsets");
  whole.lines = companion(".debug_line");
  whole.rangeLists = companion(".debug_rnglists");
  whole.locationLists = companion(".debug_loclists");
  whole.locationPairs = companion(".debug_loc");
  return whole;
}

UnitHeader readHeader(const UnitSource &source) {
  UnitHeader header;
  Cursor cursor(source.bytes, source.order);
  header.sizes.offset = cursor.initialLength().offsetSize;
  header.version = cursor.fixed(2);
  if (header.version < 2 || header.version > 5)
    throw InputError("version ", header.version, " is unknown");
  header.type = source.isInfo() ? DW_UT_compile : DW_UT_type;
  if (header.version >= 5) {
    header.type = cursor.fixed(1);
    header.sizes.address = cursor.fixed(1);
  }
  header.abbreviationsField = cursor.position();
  header.abbreviationsOffset = cursor.fixed(header.sizes.offset);
  if (header.version < 5)
    header.sizes.address = cursor.fixed(1);
  header.sizes.refAddr = header.version == 2 ? header.sizes.address : header.sizes.offset;
  if (header.type < DW_UT_compile || header.type > DW_UT_split_type)
    throw InputError("unit type ", Hex{header.type}, " is unknown");
  if (header.sizes.address != 2 && header.sizes.address != 4 && header.sizes.address != 8)
    throw InputError("an address cannot have ", header.sizes.address, " bytes");
  if (header.type != DW_UT_compile && header.type != DW_UT_partial)
    header.signature = cursor.fixed(8);
  if (header.isOfTypeUnit())
    header.typeOffset = cursor.fixed(header.sizes.offset);
  header.size = cursor.position();
  return header;
}

std::vector<UnitSource> cutAtLengths(const UnitSource &whole) {
  std::vector<UnitSource> sources;
  for (uint64_t start = 0; start < whole.bytes.size();) {
    UnitSource source = whole;
    source.offset = start;
    source.bytes.remove_prefix(start);
    try {
      // More zeros than any alignment needs are what a crash or a full disk leaves of units.
      constexpr uint64_t maxPadding = 31;
      uint64_t zeros = std::min(source.bytes.find_first_not_of('\0'), source.bytes.size());
      if (zeros > maxPadding) {
        source.bytes = source.bytes.substr(0, zeros == source.bytes.size() ? zeros : zeros / 4 * 4);
        throw InputError("there are ", zeros, " bytes of zeros in its place");
      }
      if (zeros == source.bytes.size())
        break;
      Cursor cursor(source.bytes, source.order);
      uint64_t length = cursor.initialLength().length;
      if (length > cursor.remaining())
        throw InputError("its length, ", Hex{length}, ", exceeds the section");
      source.bytes = source.bytes.substr(0, cursor.position() + length);
      if (source.bytes.size() > maxUnitSize)
        throw Fault(Check::NotChecked, "it exceeds the limit of 4 GiB");
      if (length != 0) // or it is padding
        source.header = readHeader(source);
    } catch (const InputError &error) {
      source.fault = std::make_shared<Fault>(checkOf(error, Check::UnitHeader), error.what());
    }
    start += source.bytes.size();
    // After a bad header the next may be anywhere, and guesses that fail are not findings.
    if (source.fault && !sources.empty() && sources.back().fault && sources.back().header.size == 0)
      sources.back().bytes =
          whole.bytes.substr(sources.back().offset, start - sources.back().offset);
    else if (source.fault || source.header.size != 0)
      sources.push_back(std::move(source));
  }
  return sources;
}

void decodeAbbreviations(std::vector<UnitSource> &sources) {
  using Key = std::tuple<const char *, uint64_t, uint8_t, uint8_t, uint8_t>;
  std::map<Key, std::shared_ptr<AbbreviationTable>> tables;
  std::vector<std::pair<const UnitSource *, AbbreviationTable *>> firstUses;
  for (UnitSource &source : sources) {
    if (source.fault)
      continue;
    FormSizes sizes = source.header.sizes;
    auto &table = tables[{source.abbreviationSection.data(), source.header.abbreviationsOffset,
                          sizes.offset, sizes.address, sizes.refAddr}];
    if (!table) {
      table = std::make_shared<AbbreviationTable>();
      firstUses.emplace_back(&source, table.get());
    }
    source.abbreviations = table;
  }
  parallelFor(firstUses.size(), [&](size_t i) {
    auto [source, table] = firstUses[i];
    table->decode(source->abbreviationSection, source->header.abbreviationsOffset,
                  source->header.sizes);
  });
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
    narrow(source->abbreviationSection, DW_SECT_ABBREV);
    narrow(source->stringOffsets, DW_SECT_STR_OFFSETS);
    if (isVersion5)
      narrow(source->rangeLists, DW_SECT_RNGLISTS);
    // These are not loaded when only indexes are checked.
    std::string_view &locations = isVersion5 ? source->locationLists : source->locationPairs;
    if (!locations.empty())
      narrow(locations, DW_SECT_LOCLISTS);
    if (!source->lines.empty())
      narrow(source->lines, DW_SECT_LINE);
  }
}

} // namespace

bool UnitHeader::isOfTypeUnit() const { return type == DW_UT_type || type == DW_UT_split_type; }

const char *sectionName(UnitSection section) {
  constexpr const char *names[] = {".debug_info", ".debug_types", ".debug_info.dwo",
                                   ".debug_types.dwo"};
  return names[size_t(section)];
}

std::vector<UnitSource> findUnitSources(const Image &image, UnitSection section) try {
  std::vector<UnitSource> sources = cutAtLengths(wholeSections(image, section));
  if (section >= UnitSection::SplitInfo)
    for (std::string_view index : {".debug_cu_index", ".debug_tu_index"})
      applyPackageIndex(image.section(index), image.byteOrder, sources);
  decodeAbbreviations(sources);
  return sources;
} catch (const InputError &error) {
  throw InputError(sectionName(section), ": ", error.what());
}

} // namespace dsymkit::verify
