#include "shrink/ElfShrink.h"

#include "reindex/ElfReindex.h"
#include "shrink/Shrink.h"
#include "shrink/Stamp.h"

namespace dsymkit {
namespace {

void refuseWhatCannotBeShrunk(const ElfFile &file) {
  for (StringRef link : {".gnu_debugaltlink", ".debug_sup"})
    if (file.find(link))
      fail("dwz -m has moved part of the debug info into a shared file (see " + link +
           "); shrink the file in place of that");
  if (file.isRelocatable())
    fail("only a linked file can be shrunk, not an object, a .dwo or .dwp file, or the shared "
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

} // namespace

bool shrinkElf(const Workers &workers, ElfImage &image, bool keepsOnlyBacktraces,
               Diagnostics &diagnostics) {
  refuseWhatCannotBeShrunk(image.file());
  LinkedDwarf dwarf;
  llvm::SmallVector<Section *> wanted{&dwarf.types, &dwarf.addressRanges};
  llvm::append_range(wanted, dwarf.sections.all());
  llvm::erase(wanted, &dwarf.sections.frame);
  image.load(workers, wanted);
  if (isShrunk(dwarf.sections, keepsOnlyBacktraces))
    return false;

  dwarf.live = livenessOf(image.file());
  dwarf.isFromGold = image.file().hasContents(".note.gnu.gold-version");
  for (NewSection &section : shrinkDwarf(workers, dwarf, keepsOnlyBacktraces, diagnostics))
    if (section.contents.empty())
      image.clear(section.name);
    else
      image.replace(section.name, std::move(section.contents));
  return true;
}

} // namespace dsymkit
