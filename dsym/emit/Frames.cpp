#include "emit/Frames.h"

namespace dsymkit {
namespace {

Cursor takeEntry(Cursor &cursor) {
  uint8_t offsetSize = 0;
  Cursor entry = takeContribution(cursor, offsetSize);
  if (offsetSize != 4)
    entry.reject("64-bit frame entries are not supported");
  return entry;
}

} // namespace

void copyFrames(ShardBuilder &builder) try {
  const Section &section = builder.unit->sections->frame;
  Buffer &out = builder[SectionId::Frame];
  IntegerMap commonEntries;
  auto copyCommonEntry = [&](uint32_t offset) {
    Cursor cursor(section, offset);
    if (takeEntry(cursor).u32() != DW_CIE_ID)
      cursor.reject("a frame entry's CIE pointer leads to no CIE");
    uint32_t start = out.size();
    out.append(section.bytes.first(cursor.offset()).subspan(offset));
    return start;
  };

  for (Cursor cursor(section); !cursor.atEnd();) {
    Cursor entry = takeEntry(cursor);
    uint32_t common = entry.atEnd() ? DW_CIE_ID : entry.u32();
    if (common == DW_CIE_ID)
      continue;
    std::optional<uint64_t> function =
        builder.source->linkedAddress(entry.sized(builder.unit->encoding.addressSize));
    if (!function)
      continue;
    common = commonEntries.findOrAdd(common, [&] { return copyCommonEntry(common); });
    size_t start = out.beginLength();
    builder.offsetInto(SectionId::Frame, SectionId::Frame, common);
    builder.address(SectionId::Frame, *function);
    out.append(entry.bytes(entry.remaining()));
    out.endLength(start);
  }
} catch (const Error &error) {
  builder.warn(WarningId::DamagedFrames, error.what(),
               "the rest of the unwind information is left out");
}

} // namespace dsymkit
