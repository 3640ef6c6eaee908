#include "shrink/LinkedSource.h"

#include "reindex/SplitUnits.h"

namespace dsymkit {

LinkedSource::LinkedSource(const LinkedDwarf &dwarf, const MappedFile *file)
    : file(file), live(dwarf.live) {
  isLinked = true;
  lowestAddress = live.data.empty() ? UINT64_MAX : live.data.front().begin;
  if (!dwarf.isFromGold)
    lowestAddress = std::min<uint64_t>(lowestAddress, 2);
  DwarfSections sections = dwarf.sections;
  sections.frame.bytes = {}; // It points into no other section, and so stays as it is.
  if (!dwarf.types.empty()) {
    sections.typesStart = sections.info.size();
    joinedUnits.append(sections.info.bytes);
    joinedUnits.append(dwarf.types.bytes);
    sections.info.bytes = joinedUnits.bytes();
  }
  info = std::make_unique<DebugInfo>(sections);

  listedRanges = readAddressRangeSets(dwarf.addressRanges);
  for (const Unit &unit : info->units()) {
    // A unit that only names a clang module has no addresses, and is passed on as it is.
    if (isSplitSkeleton(unit))
      refuse("part of its debug info is in another file, '" + unit.dwoName() +
             "'; split DWARF cannot be shrunk, so build without -gsplit-dwarf, or "
             "Cargo's split-debuginfo");
    highestMark = llvm::maxUIntN(8ULL * unit.encoding.addressSize);
    extents.push_back(findExtent(unit, listedRanges[unit.begin.value]));
  }
}

void LinkedSource::release() const {
  // Every pass maps the pages again, which only a large file's memory is worth.
  if (file && file->bytes().size() >= 32 << 20)
    file->release(file->bytes());
}

UnitExtent LinkedSource::findExtent(const Unit &unit, llvm::ArrayRef<AddressRange> listed) const {
  UnitExtent extent;
  Die root = unit.root();
  if (root.has(HasRanges)) {
    ListReader list(unit, root.find(DW_AT_ranges, ValueKind::SectionOffset), ListKind::Ranges);
    for (ListEntry entry; list.next(entry);)
      addRange(entry.range, list.ownBase().value_or(entry.range.begin), extent);
  } else if (auto bounds = codeRangesOf(root); !bounds.empty() && bounds[0].begin < bounds[0].end) {
    // dsymutil's bounds take in the functions of other units, and LLVM lists data too.
    if (isKept(bounds[0].begin))
      llvm::copy_if(listed, std::back_inserter(extent.live), [&](AddressRange range) {
        return bounds[0].begin <= range.begin && range.end <= bounds[0].end;
      });
    if (extent.live.empty())
      addRange(bounds[0], bounds[0].begin, extent);
  } else if (!root.abbreviation->hasChildren) { // assembly, before DWARF had range lists
    for (AddressRange range : listed)
      addRange(range, range.begin, extent);
  }
  // GNU ld lets several units claim one inline function, and lldb's search fails where one unit's
  // range lies inside another's. So neighbours stay apart.
  coalesce(extent.live, /*joinsNeighbours=*/false);
  return extent;
}

void LinkedSource::addRange(AddressRange range, uint64_t anchor, UnitExtent &extent) const {
  if (isKept(anchor))
    extent.live.push_back(range);
  else if (anchor == 0)
    extent.discardedEnd = std::max(extent.discardedEnd, range.end);
}

bool LinkedSource::hasDiscardedCodeOverLiveCode() const {
  uint64_t discardedEnd = 0;
  uint64_t firstLive = UINT64_MAX;
  for (const UnitExtent &extent : extents) {
    discardedEnd = std::max(discardedEnd, extent.discardedEnd);
    if (!extent.live.empty())
      firstLive = std::min(firstLive, extent.live.front().begin);
  }
  return firstLive < discardedEnd;
}

UnitExtent LinkedSource::extentOf(const Unit &unit) const { return extents[info->numberOf(unit)]; }

std::vector<AddressRange> LinkedSource::dataOf(const Unit &unit) const {
  const UnitExtent &extent = extents[info->numberOf(unit)];
  std::vector<AddressRange> data = listedRanges.at(unit.begin.value);
  std::erase_if(data, [&](AddressRange range) {
    return !live.hasCodeAt(range.begin) || range.begin >= range.end ||
           range.begin < extent.discardedEnd || containsAddress(extent.live, range.begin);
  });
  return data;
}

// A variable may be outside the sections, as a device's register is, so only a mark makes it dead.
std::optional<uint64_t> LinkedSource::linkedAddress(uint64_t address) const {
  bool isLive = address >= lowestAddress && address < highestMark - 1;
  return isLive ? std::optional(address) : std::nullopt;
}

std::optional<CodeRange> LinkedSource::liveCode(AddressRange range, bool /*isLabel*/) const {
  return isKept(range.begin) ? std::optional(CodeRange{range.begin, range.end}) : std::nullopt;
}

} // namespace dsymkit
