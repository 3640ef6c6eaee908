#include "shrink/Shrink.h"

#include "llvm/ADT/StringExtras.h"

namespace dsymkit {
namespace {

void refuseWhatCannotBeShrunk(const ElfFile &file) {
  for (StringRef link : {".gnu_debugaltlink", ".debug_sup"})
    if (file.find(link))
      refuse("dwz -m has moved part of the debug info into a shared file (see " + link +
             "); shrink the file in place of that");
  if (file.isRelocatable())
    refuse("only a linked file can be shrunk, not an object, a .dwo or .dwp file, or the shared "
           "file of dwz");
  requireDebugInfo(file);

  std::vector<StringRef> known = knownDebugSections();
  for (const ElfSection &section : file.sections()) {
    SectionNumber link = section.header.sh_link;
    bool isTiedToDwarf = link < file.sections().size() && file.sections()[link].isDebugInfo();
    if ((section.name.starts_with(".debug_") || isTiedToDwarf) && !section.stored.empty() &&
        !llvm::is_contained(known, section.name))
      refuseUnknownSection(section.name);
  }
}

LinkedDwarf loadDwarf(const Workers &workers, ElfImage &image) {
  LinkedDwarf dwarf;
  llvm::SmallVector<Section *> wanted{&dwarf.types, &dwarf.addressRanges};
  llvm::append_range(wanted, dwarf.sections.all());
  llvm::erase(wanted, &dwarf.sections.frame);
  image.load(workers, wanted);
  dwarf.live = livenessOf(image.file());
  dwarf.isFromGold = image.file().hasContents(".note.gnu.gold-version");
  return dwarf;
}

} // namespace

void eraseTraces(ElfImage &image, const ShrinkRequest &request) {
  if (!request.removesContents())
    return;
  image.eraseOldContents();
  // -frecord-command-line and -frecord-gcc-switches write this section.
  std::optional<SectionNumber> number = image.file().find(".GCC.command.line");
  const ElfSection *commands = number ? &image.file().sections()[*number] : nullptr;
  if (!commands || commands->isAllocated() || commands->stored.empty())
    return;
  Buffer mapped;
  for (StringRef line : llvm::split(asText(commands->stored).drop_back(), '\0'))
    mapped.string(request.prefixMap.mapText(line).value_or(line.str()));
  image.replace(commands->name, std::move(mapped));
}

ShrinkOutcome shrinkElf(const Workers &workers, ElfImage &image, const ShrinkRequest &request,
                        Diagnostics &diagnostics) {
  refuseWhatCannotBeShrunk(image.file());
  LinkedDwarf dwarf = loadDwarf(workers, image);
  requireWideAddresses(dwarf.sections.info);
  eraseTraces(image, request);
  if (isShrunk(dwarf.sections, request))
    return ShrinkOutcome::ShrunkAlready;

  dwarf.isElf = true;
  dwarf.isLibrary = image.file().find(".dynamic") && !image.file().find(".interp");
  std::optional<ShrunkDwarf> shrunk = shrinkDwarf(workers, dwarf, request, diagnostics);
  if (!shrunk)
    return ShrinkOutcome::NoGain;
  // Discarded code over live code gives wrong frames, and an earlier release laid shared types out
  // in a way that slows gdb.
  bool wasFaulty = shrunk->hadDiscardedCodeOverLiveCode || wasEverShrunk(dwarf.sections);
  for (NewSection &section : shrunk->sections)
    if (section.contents.empty())
      image.clear(section.name);
    else
      image.replace(section.name, std::move(section.contents));
  return wasFaulty ? ShrinkOutcome::Repaired : ShrinkOutcome::Shrunk;
}

} // namespace dsymkit
