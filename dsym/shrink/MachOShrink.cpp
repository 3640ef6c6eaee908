#include "shrink/Shrink.h"

#include "index/Tables.h"

#include "llvm/ADT/StringExtras.h"

namespace dsymkit {
namespace {

void refuseUnknownSections(const MachOFile &dsym) {
  std::vector<std::string> known;
  for (StringRef name : knownDebugSections())
    known.push_back(machOSectionName(name));
  for (const Segment &segment : dsym.segments())
    for (const macho::section_64 &section : segment.sections)
      if (StringRef name = fixedName(section.sectname);
          name.starts_with("__debug_") && section.size != 0 && !llvm::is_contained(known, name))
        refuseUnknownSection(name);
}

void refusePathsInSwiftModules(const MachOFile &dsym, const PrefixMap &prefixMap) {
  for (StringRef text : llvm::split(asText(dsym.dwarfSection("__swift_ast")), '\0'))
    if (prefixMap.mapText(text))
      fail("its Swift modules would keep a path that --prefix-map is to replace; give that flag "
           "to dsymkit-link, or drop the modules with --only-backtraces");
}

LinkedDwarf dwarfOf(const MachOFile &dsym) {
  LinkedDwarf dwarf;
  dwarf.sections = dsym.dwarfSections();
  for (Section *section : {&dwarf.types, &dwarf.addressRanges})
    section->bytes = dsym.dwarfSection(machOSectionName(section->name));
  // A dSYM describes nothing that was discarded, so every address counts.
  dwarf.live.code = dwarf.live.data = {{0, UINT64_MAX}};
  return dwarf;
}

/// The tables do not count. They list every unit of a dSYM, and so have no more names than before.
bool isLargerThanBefore(std::span<const NewSection> sections, const MachOFile &dsym) {
  int64_t growth = 0;
  for (const NewSection &section : sections) {
    std::string name = machOSectionName(section.name);
    size_t oldSize = isAcceleratorSection(name) ? 0 : dsym.dwarfSection(name).size();
    growth += int64_t(section.contents.size()) - int64_t(oldSize);
  }
  return growth > 0;
}

} // namespace

ShrunkSlice shrinkSlice(const Workers &workers, const MachOFile &dsym, const ShrinkRequest &request,
                        Accelerator accelerator, FileRegion out, Diagnostics &diagnostics) {
  requireDsym(dsym);
  refuseUnknownSections(dsym);
  LinkedDwarf dwarf = dwarfOf(dsym);
  if (!request.prefixMap.empty() && !request.keepsOnlyBacktraces)
    refusePathsInSwiftModules(dsym, request.prefixMap);
  std::vector<NewSection> sections;
  std::optional<ShrinkOutcome> outcome;
  if (!dwarf.sections.info.empty())
    outcome =
        isShrunk(dwarf.sections, request) ? ShrinkOutcome::ShrunkAlready : ShrinkOutcome::Shrunk;
  if (outcome == ShrinkOutcome::Shrunk) {
    std::optional<ShrunkDwarf> shrunk = shrinkDwarf(workers, dwarf, request, diagnostics);
    if (shrunk && (request.needsNewDwarf() || !isLargerThanBefore(shrunk->sections, dsym)))
      sections = std::move(shrunk->sections);
    else
      outcome = ShrinkOutcome::NoGain;
  }

  SectionChanges changes;
  for (const NewSection &section : sections)
    changes[machOSectionName(section.name)] = section.contents.bytes();
  if (request.keepsOnlyBacktraces && !sections.empty()) {
    changes["__swift_ast"] = {};
    for (StringRef name : reflectionSectionNames)
      changes[name.str()] = {};
  }
  return {reindexSlice(workers, dsym, accelerator, {}, out, changes), outcome};
}

} // namespace dsymkit
