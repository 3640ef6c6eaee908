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

std::vector<MapSymbol> InputObject::open() {
  const DebugMap &map = context.map;
  std::vector<MapSymbol> symbols = linkedSymbols(map, entry);
  withContext("unable to open object file", [&] {
    contents = context.store.find(entry, symbols, warnings);
    file.emplace(contents.bytes);
  });
  if (Architecture cpu = file->architecture(); cpu.cpuType != map.architecture.cpuType)
    fail("the object is for " + cpu.name() + ", not " + map.architecture.name());
  mapPagesAhead(file->symbolNames());
  findInObject(symbols, *file, map, warnings);
  return symbols;
}

void InputObject::load() {
  std::vector<MapSymbol> symbols = open();
  if (symbols.empty() && !isModule)
    return;
  DwarfSections sections = file->dwarfSections();
  if (sections.info.empty())
    fail("the object has no debug info");
  mapPagesAhead(sections.info.bytes);
  mapPagesAhead(sections.str.bytes);
  Relocator relocator(*file, symbols, addresses);
  relocator.resolve(sections.info, relocatedSections[0]);
  relocator.resolve(sections.addr, relocatedSections[1]);
  relocator.resolve(sections.frame, relocatedSections[2]);
  info = std::make_unique<DebugInfo>(sections);
  rejectUnsupported(*this);
  if (isModule && !hasSignature(*info, moduleSignature))
    warnings.emplace_back("the module was rebuilt after an object that imports it");
  imports = importsOf(*info, context.options);
}

void InputObject::reportWarnings(Diagnostics &diagnostics) const {
  for (const std::string &warning : warnings)
    diagnostics.warning("(" + context.map.architecture.name() + ") " + name() + ": " + warning);
}

} // namespace dsymkit
