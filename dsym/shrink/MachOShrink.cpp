#include "shrink/MachOShrink.h"

#include "shrink/Shrink.h"
#include "shrink/Stamp.h"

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

LinkedDwarf dwarfOf(const MachOFile &dsym) {
  LinkedDwarf dwarf;
  dwarf.sections = dsym.dwarfSections();
  for (Section *section : {&dwarf.types, &dwarf.addressRanges})
    if (const macho::section_64 *header =
            dsym.findSection("__DWARF", machOSectionName(section->name)))
      section->bytes = dsym.contents(*header);
  // A dSYM describes nothing that was discarded, so every address counts.
  dwarf.live.code = dwarf.live.data = {{0, UINT64_MAX}};
  return dwarf;
}

} // namespace

ShrunkSlice shrinkSlice(const Workers &workers, const MachOFile &dsym, bool keepsOnlyBacktraces,
                        Accelerator accelerator, FileRegion out, Diagnostics &diagnostics) {
  requireDsym(dsym);
  refuseUnknownSections(dsym);
  LinkedDwarf dwarf = dwarfOf(dsym);
  std::vector<NewSection> sections;
  if (!dwarf.sections.info.empty() && !isShrunk(dwarf.sections, keepsOnlyBacktraces))
    sections = shrinkDwarf(workers, dwarf, keepsOnlyBacktraces, diagnostics);

  SectionChanges changes;
  for (const NewSection &section : sections)
    changes[machOSectionName(section.name)] = section.contents.bytes();
  if (keepsOnlyBacktraces && !sections.empty()) {
    changes["__swift_ast"] = {};
    for (StringRef name : reflectionSectionNames)
      changes[name.str()] = {};
  }
  return {reindexSlice(workers, dsym, accelerator, {}, out, changes), !sections.empty()};
}

} // namespace dsymkit
