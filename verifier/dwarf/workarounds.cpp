#include "dwarf/workarounds.h"

#include <dwarf.h>

namespace dsymkit::verify {
namespace {

/// The reference to a Clang module has DW_AT_GNU_dwo_id, which libdwarf forbids in DWARF 5. Returns
/// a copy in which that attribute has an unassigned number, or null if there is no such attribute.
std::shared_ptr<const std::string> hideDwoIds(std::string_view abbreviations) {
  constexpr std::string_view dwoIdAsData8 = "\xb1\x42\x07";
  constexpr std::string_view unassignedAsData8 = "\xff\x42\x07";
  size_t at = abbreviations.find(dwoIdAsData8);
  if (at == std::string_view::npos)
    return nullptr;
  auto copy = std::make_shared<std::string>(abbreviations);
  for (; at != std::string_view::npos; at = abbreviations.find(dwoIdAsData8, at + 1))
    copy->replace(at, dwoIdAsData8.size(), unassignedAsData8);
  return copy;
}

/// libdwarf compares the offset of a type unit's type with the unit's length, forgetting that only
/// the offset counts the length field. With DWARF64 a small type fits in those 12 bytes.
std::shared_ptr<const std::string> padWideUnit(std::string_view unit, ByteOrder order) {
  constexpr unsigned lengthFieldSize = 12;
  auto copy = std::make_shared<std::string>(unit);
  copy->append(lengthFieldSize, '\0');
  for (unsigned i = 0; i < 8; ++i)
    (*copy)[order == ByteOrder::Little ? 4 + i : 11 - i] = char(uint64_t(unit.size()) >> 8 * i);
  return copy;
}

} // namespace

void mendForLibdwarf(std::vector<UnitSource> &sources, ByteOrder order) {
  if (sources.empty())
    return;
  std::shared_ptr<const std::string> abbreviations = hideDwoIds(sources.front().abbreviations);
  for (UnitSource &source : sources) {
    Cursor header(source.bytes, order);
    bool isWide = header.initialLength().offsetSize == 8;
    bool isVersion5 = header.fixed(2) >= 5;
    uint64_t type = isVersion5 ? header.fixed(1) : 0;
    if (isVersion5 && abbreviations)
      source.abbreviations = *(source.mendedAbbreviations = abbreviations);
    if (isWide && (!source.isInfo() || type == DW_UT_type || type == DW_UT_split_type))
      source.bytes = *(source.mendedBytes = padWideUnit(source.bytes, order));
  }
}

} // namespace dsymkit::verify
