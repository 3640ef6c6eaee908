#include "cli/LinkAddressRanges.h"

#include "dwarf/DebugInfo.h"
#include "fs/MappedFile.h"
#include "fs/StagedFile.h"
#include "macho/MachOFile.h"

namespace dsymkit {
namespace {

/// A field of the result that names a unit, and its right value.
struct Correction {
  Bytes field;
  uint64_t unit;
};

Bytes addressRangesOf(const MachOFile &slice) {
  const macho::section_64 *section = slice.findSection("__DWARF", "__debug_aranges");
  return section ? slice.contents(*section) : Bytes();
}

void findCorrections(const MachOFile &before, const MachOFile &after,
                     std::vector<Correction> &corrections) {
  Section ranges{".debug_aranges", addressRangesOf(after)};
  if (ranges.bytes.empty() || asText(ranges.bytes) != asText(addressRangesOf(before)))
    return;
  DebugInfo oldInfo(before.dwarfSections());
  DebugInfo newInfo(after.dwarfSections());
  if (oldInfo.units().size() != newInfo.units().size())
    fail("dsymutil has changed the number of units");
  std::map<uint64_t, uint64_t> moves;
  for (auto [oldUnit, newUnit] : llvm::zip(oldInfo.units(), newInfo.units()))
    if (oldUnit.begin != newUnit.begin)
      moves[oldUnit.begin.value] = newUnit.begin.value;

  for (Cursor cursor(ranges); !cursor.atEnd();) {
    uint8_t offsetSize = 0;
    Cursor set = takeContribution(cursor, offsetSize);
    if (set.atEnd())
      continue;
    set.u16(); // the version
    uint64_t field = set.offset();
    if (auto move = moves.find(set.sized(offsetSize)); move != moves.end())
      corrections.push_back({ranges.bytes.subspan(field, offsetSize), move->second});
  }
}

} // namespace

bool correctAddressRanges(const std::string &original, const std::string &result) {
  MappedFile before(original);
  MappedFile after(result);
  std::vector<Correction> corrections;
  for (const MachOFile &newSlice : openSlices(after.bytes()))
    for (const MachOFile &oldSlice : openSlices(before.bytes()))
      if (oldSlice.architecture().name() == newSlice.architecture().name())
        findCorrections(oldSlice, newSlice, corrections);
  if (corrections.empty())
    return false;

  StagedFile out(result, "", FileRole::InPlace);
  out.write(0, after.bytes());
  for (const auto &[field, unit] : corrections)
    out.write(field.data() - after.bytes().data(),
              {reinterpret_cast<const uint8_t *>(&unit), field.size()});
  out.commit();
  return true;
}

} // namespace dsymkit
