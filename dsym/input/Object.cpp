#include "input/Object.h"

#include "support/Platform.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

void rejectTypeUnits(const InputObject &object) {
  auto hasSignature = [](const Abbreviation &each) { return each.has(HasSignature); };
  if (llvm::any_of(object.info->units(), std::mem_fn(&Unit::isTypeUnit)) ||
      llvm::any_of(object.info->abbreviations(), hasSignature))
    throw NeedsDsymutil("'" + object.entry.path + "' has type units");
}

/// Unless it is told where to keep the object that LTO makes, a linker deletes it, and records a
/// name such as /tmp/lto.o, /tmp/lto.tmp or 0.arm64.thinlto.o.
bool isDeletedLtoObject(StringRef path) {
  StringRef name = llvm::sys::path::filename(path);
  return (name.ends_with("lto.o") || name == "lto.tmp") && !llvm::sys::fs::exists(path);
}

} // namespace

std::vector<MapSymbol> InputObject::open() {
  openFile();
  matchSymbols();
  return std::move(symbols);
}

void InputObject::openFile() {
  const DebugMap &map = context.map;
  symbols = linkedSymbols(map, entry);
  try {
    contents = context.store.find(entry, symbols, warnings);
    file.emplace(contents.bytes);
  } catch (const Error &error) {
    WarningId missing = isModule ? WarningId::MissingModule : WarningId::MissingObject;
    bool isThere = !contents.bytes.empty() || llvm::sys::fs::exists(entry.path);
    throw ErrorWithId(idOf(error, isThere ? WarningId::UnreadableObject : missing),
                      "unable to open object file: " + Twine(error.what()) +
                          (isDeletedLtoObject(entry.path)
                               ? " (to keep LTO's objects, link with -object_path_lto)"
                               : ""));
  }
  if (Architecture cpu = file->architecture(); cpu.cpuType != map.architecture.cpuType)
    fail("the object is for " + cpu.name() + ", not " + map.architecture.name());
}

void InputObject::matchSymbols() {
  // A library's dSYM was matched when it was found.
  if (entry.type == macho::N_LIB || isModule)
    return;
  mapPagesAhead(file->symbolNames());
  findInObject(symbols, *file, context.map, warnings);
  if (context.map.binary && entry.listed.empty())
    context.namesakes.choose(symbols, *file, atoms, warnings);
  // Sizes in a YAML map need not be a linker's.
  if (entry.listed.empty() && (entry.timestamp == 0 || !context.options.checksObjectTimestamps))
    if (const MapSymbol *resized = findResizedFunction(symbols, *file))
      warnings.emplace_back(WarningId::StaleObject,
                            "the object was rebuilt after the link, and its debug info may be "
                            "wrong: '" +
                                resized->name + "' has another size in the program");
}

void InputObject::load() {
  openFile();
  // An object without stabs may still declare a common symbol.
  if (symbols.empty())
    matchSymbols();
  if (symbols.empty() && !isModule)
    return;
  DwarfSections sections = file->dwarfSections();
  if (sections.info.empty())
    throw ErrorWithId(WarningId::NoDebugInfo, "the object has no debug info");
  mapPagesAhead(sections.info.bytes);
  mapPagesAhead(sections.str.bytes);
  relocator.emplace(*file);
  relocator->resolve(sections.info, relocatedSections[0]);
  relocator->resolve(sections.addr, relocatedSections[1]);
  relocator->resolve(sections.frame, relocatedSections[2]);
  info = std::make_unique<DebugInfo>(sections, /*isTypesSection=*/false, &warnings);
  rejectTypeUnits(*this);
  origin = entry.installName;
  if (entry.pathPrefixes)
    pathPrefixes = *entry.pathPrefixes;
  if (isModule && !hasSignature(*info, moduleSignature))
    warnings.emplace_back(WarningId::StaleModule,
                          "the module was rebuilt after an object that imports it");
  if (context.options.keepsOnlyBacktraces)
    return;
  imports = importsOf(*this, entry.usesCompilationCache, context.options);
}

void InputObject::loadAddresses() {
  matchSymbols();
  relocator->mapAddresses(std::exchange(symbols, {}), addresses);
  relocator.reset();
}

void InputObject::warn(Diagnostics &diagnostics, const Warning &warning) const {
  Warning placed = warning.about(name()).inSlice(context.map.architecture.name());
  placed.importer = importer;
  diagnostics.warning(placed);
}

void InputObject::reportWarnings(Diagnostics &diagnostics) const {
  for (const Warning &warning : warnings)
    warn(diagnostics, warning);
}

} // namespace dsymkit
