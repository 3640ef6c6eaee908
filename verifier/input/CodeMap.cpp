#include "input/CodeMap.h"

#include "input/LlvmError.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/MachO.h"

namespace dsymkit::verify {
namespace {

using namespace llvm::object;

enum class Contents : uint8_t { Data, MaybeCode, Assembly, Stubs, Code };

/// Whether an ELF section is data that the toolchain named, where a label is no sign of code.
bool isStandardData(llvm::StringRef name) {
  constexpr std::array<llvm::StringLiteral, 15> prefixes{
      ".bss",   ".data",       ".dynamic",       ".eh_frame", ".fini_array", ".gcc_except_table",
      ".got",   ".init_array", ".preinit_array", ".rel",      ".rodata",     ".sbss",
      ".sdata", ".tbss",       ".tdata"};
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

Contents contentsOf(const ELFSectionRef &section, llvm::StringRef name, bool hasLabel) {
  if (!(section.getFlags() & llvm::ELF::SHF_ALLOC) || name == ".opd") // PowerPC's descriptors
    return Contents::Data;
  // Assembly need not mark its section as code, nor say which of its labels are functions.
  if (!(section.getFlags() & llvm::ELF::SHF_EXECINSTR))
    return hasLabel && !isStandardData(name) ? Contents::Assembly : Contents::MaybeCode;
  bool isStubs = name.starts_with(".plt") || name == ".iplt" || name == ".glink";
  return isStubs ? Contents::Stubs : Contents::Code;
}

Contents contentsOf(const MachOObjectFile &object, const SectionRef &section,
                    llvm::StringRef name) {
  using namespace llvm::MachO;
  DataRefImpl raw = section.getRawDataRefImpl();
  uint32_t flags = object.is64Bit() ? object.getSection64(raw).flags : object.getSection(raw).flags;
  if (flags & (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS))
    return name.contains("stub") ? Contents::Stubs : Contents::Code;
  // A section that the programmer named need not be marked as code.
  constexpr std::array<llvm::StringLiteral, 5> dataNames{"__const", "__data", "__eh_frame",
                                                         "__gcc_except_tab", "__unwind_info"};
  bool isData = (flags & SECTION_TYPE) != S_REGULAR || llvm::is_contained(dataNames, name) ||
                object.getSectionFinalSegmentName(raw) == "__DWARF";
  return isData ? Contents::Data : Contents::MaybeCode;
}

/// The indexes of the sections that hold a label, which is a symbol of no type.
llvm::DenseSet<uint64_t> sectionsWithLabels(const ELFObjectFileBase &elf) {
  llvm::DenseSet<uint64_t> indexes;
  for (const ELFSymbolRef &symbol : elf.symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_NOTYPE)
      continue;
    auto flags = llvm::expectedToOptional(symbol.getFlags());
    auto address = llvm::expectedToOptional(symbol.getValue());
    auto section = llvm::expectedToOptional(symbol.getSection());
    if (!flags || !address || !section || *section == elf.section_end())
      continue;
    // Arm's `$d` only marks data, and a linker puts symbols such as `__ehdr_start` in any section.
    if (!(*flags & SymbolRef::SF_FormatSpecific) &&
        *address - (*section)->getAddress() < (*section)->getSize())
      indexes.insert((*section)->getIndex());
  }
  return indexes;
}

void addElfSymbols(ELFObjectFileBase::elf_symbol_iterator_range table, const AddressSet &loaded,
                   std::vector<FunctionSymbol> &symbols) {
  for (const ELFSymbolRef &symbol : table) {
    bool isResolver = symbol.getELFType() == llvm::ELF::STT_GNU_IFUNC;
    if (symbol.getELFType() != llvm::ELF::STT_FUNC && !isResolver)
      continue;
    auto flags = llvm::expectedToOptional(symbol.getFlags());
    auto address = llvm::expectedToOptional(symbol.getValue());
    auto name = llvm::expectedToOptional(symbol.getName());
    if (flags && !(*flags & SymbolRef::SF_Undefined) && name && address &&
        loaded.contains(*address))
      symbols.push_back(
          {{*address, llvm::SaturatingAdd(*address, symbol.getSize())}, *name, isResolver});
  }
}

void addMachOSymbols(const MachOObjectFile &object, const AddressSet &code,
                     std::vector<FunctionSymbol> &symbols) {
  for (const SymbolRef &symbol : object.symbols()) {
    DataRefImpl raw = symbol.getRawDataRefImpl();
    uint8_t type = object.is64Bit() ? object.getSymbol64TableEntry(raw).n_type
                                    : object.getSymbolTableEntry(raw).n_type;
    uint64_t address = object.getNValue(raw);
    if ((type & (llvm::MachO::N_STAB | llvm::MachO::N_TYPE)) != llvm::MachO::N_SECT ||
        !code.contains(address))
      continue;
    if (auto name = llvm::expectedToOptional(symbol.getName())) {
      name->consume_front("_");
      symbols.push_back({{address, code.touchedBy({address, address + 1})[0].high}, *name});
    }
  }
}

/// Ends each symbol where the next one starts.
void guessSizes(std::span<FunctionSymbol> symbols) {
  uint64_t next = UINT64_MAX;
  for (size_t i = symbols.size(); i-- != 0;) {
    if (i + 1 != symbols.size() && symbols[i + 1].range.low != symbols[i].range.low)
      next = symbols[i + 1].range.low;
    symbols[i].range.high = std::min(symbols[i].range.high, next);
  }
}

} // namespace

uint64_t sizeOf(const SectionRef &section) {
  const auto *machO = llvm::dyn_cast<MachOObjectFile>(section.getObject());
  if (!machO)
    return section.getSize();
  DataRefImpl raw = section.getRawDataRefImpl();
  return machO->is64Bit() ? machO->getSection64(raw).size : machO->getSection(raw).size;
}

CodeMap::CodeMap(const ObjectFile &object)
    : isLinked(!object.isRelocatableObject()), hasSymbolSizes(object.isELF()),
      highestAddress(UINT64_MAX >> (64 - 8 * object.getBytesInAddress())) {
  if (!isLinked)
    return;
  const auto *machO = llvm::dyn_cast<MachOObjectFile>(&object);
  hasJumpTablesInCode = machO && (machO->getHeader().cputype & ~llvm::MachO::CPU_ARCH_MASK) ==
                                     llvm::MachO::CPU_TYPE_X86;
  std::vector<AddressRange> compiled;
  std::vector<AddressRange> executable;
  std::vector<AddressRange> unmarked;
  llvm::DenseSet<uint64_t> labelled;
  if (!machO)
    labelled = sectionsWithLabels(llvm::cast<ELFObjectFileBase>(object));
  for (const SectionRef &section : object.sections()) {
    llvm::StringRef name = orThrow(section.getName());
    Contents contents = machO ? contentsOf(*machO, section, name)
                              : contentsOf(section, name, labelled.contains(section.getIndex()));
    AddressRange range{section.getAddress(), section.getAddress() + sizeOf(section)};
    if (contents == Contents::Code)
      compiled.push_back(range);
    if (contents != Contents::Data)
      (contents == Contents::MaybeCode ? unmarked : executable).push_back(range);
  }
  compiledCode = AddressSet(std::move(compiled));

  if (machO) {
    addMachOSymbols(*machO, compiledCode, symbols);
  } else {
    const auto &elf = llvm::cast<ELFObjectFileBase>(object);
    std::vector<AddressRange> loaded = executable;
    llvm::append_range(loaded, unmarked);
    addElfSymbols(elf.symbols().empty() ? elf.getDynamicSymbolIterators() : elf.symbols(),
                  AddressSet(std::move(loaded)), symbols);
  }
  std::sort(symbols.begin(), symbols.end(), [](const FunctionSymbol &a, const FunctionSymbol &b) {
    return std::tie(a.range.low, a.name) < std::tie(b.range.low, b.name);
  });
  if (machO)
    guessSizes(symbols);

  // ELF marks a function's symbol, wherever its section is.
  for (AddressRange range : unmarked) {
    const FunctionSymbol *first = firstSymbolFrom(range.low);
    if (machO || (first && first->range.low < range.high))
      executable.push_back(range);
  }
  sections = AddressSet(std::move(executable));
  if (!machO && !sections.empty())
    lowestRealAddress = sections.ranges().front().low;
  if (machO && compiledCode.contains(0)) // Firmware, linked with -preload.
    lowestRealAddress = 0;
  // A dSYM that was linked from a debug map alone does not say where its program's code is.
  if (machO && sections.empty())
    sections = AddressSet({{0, highestAddress}});
}

bool CodeMap::isTombstone(uint64_t address) const {
  return address < lowestRealAddress || address >= highestAddress - 1;
}

const FunctionSymbol *CodeMap::firstSymbolFrom(uint64_t address) const {
  auto first = llvm::partition_point(
      symbols, [&](const FunctionSymbol &symbol) { return symbol.range.low < address; });
  return first == symbols.end() ? nullptr : &*first;
}

std::span<const FunctionSymbol> CodeMap::symbolsAt(uint64_t address) const {
  return std::ranges::equal_range(symbols, address, {},
                                  [](const FunctionSymbol &symbol) { return symbol.range.low; });
}

} // namespace dsymkit::verify
