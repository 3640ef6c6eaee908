#include "shrink/ElfShrink.h"

#include "reindex/ElfReindex.h"
#include "shrink/Shrink.h"
#include "shrink/Stamp.h"
#include "support/Unsupported.h"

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

bool hasDiscardedCodeOverLiveCode(const Workers &workers, ElfImage &image) {
  LinkedDwarf dwarf = loadDwarf(workers, image);
  return LinkedSource(dwarf).hasDiscardedCodeOverLiveCode();
}

bool wasEverShrunk(const Workers &workers, ElfImage &image) {
  Section strings{".debug_str"};
  image.load(workers, {&strings});
  return asText(strings.bytes).substr(1).starts_with("dsymkit-shrink ");
}

ShrinkOutcome shrinkElf(const Workers &workers, ElfImage &image, const ShrinkRequest &request,
                        Diagnostics &diagnostics) {
  refuseWhatCannotBeShrunk(image.file());
  LinkedDwarf dwarf = loadDwarf(workers, image);
  requireWideAddresses(dwarf.sections.info);
  if (request.removesContents())
    image.eraseOldContents();
  if (request.prefixMap.empty() && isShrunk(dwarf.sections, request.keepsOnlyBacktraces))
    return ShrinkOutcome::ShrunkAlready;

  dwarf.isElf = true;
  dwarf.isLibrary = image.file().find(".dynamic") && !image.file().find(".interp");
  dwarf.prefixMap = request.prefixMap;
  for (NewSection &section : shrinkDwarf(workers, dwarf, request.keepsOnlyBacktraces, diagnostics))
    if (section.contents.empty())
      image.clear(section.name);
    else
      image.replace(section.name, std::move(section.contents));
  return ShrinkOutcome::Shrunk;
}

} // namespace dsymkit
