#include "input/Object.h"

#include "input/Relocations.h"
#include "support/Platform.h"

namespace dsymkit {
namespace {

void rejectUnsupported(const InputObject &object) {
  if (object.file->findSection("__LLVM", "__remarks"))
    throw NeedsDsymutil("'" + object.entry.path + "' has optimization remarks");
  for (const Unit &unit : object.info->units()) {
    if (unit.language == DW_LANG_Swift)
      throw NeedsDsymutil("'" + object.entry.path + "' has a Swift unit");
    if (unit.isTypeUnit())
      fail("type units are not supported in Mach-O files");
  }
  for (const Abbreviation &abbreviation : object.info->abbreviations())
    if (abbreviation.has(HasSignature))
      fail("references to type units are not supported in Mach-O files");
}

} // namespace

std::vector<MapSymbol> openObject(InputObject &object, const DebugMap &map, ObjectStore &store) {
  std::vector<MapSymbol> symbols = linkedSymbols(map, object.entry);
  withContext("unable to open object file", [&] {
    object.source = store.find(object.entry, symbols, object.warnings);
    object.file.emplace(object.source.bytes);
  });
  if (Architecture cpu = object.file->architecture(); cpu.cpuType != map.architecture.cpuType)
    fail("the object is for " + cpu.name() + ", not " + map.architecture.name());
  mapPagesAhead(object.file->symbolNames());
  findInObject(symbols, *object.file, map, object.warnings);
  return symbols;
}

void loadObject(InputObject &object, const DebugMap &map, ObjectStore &store) {
  std::vector<MapSymbol> symbols = openObject(object, map, store);
  if (symbols.empty() && !object.isModule)
    return;
  DwarfSections sections = object.file->dwarfSections();
  if (sections.info.empty())
    fail("the object has no debug info");
  mapPagesAhead(sections.info.bytes);
  mapPagesAhead(sections.str.bytes);
  Relocator relocator(*object.file, symbols, object.addresses);
  relocator.resolve(sections.info, object.relocatedSections[0]);
  relocator.resolve(sections.addr, object.relocatedSections[1]);
  relocator.resolve(sections.frame, object.relocatedSections[2]);
  object.info = std::make_unique<DebugInfo>(sections);
  rejectUnsupported(object);
}

void reportWarnings(const InputObject &object, const DebugMap &map, Diagnostics &diagnostics) {
  for (const std::string &warning : object.warnings)
    diagnostics.warning("(" + map.architecture.name() + ") " + object.entry.path + ": " + warning);
}

} // namespace dsymkit
