#include "input/Relocations.h"

#include "llvm/ADT/DenseMap.h"

namespace dsymkit {
namespace {

/// Every processor numbers its plain, unpaired relocation 0.
constexpr unsigned plainType = macho::GENERIC_RELOC_VANILLA;

bool hasScatteredRelocations(Architecture cpu) {
  return cpu.cpuType == macho::CPU_TYPE_I386 || cpu.cpuType == macho::CPU_TYPE_ARM;
}

} // namespace

bool isSubtractor(const macho::relocation_info &relocation, Architecture cpu) {
  if (cpu.cpuType == macho::CPU_TYPE_X86_64)
    return relocation.r_type == macho::X86_64_RELOC_SUBTRACTOR;
  return !hasScatteredRelocations(cpu) && relocation.r_type == macho::ARM64_RELOC_SUBTRACTOR;
}

Relocator::Relocator(const MachOFile &object) : object(object) {
  for (const Segment &segment : object.segments())
    nextUnused = std::max(nextUnused, segment.header.vmaddr + segment.header.vmsize + 1);
}

void Relocator::resolve(Section &section, std::vector<uint8_t> &copy) {
  const macho::section_64 *header = object.findSection("__DWARF", machOSectionName(section.name));
  if (!header || header->nreloc == 0)
    return;
  bool mayScatter = hasScatteredRelocations(object.architecture());
  Cursor records({"the relocations", object.bytes()}, header->reloff);
  bool isSecondOfPair = false;
  for (uint32_t i = 0; i < header->nreloc; ++i) {
    const uint8_t *record = records.bytes(sizeof(macho::any_relocation_info)).data();
    if (auto scattered = load<macho::scattered_relocation_info>(record);
        mayScatter && scattered.r_scattered) {
      if (scattered.r_type == plainType) {
        uint64_t address = Cursor(section, scattered.r_address).u32();
        places.push_back({address, address - uint32_t(scattered.r_value)});
      }
      continue;
    }
    auto relocation = load<macho::relocation_info>(record);
    bool isPaired = std::exchange(isSecondOfPair, isSubtractor(relocation, object.architecture()));
    if (isPaired || !relocation.r_extern || relocation.r_type != plainType)
      continue;
    if (relocation.r_symbolnum >= object.symbolCount())
      records.reject("a relocation names a symbol that does not exist");
    unsigned size = 1U << relocation.r_length;
    uint32_t position = relocation.r_address;
    uint64_t address =
        addressFor(object.symbol(relocation.r_symbolnum), Cursor(section, position).sized(size));
    if (copy.empty()) {
      copy.assign(section.bytes.begin(), section.bytes.end());
      section.bytes = copy;
    }
    std::memcpy(&copy[position], &address, size);
  }
}

uint64_t Relocator::addressFor(const Symbol &symbol, uint64_t addend) {
  if (!isInSection(symbol))
    return places.emplace_back(Place{nextUnused++, addend, object.nameOf(symbol)}).address;
  if (addend != 0)
    places.push_back({symbol.n_value + addend, addend});
  return symbol.n_value + addend;
}

void Relocator::mapAddresses(std::vector<MapSymbol> symbols, AddressMap &addresses) const {
  addresses.add(std::move(symbols));
  llvm::DenseMap<StringRef, const MapSymbol *> unplaced;
  for (const MapSymbol &symbol : addresses.all())
    if (!symbol.objectAddress)
      unplaced.try_emplace(symbol.name, &symbol);
  // Backwards, so that the first of several places at one address counts.
  std::vector<MapSymbol> inside;
  for (const auto &[address, addend, name] : llvm::reverse(places)) {
    const MapSymbol *symbol = name ? unplaced.lookup(*name) : addresses.find(address - addend);
    if (symbol && !addresses.find(address))
      inside.push_back({symbol->name, address, symbol->linkedAddress + addend,
                        name ? symbol->size : 0, int32_t(symbol->addend + addend)});
  }
  if (!inside.empty())
    addresses.add(std::move(inside));
}

} // namespace dsymkit
